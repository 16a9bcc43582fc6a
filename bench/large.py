#!/usr/bin/python3
"""`stat` on pretend machines of 400 and 4,000 CPUs: its growth, and the cost of its reads."""
import re
import subprocess
import sys
import tempfile
from pathlib import Path

from harness import PMUKIT, ROOT, lean_perf, on_machine, race, report_limit, report_ratio

SMALL, LARGE = 400, 4000
EVENTS = "cycles,instructions,branches,branch-misses,cpu-clock,context-switches,page-faults"
JOBS = {"7 events on each CPU": ["-A", "-x,", "-e", EVENTS],
        "top-down levels 1 to 3 on each core":
            ["--per-core", "-x,", "-M", "TopdownL1,TopdownL2,TopdownL3"]}


def generate(folder: str, cpus: int) -> Path:
    """In a process of its own, since the tests' modules have the same names as the benchmarks'."""
    script = ("import generated, pathlib, sys; "
              "print(generated.large_machine(pathlib.Path(sys.argv[1]), int(sys.argv[2]), 4))")
    return Path(subprocess.check_output([sys.executable, "-Bc", script, folder, str(cpus)],
                                        text=True, cwd=ROOT / "tests/cli").strip())


def growth(name: str, small: Path, large: Path) -> None:
    words = ["stat", "-a", *JOBS[name], "true"]
    ours, perf = race([PMUKIT, *words], [lean_perf(), *words], runs=3, machine=small)
    report_ratio(f"`stat`, {name}, {SMALL} CPUs", ours.wall * 1e3, perf.wall * 1e3, "ms", target=2)
    [more] = race([PMUKIT, *words], runs=3, machine=large)
    limit = 1.1 * LARGE / SMALL  # a tenth for noise
    report_limit(f"Its CPU time on {LARGE} CPUs", more.cpu / ours.cpu, "times", limit=limit)
    report_limit(f"Its memory on {LARGE} CPUs", more.memory / ours.memory, "times", limit=limit)


def reads(name: str, machine: Path, cpus: int) -> None:
    """perf makes one system call for each counter."""
    words = [*on_machine(machine), PMUKIT, "stat", "-a", *JOBS[name], "-vv", "--quiet", "-I", "200",
             "--interval-count", "3"]
    told = subprocess.run(words, check=True, text=True, stderr=subprocess.PIPE).stderr
    costs = re.findall(r"read (\d+) counters with (\d+) system calls, (\d+) across", told)
    counters, calls, across = (min(map(int, column)) for column in zip(*costs))
    work = f"Reading {counters} counters on {cpus} CPUs"
    report_limit(f"{work}: system calls", calls, "an interval", limit=counters)
    report_limit(f"{work}: reads across CPUs", across, "an interval", limit=cpus)


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        small, large = generate(folder, SMALL), generate(folder, LARGE)
        for name in JOBS:
            growth(name, small, large)
            reads(name, small, SMALL)
            reads(name, large, LARGE)


if __name__ == "__main__":
    main()
