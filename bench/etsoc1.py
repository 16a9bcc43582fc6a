#!/usr/bin/python3
"""A full chip's buffer in `pmukit report`."""
import subprocess
import sys
import tempfile

from harness import PMUKIT, ROOT, race, report_figure, report_limit

WRITER = """
from buffers import buffer, slot
import sys
def slots(hart):
    return [slot([6_000_000 + hart, 9_000_000, 4_000_000, 700_000 + region, 2_000_000, 500_000],
                 [hart * 40 + region] * 6) for region in range(32)]
sys.stdout.buffer.write(buffer(2048, slots, regions=[f"region {n}" for n in range(32)]))
"""

with tempfile.NamedTemporaryFile() as file:
    subprocess.run([sys.executable, "-c", WRITER], stdout=file, cwd=ROOT / "tests/etsoc1",
                   check=True)
    whole, near = race([PMUKIT, "report", file.name],
                       [PMUKIT, "report", "--per-neighbourhood", file.name])
    work = "`report` of an ET-SoC-1 buffer, 2,048 harts and 32 regions"
    report_limit(work, whole.wall * 1e3, "ms", limit=100)
    report_figure("The same by neighbourhood, which is 57,000 lines", near.wall * 1e3, "ms")
