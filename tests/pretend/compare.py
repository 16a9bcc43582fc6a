#!/usr/bin/python3
"""Runs a perf-stat-compatible TOOL on a pretend machine and checks it against perf 6.12's
recorded answers. Prints each mismatch, then "N of M agree"; exits 0 only if all agree."""
import argparse
import json
import math
import os
import random
import re
import shutil
import subprocess
import sys
import tempfile
from collections import defaultdict, namedtuple
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import on_machine

HERE = Path(__file__).resolve().parent
SEED = 1
NOT_CHECKED = "perf-fails"
Open = namedtuple(
    "Open", "pmu config config1 config2 exclude cpu pid leader id flags asked counted"
)
Run = namedtuple("Run", "status lines opens stdout")


class Bench:
    """A tool on a machine. Making one moves this process onto that machine."""

    def __init__(self, tool, machine):
        self.tool = shutil.which(tool) or sys.exit(f"cannot run {tool}")
        self.machine = on_machine.find_machine(machine)
        self.cache = on_machine.CACHE
        self.env = {
            **on_machine.enter(self.machine),
            "LC_ALL": "C",
            "PERF_CONFIG": "/dev/null",
            "FAKEPMU_SEED": str(SEED),
        }

    def run(self, *args, multiplex=False):
        with tempfile.TemporaryDirectory(dir=self.cache) as run:
            log = Path(run, "log")
            log.touch()
            env = {
                **self.env,
                "FAKEPMU_RUN": run,
                "FAKEPMU_LOG": str(log),
                "FAKEPMU_MULTIPLEX": str(int(multiplex)),
            }
            try:
                done = subprocess.run(
                    [self.tool, *args],
                    env=env,
                    stdin=subprocess.DEVNULL,
                    capture_output=True,
                    text=True,
                    errors="replace",
                    timeout=30,
                )
            except subprocess.TimeoutExpired:
                return Run("hang", [], [], "")
            opens = [Open(*line.split("\t")) for line in log.read_text().splitlines()]
        status = "crash" if done.returncode < 0 else "error" if done.returncode else "ok"
        # Trial opens, and groups that were given up, are never read.
        return Run(
            status, done.stderr.splitlines(), [o for o in opens if o.counted != "n"], done.stdout
        )

    def encoding(self, event):
        """(what was opened, the number of groups, the sum of the printed counts)"""
        run = self.run("stat", "-a", "-x;", "-e", event, "--", "true")
        if run.status != "ok":
            return run.status, "-", "-"
        counts = [float(line.split(";")[0]) for line in run.lines if re.match(r"[\d.]+;", line)]
        if not run.opens and not counts:
            return "unsupported", "-", "-"
        same = defaultdict(list)
        for o in run.opens:
            configs = re.sub("(,0)+$", "", f"{o.config},{o.config1},{o.config2}")
            # Whether guests are left out by default is perf's habit, not part of the event.
            exclude = (
                o.exclude
                if re.search(r"[:/][a-zA-Z]{0,4}[GH][a-zA-Z]{0,4}($|[,}])", event)
                else o.exclude.replace("G", "")
            )
            same[
                family(o.pmu), configs + ("!" + exclude).rstrip("!-") + ("+" + o.flags).rstrip("+-")
            ].append(o.pmu)
        opened = sorted(
            f"{pmus[0] if len(set(pmus)) == 1 else stem + '_*'}[{len(pmus)}]={rest}"
            for (stem, rest), pmus in same.items()
        )
        groups = sum(o.leader == o.id for o in run.opens)
        total = f"{sum(counts):.2f}".removesuffix(".00")
        return " ".join(opened) or "-", str(groups) if groups < len(run.opens) else "-", total

    def metrics(self, names, multiplex=False):
        """({metric: its sorted values}, groups, events, the lowest running percentage, status)"""
        run = self.run("stat", "-a", "-j", "-M", names, "--", "true", multiplex=multiplex)
        values, running = defaultdict(list), 100.0
        for line in run.lines if run.status == "ok" else []:
            try:
                row = json.loads(line)
                running = min(running, float(row.get("pcnt-running", 100)))
                if row["metric-unit"] != "(null)":
                    label = re.sub(
                        r" \[.*", "", row["metric-unit"]
                    ).lower()  # a unit, then the name
                    name = label.split()[-1]
                    cut_short = len(label) == 63 and names.lower().startswith(
                        name
                    )  # perf does that
                    if cut_short or f" {label}".endswith(f" {names.lower()}"):
                        name = names.lower()
                    values[name] = sorted([*values[name], float(row["metric-value"])])
            except (ValueError, LookupError, TypeError, AttributeError):
                pass
        # Count what one box of each kind carries on one CPU.
        first = {}
        load = [
            o
            for o in run.opens
            if first.setdefault(family(o.pmu), (o.pmu, o.cpu)) == (o.pmu, o.cpu)
        ]
        return values, sum(o.leader == o.id for o in load), len(load), running, run.status


