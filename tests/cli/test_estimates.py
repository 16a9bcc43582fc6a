"""Multiplexed counts of programs that change as they run, against the known truth."""
import importlib.util
import sys

import pytest

from harness import SOURCE, pmukit

spec = importlib.util.spec_from_file_location("workloads", SOURCE / "bench/workloads.py")
assert spec and spec.loader
workloads = sys.modules["workloads"] = importlib.util.module_from_spec(spec)
spec.loader.exec_module(workloads)

LEVELS = ["-M", "TopdownL1,TopdownL2,TopdownL3"]


def stat(workload, tmp_path, *args, multiplex=True):
    done = pmukit("stat", "--format", "json", *workload.target, *args, "true",
                  machine=workloads.MACHINE, multiplex=multiplex,
                  env=workload.tell(tmp_path / "story"))
    return {row["name"]: row for row in done.rows() if "name" in row}


def test_intervals_hold_the_truth_and_are_not_wide_for_nothing(tmp_path):
    held, widths = [], {}
    for kind in workloads.KINDS:
        workload = workloads.Workload(kind, 1, [10])
        truth = stat(workload, tmp_path, *LEVELS, multiplex=False)
        rows = stat(workload, tmp_path, *LEVELS).values()
        held += [row["low"] <= truth[row["name"]]["value"] <= row["high"] for row in rows]
        widths[kind] = sum(row["high"] - row["low"] for row in rows) / len(rows)
    assert 0.85 < sum(held) / len(held) < 1
    assert widths["steady"] < 3 and 3 * widths["steady"] < widths["in_step"]


def test_anchors_undo_what_idle_time_does_to_scaling_by_time(tmp_path):
    workload = workloads.Workload("steady", 1, [])
    idle = len(workload.states) - 1
    turn = 10 * workloads.TICK_MS
    # Each of the ten groups finds the CPU idle for a different part of its turns.
    workload.lines = [[idle if ms // turn % 10 < ms % turn // workloads.TICK_MS else state
                       for ms, state in enumerate(workload.lines[0])]]
    workload.target = ["-C", "0"]
    rows = stat(workload, tmp_path, *LEVELS)
    for name, truth in workload.true_level_1().items():
        assert rows[name]["value"] == pytest.approx(truth, abs=1)


def test_errors_of_cpus_in_lockstep_add_up(tmp_path):
    workload = workloads.Workload("bursty", 1, [])
    workload.lines, margins = workload.lines[:1], []
    for workload.target in ["-C", "0"], ["-C", "0-15"]:
        row = stat(workload, tmp_path, *LEVELS)["tma_frontend_bound"]
        margins.append(row["high"] - row["value"])
    assert margins[1] == pytest.approx(margins[0], rel=0.01)


def test_passes_are_exact(tmp_path):
    workload = workloads.Workload("phased", 1, [])
    rows = stat(workload, tmp_path, "--passes", *LEVELS)
    assert all(row["coverage"] == 1 and "low" not in row for row in rows.values())
    for name, truth in workload.true_level_1().items():
        assert rows[name]["value"] == pytest.approx(truth, abs=0.001)


def test_drill_settles_a_close_call_with_passes(tmp_path):
    workload = workloads.Workload("short", 0, [])
    close = workloads.make_state(dict.fromkeys(workloads.CAUSES, 0.001)
                                 | dict(light=30, icache=34.9, dram=35.1),
                                 dict(turbo=1, uops=1, floating=0, vector=0, cached=0))
    workload.states = [close] * len(workload.states)

    def named(*args):
        rows = pmukit("topdown", "--format", "json", "--level", 3, *args, "true",
                      machine=workloads.MACHINE, multiplex=True,
                      env=workload.tell(tmp_path / "story")).rows(bottleneck=True)
        return [row["name"] for row in rows]

    assert named() == [] and named("--drill") == ["tma_dram_bound"]


def test_a_recording_gives_the_same_estimates(tmp_path):
    workload = workloads.Workload("bursty", 1, [])
    live = stat(workload, tmp_path, "--record", tmp_path / "run", *LEVELS)
    replayed = pmukit("report", "--format", "json", tmp_path / "run")
    for name, row in live.items():
        assert [replayed.row(name)[key] for key in ("value", "low")] == [row["value"], row["low"]]


def test_a_ratio_within_one_group_is_surer_than_one_across_groups(tmp_path):
    workload = workloads.Workload("bursty", 1, [])
    words = ["-e", "r1,r2,r3,r4,r5", "--define", "share = icache.ifdata_stall / uops_issued.any"]
    together, apart = (stat(workload, tmp_path, *words, *more)["share"]
                       for more in ([], ["--metric-no-group"]))
    assert together["high"] - together["low"] < (apart["high"] - apart["low"]) / 2


def test_a_group_that_saw_only_idle_time_does_not_claim_a_sure_zero(tmp_path):
    workload = workloads.Workload("steady", 1, [])
    idle = len(workload.states) - 1
    workload.lines = [[state if ms // workloads.TICK_MS % 10 < 5 else idle
                       for ms, state in enumerate(workload.lines[0])]]
    workload.target = ["-C", "0"]
    rows = stat(workload, tmp_path, *LEVELS).values()
    assert not [row for row in rows if row["value"] == 0]
    assert any("idle time" in row.get("reason", "") for row in rows)


def test_passes_that_do_different_work_are_pointed_out(tmp_path):
    slow_once = f"test -e {tmp_path}/seen || {{ sleep 1; touch {tmp_path}/seen; }}"
    words = ["stat", "--passes", "-M", "TopdownL1", "--", "sh", "-c"]
    varied = pmukit(*words, slow_once, machine=workloads.MACHINE, real_time=True).stderr
    assert "different amounts of work: pass 1" in varied and "more instructions" in varied
    assert "different amounts" not in pmukit(*words, ":", machine=workloads.MACHINE).stderr
