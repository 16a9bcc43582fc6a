"""catalog check finds each kind of fault, and leaves sound definitions alone."""
import re

import pytest
from harness import DEVICES, SOURCE, kernel_tree, machine_variant, pmukit
from trees import EVENTS, MAP, as_on_windows, event, metric, write_files, write_tree


def check(*args):
    done = pmukit("catalog", "check", "--format", "json", *args, status=None)
    findings = done.rows()
    assert done.status == any(row["severity"] == "error" for row in findings), done.output
    assert all(row["file"] and row["cause"] and row["suggestion"] for row in findings)
    return findings


def node(name, level, parent=None, formula="CACHE.HIT / CORE.CLOCKS"):
    groups = f"TopdownL{level}" + (f";{parent}_group" if parent else "")
    return metric(name, formula, "100%", MetricGroup=groups)


SHARE = "CACHE.MISS / CORE.CLOCKS"
RIVALS = [event("ONLY.A", 0x51, Counter="2"), event("ONLY.B", 0x52, Counter="2")]
MANY = [event(f"MANY.E{n}", 0x60 + n) for n in range(5)]
FOUR_COUNTERS = {"Unit": "core", "CountersNumFixed": "3", "CountersNumGeneric": "4"}

# The entry named "x" is at fault.
FAULTS = [
    ("key", "UMask", [event("x", 9, Umsk="1")]),
    ("key", "ScaleUnit", [metric("x", SHARE, ScaleUnits="100%")]),
    ("ascii", "™", [event("x", 9, PublicDescription="Core™")]),
    ("duplicate", "already", [event("X", 8), event("x", 9)]),
    ("duplicate", "already", [metric("X", SHARE), metric("x", "CORE.WORK")]),
    ("entry", "EventCode", [{"EventName": "x", "EventCode": "0xZ"}]),
    ("width", "event=0x1ab", [event("x", 0x1ab)]),
    ("width", "umask", [event("x", 9, UMask="0x100")]),
    ("width", "cmask", [metric("x", r"cpu@CORE.WORK\,cmask\=256@")]),
    ("same-encoding", "CACHE.MISS", [event("x", 0x25, UMask="0x00")]),
    ("syntax", "column", [metric("x", "(CORE.WORK")]),
    ("syntax", "stray", [metric("x", "#(CORE.WORK)")]),
    ("syntax", "SUP", [metric("x", "CORE.WORK:SUP")]),
    ("unknown-name", "CORE.WORK?", [metric("x", "CORE.WROK")]),
    ("unknown-name", "BOX.READS?", [metric("x", "cbox@BOX.READ@")]),
    ("unknown-name", "#num_cores?", [metric("x", "CORE.WORK / #num_core")]),
    ("unknown-name", "threshold", [metric("x", SHARE, MetricThreshold="x > 1 & gone > 2")]),
    ("circular", "itself", [metric("x", "x + CORE.WORK")]),
    ("constant", "25%", [metric("x", "CACHE.HIT / (3 * CACHE.HIT + CACHE.HIT)", "100%")]),
    ("constant", "0", [metric("x", "CORE.WORK + CACHE.HIT - CORE.WORK - CACHE.HIT")]),
    ("constant", "7", [metric("x", "7")]),
    ("constant", "1", [metric("y", "CORE.WORK * 2"), metric("x", "y / 2 / CORE.WORK")]),
    ("constant", "1", [metric("x", r"CORE.WORK / cpu@event\=0xc0@")]),
    ("constant", "zero", [metric("x", "CORE.WORK / (CACHE.HIT - CACHE.HIT)")]),
    ("constant", "one branch", [metric("x", f"CORE.WORK / CORE.WORK if #SMT_on else {SHARE}")]),
    ("entry", "no code", [{"EventName": "x", "BriefDescription": "Nothing"}]),
    ("unknown-name", "cmask?", [metric("x", r"cpu@CORE.WORK\,cmsk\=1@")]),
    ("unknown-name", "cpuu", [metric("x", "cpuu@CORE.WORK@")]),
    ("unit", "one branch", [metric("x", f"CACHE.HIT if #num_cpus > 512 else {SHARE}", "100%")]),
    ("same-formula", "of y", [metric("y", "2 * CORE.WORK / CORE.CLOCKS"),
                              metric("x", "(CORE.WORK + CORE.WORK) / core.clocks")]),
    ("unit", "twice as long", [metric("x", "BOX.READS * 64 / 1e6", "1MB/s")]),
    ("unit", "twice as long", [metric("x", SHARE + " / duration_time", "100%")]),
    ("unit", "twice as long", [metric("x", f"{SHARE} + {SHARE} / CORE.WORK", "100%")]),
    ("unit", "twice as long", [metric("x", "min(CACHE.MISS, 1)", "100%")]),
    ("unit", "SMT off", [metric("x", SHARE + " if #SMT_on else CACHE.MISS", "100%")]),
    ("unit", "one branch", [metric("x", f"CACHE.MISS if #num_packages > 2 else {SHARE} if #SMT_on "
                                        "else CACHE.HIT", "100%")]),
    ("unit", "twice as long", [metric("x", f"CACHE.HIT if {SHARE} > 1e9 else {SHARE}", "100%")]),
    ("unit", "number of CPUs", [metric("x", SHARE + " / #num_cpus_online", "100%")]),
    ("unit", "number of CPUs", [metric("x", SHARE + " * TSC / duration_time", "1Hz")]),
    ("unit", "number of CPUs", [metric("x", "BOX.BEATS / source_count(BOX.BEATS) / duration_time",
                                       BriefDescription="The ring's clock [GHz]")]),
    ("unit", "in a package", [metric("x", "CORE.CLOCKS / #num_packages / duration_time", "1MHz")]),
    ("unit", "100", [metric("x", "100 * " + SHARE, "100%")]),
    ("schedule", "ONLY.A, ONLY.B", [*RIVALS, metric("x", "ONLY.A / ONLY.B")]),
    ("schedule", "5 events", [FOUR_COUNTERS, *MANY,
                              metric("x", " + ".join(entry["EventName"] for entry in MANY))]),
    ("schedule", "none of the 4", [FOUR_COUNTERS, event("x", 9, Counter="6,7")]),
    ("topdown", "not defined", [node("x", 2, "gone")]),
    ("topdown", "at level 1", [node("top", 1, formula=SHARE), node("x", 3, "top")]),
    ("topdown", "no parent", [node("tma_top", 1, formula=SHARE), node("x", 2)]),
    ("topdown", "both", [metric("x", SHARE, MetricGroup="TopdownL1;tma_L2_group")]),
]

