"""`catalog convert` on made-up sources, with forms that only some vendors' models have."""
import json
import random

import pytest

from formulas import entries, named
from harness import pmukit, run

MAP = """Family-model,Version,Filename,EventType,Core Type,Native Model ID,Core Role Name
GenuineIntel-6-55-[01234],V1.2,/OLD/events/Oldlake_core.json,core,,,
GenuineIntel-6-55-[01234],V1.2,/OLD/events/Oldlake_uncore.json,uncore,,,
GenuineIntel-6-55-[01234],V1.2,/OLD/events/Oldlake_fp_arith_inst.json,fp_arith_inst,,,
GenuineIntel-6-55-[01234],V3,/OLD/metrics/oldlake_metrics.json,metrics,,,
GenuineIntel-18-1,V1.00,/NEW/events/newlake_small_core.json,hybridcore,0x20,0x5,Atom
GenuineIntel-18-1,V1.00,/NEW/events/newlake_big_core.json,hybridcore,0x40,0x5,Core
GenuineIntel-18-1,V1.00,/NEW/metrics/newlake_metrics_big_core.json,metrics,0x40,0x5,Core
GenuineIntel-18-3,V1.00,/NEW/events/newlake_small_core.json,hybridcore,0x20,0x5,LowPower_Atom
GenuineIntel-18-3,V1.00,/NEW/events/newlake_big_core.json,hybridcore,0x40,0x5,Core
GenuineIntel-6-F0,V1.00,/NEW/events/newlake_small_core.json,core,,,
GenuineIntel-6-F1,V9,/GONE/events/gonelake_core.json,core,,,
"""


def event(name, code="0x01", **keys):
    return {"EventName": name, "EventCode": code, "UMask": "0x00", "BriefDescription": name, **keys}


def metric(name, formula, *events, constants=(), **keys):
    return {"MetricName": name, "LegacyName": f"metric_{name}", "Formula": formula, "Level": 1,
            "BriefDescription": "First, e.g. this. Second.",
            "Events": [{"Name": each, "Alias": "abc"[i]} for i, each in enumerate(events)],
            "Constants": [{"Name": each, "Alias": "klm"[i]} for i, each in enumerate(constants)],
            **keys}


def write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(content, indent=1, ensure_ascii=False), "utf-8")


def perfmon(folder, core=(), uncore=(), metrics=()):
    boxes = [event("UNC_CHA_X", Unit="CHA"), event("UNC_ARB_X", Unit="ARB"), *uncore]
    header = {"Version": "3", "TmaVersion": "9.9"}
    for path, key, content in [
            ("OLD/events/Oldlake_core.json", "Events", [event("A"), event("B", "0x02"), *core]),
            ("OLD/events/Oldlake_uncore.json", "Events", boxes),
            ("OLD/metrics/oldlake_metrics.json", "Metrics", list(metrics)),
            ("NEW/events/newlake_small_core.json", "Events", [event("A", "0x03")]),
            ("NEW/events/newlake_big_core.json", "Events", [event("A"), event("B", "0x02")]),
            ("NEW/metrics/newlake_metrics_big_core.json", "Metrics", list(metrics))]:
        write(folder / "source" / path, {"Header": header, key: content})
    (folder / "source/mapfile.csv").write_text(MAP)
    return folder / "source"


def convert(source, *args, **options):
    return pmukit("catalog", "convert", source, source.parent / "out", *args, **options)


def converted(folder, key, model="oldlake", **parts):
    convert(perfmon(folder, **parts), "--model", model)
    return {name: entry for (name, _), entry in named(folder / "out/x86" / model, key).items()}


