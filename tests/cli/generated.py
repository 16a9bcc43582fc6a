"""A pretend Broadwell with any number of CPUs."""
import re

from harness import DEVICES, machine_variant

SYSTEM = "/sys/devices/system"


def large_machine(folder, cpus, sockets=2):
    """Two threads to a core, numbered as Linux does: every first thread before any second."""
    cores = cpus // 2
    each = cores // sockets

    def cpus_of(socket):
        first = socket * each
        return f"{first}-{first + each - 1},{cores + first}-{cores + first + each - 1}"

    def change(files):
        for path in [path for path in files if re.match(f"{SYSTEM}/(cpu/cpu|node/node)\\d", path)]:
            del files[path]
        for path in [path for path in files if path.endswith("/cpumask")]:
            files[path] = ",".join(str(socket * each) for socket in range(sockets))
        files[f"{DEVICES}/cstate_core/cpumask"] = f"0-{cores - 1}"
        for name in "online", "possible", "present":
            files[f"{SYSTEM}/cpu/{name}"] = f"0-{cpus - 1}"
        for name in "has_cpu", "has_memory", "online", "possible":
            files[f"{SYSTEM}/node/{name}"] = f"0-{sockets - 1}"
        for socket in range(sockets):
            files[f"{SYSTEM}/node/node{socket}/cpulist"] = cpus_of(socket)
        for cpu in range(cpus):
            core = cpu % cores
            socket, twins = core // each, f"{core},{core + cores}"
            topology = {"core_cpus_list": twins, "thread_siblings_list": twins, "die_id": 0,
                        "core_id": core % each, "physical_package_id": socket,
                        **dict.fromkeys(["core_siblings_list", "die_cpus_list",
                                         "package_cpus_list"], cpus_of(socket))}
            files.update({f"{SYSTEM}/cpu/cpu{cpu}/topology/{name}": value
                          for name, value in topology.items()})
    return machine_variant("broadwell-ep-2s", folder / f"{cpus}-cpus.machine", change)
