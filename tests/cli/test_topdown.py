"""pmukit topdown, on the vendors' trees and on small ones whose values are known."""
import csv
import json
import shlex

import pytest
from pytest import approx

from cpus import BROADWELL, definitions, stat, with_cpu
from harness import DEVICES, machine_variant, pmukit

TREELESS = "thunderx2-2s"
SHARES = {"frontend_bound": 20, "bad_speculation": 5, "retiring": 15, "backend_bound": 60,
          "frontend_bound/fetch_latency": 18, "frontend_bound/fetch_bandwidth": 2,
          "backend_bound/memory_bound": 52, "backend_bound/core_bound": 8,
          "backend_bound/memory_bound/dram_bound": 40, "backend_bound/memory_bound/l1_bound": 3,
          "frontend_bound/fetch_latency/icache_misses": 12}


def topdown(machine, *options, command=("true",), **settings):
    return pmukit("topdown", *options, "--", *command, machine=machine, **settings)


def rows_of(machine, *options, **settings):
    return topdown(machine, "--format", "json", *options, **settings)


def small_tree(folder, changes=None, **keys):
    """In today's form. Each node counts an event of its own, numbered from 0x100."""
    entries = []
    for number, (path, share) in enumerate({**SHARES, **(changes or {})}.items()):
        *above, name = path.split("/")
        groups = [f"TopdownL{len(above) + 1}", *(f"tma_{parent}_group" for parent in above[-1:])]
        entries.append({"MetricName": f"tma_{name}", "MetricGroup": ";".join(groups),
                        "MetricExpr": f"{share} / 100 * (r{0x100 + number:x} > 0)",
                        "ScaleUnit": "100%", **keys.get(name, {})})
    return definitions(folder, entries)


def bottlenecks(run):
    return [row["name"] for row in run.rows(bottleneck=True)]


def test_the_table(tmp_path):
    run = topdown(TREELESS, *small_tree(tmp_path), "--level", 3, command=["true", "a 'b'"])
    lines = [line.rstrip() for line in run.stderr.splitlines()]
    assert lines[3:11] == [
        " tma_backend_bound      60.0%  ############........  *",
        "   tma_memory_bound     52.0%  ##########..........  *",
        "     tma_dram_bound     40.0%  ########............  <==",
        " tma_bad_speculation     5.0%  #...................",
        " tma_frontend_bound     20.0%  ####................  *",
        "   tma_fetch_latency    18.0%  ####................  *",
        "     tma_icache_misses  12.0%  ##..................  *",
        " tma_retiring           15.0%  ###.................",
    ]
    assert "The bottleneck is tma_dram_bound, at 40.0%: loads miss every cache" in run.stderr
    record = next(line for line in lines if "perf record" in line).split(": ")[1]
    assert shlex.split(record) == ["perf", "record", "-e", "stall_backend", "--", "true", "a 'b'"]
    assert "tma_core_bound" in topdown(TREELESS, *small_tree(tmp_path), "--no-hide").stderr


def test_json_and_csv_have_every_node(tmp_path):
    run = rows_of(TREELESS, *small_tree(tmp_path), "-e", "cycles")
    assert run.row("tma_core_bound", level=2, parent="tma_backend_bound", over_threshold=False)
    assert run.row("tma_memory_bound", bottleneck=True)["next"] == (
        "pmukit topdown --node tma_memory_bound -- true")
    assert run.value("cycles") > 0
    table = topdown(TREELESS, *small_tree(tmp_path), "-e", "cycles", "--format", "csv").stderr
    assert [(row["name"], row["verdict"]) for row in csv.DictReader(table.splitlines())] == [
        (row["name"], row.get("verdict", "")) for row in run.rows()]


def test_the_vendors_threshold_wins_over_ours(tmp_path):
    tree = small_tree(tmp_path, backend_bound={"MetricThreshold": "tma_backend_bound > 0.7"})
    assert bottlenecks(rows_of(TREELESS, *tree)) == ["tma_fetch_latency"]


@pytest.mark.parametrize("changes, named, doubt", [
    ({"bad_speculation": -30}, [], "tma_bad_speculation is impossible"),
    ({"backend_bound/memory_bound": 75}, ["tma_backend_bound"], "more than its parent"),
    ({"backend_bound": "(1 - no.such)"}, [], "tma_backend_bound has no value (needs no.such"),
])
def test_no_bottleneck_comes_from_a_doubtful_value(changes, named, doubt, tmp_path):
    run = rows_of(TREELESS, *small_tree(tmp_path, changes, memory_bound={"CountDomain": "Slots"},
                                        backend_bound={"CountDomain": "Slots"}))
    assert bottlenecks(run) == named
    assert doubt in next(row["verdict"] for row in run.rows() if "verdict" in row)