def test_models_and_their_map(tmp_path):
    assert "not in the source: gonelake\n" in convert(perfmon(tmp_path)).stdout
    assert (tmp_path / "out/x86/mapfile.csv").read_text().splitlines()[1:] == [
        "GenuineIntel-18-[13],v1.00,newlake,core", "GenuineIntel-6-F0,v1.00,newlaken,core",
        "GenuineIntel-6-55-[01234],v1.2,oldlake,core"]
    assert set(named(tmp_path / "out/x86/newlake", "EventName")) == {
        ("A", "cpu_atom"), ("A", "cpu_lowpower"), ("A", "cpu_core"), ("B", "cpu_core")}
    assert json.loads((tmp_path / "out/source.json").read_text())["oldlake"] == (
        "events v1.2, metrics 3, TMA 9.9")


def test_choosing_models(tmp_path):
    source = perfmon(tmp_path)
    assert convert(source, "--model", "old").stdout.count("\n") == 1
    assert "did you mean newlake" in convert(source, "--model", "newlkae", status=1).stderr
    assert "lacks the event files" in convert(source, "--model", "GONE", status=1).stderr
    pmukit("catalog", "convert", source / "NEW", tmp_path / "out")
    assert len((tmp_path / "out/x86/mapfile.csv").read_text().splitlines()) == 4


@pytest.mark.parametrize("native, name, wanted", [
    (event("OFFCORE_RESPONSE_0.X.Y", "0xB7, 0xBB", UMask="0x01,0x02"), "OFFCORE_RESPONSE.X.Y",
     {"EventCode": "0xB7, 0xBB", "UMask": "0x1", "file": "cache.json"}),
    (event("OFFCORE_RESPONSE:request=X:response=L3_MISS"), "OFFCORE_RESPONSE.X.L3_MISS",
     {"file": "memory.json"}),
    (event("A", "0x77"), "A", {"EventCode": "0x01"}),
    (event("C", UMask="0x7F", UMaskExt="0x01", Equal="1", CounterMask=2, Errata="null"), "C",
     {"UMask": "0x17f", "Filter": "eq=1", "CounterMask": "2", "Errata": None}),
    (event("C", BriefDescription=" Intel® Core™\ufeff ‘x’??? "), "C",
     {"BriefDescription": "Intel(R) Core(TM) 'x'?"}),
    (event("C", BriefDescription="", Description="Old"), "C",
     {"BriefDescription": "Old", "PublicDescription": None}),
    (event("U", Unit="QPI LL", ExtSel="1"), "U", {"EventCode": "0x101", "Unit": "QPI"}),
    (event("U", Unit="IIO", UMask="0x4", UMaskExt="0x70010", PortMask="0x1"), "U",
     {"UMask": "0x4", "file": "uncore-io.json"}),
    (event("U", Unit="CHA", Filter="Filter1", FILTER_VALUE="0x40433"), "U",
     {"Filter": "config1=0x4043300000000"}),
    (event("U", Unit="CHA", Filter="CHAFilter0[26:17]"), "U", {"Filter": None, "PerPkg": "1"}),
    (event("U", Unit="PCU", UMask="0x80"), "U", {"UMask": "0x80", "Filter": None}),
    (event("U", Unit="Unheard"), "U", {"file": "uncore-other.json"}),
    (event("UNC_CLOCK.SOCKET", Unit="NCU", Counter="FIXED", UMask="0x1"), "UNC_CLOCK.SOCKET",
     {"Unit": "CLOCK", "EventCode": "0xff", "UMask": None}),
    (event("UNC_MC1_WRCAS", Unit="iMC", CounterType="FREERUN"), "UNC_MC1_WRCAS",
     {"Unit": "imc_free_running_1", "EventCode": "0xff", "UMask": "0x30"}),
    (event("UNC_IIO_BANDWIDTH_IN.PART5", Unit="IIO", CounterType="FREERUN"),
     "UNC_IIO_BANDWIDTH_IN.PART5", {"Unit": "iio_free_running", "UMask": "0x25"}),
    (event("U", Unit="IRP", Filter="IRPFilter[4:0]"), "U", None),
    (event("UNC_IIO_BANDWIDTH_OUT.PART0", Unit="IIO"), "UNC_IIO_BANDWIDTH_OUT.PART0", None)])
