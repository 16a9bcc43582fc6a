"""Times commands side by side, and prints one line of the table for each comparison."""
import subprocess
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Sequence

ROOT = Path(__file__).resolve().parents[1]
BUILD = ROOT / "build"
PMUKIT = BUILD / "pmukit"

Command = Sequence[str | Path]


@dataclass
class Timing:
    wall: float  # seconds; each of these is a median
    cpu: float
    memory: float  # peak, in MiB


def output_of(command: Command) -> str:
    return subprocess.run(command, check=True, text=True, stdout=subprocess.PIPE).stdout.strip()


@cache
def lean_perf() -> str:
    """The rival: perf 6.12 without its optional libraries, built on first use."""
    return output_of([ROOT / "bench/build-perf"])


def on_machine(machine: str | Path | None, *options: str) -> list[str | Path]:
    """The words that put a command on a pretend machine; none if there is no machine."""
    return [ROOT / "tests/pretend/on_machine.py", machine, *options, "--"] if machine else []


def race(*commands: Command, runs: int = 20, machine: str | Path | None = None) -> list[Timing]:
    """Runs the commands in turn, `runs` times over. Each must succeed."""
    words = [*on_machine(machine), BUILD / "bench/stopwatch", str(runs), "--", *commands[0]]
    for command in commands[1:]:
        words += [":::", *command]
    rows = [list(map(float, line.split())) for line in output_of(words).splitlines()]
    return [Timing(wall, cpu, kib / 1024) for wall, cpu, kib in rows]


def figure(value: float, unit: str) -> str:
    return f"{value:.3g} {unit}" if value < 1000 else f"{value:.0f} {unit}"


def print_row(work: str, ours: str, peer: str, ratio: str, target: str, met: bool) -> None:
    print(f"| {work} | {ours} | {peer} | {ratio} | {target} | {'yes' if met else 'NO'} |",
          flush=True)


def report_ratio(work: str, ours: float, peer: float, unit: str, *, target: float,
                 peer_name: str = "perf", floor: float | None = None) -> None:
    """For a cost that should be `target` times smaller than the peer's."""
    beside = "" if floor is None else f" (floor {figure(floor, unit)})"
    print_row(work, figure(ours, unit) + beside, f"{peer_name} {figure(peer, unit)}",
              f"{peer / ours:.2f}x", f"{target:g}x", peer / ours >= target)


def report_limit(work: str, ours: float, unit: str, *, limit: float) -> None:
    """For a cost that should not pass a limit."""
    print_row(work, figure(ours, unit), "", "", f"at most {figure(limit, unit)}", ours <= limit)


def report_figure(work: str, ours: float, unit: str) -> None:
    """For a cost that has no target."""
    print(f"| {work} | {figure(ours, unit)} | | | | |", flush=True)
