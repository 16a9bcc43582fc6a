#!/usr/bin/python3
"""The HTML page of a long recording on a large machine, and what `top` costs."""
import os
import pty
import select
import subprocess
import tempfile
import time
from pathlib import Path

from harness import PMUKIT, ROOT, on_machine, race, report_limit

WATCHED_SECONDS = 15


def page(folder: Path) -> None:
    """An hour of 1 s intervals is 3,600 samples, however quickly they were taken."""
    machine = ROOT / "tests/machines/grace-hopper-4s.machine"
    subprocess.run([*on_machine(machine), PMUKIT, "stat", "-a", "-I", "2", "--quiet",
                    "--interval-count", "3600", "--record", folder / "hour.pmukit"], check=True)
    [timing] = race([PMUKIT, "report", "--html", folder / "page.html", folder / "hour.pmukit"],
                    runs=3)
    work = "`report --html` of 3,600 intervals of the default events on 288 CPUs"
    report_limit(work, timing.wall, "s", limit=3)
    report_limit("Its size", (folder / "page.html").stat().st_size / 1e6, "MB", limit=5)


def top() -> None:
    child, terminal = pty.fork()
    if child == 0:
        os.execve(PMUKIT, [str(PMUKIT), "top"], {"TERM": "xterm", "LC_ALL": "C.UTF-8"})
    end = time.monotonic() + WATCHED_SECONDS
    while time.monotonic() < end:
        if select.select([terminal], [], [], 0.5)[0]:
            os.read(terminal, 1 << 16)
    os.write(terminal, b"q")
    _, status, usage = os.wait4(child, 0)
    assert status == 0
    share = (usage.ru_utime + usage.ru_stime) / WATCHED_SECONDS
    report_limit("`top`, with its start", 100 * share, "% of a CPU", limit=0.5)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        page(Path(scratch))
    top()