SOUND = [
    [event("OLD.NAME", 0x25, Deprecated="1"), event("SECOND", 0x25, BriefDescription="An alias")],
    [event("x", 0x25, Unit="CBOX"), event("y", 0x102, Unit="QPI")],
    [metric("x", "CACHE.MISS / (CORE.CLOCKS + 1)", "100%")],
    [metric("x", "CACHE.MISS / max(CORE.CLOCKS, 1)", "100%")],
    [metric("x", "max(0, 1 - 1e6 * CACHE.MISS / CORE.CLOCKS)", "100%")],
    [metric("x", f"{SHARE} if CORE.CLOCKS > 1000 else 0", "100%")],
    [metric("x", f"{SHARE} if #SMT_on else 1", "100%")],
    [metric("x", "d_ratio(CACHE.MISS, CACHE.MISS + CACHE.HIT)", "100%")],
    [metric("x", "CORE.CLOCKS / #num_cpus_online / duration_time / 1e9", "1GHz")],
    [metric("x", "BOX.BEATS / #num_cores / duration_time / 1e9", "1GHz")],
    [metric("x", r"cbox_0@event\=0x1@ / #num_packages / duration_time", "1GHz")],
    [metric("x", "BOX.READS * 64 / duration_time", "1B/s")],
    [metric("x", "RARE / cycles if has_event(RARE) else 0", "100%")],
    [metric("x", r"topdown\-retiring / slots + power@energy\-pkg@ + CORE.WORK:u")],
    [metric("x", SHARE), metric("second_name", "x")],
    [metric("width", "4"), metric("x", "CORE.WORK / (width * CORE.CLOCKS)", "100%")],
    [*RIVALS, metric("x", "ONLY.A / ONLY.B", MetricConstraint="NO_GROUP_EVENTS")],
    [*RIVALS, metric("x", "ONLY.A if #SMT_on else ONLY.B")],
    [node("top", 1, formula=SHARE), node("x", 2, "top")],
]


