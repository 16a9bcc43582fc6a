"""`catalog convert` on Intel's and Arm's own files, beside what Linux made of them."""
import json
import sys

import pytest

from formulas import Metrics, differing, entries, named
from harness import kernel_tree, machine_file, pmukit, run, vendor_data

# Linux adds these from a table of Intel's that is not in its repository.
FROM_THE_OVERLAY = {("UNC_C_LLC_LOOKUP.ANY", "Filter")}
ENCODING = ["EventCode", "UMask", "CounterMask", "Invert", "EdgeDetect", "AnyThread", "MSRIndex",
            "MSRValue", "Filter", "Counter", "PerPkg", "file"]
# Linux's formulas for these have a bracket in the wrong place, and Intel's do not.
WRONG_IN_LINUX = {f"tma_ports_utilized_{ports}" for ports in range(3)}
# Each is in Intel's files as it stands.
REAL_FINDINGS = {"tma_info_system_core_frequency", "tma_info_system_uncore_frequency",
                 "tma_info_system_mux", "tma_info_thread_slots_utilization",
                 "tma_info_system_upi_data_transmit_bw"}


@pytest.fixture(scope="module", name="tree")
def converted(tmp_path_factory):
    folder = tmp_path_factory.mktemp("converted")
    result = pmukit("catalog", "convert", vendor_data("intel-perfmon"), folder)
    assert not result.stderr and "not in the source: arrowlake, bonnell" in result.stdout
    pmukit("catalog", "convert", vendor_data("arm-telemetry"), folder)
    return folder


@pytest.fixture(scope="module", name="catalog")
def compiled(tree, tmp_path_factory):
    path = tmp_path_factory.mktemp("compiled") / "catalog"
    pmukit("catalog", "build", "--strict", tree, "-o", path)
    return path


def test_broadwell_has_the_kernels_events_and_their_lost_bit(tree):
    ours = named(tree / "x86/broadwellx", "EventName")
    theirs = named(kernel_tree() / "x86/broadwellx", "EventName")
    assert len(ours) == 1652 and ours.keys() <= theirs.keys()
    changed = {(name, key) for name, unit in ours for key in ENCODING
               if ours[name, unit].get(key) != theirs[name, unit].get(key)} - FROM_THE_OVERLAY
    assert len(changed) == 120 and {key for _, key in changed} == {"EventCode"}
    for name, _ in changed:
        assert int(ours[name, "QPI"]["EventCode"], 16) == 0x100 + int(
            theirs[name, "QPI"].get("EventCode", "0"), 16)


def test_broadwells_metrics_have_the_kernels_values(tree):
    common, different = differing(Metrics(tree / "x86/broadwellx"),
                                  Metrics(kernel_tree() / "x86/broadwellx"))
    assert len(common) == 172 and different == WRONG_IN_LINUX


def test_broadwells_tree_and_thresholds_are_the_kernels(tree):
    theirs = Metrics(kernel_tree() / "x86/broadwellx").by_name
    nodes = {name: entry for name, entry in Metrics(tree / "x86/broadwellx").by_name.items()
             if "TopdownL" in entry.get("MetricGroup", "")}
    assert len(nodes) == 73
    for name, entry in nodes.items():
        places = [{group for group in each["MetricGroup"].split(";") if group.endswith("_group")}
                  for each in (entry, theirs[name])]
        assert places[0] == places[1], name
    assert nodes["tma_fetch_latency"]["MetricThreshold"] == theirs["tma_fetch_latency"][
        "MetricThreshold"]


def test_the_versions_are_recorded(tree, catalog):
    assert (tree / "x86/mapfile.csv").read_text().splitlines()[1:] == [
        "GenuineIntel-6-(97|9A|B7|BA|BF),v1.40,alderlake,core",
        "GenuineIntel-6-BE,v1.40,alderlaken,core", "GenuineIntel-6-4F,v23,broadwellx,core",
        "GenuineIntel-6-A[DE],v1.20,graniterapids,core"]
    assert "0x00000000410fd4f0,v1,arm/neoverse-v2,core" in (tree / "arm64/mapfile.csv").read_text()
    assert "TMA 5.01" in pmukit("catalog", "info", "--catalog", catalog).stdout