def test_events(native, name, wanted, tmp_path):
    got = converted(tmp_path, "EventName", **{"uncore" if "Unit" in native else "core": [native]})
    assert (got.get(name) and {key: got[name].get(key) for key in wanted or got[name]}) == wanted


@pytest.mark.parametrize("native, wanted", [
    (metric("m", "a / b", "A:c12:e1:i1:SUP", "B:USER"),
     r"cpu@A\,cmask\=0xc\,edge\=0x1\,inv\=0x1@k / B:u"),
    (metric("m", "a + b", "UNC_CHA_X:c1:filter1=0x33", "UNC_ARB_X:c1"),
     r"cha@UNC_CHA_X\,thresh\=0x1\,config1\=0x3300000000@ + arb@UNC_ARB_X\,cmask\=0x1@"),
    (metric("m", "a[0] / k / a", "UNC_CHA_X", constants=["CHAS_PER_SOCKET"]),
     "uncore_cha_0@UNC_CHA_X@ / source_count(UNC_CHA_X) / UNC_CHA_X"),
    (metric("m", "a if b > = 0 else k", "A", "B:retire_latency", constants=["20"]),
     "20 if B:R < 0 else A"),
    (metric("m", "a * (a <= b)", "A", "B"), "A * (1 - (A > B))"),
    (metric("m", "a / k / DURATIONTIMEINSECONDS", "A", constants=["CORES_PER_SOCKET"]),
     "A / (#num_cores / #num_packages) / duration_time"),
    (metric("m", "a * 61 / (k / 1000)", "FREERUN_PKG_ENERGY_STATUS",
            constants=["DURATIONTIMEINMILLISECONDS"]),
     r"power@energy\-pkg@ / 4294.967296 / duration_time"),
    (metric("m", "a / k", "A", constants=["SYSTEM_TSC_FREQ"]), "A / #SYSTEM_TSC_FREQ"),
    (metric("Info_M", "a / k", "A", constants=["SYSTEM_TSC_FREQ"], Category="TMA"), "A / TSC"),
    (metric("m", "100 * a / b", "A", "B", UnitOfMeasure="percent"), "A / B")])
def test_formulas(native, wanted, tmp_path):
    (got,) = converted(tmp_path, "MetricName", metrics=[native]).values()
    assert got["MetricExpr"] == wanted


def test_a_top_down_tree_on_a_hybrid(tmp_path):
    node = {"Category": "TMA", "UnitOfMeasure": "percent"}
    threshold = {"Formula": "a > 10 && b + a > 15", "ThresholdIssues": "$issueX, ~overlap",
                 "ThresholdMetrics": [{"Alias": "a", "Value": "metric_Low"},
                                      {"Alias": "b", "Value": "metric_Top"}]}
    got = converted(tmp_path, "MetricName", "newlake", metrics=[
        metric("Top", "100 * (a / b)", "PERF_METRICS.RETIRING", "B", **node,
               Threshold={"ThresholdIssues": "$issueX"}),
        metric("Low", "100 * ((a / b) - c / b)", "PERF_METRICS.RETIRING", "B", "A:SUP", **node,
               Level=2, ParentCategory="Top", BaseFormula="tma_top - a:sup / b",
               Threshold=threshold, MetricGroup="Mine", LocateWith=" A ;#NA")])
    assert got["tma_top"]["MetricExpr"] == (
        r"cpu_core@topdown\-retiring@ / cpu_core@B@ + 0 * cpu_core@slots@")
    assert got["tma_top"]["DefaultMetricgroupName"] == "TopdownL1"
    assert got["tma_low"] == {
        "MetricName": "tma_low", "MetricExpr": "tma_top - cpu_core@A@k / cpu_core@B@",
        "MetricThreshold": "tma_low > 0.1 & 100 * tma_top + 100 * tma_low > 15",
        "MetricGroup": "Mine;TopdownL2;tma_L2_group;tma_issueX;tma_top_group",
        "MetricgroupNoGroup": "TopdownL2", "ScaleUnit": "100%", "Unit": "cpu_core",
        "BriefDescription": "First, e.g. this", "file": "new-metrics.json",
        "PublicDescription": "First, e.g. this. Second. Sample with: A. Related metrics: tma_top"}