def test_only_an_excess_in_the_same_domain_that_is_not_documented_is_impossible(tmp_path):
    shares = {"retiring": 0.3, "light_operations": 0.1, "heavy_operations": 0.4, "fp_arith": 1.5,
              "backend_bound": 0.2, "memory_bound": 0.3, "core_bound": 0.1, "divider": 0.5}
    parents = {"light_operations": "retiring", "heavy_operations": "retiring",
               "fp_arith": "light_operations", "memory_bound": "backend_bound",
               "core_bound": "backend_bound", "divider": "core_bound"}
    own = definitions(tmp_path, [
        {"MetricName": f"tma_{name}", "MetricExpr": str(share), "ScaleUnit": "100%",
         "MetricGroup": f"mine;TopdownL2;tma_{parents[name]}_group" if name in parents
         else "mine;TopdownL1"} for name, share in shares.items()])
    run = stat(BROADWELL, *own, "-M", "mine")
    assert [row["name"] for row in run.rows(quality="impossible")] == ["tma_memory_bound"]


def test_one_node(tmp_path):
    run = rows_of(TREELESS, *small_tree(tmp_path), "--node", "Fetch_Latency")
    assert [row["name"] for row in run.rows()] == ["tma_fetch_latency", "tma_icache_misses"]
    assert bottlenecks(run) == ["tma_icache_misses"]


def test_drilling_counts_only_the_branch_that_matters(tmp_path):
    run = rows_of(TREELESS, *small_tree(tmp_path), "--drill", log=tmp_path / "log",
                  command=["echo", "ran"])
    assert bottlenecks(run) == ["tma_dram_bound"] and run.stdout == "ran\n" * 3
    opened = {int(line.split("\t")[1], 16) for line in (tmp_path / "log").read_text().splitlines()}
    counted = {path for number, path in enumerate(SHARES) if 0x100 + number in opened}
    assert counted == {path for path in SHARES if not path.startswith("frontend_bound/")}
    assert bottlenecks(rows_of(TREELESS, *small_tree(tmp_path), "--drill", "-l", 2)) == [
        "tma_memory_bound"]


def test_a_failing_run_ends_the_drilling_and_keeps_the_levels_before_it(tmp_path):
    once = ["sh", "-c", "mkdir made 2>/dev/null || exit 3"]
    run = rows_of(TREELESS, *small_tree(tmp_path), "--drill", command=once, cwd=tmp_path, status=3)
    assert bottlenecks(run) == ["tma_backend_bound"] and "went no deeper" in run.stderr


@pytest.mark.parametrize("options, message", [
    (["--node", "dram_bund", "true"], "did you mean dram_bound"),
    (["--node", "dram_bound", "-l", "2", "true"], "at level 3"),
    (["--level", "0", "true"], "--level"),
    (["--drill", "-a"], "needs a command"),
    (["--drill", "-I", "10", "true"], "excludes -I"),
    (["--drill", "-e", "cycles", "true"], "excludes -e"),
])
def test_bad_options(options, message):
    assert message in pmukit("topdown", *options, machine=BROADWELL, status=129).stderr


@pytest.mark.parametrize("machine, nodes", [
    (BROADWELL, {None: 73}), ("alderlake", {"cpu_core": 93, "cpu_atom": 26})])
def test_intels_trees_have_the_values_of_stat(machine, nodes):
    run = rows_of(machine, "-a", "--level", 6)
    metrics = stat(machine, "-a", "--topdown", "--td-level", 6)
    for kind, count in nodes.items():
        rows = run.rows(pmu=kind, kind="metric")
        assert len(rows) == count and sum("verdict" in row for row in rows) == 1
        seen = {None}
        for row in rows:
            assert row.get("parent") in seen and row["value"] is not None
            assert row["value"] == metrics.value(row["name"], pmu=kind)
            seen.add(row["name"])


@pytest.mark.parametrize("cpu, levels", [
    ("AuthenticAMD-25-11", [5, 8]), ("AuthenticAMD-26-2", [5, 8]),
    ("0x00000000410fd4f0", [4, 0]), ("0x00000000410fd840", [4, 0])])
def test_other_vendors_trees(cpu, levels, tmp_path):
    run = rows_of(with_cpu(tmp_path, cpu))
    assert [len(run.rows(level=level)) for level in (1, 2)] == levels
    assert all(row["value"] is not None for row in run.rows(kind="metric"))
    assert all(row["parent"] in row["name"] for row in run.rows(level=2))


def test_arms_formulas_for_a_core_that_the_catalog_lacks(tmp_path):
    run = rows_of(with_cpu(tmp_path, "0x00000000410fdff0"), "-e", "r11,r3a,r3b,r3d,r3e,r3f")
    slots, kept = 8 * run.value("r11"), run.value("r3a") / run.value("r3b")
    busy = 1 - run.value("r3f") / slots
    assert [row["value"] / 100 for row in run.rows(level=1)] == approx(
        [run.value("r3d") / slots, (1 - kept) * busy, run.value("r3e") / slots, kept * busy])


