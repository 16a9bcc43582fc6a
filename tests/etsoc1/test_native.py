"""On QEMU's own counters, with no imitation."""
from device import emulate
from harness import pmukit


def test_a_known_loop_and_the_cost_of_a_pair(tmp_path):
    path = emulate(tmp_path / "out", "native.c", harts=1, bare=True)
    run = pmukit("report", "--format", "json", path)
    loop, empty = (run.value("minion.retired_inst0", region=name) for name in ("loop", "empty"))
    assert loop - empty == 200_000
    assert 48 < int.from_bytes(path.read_bytes()[-8:], "little") <= 150


def test_reading_without_a_grant_traps(tmp_path):
    illegal_instruction = 102
    path = emulate(tmp_path / "out", "native.c", "-DNO_GRANT", harts=1, bare=True,
                   status=illegal_instruction)
    assert path.read_bytes() == b""
