#!/usr/bin/python3
"""`pmukit plan` for every metric of the largest models."""
import json

from harness import PMUKIT, ROOT, output_of, race, report_figure, report_limit

for name in "alderlake", "broadwell-ep-2s":
    machine = ROOT / f"tests/machines/{name}.machine"
    listed = json.loads(output_of([PMUKIT, "list", "--machine", machine, "--json", "metric"]))
    metrics = [entry["MetricName"] for entry in listed if "MetricName" in entry]
    plan = [str(PMUKIT), "plan", "--machine", str(machine), "-a"]
    every, one = race([*plan, "-M", ",".join(metrics)], [*plan, "-e", "task-clock"], runs=200)
    report_figure(f"`plan` of all {len(metrics)} metrics of `{name}`, from start to exit",
                  1000 * every.wall, "ms")
    report_limit("Its resolving, planning and printing: the same, less `plan -e task-clock`",
                 1000 * (every.wall - one.wall), "ms", limit=10)
