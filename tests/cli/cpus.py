"""Pretend machines with other CPUs in them, and definitions to go with them."""
import json
import re

from harness import DEVICES, machine_variant, pmukit

BROADWELL = "broadwell-ep-2s"


def with_cpu(folder, identifier, x86=BROADWELL):
    """A machine whose CPU is VENDOR-FAMILY-MODEL as in mapfile.csv, or else a MIDR."""
    def change_midr(files):
        files.update({path: identifier for path in files if path.endswith("/midr_el1")})

    def change_cpuinfo(files):
        vendor, family, model = identifier.split("-")
        text = files["/proc/cpuinfo"].replace("GenuineIntel", vendor)
        text = re.sub(r"(?<=family\\t: )\d+", family, text)
        files["/proc/cpuinfo"] = re.sub(r"(?<=model\\t\\t: )\d+", str(int(model, 16)), text)
        if vendor == "AuthenticAMD":
            files[f"{DEVICES}/cpu/format/event"] = "config:0-7,32-35"
            for path in [path for path in files if "/uncore_" in path]:
                del files[path]

    path = folder / f"{identifier}.machine"
    if identifier.startswith("0x"):
        return machine_variant("grace-superchip", path, change_midr)
    return machine_variant(x86, path, change_cpuinfo)


def definitions(folder, entries):
    """The options that add these entries as the user's own."""
    (folder / "own").mkdir(exist_ok=True)
    (folder / "own/metrics.json").write_text(json.dumps(entries))
    return ["--definitions", folder / "own"]


def stat(machine, *options, **settings):
    """Runs a command that takes one second there."""
    return pmukit("stat", "--format", "json", *options, "--", "true", machine=machine, **settings)
