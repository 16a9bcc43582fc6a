#!/usr/bin/python3
"""The time to convert Broadwell's files from a checkout of Intel's perfmon repository."""
import os
import sys
import tempfile
from pathlib import Path

from harness import PMUKIT, ROOT, race, report_limit


def main() -> None:
    source = Path(os.environ.get("PERFMON") or ROOT.parent / "shared/data/intel-perfmon")
    if not source.exists():
        print("Skipped: set PERFMON to a checkout of Intel's perfmon repository", file=sys.stderr)
        return
    with tempfile.TemporaryDirectory() as folder:
        (ours,) = race([PMUKIT, "catalog", "convert", "--model", "BDX", source, folder])
    report_limit("Converting Intel's files for Broadwell-EP", ours.wall, "s", limit=0.2)


if __name__ == "__main__":
    main()
