"""`report` and `compare` on buffers whose right answers are worked out here."""
import pytest
from browser import ask
from buffers import ATTACHED, FINISHED, UNUSED, buffer, slot
from harness import pmukit
from pytest import approx

C = 6_000_000  # cycles: 10 ms
COUNTS = (C, 9_600_000, 4_800_000, 720_000, 2_000_000, 500_000)


@pytest.fixture
def save(tmp_path):
    def write(content, name=None):
        path = tmp_path / (name or f"{len(list(tmp_path.iterdir()))}.buffer")
        path.write_bytes(content)
        return path
    return write


def report(*args, **options):
    return pmukit("report", "--format", "json", *args, **options)


def alike(counts=COUNTS):
    return lambda hart: [slot(counts)]


def test_a_shared_counter_is_counted_once(save):
    path = save(buffer(128, alike()))
    chip = report(path)
    assert chip.row("minion.retired_inst0")["region"] == "work"
    assert chip.value("minion.retired_inst0") == 8 * 9_600_000
    assert chip.value("neigh.icache_req") == 8 * 2_000_000
    assert chip.value("minion.cycles") == C
    assert report("--per-shire", path).value("minion.l2_miss_req", scope="shire1") == 4 * 720_000
    near = report("--per-neighbourhood", path)
    assert [row["value"] for row in near.rows(name="minion.retired_inst1")] == [4_800_000] * 8
    assert near.value("minion_ipc", scope="shire1-N3") == approx(0.3)


def test_stock_metrics(save):
    run = report(save(buffer(32, alike())))
    for name, value in {"region_time": 10_000, "minion_ipc": 0.3, "thread0_ipc": 0.2,
                        "thread1_ipc": 0.1, "l1_mpki": 50, "icache_miss_rate": 25,
                        "l1_fill_bandwidth": 64 * 2 * 720_000 / 0.01 / 1e9}.items():
        assert run.value(name) == approx(value), name
        assert run.row(name)["quality"] == "exact"
    assert not run.rows(name="fma_utilisation")


def test_every_other_metric_from_merged_launches(save):
    def count(code):
        return C if code == 1 else 30_000_000 if code == 21 else 8_000_000 - 100_000 * code

    groups = [(6, 8, 7), (9, 10, 11), (12, 13, 14), (15, 17, 18), (19, 20, 21), (22, 0, 0)]
    paths = [save(buffer(16, alike([count(code) for code in (1, *codes)]),
                         events=(1, *codes, 0, 0))) for codes in groups]
    run = report("-M", "etsoc1", *paths)
    e = count
    for name, value in {
            "thread0_dcache_miss_rate": 100 * e(8) / e(6),
            "thread1_dcache_miss_rate": 100 * e(9) / e(7),
            "l2_reject_rate": 100 * e(11) / (e(10) + e(11)),
            "l2_evict_reject_rate": 100 * e(13) / (e(12) + e(13)),
            "fma_utilisation": 100 * e(21) / (8 * C), "fp16_utilisation": 100 * e(20) / (8 * C),
            "int8_utilisation": 100 * e(19) / (8 * C), "tensor_b_wait": 100 * e(18) / (8 * C),
            "fp32_rate": 16 * (e(21) - e(20) - e(22)) / 1e7, "fp16_rate": 32 * e(20) / 1e7,
            "int8_rate": 128 * e(19) / 1e7, "tensor_load_bandwidth": 64 * e(15) / 1e7,
            "tensor_load_lines": e(15) / e(14), "tensor_store_bandwidth": 32 * e(17) / 1e7}.items():
        assert run.value(name) == approx(value), name
    assert "different launches" in run.row("tensor_load_lines")["caveat"]
    assert "caveat" not in run.row("thread0_dcache_miss_rate")


def test_a_metric_takes_its_cycles_from_its_own_launch(save):
    quick = save(buffer(16, alike([C, 4 * C]), events=(1, 21, 0, 0, 0, 0)))
    slow = save(buffer(16, alike([2 * C, 4 * C]), events=(1, 18, 0, 0, 0, 0)))
    run = report("-M", "fma_utilisation,tensor_b_wait", quick, slow)
    assert (run.value("fma_utilisation"), run.value("tensor_b_wait")) == (50, 25)
    assert f"took 100% longer in {slow}" in run.output


