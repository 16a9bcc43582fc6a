"""The unit tests, built for arm64 and run on its kernel."""
import pytest
from guests import ARM64, Guest
from harness import SOURCE

SKIPPED = 77
NAMES = [".".join([*path.parent.relative_to(SOURCE / "tests").parts, path.stem[len("test_"):]])
         for path in sorted((SOURCE / "tests/unit").rglob("test_*.c"))]
FILES = SOURCE / "tests", SOURCE / "data", *(ARM64 / "tests" / name for name in NAMES)
GUEST = Guest("grace", kernels=("6.12",), targets=tuple(NAMES), files=FILES)
SCRIPTS = {name: f"PMUKIT_SOURCE=/lab PMUKIT_BUILD=/lab {name}" for name in NAMES}


@GUEST.runs_each(SCRIPTS, status=None)
def test_on_arm64(run):
    if run.status == SKIPPED:
        pytest.skip(run.output)
    assert run.status == 0 and "PASSED" in run.output, run.output
