"""The routes of later Xeons and of Zen, on machines made from Broadwell's description.

The encodings are compared with the vendors' own event files, as the Linux tree has them."""
import json
import re

import pytest
from chip_facts import flows
from harness import DEVICES, kernel_tree, machine_variant, pmukit
from pretend_counts import counters, drop

XEONS = {"skylakex": 0x55, "icelakex": 0x6a, "sapphirerapids": 0x8f, "emeraldrapids": 0xcf,
         "graniterapids": 0xad, "sierraforest": 0xaf}
BUSES = {"uncore_iio_0": ("0000:00", "0000:80"), "uncore_iio_1": ("0000:17", None)}


def add_pmu(files, name, cpus, **fields):
    files[f"{DEVICES}/{name}/type"] = str(200 + sum(path.endswith("/type") for path in files))
    files[f"{DEVICES}/{name}/cpumask"] = cpus
    for field, bits in {"event": "0-7", **fields}.items():
        files[f"{DEVICES}/{name}/format/{field}"] = f"config:{bits}"


def become(files, vendor, family, model):
    drop(files, f"{DEVICES}/uncore_")
    for key, value in ("vendor_id", vendor), ("cpu family", family), ("model", model):
        files["/proc/cpuinfo"] = re.sub(rf"(\\n{key}(\\t)*: )\w+", rf"\g<1>{value}",
                                        files["/proc/cpuinfo"])


def xeon(folder, model):
    def change(files):
        become(files, "GenuineIntel", 6, model)
        for unit in "imc_0", "imc_1", "upi_0", "upi_1", "iio_free_running_0", "imc_free_running_0":
            add_pmu(files, f"uncore_{unit}", "0,22", umask="8-15")
        for name, buses in BUSES.items():
            add_pmu(files, name, "0,22", umask="8-15", ch_mask="36-47", fc_mask="48-50")
            files.update({f"{DEVICES}/{name}/die{die}": bus
                          for die, bus in enumerate(buses) if bus})
    return machine_variant("broadwell-ep-2s", folder / "xeon.machine", change)


def vendors_events(model):
    entries = (entry for path in (kernel_tree() / "x86" / model).glob("*.json")
               for entry in json.loads(path.read_text()) if isinstance(entry, dict))
    return {entry["EventName"].upper(): entry for entry in entries if "EventName" in entry}


def xeon_recipe(model):
    events = vendors_events(model)

    def config(name):
        return int(events[name]["EventCode"], 16) | (int(events[name]["UMask"], 16) & 0xff) << 8

    def cas(count, way):
        pattern = rf"UNC_M_CAS_COUNT(_SCH\d)?\.{way}"
        return 64 * sum(count("uncore_imc", config(name))
                        for name in events if re.fullmatch(pattern, name))

    def pcie(count, kind, pmu):
        parts = sum(int(entry["PortMask"], 16) for name, entry in events.items()
                    if re.fullmatch(r"UNC_IIO_DATA_REQ_OF_CPU.MEM_READ.PART\d", name))
        return tuple(4 * count(pmu, config(f"UNC_IIO_DATA_REQ_{kind}_CPU.MEM_{way}.PART0") |
                               parts << 36 | 7 << 48) for way in ("READ", "WRITE"))

    def recipe(count, iio="uncore_iio"):
        return {("any", "memory"): (cas(count, "RD"), cas(count, "WR")),
                ("socket", "other-sockets"): tuple(
                    count("uncore_upi", config(f"UNC_UPI_{way}_FLITS.ALL_DATA")) * 64 / 9
                    for way in ("RXL", "TXL")),
                ("pcie", "any-memory"): pcie(count, "OF", iio),
                ("cpu", "pcie"): pcie(count, "BY", iio)}
    return recipe


def check(machine, recipe):
    run = pmukit("traffic", "--format=json", "-M", "memory", "true", machine=machine)
    counts = counters(machine, recipe)
    assert list(counts) == ["S0", "S1"]
    for scope, count in counts.items():
        expected = recipe(count)
        assert flows(run, scope) == {cell: pytest.approx(flow) for cell, flow in expected.items()}
        read, written = expected["any", "memory"]
        for name, value in ("read", read), ("write", written), ("total", read + written):
            assert run.value(f"memory_bandwidth_{name}", scope=scope) == pytest.approx(value / 1e6)


@pytest.mark.parametrize("model", XEONS)
def test_xeons(model, tmp_path):
    check(xeon(tmp_path, XEONS[model]), xeon_recipe(model))


@pytest.mark.parametrize("model, family, number", [("amdzen4", 25, 0x11), ("amdzen5", 26, 0x2)])
def test_zen(model, family, number, tmp_path):
    def change(files):
        become(files, "AuthenticAMD", family, number)
        for unit in range(4):
            add_pmu(files, f"amd_umc_{unit}", "0" if unit < 2 else "22", rdwrmask="8-9")
    commands = [vendors_events(model)[f"UMC_CAS_CMD.{way}"] for way in ("RD", "WR")]
    configs = [int(entry["EventCode"], 16) | int(entry["RdWrMask"], 16) << 8 for entry in commands]
    check(machine_variant("broadwell-ep-2s", tmp_path / "zen.machine", change),
          lambda count: {("any", "memory"):
                         tuple(64 * count("amd_umc", config) for config in configs)})


def test_iostat_names_root_ports_by_bus(tmp_path):
    machine = xeon(tmp_path, XEONS["icelakex"])
    assert pmukit("stat", "--iostat=list", machine=machine).output.split() == \
        ["S0-uncore_iio_0<0000:00>", "S1-uncore_iio_0<0000:80>", "S0-uncore_iio_1<0000:17>"]
    recipe = xeon_recipe("icelakex")
    lines = []
    for bus, pmu, scope in ("0000:17", "uncore_iio_1", "S0"), ("0000:80", "uncore_iio_0", "S1"):
        cells = recipe(counters(machine, lambda count: recipe(count, pmu))[scope], pmu)
        amounts = *cells["pcie", "any-memory"], *cells["cpu", "pcie"]
        lines.append(bus + "".join(f",{amount / 2**20:.0f}" for amount in amounts) + ",")
    run = pmukit("stat", "--iostat=0:17,0000:80", "-x,", "true", machine=machine)
    assert run.stderr.splitlines()[1:] == lines
    assert "no port '0:99'" in pmukit("stat", "--iostat=0:99", "true", machine=machine,
                                      status=129).stderr