def test_a_share_of_a_parent_is_shown_as_one_of_the_whole(tmp_path):
    tree = small_tree(tmp_path, {"backend_bound/memory_bound": 90},
                      memory_bound={"ShareOfParent": "1"})
    assert "tma_memory_bound, at 54.0%" in topdown(TREELESS, *tree).stderr
    assert "90.0%  of its parent" in topdown(TREELESS, *tree, "--node", "memory_bound").stderr


def test_thunderx2_splits_its_stalls_and_says_why_that_is_all():
    run = rows_of(TREELESS, "-e", "r11,r23,r24")
    assert [row["value"] for row in run.rows(level=1)] == approx(
        [100 * run.value(event) / run.value("r11") for event in ("r23", "r24")])
    assert "no events that count issue slots" in run.stderr


def test_a_tree_in_the_form_of_2022(tmp_path):
    entries = [{"MetricName": "IPC", "MetricExpr": "2", "MetricGroup": "TmaL1"}]
    for path, share in SHARES.items():
        *above, name = path.split("/")
        groups = [f"TmaL{len(above) + 1}", *(f"m_tma_{parent}_percent" for parent in above[-1:])]
        entries.append({"MetricName": f"tma_{name}_percent", "MetricExpr": f"{share} * (r3c > 0)",
                        "MetricGroup": ";".join(groups), "ScaleUnit": "1%"})
    (tmp_path / "arch/x86/old").mkdir(parents=True)
    (tmp_path / "arch/x86/old/metrics.json").write_text(json.dumps(entries))
    (tmp_path / "arch/x86/mapfile.csv").write_text(
        "Family-model,Version,Filename,EventType\nGenuineIntel-6-4F,v19,old,core\n")
    pmukit("catalog", "build", tmp_path / "arch", "-o", tmp_path / "old")
    run = rows_of(BROADWELL, "--catalog", tmp_path / "old", "--level", 3)
    assert len(run.rows(kind="metric")) == len(SHARES)
    assert run.row("tma_dram_bound_percent", bottleneck=True, value=40)


def test_each_scope_and_interval_has_its_own_verdict():
    run = rows_of(BROADWELL, "-a", "--per-socket", "-I", 20, "--interval-count", 2,
                  command=["sleep", "10"])
    assert [row["scope"] for row in run.rows() if "verdict" in row] == ["S0", "S1"] * 2


def test_the_vendors_event_locates_the_bottleneck_on_its_kind_of_core():
    run = rows_of("alderlake", "-a", "-l", 1)
    assert run.row("tma_frontend_bound", pmu="cpu_core")["locate"] == (
        "perf record -e cpu_core/frontend_retired.latency_ge_4/pp -a -- true")


def test_a_machine_without_a_tree_or_counters_is_told_so(tmp_path):
    def remove_pmu(files):
        for path in [path for path in files if path.startswith(f"{DEVICES}/cpu/")]:
            del files[path]

    guest = machine_variant(BROADWELL, tmp_path / "guest.machine", remove_pmu)
    assert "no hardware PMU" in topdown(guest, status=129).stderr
    zen2 = with_cpu(tmp_path, "AuthenticAMD-23-31")
    assert "no top-down tree" in topdown(zen2, status=129).stderr


def test_an_intel_cpu_that_the_catalog_lacks_gets_the_kernels_levels(tmp_path):
    codes = {"retiring": 0, "bad_speculation": 1, "frontend_bound": 2, "backend_bound": 3,
             "heavy_operations": 4, "branch_mispredicts": 5, "fetch_latency": 6, "memory_bound": 7}
    events = {name: f"cpu_core/event=0,umask={0x80 + code}/" for name, code in codes.items()}
    run = rows_of(with_cpu(tmp_path, "GenuineIntel-6-FE", "alderlake"), "-a",
                  "-e", "{cpu_core/slots/," + ",".join(events.values()) + "}")
    counts = {name: run.value(event) for name, event in events.items()}
    slots = sum(list(counts.values())[:4])
    counts.update(light_operations=counts["retiring"] - counts["heavy_operations"],
                  machine_clears=counts["bad_speculation"] - counts["branch_mispredicts"],
                  fetch_bandwidth=counts["frontend_bound"] - counts["fetch_latency"],
                  core_bound=counts["backend_bound"] - counts["memory_bound"])
    assert {row["name"]: row["value"] for row in run.rows(pmu="cpu_core", kind="metric")} == approx(
        {f"tma_{name}": 100 * count / slots for name, count in counts.items()})
    assert sum(row["value"] for row in run.rows(pmu="cpu_atom", level=1)) == approx(100)
    assert "the levels that the kernel names" in run.stderr
