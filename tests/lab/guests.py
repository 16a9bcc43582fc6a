"""Runs each test's shell script on the real drivers, with many scripts to a boot (README.md)."""
import io
import subprocess
import tarfile
import tempfile
from dataclasses import dataclass, replace
from pathlib import Path
from textwrap import dedent

import pytest
from harness import SOURCE, Run, run

LAB = Path(__file__).with_name("lab")
ARM64 = SOURCE / "build/arm64"
BOTH_KERNELS = "6.12", "latest"

RUN_EACH = """
mkdir /tmp/results
for script in scripts/*; do
    result=/tmp/results/${script#*/}
    timeout -s KILL 600 sh -e "$script" >"$result.out" 2>"$result.err"
    echo $? >"$result.status"
    traffic stop
done
tar -c -C /tmp/results .
"""


@dataclass(frozen=True)
class Guest:
    """One way to boot. Guests that differ only in files and targets share a boot."""
    machine: str
    kernels: tuple = BOTH_KERNELS
    files: tuple = ()  # copied into the working directory, beside pmukit
    targets: tuple = ()  # of the arm64 build, to be built first
    cmdline: str = ""

    def with_program(self, name):
        """The same guest, with programs/NAME.c on its PATH."""
        return replace(self, targets=(*self.targets, f"lab.{name}"),
                       files=(*self.files, ARM64 / "lab" / name))

    def cases(self, script, status, kernels=None, title=""):
        return [pytest.param(Case(self, kernel, dedent(script), status),
                             id=f"{title}{self.machine}-{kernel}")
                for kernel in kernels or self.kernels]

    def runs(self, script, *, status=0, kernels=None, also=None):
        """Decorates a test, whose `run` is then the script's outcome, once for each kernel."""
        cases = self.cases(script, status, kernels) + (also.cases(script, status) if also else [])
        return pytest.mark.parametrize("run", cases, indirect=True)

    def runs_each(self, scripts, *, status=0):
        """The same for each of {title: script}."""
        cases = [case for title, script in scripts.items()
                 for case in self.cases(script, status, title=f"{title}-")]
        return pytest.mark.parametrize("run", cases, indirect=True)


CN10K, ODYSSEY = Guest("tad", kernels=("6.12",)), Guest("odyssey", kernels=("latest",))
COUNTING_INSTRUCTIONS = Guest("grace", kernels=("6.12",), cmdline="maxcpus=1")


@dataclass(frozen=True)
class Case:
    guest: Guest
    kernel: str
    script: str
    status: int | None

    @property
    def boot(self):
        return self.guest.machine, self.kernel, self.guest.cmdline


@dataclass
class GuestRun(Run):
    kernel: str


def boot_with(cases):
    """Boots once, runs the cases' scripts in order, and returns {case: GuestRun}."""
    machine, kernel, cmdline = cases[0].boot
    targets = {target for case in cases for target in case.guest.targets}
    run(["cmake", "--build", ARM64, "--target", "pmukit", *targets], timeout=1800)
    with tempfile.TemporaryDirectory() as scratch:
        scripts = Path(scratch, "scripts")
        scripts.mkdir()
        for number, case in enumerate(cases):
            (scripts / f"{number:04}").write_text(case.script)
        files = {ARM64 / "pmukit", scripts, *(file for case in cases for file in case.guest.files)}
        words = ["env", f"LAB_CMDLINE={cmdline}", LAB, "run", machine, "--kernel", kernel,
                 "--timeout", "1800", "--icount"]
        for file in files:
            words += ["--add", file]
        done = subprocess.run([*words, "--", "sh", "-c", RUN_EACH], capture_output=True)
    assert done.returncode == 0, done.stderr.decode(errors="replace")
    with tarfile.open(fileobj=io.BytesIO(done.stdout)) as results:
        def read(number, suffix):
            return results.extractfile(f"./{number:04}.{suffix}").read().decode(errors="replace")
        return {case: GuestRun(int(read(number, "status")), read(number, "out"),
                               read(number, "err"), kernel) for number, case in enumerate(cases)}