@pytest.mark.parametrize("parts, message", [
    ({"core": [event("C", UMask="0xZZ")]}, "Oldlake_core.json: error: C: UMask is '0xZZ'"),
    ({"core": [7]}, "event 3 has no EventName"),
    ({"core": [event("C", MSRIndex="0x999", MSRValue="1")]}, "C: MSRIndex 0x999"),
    ({"uncore": [event("U", Unit="iMC", CounterType="FREERUN")]}, "free-running counter"),
    ({"metrics": [metric("m", "a +", "A")]}, "m: Formula: column 4"),
    ({"metrics": [metric("m", "a / z", "A")]}, "the alias 'z' is not known"),
    ({"metrics": [metric("m", "k", constants=["MOONS"])]}, "the constant 'MOONS' is not known"),
    ({"metrics": [metric("m", "a", "A:odd")]}, "the modifier 'odd' of A is not known"),
    ({"metrics": [metric("m", "a / 2", "UNC_PKG_ENERGY_STATUS")]}, "without its unit"),
    ({"metrics": [metric("m", "(" * 5000 + "a", "A")]}, "nested more than")])
def test_a_bad_entry_is_named_and_costs_no_other(parts, message, tmp_path):
    source = perfmon(tmp_path, **parts)
    assert message in convert(source, status=1).stderr and not (tmp_path / "out").exists()
    convert(source, "--keep-going", status=1)
    names = {entry.get("EventName") for entry in entries(tmp_path / "out/x86/oldlake")}
    assert names - {None} == {"A", "B", "UNC_CHA_X", "UNC_ARB_X"}


def test_bad_files_and_rows(tmp_path):
    source = perfmon(tmp_path)
    (source / "OLD/events/Oldlake_uncore.json").write_text('{"Events": [\n {"a" 1}]}')
    (source / "OLD/metrics/oldlake_metrics.json").unlink()
    (source / "mapfile.csv").write_text(f"{MAP}GenuineIntel-6-F2,V1,/../x/y_core.json,core\n")
    message = convert(source, status=1).stderr
    assert "Oldlake_uncore.json:2:7: error: bad JSON" in message
    assert "oldlake_metrics.json: warning" in message and "mapfile.csv:13: error" in message
    assert "neither" in convert(source / "OLD/events", status=1).stderr


def test_files_saved_on_windows(tmp_path):
    source = perfmon(tmp_path, metrics=[metric("m", "a", "A")])
    pmukit("catalog", "convert", source, tmp_path / "clean")
    for path in source.rglob("*.*"):
        path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes().replace(b"\n", b"\r\n"))
    convert(source)
    run(["diff", "-r", tmp_path / "clean", tmp_path / "out"])


def test_only_its_own_folder_is_written_over(tmp_path):
    convert(perfmon(tmp_path, core=[event("ICACHE.X")]))
    convert(perfmon(tmp_path))
    assert not (tmp_path / "out/x86/oldlake/frontend.json").exists()
    assert "name a new folder" in pmukit("catalog", "convert", tmp_path / "source",
                                         tmp_path / "source", status=1).stderr


def arm_core(revision):
    nodes = [{"name": "top", "group": "Topdown_L1", "next_items": ["low", "Cache"]},
             {"name": "low", "group": "Topdown_Backend", "next_items": ["top"]}]
    return {
        "product_configuration": {"implementer": "0x41", "part_num": "0xabc", "num_slots": 4,
                                  "major_revision": revision, "minor_revision": "2"},
        "events": {"X": {"code": "0x0011", "title": "Ex"}, "Y": {"code": "0x8162", "title": "Why"}},
        "metrics": {name: {"formula": "(X / Y) * 100", "units": "percent of slots", "title": name}
                    for name in ("top", "low")},
        "groups": {"function": {"L1D_Cache": {"events": ["X"]}, "../up": {"events": ["Y"]}},
                   "metrics": {"Topdown_L1": {"description": "One", "metrics": ["top"]}}},
        "methodologies": {"topdown_methodology": {
            "decision_tree": {"root_nodes": ["top"], "metrics": nodes}}}}


