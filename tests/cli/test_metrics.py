"""The metric language, --define and -M."""
import pytest
from pytest import approx

from cpus import BROADWELL, definitions, stat
from harness import pmukit


def defined(machine, formulas, *options):
    words = [word for i, formula in enumerate(formulas) for word in ("--define", f"m{i}={formula}")]
    run = stat(machine, *options, *words)
    return [run.row(f"m{i}") for i in range(len(formulas))]


def check_values(machine, expected, *options):
    rows = defined(machine, list(expected), *options)
    assert dict(zip(expected, (row["value"] for row in rows))) == approx(expected)


def test_operators_and_functions():
    check_values(None, {
        "1 + 2 * 3 - 8 / 4": 5, "-2 * -3": 6, "7.9 % 3.9": 1, "1e3 + .5": 1000.5,
        "2 | 0": 1, "2 & 1": 1, "2 ^ 1": 0, "1 < 2": 1, "1 > 2": 0,
        "min(1, 2) + MAX(10, 20)": 21, "d_ratio(1, 0) + d_ratio(1, 4)": 0.25,
        "1 if 0 else 2 if 0 else 3": 3, "no.such.event if has_event(no.such.event) else 4": 4,
        "has_event(page-faults)": 1, "M0 * 2": 10,
    })


def test_literals_and_facts_about_events():
    check_values(BROADWELL, {
        "#SMT_on": 1, "#core_wide": 1, "#num_packages": 2, "#num_dies": 2, "#num_cores": 44,
        "#num_cpus_online": 88, "#num_cpus": 88, "#system_tsc_freq": 2.2e9, "#has_pmem": 0,
        "duration_time": 1, "source_count(UNC_C_CLOCKTICKS)": 22, "seconds_counted(cycles)": 88,
        "TSC": 88 * 2.2e9,
    }, "-a")
    check_values(BROADWELL, {"#core_wide": 0}, "-C", "0")
    check_values("grace-superchip", {
        "#slots": 8, "strcmp_cpuid_str(0x410fd4f0)": 1, "strcmp_cpuid_str(0x410fd493)": 0})


def test_a_formula_uses_real_counts_and_shares_them():
    run = stat(None, "-v", "-e", "page-faults", "--define", "twice = 2 * page-faults")
    assert run.value("twice") == 2 * run.value("page-faults") > 0


def test_what_has_no_value_says_why():
    rows = defined(None, ["page-faults / alignment-faults", "1 % 0", "1e308 * 10", "NaN", "1 - m0"])
    assert {(row["value"], row["quality"]) for row in rows} == {(None, "unavailable")}
    assert rows[0]["reason"] == rows[4]["reason"] == "division by zero: alignment-faults is 0"


def test_a_latency_that_takes_sampling_gives_way_to_its_cap():
    capped, bare = defined(BROADWELL, ["min(inst_retired.any:R, 7)", "inst_retired.any:R"])
    assert capped["value"] == 7 and "upper bound" in capped["caveat"]
    assert bare["value"] is None and "takes sampling" in bare["reason"]


@pytest.mark.parametrize("options, message", [
    (["--define", "x"], "expected NAME = FORMULA"),
    (["--define", "x = 1 +"], "column 4"),
    (["--define", "x = x + 1"], "defined through itself"),
    (["--define", "x = #nothing"], "no literal #nothing"),
    (["--define", "x = duration_tme"], "duration_time"),
    (["--define", "x = 1", "--define", "X = 2"], "defined twice"),
    (["-M", "branch_mpk"], "did you mean branch_mpki"),
    (["-M", "page-faults"], "count it with -e"),
    (["-M", ","], "empty"),
])
def test_a_bad_request_is_refused_before_the_workload_starts(options, message, tmp_path):
    run = pmukit("stat", *options, "--", "touch", tmp_path / "ran", status=129)
    assert message in run.stderr and not (tmp_path / "ran").exists()


def test_a_loop_among_definitions_is_refused(tmp_path):
    own = definitions(tmp_path, [{"MetricName": "a", "MetricExpr": "b"},
                                 {"MetricName": "b", "MetricExpr": "a + 1"}])
    assert "defined through itself" in stat(None, *own, "-M", "a", status=129).stderr


def test_metrics_that_double_at_each_step_cost_no_more_than_their_number(tmp_path):
    chain = [{"MetricName": f"d{i + 1}", "MetricExpr": f"d{i} + d{i}"} for i in range(200)]
    own = definitions(tmp_path, [{"MetricName": "d0", "MetricExpr": "page\\-faults > 0"}, *chain])
    assert stat(None, *own, "-M", "d200").value("d200") == approx(2.0 ** 200)


def test_a_missing_event_is_named_and_leaves_the_rest_of_its_group(tmp_path):
    own = definitions(tmp_path, [
        {"MetricName": "lacking", "MetricExpr": "1 - no.such", "MetricGroup": "mine"},
        {"MetricName": "fine", "MetricExpr": "0.25", "MetricGroup": "mine", "ScaleUnit": "100%",
         "MetricThreshold": "fine > 0.2 | lacking > 0", "Most": "50"},
        {"MetricName": "wild", "MetricExpr": "9", "MetricGroup": "mine", "Most": "8"}])
    run = stat(None, *own, "-M", "MINE")
    assert run.row("lacking", value=None)["reason"] == "needs no.such, which this machine lacks"
    assert run.row("fine", value=25, unit="%")["over_threshold"]
    assert run.row("wild", value=9)["quality"] == "impossible"


def test_errata_pass_from_events_to_metrics_and_on():
    run = stat(BROADWELL, "-e", "mem_load_uops_retired.l3_miss", "--define",
               "x = 2 * tma_info_memory_l3mpki")
    assert run.row("x")["errata"] == run.row("mem_load_uops_retired.l3_miss")["errata"] != ""


def test_a_hybrid_has_a_value_for_each_kind_of_core_or_one_for_both():
    run = stat("alderlake", "-a", "-e", "instructions,cycles", "-M", "ipc")
    counts = {kind: (run.value(f"{kind}/instructions/"), run.value(f"{kind}/cycles/"))
              for kind in ("cpu_core", "cpu_atom")}
    for kind, (instructions, cycles) in counts.items():
        assert run.value("ipc", pmu=kind) == approx(instructions / cycles)
    instructions, cycles = map(sum, zip(*counts.values()))
    assert stat("alderlake", "-a", "--hybrid-merge", "-M", "ipc").value("ipc") == approx(
        instructions / cycles)