def family(pmu):
    return re.sub(r"_\d+$", "", pmu)


def each(function, items):
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        yield from pool.map(function, items)


def read_table(path):
    """{section: rows}; a comment of the form '# [name]' starts a section."""
    sections, rows = {}, []
    for line in path.read_text().splitlines():
        if title := re.match(r"# \[(\w+)\]", line):
            rows = sections[title[1]] = []
        elif line and not line.startswith("#"):
            rows.append(line.split("\t"))
    return sections


def same_values(expected, got):
    expected = [float(value) for value in expected.split()]
    return len(expected) == len(got) and all(
        math.isclose(a, b, rel_tol=1e-5, abs_tol=2e-6) for a, b in zip(expected, got)
    )


def check_encoding(bench, row):
    event, opened, groups, total = row
    got = bench.encoding(event)
    # Only the user's own groups are binding, and a weak one may be split in any way that works.
    binding = "{" in event and not re.search(r"}:\w*W", event)
    if got[0] != opened or (got[1] != groups and binding):
        return (
            False,
            f"{event}: expected {opened} (groups {groups}), got {got[0]} (groups {got[1]})",
        )
    if total != "-" and not math.isclose(float(total), float(got[2]), rel_tol=1e-7, abs_tol=0.05):
        return (
            False,
            f"{event}: opened the right thing, but expected a total of {total}, got {got[2]}",
        )
    return True, None


def check_metric(bench, row, multiplex):
    values, *_, status = bench.metrics(row[0], multiplex)
    got = values.get(row[0].lower(), [])
    if same_values(row[1], got):
        return True, None
    shown = " ".join(map(str, got)) or ("nothing" if status == "ok" else status)
    return False, f"{row[0]}: expected {row[1]}, got {shown}"


def check_set(bench, row, singles, multiplex):
    """Asking for many metrics at once must not change the value of any."""
    names, members, groups, events, running = row
    values, got_groups, got_events, got_running, status = bench.metrics(names, multiplex)
    wrong = [
        name
        for name in members.split()
        if name in singles and not same_values(singles[name], values.get(name, []))
    ]
    if wrong:
        return (
            False,
            f"{names}: {len(wrong)} wrong or missing (run {status}): {' '.join(wrong[:5])}",
        )
    share = f", least running {got_running:.2f}% (perf {running}%)" if multiplex else ""
    return (
        True,
        f"note: {names}: {got_groups} groups (perf {groups}), "
        f"{got_events} events (perf {events}){share}",
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tool", metavar="TOOL")
    parser.add_argument(
        "machine", metavar="MACHINE", help="a .machine file, or the name of one in tests/machines"
    )
    parser.add_argument("kind", nargs="?", choices=["encodings", "metrics"], help="default: both")
    parser.add_argument("--expected", metavar="DIR", type=Path, default=HERE / "expected")
    parser.add_argument(
        "--sample", metavar="N", type=int, help="check N rows of each section, the same every time"
    )
    parser.add_argument(
        "--only", metavar="REGEX", default="", help="check the rows whose first column matches"
    )
    parser.add_argument(
        "--skip",
        metavar="REGEX",
        default="$^",
        help="leave out the rows and set members that match",
    )
    parser.add_argument(
        "--multiplex", action="store_true", help="make metrics compete for the counters"
    )
    args = parser.parse_intermixed_args()
    bench = Bench(args.tool, args.machine)
    checks = []
    for kind in [args.kind] if args.kind else ["encodings", "metrics"]:
        path = args.expected / f"{bench.machine.stem}.{kind}.tsv"
        if not path.is_file():
            sys.exit(f"no recorded answers: {path}")
        corrected = args.expected / f"{bench.machine.stem}.corrected"
        unchecked = set(corrected.read_text().splitlines()) if corrected.is_file() else set()
        table = {
            section: [
                row
                for row in rows
                if row[0] not in unchecked and not re.search(args.skip, row[0], re.I)
            ]
            for section, rows in read_table(path).items()
        }
        singles = {row[0].lower(): row[1] for row in table.get("metrics", [])}
        for section, rows in table.items():
            rows = [
                row
                for row in rows
                if not row[1].startswith(NOT_CHECKED) and re.search(args.only, row[0], re.I)
            ]
            if args.sample is not None:
                rows = random.Random(0).sample(rows, max(0, min(args.sample, len(rows))))
            check, *extra = {
                "metrics": (check_metric, args.multiplex),
                "sets": (check_set, singles, args.multiplex),
            }.get(section, (check_encoding,))
            checks += [(check, row, extra) for row in rows]
    agree = 0
    for good, message in each(lambda c: c[0](bench, c[1], *c[2]), checks):
        agree += good
        if message:
            print(message, flush=True)
    print(f"{agree} of {len(checks)} agree")
    return 0 if 0 < agree == len(checks) else 1


if __name__ == "__main__":
    sys.exit(main())
