"""Each allocation, open, read and write fails in turn: no crash, leak or wrong number."""
import pytest
from counting import CALLS, WORK, needs_root, stat_words
from harness import BUILD, SANITIZED, run

pytestmark = [needs_root, pytest.mark.skipif(SANITIZED, reason="the sanitizer replaces malloc too")]


@pytest.mark.parametrize("kind", ["allocate", "open", "count", "read", "write"])
@pytest.mark.parametrize("options", [["-r", 2], ["-a", "-I", 60_000, "--summary"]], ids=str)
def test_one_failure(kind, options, tmp_path):
    work = tmp_path / "under-faults"
    work.symlink_to(WORK)

    def attempt(number):
        before = ["env", f"LD_PRELOAD={BUILD}/counting/faults.so", f"FAULT={kind} {number}"]
        result = run(stat_words(*options, "-e", "faults", "-e", f"{CALLS},{CALLS}", "--filter",
                                f'comm == "{work.name}"', work, "calls", 42, before=before),
                     status=None)
        assert result.status in (0, 1, 129), (number, result.output)
        assert result.rows(name=CALLS) if result.status == 0 else "pmukit: " in result.stderr
        for row in result.rows(name=CALLS):
            assert row["value"] == 42 or (row["value"] is None and row["reason"]), (number, row)
        return [int(word) for word in result.stdout.rpartition("faults:")[2].split()]

    calls, blocks, descriptors = attempt(0)
    assert calls > 0
    for number in range(1, calls + 1):
        _, blocks_left, descriptors_left = attempt(number)
        assert blocks_left <= blocks and descriptors_left == descriptors, number
