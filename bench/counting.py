#!/usr/bin/python3
"""`stat` and `list` beside lean perf and the bare system calls."""
import subprocess

from harness import BUILD, PMUKIT, lean_perf, race, report_limit, report_ratio

FLOOR = BUILD / "bench/floor"
BROADWELL = "broadwell-ep-2s"


def start_up() -> None:
    words = ["stat", "-e", "task-clock,page-faults,context-switches", "/bin/true"]
    ours, perf, floor = race([PMUKIT, *words], [lean_perf(), *words],
                             [FLOOR, "launch", "/bin/true"], runs=1000)
    report_ratio("`stat` of three software events on `/bin/true`", ours.wall * 1e3,
                 perf.wall * 1e3, "ms", floor=floor.wall * 1e3, target=2)
    report_ratio("Its peak memory", ours.memory, perf.memory, "MiB", floor=floor.memory, target=2)


def on_broadwell(line: str, runs: int, target: float) -> None:
    ours, perf = race([PMUKIT, *line.split()], [lean_perf(), *line.split()], runs=runs,
                      machine=BROADWELL)
    report_ratio(f"`{line}`, pretend Broadwell", ours.wall * 1e3, perf.wall * 1e3, "ms",
                 target=target)


def intervals() -> None:
    events = ",".join(["page-faults", "context-switches"] * 64)
    words = ["stat", "-a", "-A", "-x,", "-I", "10", "--interval-count", "300", "-e", events]
    ours, perf, floor = race([PMUKIT, *words], [lean_perf(), *words],
                             [FLOOR, "intervals", "128"], runs=3)
    report_ratio("CPU time of 300 intervals of 10 ms, 128 events on each CPU", ours.cpu * 1e3,
                 perf.cpu * 1e3, "ms", floor=floor.cpu * 1e3, target=3)
    rows = subprocess.run([str(PMUKIT), *words], check=True, text=True, stderr=subprocess.PIPE)
    end = float(rows.stderr.splitlines()[-1].split(",")[0])
    report_limit("How late the last of those intervals ends", (end - 3) * 1e3, "ms", limit=5)


if __name__ == "__main__":
    start_up()
    on_broadwell("stat -e inst_retired.any true", runs=100, target=2)
    on_broadwell("stat -a -M TopdownL1,TopdownL2,TopdownL3 true", runs=30, target=4)
    on_broadwell("list", runs=50, target=2)
    intervals()
