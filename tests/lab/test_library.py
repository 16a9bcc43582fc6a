"""libpmukit's regions on the real arm64 kernel: the direct read, its fall-back, and the uncore."""
from dataclasses import replace

import pytest
from guests import ARM64, COUNTING_INSTRUCTIONS, Guest

PROGRAM = {"targets": ("lab.marked",), "files": (ARM64 / "lab/marked",)}
COUNTING = replace(COUNTING_INSTRUCTIONS, **PROGRAM)
STAT = "pmukit stat --format json"


def with_access(setting, command):
    return f"""
        trap 'sysctl -q -w kernel.perf_user_access=0' EXIT
        sysctl -q -w kernel.perf_user_access={setting}
        {command}
    """


def loop(run, event="instructions:u"):
    """What the loop added to an empty region."""
    return run.value(event, region="loop") - run.value(event, region="none")


@COUNTING.runs(with_access(1, f"{STAT} -e instructions:u,cycles:u marked 10 1000000 sealed"))
def test_the_direct_read_counts_a_known_loop_with_no_system_call(run):
    assert loop(run) == pytest.approx(20_000_000, abs=200)
    assert {row["quality"] for row in run.rows(region="loop")} == {"exact"}
    assert run.value("instructions:u", region="none") < 10 * 1000
    assert run.value("cycles:u", region="loop") > 0


@COUNTING.runs(with_access(0, f"{STAT} -e instructions:u,cycles:u marked 10 1000000"))
def test_with_access_off_the_kernel_is_asked(run):
    assert loop(run) == pytest.approx(20_000_000, abs=200)


@COUNTING.runs(with_access(0, f"{STAT} -e instructions:u marked 10 1000000 sealed"),
               status=128 + 31)
def test_the_seal_catches_that_and_the_finished_call_is_still_shown(run):
    assert run.row("instructions:u", region="loop")["calls"] == 1


@COUNTING.runs(with_access(1, f"{STAT} -e instructions:u marked 3 800000000 sealed"))
def test_a_32_bit_register_may_wrap(run):
    assert loop(run) == pytest.approx(4_800_000_000, rel=1e-5)


@COUNTING.runs(with_access(1, f"{STAT} -e {','.join(['instructions:u'] * 10)} marked 200 300000"))
def test_a_counter_may_be_on_the_hardware_at_only_one_end(run):
    rows = run.rows(region="loop")
    assert len(rows) == 10 and {row["quality"] for row in rows} == {"scaled"}
    assert [row["value"] for row in rows] == [pytest.approx(120_000_000, rel=0.1)] * 10


FIVE = ",".join(["instructions:u"] * 5)


@COUNTING.runs(f"{STAT} -e {FIVE} marked 20 3000000")
def test_the_regions_and_the_whole_run_may_have_to_take_turns(run):
    assert {row["quality"] for row in run.rows(region="loop")} == {"scaled"}
    assert "--regions only" in run.output


@COUNTING.runs(f"{STAT} -e {FIVE} --regions only marked 20 3000000")
def test_the_regions_can_have_all_the_counters(run):
    assert {row["quality"] for row in run.rows(region="loop")} == {"exact"}
    assert {row["quality"] for row in run.rows(region=None, kind="event")} == {"unavailable"}


@Guest("grace", **PROGRAM).runs(f"""
    traffic rate nvidia_scf_pmu_0 0x1a5 100000000
    {STAT} -e cmem_rd_data marked 1 100000000
""")
def test_a_region_gets_the_uncores_traffic_while_it_ran(run):
    row = run.row("cmem_rd_data", region="loop")
    assert row["value"] / row["duration"] == pytest.approx(100_000_000, rel=0.1)
    assert row["value"] < run.value("cmem_rd_data", region=None)
