"""Each hand-written metric against counts that are taken by their raw codes."""
import json
import re

import pytest
from pytest import approx

from cpus import BROADWELL, stat, with_cpu
from harness import SOURCE, kernel_tree, machine_file, pmukit

GROUPS = "ipc,cache,branch,tlb,flops,memory,power"

# A metric is a weighted sum of raw events: per 1,000 instructions, or in billions a second.
INTEL = {"branch_pki": "c4", "branch_mpki": "c5", "l1d_cache_mpki": "151", "llc_mpki": "412e",
         "dtlb_mpki": "e08 e49", "itlb_mpki": "e85"}
DOUBLE, SINGLE = "1c7 2*4c7 4*10c7", "2c7 4*8c7 8*20c7"
ARM = {"branch_pki": "21", "branch_mpki": "22", "l1d_cache_mpki": "3", "l2_cache_mpki": "17"}
ZEN = {"l2_cache_mpki": "964"}
CHIPS = {
    BROADWELL: {**INTEL, "l2_cache_mpki": "7f1", "flop_rate_double": DOUBLE,
                "flop_rate_single": SINGLE, "flop_rate": f"{DOUBLE} {SINGLE}"},
    "GenuineIntel-6-55": {**INTEL, "l2_cache_mpki": "1ff1", "flop_rate_double": f"{DOUBLE} 8*40c7",
                          "flop_rate_single": f"{SINGLE} 16*80c7"},
    "GenuineIntel-6-8F": {"flop_rate": f"{DOUBLE} 8*40c7 {SINGLE} 16*80c7 "
                                       "1cf 2*2cf 8*4cf 16*8cf 32*10cf"},
    "GenuineIntel-6-AF": {"flop_rate_double": "1c8", "flop_rate_single": "2c8"},
    "AuthenticAMD-23-31": {**ZEN, "l1d_cache_mpki": "8060 4060 2060", "llc_mpki": "843 4043",
                           "dtlb_mpki": "346", "itlb_mpki": "c46", "flop_rate": "ff03"},
    "AuthenticAMD-25-1": {"llc_mpki": "844 4044"},
    "AuthenticAMD-25-11": {**ZEN, "l1d_cache_mpki": "ff44", "llc_mpki": "4844",
                           "dtlb_mpki": "f045", "itlb_mpki": "f85", "flop_rate": "1f03"},
    "grace-superchip": {**ARM, "llc_mpki": "37", "dtlb_mpki": "34", "itlb_mpki": "35",
                        "flop_rate": "80c0 80c1"},
    "0x00000000411fd401": {"flop_rate": "2*80c0 80c1"},
    "0x00000000461f0010": {"flop_rate": "4*80c0 80c1"},
    "thunderx2-2s": {**ARM, "dtlb_mpki": "2d", "itlb_mpki": "2e"},
}


@pytest.mark.parametrize("chip", CHIPS)
def test_core_metrics(chip, tmp_path):
    machine = chip if machine_file(chip).exists() else with_cpu(tmp_path, chip)
    sums = {name: [(int(weight or 1), f"r{code}")
                   for weight, code in re.findall(r"(?:(\d+)\*)?(\w+)", terms)]
            for name, terms in CHIPS[chip].items()}
    events = {event for terms in sums.values() for _, event in terms}
    run = stat(machine, "-e", ",".join(["instructions", "cycles", *events]),
               "-M", ",".join(["ipc", *sums]))
    instructions = run.value("instructions")
    assert run.value("ipc") == approx(instructions / run.value("cycles"))
    assert run.value("cpi") == approx(1 / run.value("ipc"))
    for name, terms in sums.items():
        total = sum(weight * run.value(event) for weight, event in terms)
        right = total / 1e9 if "flop" in name else 1000 * total / instructions
        assert run.value(name) == approx(right), name


def test_power_and_mispredictions():
    run = stat(BROADWELL, "-a", "-M", "power,branch", "-e",
               "power/energy-pkg/,power/energy-ram/,power/energy-cores/,rc4,rc5")
    for name, event in ("package", "pkg"), ("dram", "ram"), ("cores", "cores"):
        assert run.value(f"{name}_power") == approx(run.value(f"power/energy-{event}/"))
    assert run.value("branch_miss_percent") == approx(100 * run.value("rc5") / run.value("rc4"))
    assert run.rows(name="C6_Pkg_Residency"), "the vendor's group Power keeps its members"


