#!/usr/bin/python3
"""How wrong multiplexed top-down metrics are, in pmukit and in perf: a simulation.

Both tools run on the pretend kernel, which plays a workload and the kernel's rotation tick by tick.
docs/planner.md has the method. With --tuning it uses the workloads that may be tuned on; with
--kinds it also prints the figures of each kind.
"""
import json
import os
import re
import subprocess
import sys
import tempfile
from collections import defaultdict
from pathlib import Path
from statistics import mean
from typing import Any

from harness import PMUKIT, Command, lean_perf, on_machine, print_row
from workloads import KINDS, MACHINE, Numbers, Workload

LEVELS = "TopdownL1,TopdownL2,TopdownL3"
SEEDS = 60
HELD_OUT_KIND = "phased"

Rows = list[dict[str, Any]]
Samples = dict[str, list[Any]]


def is_held_out(kind: str, seed: int) -> bool:
    return kind == HELD_OUT_KIND or seed % 2 == 1


def rows_of(command: Command, environment: dict[str, str], multiplex: bool = True) -> Rows:
    settings = {**os.environ, **environment, "FAKEPMU_MULTIPLEX": str(int(multiplex))}
    text = subprocess.run([*command, "--", "true"], env=settings, check=True, text=True,
                          stdout=subprocess.PIPE, stderr=subprocess.STDOUT).stdout
    lines = re.sub(r"-?nan\b", "NaN", text).splitlines()
    return [json.loads(line) for line in lines if line.startswith("{")]


def perf_values(rows: Rows) -> Numbers:
    return {row["metric-unit"].split()[-1]: float(row["metric-value"]) for row in rows
            if "tma_" in row.get("metric-unit", "") and row["metric-value"] != "NaN"}


def values(rows: Rows) -> Numbers:
    return {row["name"]: row["value"] for row in rows if row.get("value") is not None}


def rotation_length(stat: Command, log: Path) -> int:
    """How many groups the tool leaves to take turns."""
    log.write_text("")
    rows_of([*stat, "-M", LEVELS], {"FAKEPMU_LOG": str(log)})
    opens = [line.split("\t") for line in log.read_text().splitlines()]
    return len({fields[7] for fields in opens if fields[0] == "cpu" and fields[-1] != "n"})


def held(rows: Rows, truth: Numbers) -> list[bool]:
    """For each scaled value, whether its interval has the truth in it."""
    return [row["low"] <= truth[row["name"]] <= row["high"] for row in rows
            if row.get("name") in truth and row["value"] is not None and row["coverage"] < 1]


def bottleneck(rows: Rows) -> str | None:
    return next((row["name"] for row in reversed(rows) if row.get("bottleneck")), None)


def try_workload(workload: Workload, perf: str, story: Path) -> Samples:
    told = workload.tell(story)
    stat = [str(PMUKIT), "stat", "--format", "json", *workload.target]
    truth = values(rows_of([*stat, "-M", LEVELS], told, multiplex=False))
    for name, value in workload.true_level_1().items():
        assert abs(truth[name] - value) < 0.01, f"{name} is {truth[name]}, not {value}"

    rows = rows_of([*stat, "-M", LEVELS], told)
    ours = values(rows)
    perf_stat = [perf, "stat", "-j", *workload.target, "-M", LEVELS]
    theirs, their_truth = (perf_values(rows_of(perf_stat, told, turns)) for turns in (True, False))
    common = [name for name in truth if name in ours and name in theirs]
    in_passes = values(rows_of([*stat, "--passes", "-M", LEVELS], told))
    events = rows_of([*stat, "-e", ",".join(workload.events()[-20:])], told)
    topdown = [str(PMUKIT), "topdown", "--format", "json", "--level", "3", *workload.target]
    true_bottleneck = bottleneck(rows_of(topdown, told, False))
    return {
        # No share can be more than 100 points out, so wilder values count as that.
        "our errors": [min(100, abs(ours[name] - truth[name])) for name in common],
        "perf's errors": [min(100, abs(theirs[name] - their_truth[name])) for name in common],
        "our values": [name in ours for name in truth],
        "perf's values": [name in theirs for name in truth],
        "metrics held": held(rows, truth),
        "events held": held(events, workload.true_counts()),
        "exact passes": [all(abs(in_passes[name] - truth[name]) < 1e-6 for name in truth)],
        "drills": [bottleneck(rows_of([*topdown, "--drill"], told)) == true_bottleneck]
        if true_bottleneck else [],
    }


def report(what: str, found: Samples) -> None:
    figures = {name: mean(samples) for name, samples in found.items()}
    ours, theirs = figures["our errors"], figures["perf's errors"]
    print_row(f"Simulated multiplexing, {what}: mean error of levels 1 to 3", f"{ours:.2f} points",
              f"perf {theirs:.2f} points", f"{theirs / ours:.2f}x", "2x", theirs >= 2 * ours)
    for title, key, least, most in (("metrics that get a value", "our values", 100, 100),
                                    ("95% intervals of metrics that hold", "metrics held", 90, 99),
                                    ("95% intervals of `-e` that hold", "events held", 90, 99),
                                    ("`--drill` finds the bottleneck", "drills", 95, 100),
                                    ("`--passes` is exact", "exact passes", 100, 100)):
        share = 100 * figures[key]
        peer = "perf {:.1%}".format(figures["perf's values"]) if key == "our values" else ""
        print_row(f"The same: {title}", f"{share:.1f}%", peer, "",
                  f"{least} to {most}%" if least < most else f"{most}%", least <= share <= most)


def simulate(perf: str, options: list[str]) -> None:
    chosen = [(kind, seed) for kind in KINDS for seed in range(SEEDS)
              if is_held_out(kind, seed) != ("--tuning" in options)]
    whole = f"{len(chosen)} workloads"
    found: dict[str, Samples] = defaultdict(lambda: defaultdict(list))
    with tempfile.TemporaryDirectory() as folder:
        rotations = [rotation_length([tool, "stat"], Path(folder, "log"))
                     for tool in (str(PMUKIT), perf)]
        for kind, seed in chosen:
            outcome = try_workload(Workload(kind, seed, rotations), perf, Path(folder, "story"))
            for what in [whole, kind] if "--kinds" in options else [whole]:
                for name, samples in outcome.items():
                    found[what][name] += samples
    for what, samples_by_name in found.items():
        report(what, samples_by_name)


if __name__ == "__main__":
    if "FAKEPMU_RUN" in os.environ:
        simulate(sys.argv[1], sys.argv[2:])
    else:
        sys.exit(subprocess.call([*on_machine(MACHINE), __file__, lean_perf(), *sys.argv[1:]]))
