"""The raw counts of a pretend machine, asked for by number so that no definition is involved."""
import re

from chip_facts import events_of
from harness import DEVICES, machine_variant, pmukit


def counters(machine, *recipes):
    """{socket's label: the `count` of chip_facts.py}. A filter is given as config1."""
    events = events_of(*recipes)
    names = {event: f"e{number}" for number, event in enumerate(events)}
    words = [f"{pmu}/config={code},config1={mask or 0},name={names[pmu, code, mask]}/"
             for pmu, code, mask in events]
    run = pmukit("stat", "-a", "--per-socket", "--format=json", "-e", ",".join(words), "true",
                 machine=machine)
    counts = {(row["scope"], row["name"]): row["value"] for row in run.rows(kind="event")}

    def counter(scope):
        return lambda pmu, code, mask=None: counts[scope, names[pmu, code, mask]]
    return {scope: counter(scope) for scope, _ in counts}


def drop(files, pattern):
    for path in [path for path in files if re.search(pattern, path)]:
        del files[path]


def newer_driver(files):
    """Linux 6.14 gave the C2C PMUs a filter, and withdrew most of the fabric's events."""
    for path in [path for path in files if re.search(r"c2c\d_pmu_\d/type$", path)]:
        files[path.replace("/type", "/format/port")] = "config1:0-1"
    drop(files, r"scf_pmu_\d/events/(ocu_|\w+_(dl|ev|prb)_|\w+_w[br]_outstanding)")


def first_socket_only(files):
    drop(files, r"nvidia_\w+_pmu_[1-3]/|/cpu/cpu(7[2-9]|[89]\d|\d{3})/|/node/node[1-3]/")
    for path in "online", "present", "possible":
        files[f"/sys/devices/system/cpu/{path}"] = "0-71"
    files[f"{DEVICES}/armv8_pmuv3_0/cpus"] = "0-71"


def offline_cpus(files):
    """Socket 1's first CPU, so that its PMUs have moved, and all of socket 3."""
    files["/sys/devices/system/cpu/online"] = "0-71,73-215"
    for path in files:
        if re.search(r"nvidia_\w+_pmu_[13]/cpumask$", path):
            files[path] = "73" if "_1/" in path else ""
    drop(files, r"/cpu/cpu(72|21[6-9]|2[2-8]\d)/(topology|cache)")


def grace_hopper_variant(folder, change):
    return machine_variant("grace-hopper-4s", folder / f"{change.__name__}.machine", change)