def test_a_clients_memory():
    run = stat("alderlake", "-a", "-M", "memory",
               "--define", "r = uncore_imc_free_running@event=0xff,umask=0x20@",
               "--define", "w = uncore_imc_free_running@event=0xff,umask=0x30@")
    read, write = (64 * run.value(name) / 1e6 for name in "rw")
    assert [run.value(f"memory_bandwidth_{way}") for way in ("read", "write", "total")] == approx(
        [read, write, read + write])


@pytest.mark.parametrize("machine, lacking", [
    (BROADWELL, []), ("grace-superchip", ["package_power"]), ("odyssey", ["package_power"]),
    ("thunderx2-2s", ["flop_rate", "llc_mpki", "package_power"]),
    ("alderlake", ["flop_rate", "flop_rate_double", "flop_rate_single", "l1d_cache_mpki"]),
])
def test_every_group_works_or_says_what_is_missing(machine, lacking):
    ours = {entry["MetricName"] for file in (SOURCE / "data/portable").glob("*.json")
            for entry in json.loads(file.read_text()) if isinstance(entry, dict)}
    rows = [row for row in stat(machine, "-a", "-M", GROUPS).rows() if row.get("name") in ours]
    missing = [row for row in rows if row["value"] is None]
    assert len(rows) >= 15
    assert sorted(row["name"] for row in missing) == lacking
    assert all(row["reason"] and row.get("pmu") != "cpu_core" for row in missing)


# The names of 2022.
SAME = {
    "GFLOPs": "system_gflops", "ILP": "core_ilp", "DSB_Coverage": "frontend_dsb_coverage",
    "Execute": "pipeline_execute", "Retire": "pipeline_retire", "UpTB": "thread_uptb",
    "FLOPc_SMT": "core_flopc", "FP_Arith_Utilization_SMT": "core_fp_arith_utilization",
    "Instructions": "inst_mix_instructions", "IpMispredict": "bad_spec_ipmispredict",
    "L2MPKI": "memory_l2mpki", "MLP": "memory_mlp",
}


def names_of_2022():
    return [entry for file in (SOURCE / "data/intel-broadwell-2022").glob("*.json")
            for entry in json.loads(file.read_text()) if isinstance(entry, dict)]


def test_old_names_have_todays_values():
    pairs = {old: f"tma_info_{new}" for old, new in SAME.items()}
    names = [entry["MetricName"] for entry in names_of_2022()]
    pairs.update({name: name.removesuffix("_percent") for name in names if name[:4] == "tma_"})
    run = stat(BROADWELL, "-a", "-e", "r80b0", "-M", ",".join([*names, *pairs.values()]))
    assert all(run.value(name) is not None for name in names)
    for old, new in pairs.items():
        assert (run.value(old), run.row(old)["unit"]) == (run.value(new), run.row(new)["unit"])
    assert run.value("L3_Cache_Access_BW_1T") == approx(64 * run.value("r80b0") / 1e9)
    assert "tma_info_system_gflops" in pmukit(
        "explain", "--machine", machine_file(BROADWELL), "gflops").stdout


def test_old_names_compute_what_linux_6_1_does(tmp_path):
    """But for those whose events or formula Intel has since changed."""
    revised = {"ILP", "Execute", "GFLOPs", "FLOPc", "FP_Arith_Utilization", "L3_Cache_Access_BW_1T"}
    tree = kernel_tree("6.1")
    old = {entry["MetricName"]
           for entry in json.loads(next(tree.rglob("broadwellx/bdx-metrics.json")).read_text())}
    names = {entry["MetricName"] for entry in names_of_2022()} & old - revised
    assert len(names) >= 15
    pmukit("catalog", "build", tree, "-o", tmp_path / "old")
    then = stat(BROADWELL, "-a", "--catalog", tmp_path / "old", "-M", ",".join(names))
    now = stat(BROADWELL, "-a", "-M", ",".join(names))
    assert {name: now.value(name) for name in names} == approx(
        {name: then.value(name) for name in names})


@pytest.mark.parametrize("group, count", [
    ("TmaL3", 17), ("m_tma_memory_bound_percent", 5), ("BigFoot", 2), ("HPC_SMT", 1),
    ("MemoryTLB_SMT", 1), ("BrMispredicts_SMT", 1)])
def test_old_groups(group, count):
    assert len(stat(BROADWELL, "-M", group).rows(kind="metric")) == count
