#!/usr/bin/python3
"""--record and `report` beside CSV output and `perf stat record` and `report`."""
import subprocess
import tempfile
from pathlib import Path

from harness import PMUKIT, lean_perf, race, report_limit, report_ratio

EVENTS = ",".join(["page-faults", "context-switches"] * 64)


def measuring(intervals: int, period: int = 10) -> list[str]:
    return ["-a", "-A", "-I", str(period), "--interval-count", str(intervals), "-e", EVENTS]


def afresh(path: Path, *command: str | Path) -> list[str | Path]:
    """A recording never replaces a file, so both sides of a race pay for removing one."""
    return ["/bin/sh", "-c", 'rm -f "$0"; exec "$@"', path, *command]


def recording(folder: Path) -> None:
    ours, csv = folder / "ours", folder / "csv"
    recorded, printed = race(
        afresh(ours, PMUKIT, "stat", *measuring(300), "--quiet", "--record", ours),
        afresh(csv, PMUKIT, "stat", *measuring(300), "-x,", "-o", csv), runs=5)
    report_ratio("CPU time of recording 300 intervals of 128 events on each CPU",
                 recorded.cpu * 1e3, printed.cpu * 1e3, "ms", peer_name="`-x,`", target=1)
    perfs = folder / "perf.data"
    subprocess.run([lean_perf(), "stat", "record", "-o", perfs, *measuring(300)], check=True,
                   stderr=subprocess.DEVNULL)
    report_ratio("The size of that recording", ours.stat().st_size / 1024,
                 perfs.stat().st_size / 1024, "KiB", target=4)
    report, perf = race([PMUKIT, "report", "-A", ours],
                        [lean_perf(), "stat", "report", "-A", "-i", perfs], runs=10)
    report_ratio("`report` of it", report.wall * 1e3, perf.wall * 1e3, "ms", target=2)
    longer = folder / "longer"
    subprocess.run([PMUKIT, "stat", *measuring(6000, 1), "--quiet", "--record", longer], check=True)
    short, long = race([PMUKIT, "report", "-I0", ours], [PMUKIT, "report", "-I0", longer], runs=3)
    report_limit("More memory for a recording 20 times as long", long.memory - short.memory, "MiB",
                 limit=1)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        recording(Path(scratch))
