#!/usr/bin/python3
"""The whole of `pmukit plan`, from start to exit, for every metric of the largest models."""
import json

from harness import PMUKIT, ROOT, output_of, race, report_limit

for name in "alderlake", "broadwell-ep-2s":
    machine = ROOT / f"tests/machines/{name}.machine"
    listed = json.loads(output_of([PMUKIT, "list", "--machine", machine, "--json", "metric"]))
    metrics = [entry["MetricName"] for entry in listed if "MetricName" in entry]
    [timing] = race([PMUKIT, "plan", "--machine", machine, "-a", "-M", ",".join(metrics)])
    report_limit(f"`plan` of all {len(metrics)} metrics of `{name}`", 1000 * timing.wall, "ms",
                 limit=10)