@pytest.mark.parametrize("kind, words, entries", FAULTS)
def test_a_fault_is_found_and_nothing_else(tmp_path, kind, words, entries):
    [finding] = check(write_tree(tmp_path, entries))
    assert (finding["kind"], finding["name"]) == (kind, "x")
    assert words in finding["cause"] + finding["suggestion"]
    assert finding["file"].endswith("more.json") and finding["line"] > 1


@pytest.mark.parametrize("entries", SOUND)
def test_a_sound_definition_passes(tmp_path, entries):
    assert check(as_on_windows(write_tree(tmp_path, entries))) == []


def test_every_metric_of_a_circle_is_named_but_not_its_users(tmp_path):
    entries = [metric("user", "a"), metric("a", "b + 1"), metric("b", "c * 2"), metric("c", "a")]
    assert [row["name"] for row in check(write_tree(tmp_path, entries))] == ["a", "b", "c"]


def test_opposites_with_one_formula_are_an_error(tmp_path):
    entries = [metric("io_read", "BOX.READS"), metric("io_write", "BOX.READS")]
    assert [row["severity"] for row in check(write_tree(tmp_path, entries))] == ["error"]


@pytest.mark.parametrize("text, kind, column", [
    ('[\n{"EventName": "x" "UMask": "1"}]', "json", 25),
    ('[\n{"EventName": "x", "UMask": "1", "UMask": "2"}]', "duplicate", 40),
    ("\n", "json", 1),
])
def test_bad_json_has_a_line_and_a_column(tmp_path, text, kind, column):
    [finding] = check(write_tree(tmp_path, files={"x86/toy/bad.json": text}))
    assert (finding["kind"], finding["line"], finding["column"]) == (kind, 2, column)


@pytest.mark.parametrize("row, cause", [
    ("GenuineIntel-6-5e,v1,toy,core", "in capitals"),
    ("GenuineIntel-6-4[EF],v1,other,core", "overlaps"),
    ("GenuineIntel-6-4F-[01],v1,other,core", "overlaps"),
    ("GenuineIntel-6-(55,v1,other,core", "regular expression"),
    ("GenuineIntel-6-55,v1,nowhere,core", "no folder"),
    ("GenuineIntel-6-55,v1", "a row should be"),
    ("GenuineIntel-6-[[:xdigit:]]+,v1,other,core", None),
    ("GenuineIntel-6-4E,v1,other,core", None),
])
def test_rows_of_the_map(tmp_path, row, cause):
    tree = write_tree(tmp_path, mapfile=MAP + row + "\n", files={"x86/other/e.json": EVENTS})
    errors = [row for row in check(tree) if row["severity"] == "error"]
    assert [(row["kind"], row["line"], cause in row["cause"]) for row in errors] == (
        [("map", 3, True)] if cause else [])


def test_widths_are_those_of_the_cpu(tmp_path):
    zen = MAP.replace("GenuineIntel-6-4F", "AuthenticAMD-25-[[:xdigit:]]+")
    assert check(write_tree(tmp_path, [event("x", 0x1ab)], mapfile=zen)) == []


