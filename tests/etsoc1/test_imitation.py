"""The real RISC-V build on an imitation chip, and its buffers in `pmukit report`."""
import json

import pytest
from device import compile_cpp, emulate
from harness import SOURCE, pmukit


def names(kind):
    events = json.loads((SOURCE / f"data/etsoc1/{kind}.json").read_text())
    return {int(event["EventCode"]): event["EventName"] for event in events}


MINION, NEIGH = names("minion"), names("neighbourhood")


def selection(minion, neigh, extra=""):
    neigh = ",".join(f"PMUKIT_ETSOC1_NEIGH_TAG+{code}" for code in neigh)
    return f"-DSELECTION={{{{1,{','.join(map(str, minion))}}},{{{neigh}}},{extra}}}"


def injected(code, minions):
    """What programs/inject.c makes happen."""
    return sum(20_000 * code + minion for minion in minions)


def report(*args):
    return pmukit("report", "--format", "json", *args)


def test_the_codes_are_those_of_the_chip():
    assert sorted(MINION) == list(range(29))
    assert sorted(NEIGH) == [*range(19), 21, 22, 23]


def test_every_event_comes_out_right(tmp_path):
    minion = [*range(2, 29), *[0] * 6]
    neigh = [*(code for code in NEIGH if code), 0]
    paths = [emulate(tmp_path / f"{n}", "inject.c",
                     selection(minion[3 * n:3 * n + 3], neigh[2 * n:2 * n + 2]))
             for n in range(11)]
    chip, near = report(*paths), report("--per-neighbourhood", *paths)
    assert chip.value("minion.cycles") == 10_000_000
    for code in range(2, 29):
        assert chip.value(MINION[code]) == pytest.approx(injected(code, range(16)), abs=1e-6)
        assert near.value(MINION[code], scope="shire0-N1") == injected(code, range(8, 16))
    for code in neigh[:-1]:
        assert chip.value(NEIGH[code]) == 2 * 30_000 * code + 1


def test_stock_firmware_on_two_shires(tmp_path):
    path = emulate(tmp_path / "out", "inject.c", "-DFIRST_HART=48", harts=96)
    run = report("--per-shire", path)
    assert run.value("minion.retired_inst1", scope="shire0") == injected(3, range(24, 32))
    assert run.value("minion.l2_miss_req", scope="shire1") == injected(10, range(32, 48))
    assert run.value("shire_cache.reads", scope="shire1") == 2 * (4 * 2000 + 6)
    assert run.value("memory_shire.writes", scope="all") == 8 * 5000 + 28


def test_one_minion_alone_and_cycles_on_all(tmp_path):
    run = report(emulate(tmp_path / "out", "inject.c", selection([2, 0, 0], [1, 0], "4,255")))
    assert run.value("minion.cycles") == 10_000_000
    assert run.value("minion.retired_inst0") == injected(2, [2, 10])
    assert run.value("thread0_ipc") == pytest.approx(injected(2, [2, 10]) / 2e7)


def test_the_truth_is_within_the_margin_of_a_late_carry(tmp_path):
    row = report(emulate(tmp_path / "out", "inject.c", "-DLATE_CARRY", selection([2, 3, 4], [1, 2]))
                 ).row("neigh.etlink_req")
    assert (row["value"], row["high"], row["quality"]) == (60_001 - 256, 60_001, "scaled")


def test_selecting_from_user_mode_ends_that_hart(tmp_path):
    run = report(emulate(tmp_path / "out", "inject.c", "-DTRAPPING_HART=21", status=3))
    assert "hart 21 never finished" in run.output
    assert run.value("minion.retired_inst0") == injected(2, range(8))


def test_sharing_rules_refusals_and_line_ownership(tmp_path):
    assert emulate(tmp_path / "out", "rules.c").read_bytes() == b"checked"


def test_nested_repeated_and_broken_regions(tmp_path):
    run = report(emulate(tmp_path / "out", "nesting.c"))
    cycles = {row["region"]: row["value"] for row in run.rows(name="minion.cycles")}
    assert cycles == {"outer": 1_360_000, "inner": 360_000, "in turn": 100_000, "zeroed": 0}
    assert run.row("minion.cycles", region="inner")["calls"] == 3
    assert "zeroed this counter" in run.row("memory_shire.reads", region="zeroed")["reason"]
    for note in ["hart 0 left the region 'left open' open", "no hart completed the region 'never'",
                 "hart 0 ended a region that had not begun", "6 of its 7 regions; 32 calls"]:
        assert note in run.output


def test_from_cpp(tmp_path):
    def build(event, status):
        return compile_cpp(tmp_path / "kernel.o", f"-DEVENT=PMUKIT_ETSOC1_{event}", status)

    assert "cannot initialize" in build("MINION_TL_OPS", 1).stderr
    build("NEIGH_FLN_MESSAGE", 0)
    path = emulate(tmp_path / "out", tmp_path / "kernel.o", harts=2)
    assert report(path).value("neigh.fln_message") == 54321
