#!/usr/bin/python3
"""record.py PERF MACHINE DIR

Writes perf's answers for a machine to DIR. The event strings of the [syntax] section are
taken from the file that is already there: to add a case, add a line with just the string.
A row whose second column starts with "perf-fails" keeps that mark."""
import json
import math
import re
import sys
from pathlib import Path

import compare as lib

if len(sys.argv) != 4:
    sys.exit(__doc__)
bench = lib.Bench(*sys.argv[1:3])
version = bench.run("--version").stdout.strip()
listing = json.loads(bench.run("list", "-j", "--deprecated").stdout)


def table(kind):
    return Path(sys.argv[3], f"{bench.machine.stem}.{kind}.tsv")


def write(kind, sections):
    text = (
        f"# {version} on {bench.machine.name}, seed {lib.SEED}. README.md explains the columns.\n"
    )
    for title, rows in sections.items():
        text += f"# {title}\n" + "".join("\t".join(map(str, row)) + "\n" for row in rows)
    table(kind).write_text(text)


def event_row(event, must_open=False):
    opened, *rest = bench.encoding(event)
    fails = event in marked or opened in ("crash", "hang") or (must_open and "=" not in opened)
    return event, f"{lib.NOT_CHECKED}:{opened}" if fails else opened, *rest


def show(values, status):
    if values and all(map(math.isfinite, values)):
        return " ".join(f"{value:.6f}" for value in values)
    return f"{lib.NOT_CHECKED}:{'nan' if values else 'nothing' if status == 'ok' else status}"


def metric_row(name):
    values, groups, events, _, status = bench.metrics(name)
    value = show(values[name.lower()], status)
    if value.startswith(lib.NOT_CHECKED):
        return name, value, groups, events, "-"
    shared, *_, status = bench.metrics(name, multiplex=True)
    shared = shared[name.lower()]
    return (
        name,
        value,
        groups,
        events,
        "same" if lib.same_values(value, shared) else show(shared, status).split(":")[-1],
    )


def set_row(names):
    values, groups, events, _, status = bench.metrics(names)
    members = [
        name for name in values if name in singles and lib.same_values(singles[name], values[name])
    ]
    if differ := [name for name in values if name in singles and name not in members]:
        print(f"{names}: perf gives other values than alone for", *differ)
    return (
        names,
        " ".join(sorted(members)) or show([], status),
        groups,
        events,
        f"{bench.metrics(names, multiplex=True)[3]:.2f}",
    )


old = lib.read_table(table("encodings")) if table("encodings").exists() else {}
cases = [row[0] for row in old.get("syntax", [])]
marked = {
    row[0] for rows in old.values() for row in rows if "".join(row[1:]).startswith(lib.NOT_CHECKED)
}
vendor = sorted(
    {
        entry["EventName"]
        for entry in listing
        if "Topic" in entry and entry.get("EventType") == "Kernel PMU event"
    }
)
write(
    "encodings",
    {
        "[syntax] event, opened, groups, total": lib.each(event_row, cases),
        "[vendor] event, opened, groups, total": lib.each(
            lambda event: event_row(event, True), vendor
        ),
    },
)

rows = list(
    lib.each(
        metric_row, sorted({entry["MetricName"] for entry in listing if "MetricName" in entry})
    )
)
singles = {row[0].lower(): row[1] for row in rows if not row[1].startswith(lib.NOT_CHECKED)}
levels = sorted(
    {
        group
        for entry in listing
        for group in entry.get("MetricGroup", "").split(";")
        if re.fullmatch(r"(Topdown|Pipeline)L\d", group)
    }
)
sets = [",".join(levels[:n]) for n in sorted({1, 2, 3, len(levels)}) if 0 < n <= len(levels)]
write(
    "metrics",
    {
        "[metrics] metric, value, groups, events, value under --multiplex": rows,
        "[sets] groups asked, members, groups, events, least running % if multiplexed": lib.each(
            set_row, sets
        ),
    },
)
