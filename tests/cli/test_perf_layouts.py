"""-x and -j beside what perf 6.12 prints on the same pretend machine.

To take perf's answers again: tests/cli/test_perf_layouts.py "$(bench/build-perf)"
"""
import json
import re
import sys
from pathlib import Path

import pytest
from harness import on_machine, pmukit, run

ANSWERS = Path(__file__).with_name("perf_layouts.json")
SMALL, BIG = "broadwell-ep-1s-smtoff", "broadwell-ep-2s"
FEW = "-e cpu-clock,cycles,instructions,page-faults"
CASES = [
    (BIG, ""), (BIG, "-a"), (BIG, "-d -d"), (BIG, f"-r 2 {FEW}"), (BIG, f"-A -C 0,1 {FEW}"),
    (BIG, f"-a --per-socket {FEW}"), (BIG, f"-a --per-die {FEW}"),
    (BIG, f"-a --per-node {FEW}"), (BIG, "-a --per-socket -e cycles,duration_time"),
    (BIG, "-C 0,1,44 --per-core -e cycles,instructions"),
    (SMALL, "-C 0,1 --per-cluster -e cycles"),
    (BIG, "-a --per-socket -e unc_m_cas_count.rd,uncore_imc/cas_count_read/,power/energy-pkg/"),
    (BIG, "-a -M tma_info_thread_ipc"),
    (BIG, "-a --per-socket --metric-only -M tma_info_thread_ipc"),
    (BIG, "-A -C 0,1 --metric-only -e cycles,instructions,cpu-clock"),
    ("alderlake", "-a -e cycles,instructions"), ("alderlake", "-a --hybrid-merge -e cycles"),
]


def words_of(layout, options):
    return ["stat", layout, *options.split(), "true"]


def comparable(layout, output):
    """Leaves out what pmukit adds, and the metrics that perf makes up where there is none."""
    lines = [line for line in output.splitlines() if line and not line.startswith("#")]
    if layout == "-j":
        lines = [re.sub(r', "(quality|reason|caveat|notes)" : "[^"]*"', "", line) for line in lines]
        lines = [re.sub(r', "metric-value" : "0.000000", "metric-unit" : "[^"]*"', "", line)
                 for line in lines]
    return lines


@pytest.mark.parametrize("layout", ["-x,", "-j"])
@pytest.mark.parametrize("machine, options", CASES)
def test_line_for_line_as_perf(machine, options, layout):
    expected = json.loads(ANSWERS.read_text())[f"{machine} {layout} {options}"]
    ours = pmukit(*words_of(layout, options), machine=machine)
    assert comparable(layout, ours.stderr) == expected


if __name__ == "__main__":
    ANSWERS.write_text(json.dumps({
        f"{machine} {layout} {options}": comparable(layout, run(
            [*on_machine(machine), sys.argv[1], *words_of(layout, options)]).stderr)
        for machine, options in CASES for layout in ("-x,", "-j")}, indent=0) + "\n")