def test_traffic_keeps_its_own_scope(save):
    path = save(buffer(128, alike(), banks=lambda shire, bank: [slot([C, 1000 * shire, 500])],
                       memory=lambda shire: [slot([9_330_000, 100_000, 50_000])]))
    run = report("--per-neighbourhood", "-M", "memory", path)
    assert run.value("dram_bandwidth", scope="all") == approx(64 * 8 * 150_000 / 1e7)
    assert run.value("dram_read_bandwidth") == approx(64 * 8 * 100_000 / 1e7)
    assert run.value("shire_cache_bandwidth", scope="shire1") == approx(64 * 4 * 1500 / 1e7)
    assert len(run.rows(name="shire_cache_bandwidth")) == 2


def test_a_total_that_lacks_a_shires_cache_is_not_exact(save):
    path = save(buffer(128, alike(), memory=lambda shire: [UNUSED],
                       banks=lambda shire, bank: [UNUSED if shire else slot([C, 1000, 500])]))
    run = report("-e", "shire_cache.reads", "-M", "shire_cache_bandwidth", path)
    assert run.value("shire_cache.reads") == 4000
    for row in run.row("shire_cache.reads"), run.row("shire_cache_bandwidth"):
        assert (row["quality"], row["coverage"]) == ("scaled", 0.5)
        assert "leaves out the shires" in row["caveat"]


