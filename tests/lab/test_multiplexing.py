"""The real kernel's taking of turns, and the emulated core PMU."""
import pytest
from guests import COUNTING_INSTRUCTIONS, Guest
from workloads import sockets_of

STAT = "pmukit stat --format json"
SPINNING = COUNTING_INSTRUCTIONS.with_program("spin")
CODES = range(0x101, 0x10d)  # twice as many as there are counters
EVENTS = ",".join(f"nvidia_scf_pmu_0/event={code},name=e{code}/" for code in CODES)
RATES = "".join(f"traffic rate nvidia_scf_pmu_0 {code} {code}000000\n" for code in CODES)

# Each change of turn halts the emulated Grace PMU for half a millisecond that the kernel takes as
# running. With turns of 4 ms perf reads 13% low too, so these tests make the turns longer.
LONG_TURNS = """
turns() { echo $1 | tee /sys/bus/event_source/devices/nvidia_*/perf_event_mux_interval_ms; }
trap 'turns 4' EXIT; turns 100
"""
TOLERANCE = 0.03


@Guest("grace").runs(LONG_TURNS + RATES + f"{STAT} -a -e {EVENTS} sleep 3")
def test_counts_that_take_turns_are_scaled_and_say_so(run):
    for code in CODES:
        row = run.row(f"e{code}")
        assert row["quality"] == "scaled" and 0.2 < row["coverage"] < 0.8
        assert row["value"] / row["duration"] == pytest.approx(code * 1e6, rel=TOLERANCE)


@Guest("grace").runs(f"""
    {STAT} -a --passes -e {EVENTS} sh -ec '
        for n in $(seq {CODES[0]} {CODES[-1]}); do traffic add nvidia_scf_pmu_0 $n $n; done'
""")
def test_passes_count_the_same_exactly(run):
    for code in CODES:
        assert (run.value(f"e{code}"), run.row(f"e{code}")["quality"]) == (code, "exact")


@Guest("grace").runs(LONG_TURNS + """
    for port in 0 1 2 3 4 5 6 7 8 9; do
        traffic rate nvidia_pcie_pmu_1 0 $((port + 1))000000 $port
    done
    pmukit traffic --format json --from pcie --to memory --per-port sleep 4
""")
def test_ten_root_ports_take_turns(run):
    for port in range(10):
        row = run.row(f"pcie_local_{port}_read", scope=sockets_of(run)[1])
        assert row["quality"] == "scaled"
        assert row["value"] == pytest.approx((port + 1) * 1e6, rel=TOLERANCE)


@Guest("thunderx2").runs(f"""
    l=uncore_l3c_0
    traffic rate $l 0xd 4000000; traffic rate $l 0x17 1000000
    traffic rate $l 0x10 2000000; traffic rate $l 0x15 1000000
    traffic rate $l 0xf 1000000; traffic rate $l 0x14 750000
    {STAT} -C 0 -M l3c_read_hit_ratio,thunderx2_l3c_detail sleep 3
""")
def test_a_ratio_keeps_its_inputs_together(run):
    for name, ratio in (("l3c_read_hit_ratio", 25), ("l3c_invalidate_hit_ratio", 50),
                        ("l3c_invalidate_write_hit_ratio", 75), ("l3c_hit_ratio", 275 / 7)):
        assert run.value(name) == pytest.approx(ratio, rel=TOLERANCE), name
    assert run.row("l3c_hit_ratio")["quality"] == "scaled"


@SPINNING.runs(f"""
    {STAT} -e instructions:u spin 11000000
    {STAT} -e instructions:u spin 31000000
""")
def test_the_core_counts_a_known_number_of_instructions(run):
    short, long = run.rows(name="instructions:u")
    assert short["quality"] == long["quality"] == "exact"
    assert long["value"] - short["value"] == pytest.approx(2 * 20_000_000, abs=100)


TEN = [f"armv8_pmuv3/event=8,long=0,name=i{n}/u" for n in range(10)]


@SPINNING.runs(f"{STAT} -e {','.join(TEN)} spin 200000000")
def test_core_events_take_turns(run):
    for n in range(10):
        assert run.value(f"i{n}") == pytest.approx(4e8, rel=0.05)


@SPINNING.runs(f"{STAT} -e '{{{','.join(TEN[:7])}}}' spin 1000000", status=None)
def test_a_core_group_that_is_too_large_is_not_shown_as_zero(run):
    assert all(row["value"] is None or row["value"] > 2e6 for row in run.rows(kind="event"))
    assert "group" in run.output