def test_a_users_folder_finds_names_in_the_catalog(tmp_path):
    folder = write_files(tmp_path, {"m.json": [
        metric("mine", "L2_RQSTS.MISS / tma_info_thread_clks"), metric("x", "L2_RQSTS.MISSS")]})
    assert [row["name"] for row in check(folder)] == ["x"]


def test_slips_in_a_record(tmp_path):
    records = [{"Record": "pmu", "Name": "sound", "DefaultFilter": "port=1"},
               {"Record": "pmu", "Name": "x", "DefaultFiltre": "port=1"},
               {"Record": "corection", "Name": "y"}]
    found = check(write_files(tmp_path, {"r.json": records}))
    assert [row["suggestion"] for row in found] == ["write DefaultFilter", "write correction"]


def test_a_warning_fails_only_a_strict_check(tmp_path):
    tree = write_tree(tmp_path, [event("x", 0x25)])
    assert "0 errors and 1 warning in 7 events" in pmukit("catalog", "check", tree).stdout
    pmukit("catalog", "check", "--strict", tree, status=1)


def test_long_chains_and_deep_formulas_end(tmp_path):
    chain = [metric(f"m{n}", f"m{n + 1} + m{n + 1}" + " + CORE.WORK" * 20) for n in range(1000)]
    pmukit("catalog", "check", write_tree(tmp_path, [*chain, metric("m1000", SHARE)]))


def test_pmukits_own_data_passes():
    assert [row for row in check(SOURCE / "data") if row["severity"] == "error"] == []


@pytest.fixture(scope="module")
def linux():
    return check(kernel_tree("6.12"))


def test_linux_has_its_known_faults(linux):
    found = {(row["model"], row["name"]) for row in linux if row["corrected"]}
    assert found >= {("x86/broadwellx", "tma_ports_utilized_1"),
                     ("x86/broadwellx", "tma_info_system_core_frequency"),
                     ("x86/broadwellx", "C6_Pkg_Residency"),
                     ("x86/broadwellx", "UNC_Q_TxL_FLITS_G1.HOM_REQ"),
                     ("x86/icelakex", "UNC_CHA_TOR_INSERTS.PMM"),
                     ("x86/skylakex", "FP_ARITH_INST_RETIRED.8_FLOPS"),
                     ("x86/haswell", "tma_memory_bound"),
                     ("x86/sierraforest", "tma_info_serialization_tpause_cycles")}


def test_pmukit_corrects_each_error_in_linux_that_gives_a_wrong_number(linux):
    harmless = {"key", "duplicate", "topdown"}
    left = {row["name"] for row in linux
            if row["severity"] == "error" and row["kind"] not in harmless and not row["corrected"]}
    assert left == {"CPM_CS_32MHZ_CYC"}  # what it was meant to show is not known


@pytest.mark.parametrize("cpu, name, right", [
    ("6A-6", "UNC_CHA_TOR_INSERTS.PMM", "umask=0x800"),
    ("CF-2", "UNC_CHA_TOR_INSERTS.DDR", "umask=0x400"),
    ("55-4", "FP_ARITH_INST_RETIRED.8_FLOPS", "umask=0x60"),
])
def test_a_corrected_event_is_encoded_so(tmp_path, cpu, name, right):
    model, stepping = cpu.split("-")

    def as_that_cpu(files):
        info = re.sub(r"(model\\t\\t: )79", rf"\g<1>{int(model, 16)}", files["/proc/cpuinfo"])
        files["/proc/cpuinfo"] = re.sub(r"(stepping\\t: )1", rf"\g<1>{stepping}", info)
        cha = f"{DEVICES}/uncore_cha_0"
        files.update({f"{cha}/type": "99", f"{cha}/cpumask": "0",
                      f"{cha}/format/event": "config:0-7",
                      f"{cha}/format/umask": "config:8-15,32-57"})

    machine = machine_variant("broadwell-ep-1s-smtoff", tmp_path / "m.machine", as_that_cpu)
    shown = pmukit("explain", name, "--machine", machine).stdout
    assert re.search(rf"event=0x\w+,{right}\b", shown), shown