def test_arm_cores_and_their_revisions(tmp_path):
    folder = tmp_path / "source/data/pmu/cpu"
    write(folder / "made-up/made-up.json", arm_core("1"))
    write(folder / "made-up/made-up-r2p2.json", arm_core(2))
    write(folder / "mapping.json", {"0x41abc": {"name": "made-up"}})
    convert(tmp_path / "source")
    assert (tmp_path / "out/arm64/mapfile.csv").read_text().splitlines()[1:] == [
        "0x00000000412fabc2,v1,arm/made-up-r2p2,core", "0x00000000410fabc0,v1,arm/made-up,core"]
    got = {entry.get("EventName") or entry["MetricName"]: entry
           for entry in entries(tmp_path / "out/arm64/arm/made-up")}
    assert [(got[name]["EventCode"], got[name]["file"]) for name in "XY"] == [
        ("0x11", "l1d_cache.json"), ("0x8162", "other.json")]
    assert got["top"]["MetricGroup"] == "Default;TopdownL1;Topdown_L1"
    assert got["low"]["MetricGroup"] == "TopdownL2;top_group"
    assert "2 events and 2 metrics" in pmukit(
        "catalog", "build", folder / "made-up/made-up.json", "-o", tmp_path / "catalog").stderr


def places_in(value):
    """Each list or object inside a JSON value, with each of its keys."""
    keys = value if isinstance(value, dict) else range(len(value)) if type(value) is list else []
    for key in keys:
        yield value, key
        yield from places_in(value[key])


@pytest.mark.parametrize("seed", range(4))
def test_values_of_the_wrong_kind_are_converted_or_named(seed, tmp_path):
    threshold = {"Formula": "a > 1", "ThresholdMetrics": [{"Alias": "a", "Value": "metric_T"}]}
    uncore = [event("U_RDCAS", Unit="iMC", CounterType="FREERUN")]
    intel = perfmon(tmp_path, uncore=uncore, metrics=[
        metric("T", "100 * (a / b / k)", "A:c1", "UNC_CHA_X", constants=["CHAS_PER_SOCKET"],
               Category="TMA", UnitOfMeasure="percent", Threshold=threshold, MetricGroup="G")])
    write(tmp_path / "arm/core.json", arm_core("0"))
    chance = random.Random(seed)
    for path in [*sorted(intel.glob("OLD/*/*.json")), tmp_path / "arm/core.json"] * 8:
        sound = path.read_text()
        content = json.loads(sound)
        for holder, key in chance.sample(list(places_in(content)), 3):
            holder[key] = chance.choice([None, -1, 1.5, "", ":", "x[0] >=", "é", [], [[]], {}])
        write(path, content)
        source = path.parent if path.name == "core.json" else intel
        result = pmukit("catalog", "convert", "-k", source, tmp_path / "out", status=None)
        assert result.status == 0 or (result.status == 1 and str(source) in result.stderr)
        path.write_text(sound)


@pytest.mark.parametrize("key", ["CounterMsk", "countermask"])
def test_a_misspelt_key_does_not_lose_its_field(key, tmp_path):
    source = perfmon(tmp_path, core=[event("C", "0x03", NewKey="1", **{key: "4"})])
    assert f"{key} is unknown; write CounterMask" in convert(source, status=1).stderr


def test_one_file_of_intels_is_named_as_such(tmp_path):
    file = perfmon(tmp_path) / "OLD/events/Oldlake_core.json"
    assert "its model's folder" in pmukit("catalog", "check", file, status=1).output
