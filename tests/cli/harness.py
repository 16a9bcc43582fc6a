"""Runs the built command, on this machine or on a pretend one (tests/pretend/README.md)."""
import json
import os
import subprocess
from dataclasses import dataclass
from pathlib import Path

import pytest

SOURCE = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("PMUKIT_BUILD") or SOURCE / "build")
PMUKIT = BUILD / "pmukit"
SANITIZED = bool(os.environ.get("PMUKIT_SANITIZE"))
DEVICES = "/sys/bus/event_source/devices"


def machine_file(name):
    return SOURCE / "tests/machines" / f"{name}.machine"


def machine_variant(name, path, change):
    """Writes a copy of a machine after change(files) has edited its {path: content} in place."""
    lines = machine_file(name).read_text().splitlines()
    files = dict(line.split("\t", 1) for line in lines if line and not line.startswith("#"))
    change(files)
    path.write_text("".join(f"{key}\t{value}\n" for key, value in sorted(files.items())))
    return path


def vendor_data(name):
    """A folder of vendors' own files, which lie beside the checkout if anywhere."""
    path = SOURCE.parent / "shared/data" / name
    if not path.exists():
        pytest.skip(f"needs the vendor's files in {path}")
    return path


def kernel_tree(version="6.12"):
    """The pmu-events tree of one of Debian's kernels."""
    script = SOURCE / "scripts/kernel-tree"
    return Path(subprocess.run([script, version], check=True, text=True,
                               stdout=subprocess.PIPE).stdout.strip())


def on_machine(machine, *, multiplex=False, real_time=False, unprivileged=False, log=None,
               seed=None):
    """The words that put a command on a pretend machine; none if there is no machine."""
    if machine is None:
        return []
    flags = {"--multiplex": multiplex, "--real-time": real_time, "--unprivileged": unprivileged}
    words = [SOURCE / "tests/pretend/on_machine.py", machine]
    words += [flag for flag, wanted in flags.items() if wanted]
    words += ["--log", log] if log else []
    words += ["--seed", seed] if seed else []
    return [*map(str, words), "--"]


def command(*args, machine=None, **pretence):
    """The words that run pmukit, for tests that start it themselves."""
    return [*on_machine(machine, **pretence), str(PMUKIT), *map(str, args)]


@dataclass
class Run:
    status: int
    stdout: str
    stderr: str

    @property
    def output(self):
        return self.stdout + self.stderr

    def rows(self, **wanted):
        """The JSON objects printed one to a line that have these keys and values."""
        rows = [json.loads(line) for line in self.output.splitlines() if line.startswith("{")]
        return [row for row in rows if all(row.get(key) == wanted[key] for key in wanted)]

    def row(self, name, **wanted):
        rows = self.rows(name=name, **wanted)
        assert len(rows) == 1, f"{len(rows)} rows of {name} {wanted} in:\n{self.output}"
        return rows[0]

    def value(self, name, **wanted):
        return self.row(name, **wanted)["value"]


def run(words, *, status=0, env=None, timeout=120, **options):
    """Runs any command, and checks its exit status unless that is given as None."""
    if "input" not in options:
        options.setdefault("stdin", subprocess.DEVNULL)
    done = subprocess.run(list(map(str, words)), env={**os.environ, **(env or {})}, text=True,
                          errors="replace", capture_output=True, timeout=timeout, **options)
    result = Run(done.returncode, done.stdout, done.stderr)
    assert "Sanitizer" not in result.stderr and "runtime error:" not in result.stderr, result.stderr
    assert status in (None, result.status), f"status {result.status}:\n{result.output}"
    return result


def pmukit(*args, machine=None, multiplex=False, real_time=False, unprivileged=False, log=None,
           seed=None, **options):
    """Runs pmukit. Other options, such as status, env and cwd, are those of run()."""
    return run(command(*args, machine=machine, multiplex=multiplex, real_time=real_time,
                       unprivileged=unprivileged, log=log, seed=seed), **options)