def test_harts_that_take_turns_give_no_exact_count(save):
    def slots(hart):
        return [slot([2 * C] * 6, [hart // 2 * C] * 6, calls=2, end=(hart // 2 + 1) * C)]
    row = report(save(buffer(16, slots))).row("minion.retired_inst0")
    assert (row["quality"], row["coverage"]) == ("scaled", 1 / 8)
    assert "at different times" in row["caveat"]


def test_minions_outside_a_region_are_owned_up_to(save):
    def slots(hart):
        return [slot(COUNTS) if hart < 8 else UNUSED, slot(COUNTS)]
    run = report(save(buffer(16, slots, regions=("half", "all"))))
    for name in "minion.retired_inst0", "minion_ipc":
        assert "Minions outside this region" in run.row(name, region="half")["caveat"]
        assert "caveat" not in run.row(name, region="all")
    assert "caveat" not in run.row("region_time", region="half")


def test_cycles_that_several_minions_select_are_divided(save):
    run = report(save(buffer(16, alike((8 * C, *COUNTS[1:])), cycle_minions=255)))
    assert run.value("minion.cycles") == C


def test_only_working_minions_count_towards_a_mean(save):
    run = report(save(buffer(16, alike(), state=lambda hart: FINISHED if hart < 8 else None)))
    assert run.value("minion_ipc") == approx(0.6)
    assert "harts 8-15 wrote nothing" in run.output


def test_overlapping_and_separate_stays_make_one_union(save):
    stays = {0: (0, 1_000_000), 2: (500_000, 1_000_000), 4: (5_000_000, 1_000_000)}

    def slots(hart):
        begin, length = stays.get(hart, (0, 0))
        return [slot([length] * 6, [2**64 - 700_000 + begin] * 6) if length else UNUSED]
    assert report(save(buffer(16, slots))).value("minion.retired_inst0") == 2_500_000


def test_the_late_carry_makes_small_counts_uncertain_and_never_negative(save):
    run = report(save(buffer(16, lambda hart: [slot([2000, 900, -100, 0], calls=2)])))
    row = run.row("minion.retired_inst0")
    assert (row["value"], row["quality"], row["high"]) == (900, "scaled", 1156)
    assert run.value("minion.retired_inst1") == 0
    assert run.row("minion.retired_inst1")["quality"] == "scaled"
    assert run.row("minion_ipc")["quality"] == "scaled"


def test_a_counter_that_was_rewritten_gives_no_number(save):
    row = report(save(buffer(16, alike((C, -5000))))).row("minion.retired_inst0")
    assert row["value"] is None and "went backwards" in row["reason"]


def test_more_than_the_peak_is_impossible(save):
    assert report(save(buffer(16, alike((C, 9 * C))))).row("minion_ipc")["quality"] == "impossible"


def test_branch_events_are_flagged(save):
    run = report(save(buffer(16, alike(), events=(1, 4, 5, 0, 0, 0))))
    assert "RTLMIN-6221" in run.row("minion.branches0")["caveat"]
    assert "RTLMIN-6221" in run.row("minion.branches1")["caveat"]


def test_a_hart_that_never_finished_is_listed_and_not_averaged_in(save):
    def slots(hart):
        return [slot(COUNTS if hart < 16 else (C, 1000, 1000))]
    path = save(buffer(32, slots, state=lambda hart: ATTACHED if hart == 19 else FINISHED))
    run = report(path)
    assert "hart 19 never finished" in run.output
    row = run.row("minion_ipc")
    assert (row["value"], row["quality"], row["coverage"]) == (approx(0.3), "scaled", 0.5)
    row = report("--per-neighbourhood", path).row("minion_ipc", scope="shire0-N1")
    assert (row["value"], row["reason"]) == (None, "hart 19 never finished")


def test_a_metric_that_was_not_selected_says_what_to_select(save):
    run = report("-M", "tensor_b_wait,dram_bandwidth", save(buffer(16, alike())))
    assert run.row("tensor_b_wait")["quality"] == "unavailable"
    assert "select PMUKIT_ETSOC1_MINION_TFMA_WAIT_TENB" in run.row("tensor_b_wait")["reason"]
    assert "pmukit_etsoc1_begin_traffic" in run.row("dram_bandwidth")["reason"]


def test_time_needs_a_clock(save):
    path = save(buffer(16, alike(), clock=0))
    assert "--clock" in report(path).row("region_time")["reason"]
    assert report("--clock", "300", path).value("region_time") == approx(20_000)


def test_verdicts_and_imbalance(save):
    def slots(hart):
        return [slot([C, 7 * C, C // 10]), slot([C if hart < 64 else 2 * C, C, 5 * C])]
    path = save(buffer(128, slots, regions=("multiply", "load"), events=(1, 21, 18, 0, 0, 0)))
    text = pmukit("report", path).output
    assert "'multiply' is bound by compute: fma_utilisation is 87.5" in text
    assert "'load' is bound by data: tensor_b_wait" in text
    assert "'load' is uneven: shire1 takes 100% longer" in text
    assert "'multiply' is uneven" not in text


def test_a_regions_name_stays_text(save):
    assert "\x1b" not in pmukit("report", save(buffer(16, alike(), regions=("\x1b[2J",)))).output


GOOD = buffer(16, alike())


def flipped(offset):
    return GOOD[:offset] + bytes([GOOD[offset] ^ 1]) + GOOD[offset + 1:]


@pytest.mark.parametrize("content, cause", [
    (GOOD[:-1], "cut short"), (GOOD[:20], "cut short"), (bytes(len(GOOD)), "never written"),
    (b"\xff" * 4096, "never written"), (buffer(16, alike(), version=2), "of version 2"),
    (flipped(33), "corrupt: its header"), (flipped(64), "corrupt: its regions' names"),
    (flipped(128 + 3 * 192 + 130), "corrupt: the records of hart 3"),
    (flipped(128 + 8), "corrupt: the records of hart 0"), (b"#!/bin/sh\n", "not a"),
    (GOOD + bytes(64) + GOOD, "a second buffer"),
    (buffer(16, alike(), state=lambda hart: ATTACHED), "harts 0-15 never finished")],
    ids=lambda value: value if isinstance(value, str) else "")
def test_a_bad_buffer_is_named_as_such(save, content, cause):
    run = report(save(content, "bad.buffer"), status=1)
    assert "bad.buffer" in run.stderr and cause in run.stderr
    assert not run.rows()


def test_buffers_of_different_kernels_are_not_merged(save):
    other = save(buffer(16, alike(), regions=("other",)))
    assert "their regions differ" in report(save(GOOD), other, status=1).stderr


def test_compare_takes_repeated_launches_as_runs(save):
    def side(steps):
        return [save(buffer(16, alike([C + 1000 * run, count]), events=(1, code, 0, 0, 0, 0)))
                for run in range(3) for code, count in [(21, steps + 5000 * run), (18, C + run)]]
    run = pmukit("compare", "--format", "json", "-M", "fma_utilisation,tensor_b_wait",
                 *side(4 * C), "vs", *side(6 * C))
    assert run.row("fma_utilisation")["change"] == approx(50, rel=0.01)
    assert run.row("tensor_b_wait")["verdict"] == "no clear difference"


def test_the_page_has_a_heat_map_of_the_shires(save, tmp_path):
    path = save(buffer(128, lambda hart: [slot([C * (1 + hart // 64), *COUNTS[1:]])]))
    pmukit("report", "--html", tmp_path / "page.html", path)
    shown = ask(tmp_path / "page.html", """
        const canvas = all('.heat canvas')[0], box = canvas.getBoundingClientRect();
        const choice = all('#heat select')[0];
        choice.value = 'region_time';
        choice.dispatchEvent(new Event('change'));
        canvas.dispatchEvent(new MouseEvent('mousemove', {clientX: box.left + 300,
                                                          clientY: box.top + 33}));
        return [texts('#heat .reading')[0], texts('#findings')[0]]""")
    assert shown[0] == "shire1, work: 20,000 us" and "shire1 takes 100% longer" in shown[1]
