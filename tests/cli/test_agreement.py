"""On the pretend machines, pmukit opens and computes what perf 6.12 was recorded to."""
import pytest

from harness import PMUKIT, SANITIZED, SOURCE, run

MACHINES = ["broadwell-ep-2s", "broadwell-ep-1s-smtoff", "alderlake"]
COMPARE = SOURCE / "tests/pretend/compare.py"
SAMPLE = ["--sample", 40] if SANITIZED else []


@pytest.mark.parametrize("machine", MACHINES)
def test_every_event_and_metric(machine):
    run([COMPARE, PMUKIT, machine, *SAMPLE], timeout=900)


@pytest.mark.parametrize("machine", MACHINES)
def test_every_metric_when_counters_are_shared(machine):
    run([COMPARE, PMUKIT, machine, "metrics", "--multiplex", *SAMPLE], timeout=900)
