#!/usr/bin/python3
"""How the other commands' CPU time and memory grow with ten times the CPUs, events or cgroups."""
import os
import subprocess
import tempfile
from pathlib import Path

from harness import PMUKIT, Timing, on_machine, print_row, race
from large import LARGE, SMALL, generate

MOST = 11  # a tenth for noise


def report_growth(work: str, pairs: dict[str, tuple[Timing, Timing]]) -> None:
    for what, cost in ("CPU time", "cpu"), ("memory", "memory"):
        growth, name = max((getattr(large, cost) / getattr(small, cost), name)
                           for name, (small, large) in pairs.items())
        print_row(f"{work}: {what}", f"{growth:.3g} times, for {name}", "", "",
                  f"at most {MOST} times", growth <= MOST)


def commands_on(cpus: int, folder: str) -> dict[str, Timing]:
    machine, recording = generate(folder, cpus), f"{folder}/{cpus}.pmukit"
    subprocess.run([*on_machine(machine), PMUKIT, "stat", "-a", "-I", "200", "--interval-count",
                    "10", "--quiet", "-M", "TopdownL1", "--record", recording], check=True)
    lines = ["list", "explain cycles", "plan -a -M TopdownL1,TopdownL2", "snapshot", "doctor",
             "traffic true", "topdown -a --per-core true", f"report -A {recording}",
             f"report --html /dev/null {recording}", f"compare --steady -A {recording} {recording}"]
    return {f"`{line.partition(' /')[0]}`":
            race([PMUKIT, *line.split()], runs=3, machine=machine)[0] for line in lines}


def events(count: int) -> dict[str, Timing]:
    codes = [f"r{0x100 + number:x}" for number in range(count)]
    stat = [str(PMUKIT), "stat", "-a"]
    return dict(zip(["events", "metrics"], race(
        [*stat, "-e", ",".join(codes), "true"],
        [*stat, *(f"--define=per_{code}={code}/cycles" for code in codes), "true"],
        runs=5, machine="broadwell-ep-1s-smtoff")))


def cgroups(count: int) -> dict[str, Timing]:
    """Empty ones, made for the purpose in the hierarchy that has the perf_event controller."""
    mounts = [line.split() for line in Path("/proc/mounts").read_text().splitlines()]
    root = max((("perf_event" in options, path) for _, path, kind, options, *_ in mounts
                if kind == "cgroup2" or "perf_event" in options))[1]
    parent = Path(root, f"pmukit-bench-{os.getpid()}")
    folders = [parent, *(parent / str(number) for number in range(count))]
    try:
        for folder in folders:
            folder.mkdir()
        return {"cgroups": race([PMUKIT, "stat", "-a", "-e", "cs,faults", "--for-each-cgroup",
                                 f"{parent.name}/.*", "true"], runs=3)[0]}
    finally:
        for folder in filter(Path.exists, reversed(folders)):
            folder.rmdir()


def paired(small: dict[str, Timing], large: dict[str, Timing]) -> dict[str, tuple[Timing, Timing]]:
    return {name: (small[name], large[name]) for name in small}


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        report_growth(f"The worst of ten commands, from {SMALL} CPUs to {LARGE}",
                      paired(commands_on(SMALL, scratch), commands_on(LARGE, scratch)))
    report_growth("`stat`, from 200 events or metrics to 2000", paired(events(200), events(2000)))
    if os.geteuid() == 0:
        report_growth("`stat`, from 50 cgroups to 500", paired(cgroups(50), cgroups(500)))
