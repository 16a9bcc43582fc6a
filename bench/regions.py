#!/usr/bin/python3
"""The cost of a region's begin and end, beside two bare reads and PAPI's high-level API."""
import os
import shutil
import sys
import tempfile
from pathlib import Path

from harness import BUILD, PMUKIT, figure, output_of, print_row, report_limit, report_ratio

PROGRAM = BUILD / "bench/regions"
EVENTS = "page-faults,minor-faults,context-switches,cpu-migrations"
PAPI_EVENTS = "perf::PAGE-FAULTS,perf::MINOR-FAULTS,perf::CONTEXT-SWITCHES,perf::CPU-MIGRATIONS"


def papi() -> list[Path]:
    """PAPI 7.2 from conda-forge, if it is here or micromamba can fetch it."""
    folder = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "pmukit/papi"
    library = folder / "lib/libpapi.so"
    if not library.exists() and shutil.which("micromamba"):
        output_of(["micromamba", "create", "-qy", "-p", folder, "--override-channels",
                   "-c", "conda-forge", "papi=7.2"])
    if not library.exists():
        print("PAPI is left out: it takes micromamba to fetch it", file=sys.stderr)
    return [library] if library.exists() else []


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        os.environ.update(PAPI_EVENTS=PAPI_EVENTS, PAPI_OUTPUT_DIRECTORY=scratch)
        counted = output_of([PMUKIT, "stat", "-e", EVENTS, "-o", os.devnull, PROGRAM, *papi()])
    bare, ours, *peer = map(float, counted.split())
    print_row("A region's begin and end, four events", figure(ours, "ns"),
              f"two bare reads {figure(bare, 'ns')}", f"{ours / bare:.2f}x as long",
              "at most 1.1x", ours <= 1.1 * bare)
    if peer:
        report_ratio("What they add to the bare reads", ours - bare, peer[0] - bare, "ns",
                     target=10, peer_name="PAPI")
    report_limit("A begin and end that are switched off", float(output_of([PROGRAM]).split()[1]),
                 "ns", limit=3)


if __name__ == "__main__":
    main()
