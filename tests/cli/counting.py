"""Known work (tests/counting/work.c), and pmukit as a process to talk to, for the tests of stat."""
import os
import select
import shutil
import signal
import subprocess
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

import pytest
from harness import BUILD, PMUKIT, Run, run

WORK = BUILD / "counting/work"
CALLS = "syscalls:sys_enter_getppid"
CPUS = os.cpu_count()
PATIENCE = 60

needs_root = pytest.mark.skipif(os.geteuid() != 0, reason="needs root")
NOBODY = ["setpriv", "--reuid=65534", "--regid=65534", "--clear-groups"]
WITH_TRACEPOINTS = ["unshare", "--mount", "sh", "-c", "[ -d /sys/kernel/tracing/events ] || "
                    'mount -t tracefs none /sys/kernel/tracing; exec "$@"', "-"]


def stat_words(*args, before=(), program=PMUKIT):
    """The words of `stat`, which prints its own JSON unless another layout is asked for."""
    args = [str(word) for word in args]
    has_layout = any(word.startswith(("-x", "-j", "--format")) for word in args)
    wrapper = WITH_TRACEPOINTS if any("syscalls:" in word for word in args) else []
    layout = [] if has_layout else ["--format", "json"]
    return [*wrapper, *map(str, before), str(program), "stat", *layout, *args]


def stat(*args, before=(), program=PMUKIT, **options):
    return run(stat_words(*args, before=before, program=program), **options)


def until(condition):
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.005)


def state_of(pid):
    """R, S, T and so on; None if the process has ended."""
    try:
        state = Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2][0]
    except (FileNotFoundError, ProcessLookupError):
        return None
    return None if state in "ZX" else state


class Process:
    """A program in a session of its own, which is killed when the test leaves it."""

    def __init__(self, words, **options):
        self.errors = tempfile.TemporaryFile("w+", errors="replace")
        options.setdefault("stderr", self.errors)
        self.child = subprocess.Popen(list(map(str, words)), stdin=subprocess.PIPE, bufsize=0,
                                      stdout=subprocess.PIPE, start_new_session=True, **options)
        self.pid = self.child.pid

    def __enter__(self):
        return self

    def __exit__(self, *_):
        if self.child.poll() is None:
            os.killpg(self.pid, signal.SIGKILL)
        self.child.communicate()
        self.errors.close()

    def line(self):
        assert select.select([self.child.stdout], [], [], PATIENCE)[0]
        line = self.child.stdout.readline().decode()
        assert line, self.so_far().stderr
        return line.strip()

    def go(self):
        self.child.stdin.write(b"\n")

    def so_far(self):
        text = os.pread(self.errors.fileno(), 1 << 28, 0).decode(errors="replace")
        return Run(self.child.returncode, "", text[:text.rfind("\n") + 1])

    def finish(self, status=0):
        self.child.wait(PATIENCE)
        result = self.so_far()
        assert result.status == status, result.stderr
        assert "Sanitizer" not in result.stderr and "runtime error:" not in result.stderr
        return result


class Controlled(Process):
    """`stat` under --control. It is counting, or waiting to, once this has been made."""

    def __init__(self, *args, **options):
        (theirs, self.orders), (self.answers, answering) = os.pipe(), os.pipe()
        super().__init__(stat_words("--control", f"fd:{theirs},{answering}", *args),
                         pass_fds=(theirs, answering), **options)
        os.close(theirs)
        os.close(answering)
        self.order("ping\n")

    def order(self, text):
        os.write(self.orders, text.encode())
        assert select.select([self.answers], [], [], PATIENCE)[0]
        assert os.read(self.answers, 5) == b"ack\n\0", self.so_far().stderr


@contextmanager
def copies_for_anyone(*programs):
    """Copies of the programs in a folder that every user can reach."""
    with tempfile.TemporaryDirectory() as folder:
        os.chmod(folder, 0o755)
        yield [Path(shutil.copy(program, folder)) for program in programs]
