#!/usr/bin/python3
"""`traffic` beside lean perf, given the same events."""
import shlex

from harness import PMUKIT, ROOT, lean_perf, output_of, race, report_ratio

MACHINE = "grace-hopper-4s"

if __name__ == "__main__":
    explained = output_of([PMUKIT, "traffic", "--explain", "--machine",
                           ROOT / "tests/machines" / f"{MACHINE}.machine"])
    line = next(line for line in explained.splitlines() if line.lstrip().startswith("perf stat"))
    ours, perf = race([PMUKIT, "traffic", "true"], [lean_perf(), *shlex.split(line)[1:], "true"],
                      runs=100, machine=MACHINE)
    report_ratio("`traffic true`, pretend Grace Hopper with four sockets", ours.wall * 1e3,
                 perf.wall * 1e3, "ms", target=2)