def test_the_output_is_ascii_sorted_and_the_same_each_time(tree, tmp_path):
    for source in "arm-telemetry", "intel-perfmon":
        pmukit("catalog", "convert", vendor_data(source), tmp_path)
    run(["diff", "-r", tree, tmp_path])
    for path in tree.rglob("*.json"):
        content = json.loads(path.read_text("ascii"))
        for entry in content if isinstance(content, list) else [content]:
            assert list(entry) == sorted(entry)
        if isinstance(content, list):
            order = [entry.get("EventName") or entry.get("MetricName", "") for entry in content]
            assert order == sorted(order)


def test_granite_rapids_keeps_wide_masks_and_latencies(tree):
    events = {entry.get("EventName"): entry for entry in entries(tree / "x86/graniterapids")}
    assert events["UNC_CHA_TOR_INSERTS.IA_MISS_DRD"]["UMask"] == "0xc817fe01"
    assert events["UNC_CHA_REMOTE_SF.DIRBACKED_ONLY"]["UMask"] == "0x4000"
    assert events["UNC_IIO_DATA_REQ_OF_CPU.MEM_READ.PART0"]["UMask"] == "0x4"
    assert events["MEM_INST_RETIRED.LOCK_LOADS"]["RetirementLatencyMean"] == "63.76"


def test_the_check_finds_only_real_faults(tree):
    findings = pmukit("catalog", "check", "--format", "json", tree, status=1).rows(severity="error")
    assert findings and {finding["name"] for finding in findings} <= REAL_FINDINGS
    pmukit("catalog", "check", tree / "arm64")


@pytest.mark.parametrize("architecture, name", [("x86", "unc_q_cto_count"), ("arm64", "op_spec")])
def test_the_kernels_own_compiler_takes_it(architecture, name, tree, tmp_path):
    run([sys.executable, "-B", kernel_tree().parent / "jevents.py", architecture, "all", tree,
         tmp_path / "events.c"])
    assert name in (tmp_path / "events.c").read_text()


@pytest.mark.parametrize("machine", ["broadwell-ep-2s", "alderlake", "grace-superchip"])
def test_stat_and_topdown_run_from_it(machine, catalog):
    words = ["--catalog", catalog, "-a", "--format", "json"]
    rows = pmukit("topdown", *words, "--level", "2", "--", "true", machine=machine).rows()
    values = [row for row in rows if "value" in row]
    assert len(values) >= 4 and all(row["value"] is not None for row in values)
    name = "ipc" if "grace" in machine else "tma_info_thread_ipc"
    assert pmukit("stat", *words, "-M", name, "true", machine=machine).value(name) > 0


def test_broadwell_counts_the_same_from_either_catalog(catalog):
    words = ["-a", "--format", "json", "-M", "TopdownL3,tma_info_system_core_frequency", "true"]
    ours, theirs = ({row["name"]: row["value"] for row in pmukit(
        "stat", *chosen, *words, machine="broadwell-ep-2s").rows() if row["name"][:4] == "tma_"}
        for chosen in (["--catalog", catalog], []))
    assert len(ours) > 15 and ours == pytest.approx(theirs)


def test_a_direct_build_keeps_what_the_kernels_form_loses(catalog, tmp_path):
    pmukit("catalog", "build", "--strict", vendor_data("intel-perfmon"),
           vendor_data("arm-telemetry"), "-o", tmp_path / "direct")

    def counters(path):
        return [row["counters"] for row in pmukit(
            "explain", "--format", "json", "--catalog", path, "--machine",
            machine_file("broadwell-ep-2s"), "L1D.REPLACEMENT",
            "MEM_TRANS_RETIRED.LOAD_LATENCY_GT_4").rows()]
    assert counters(tmp_path / "direct") == ["0-3; with SMT off, 0-7", "3; to be taken alone"]
    assert counters(catalog) == ["0-3", "3"]
