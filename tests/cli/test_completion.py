"""Presses Tab in real shells."""
import os
import pty
import re
import select
import shutil
import subprocess

import pytest
from harness import BUILD, SOURCE, machine_file

SCRIPTS = SOURCE / "packaging/completion"
MACHINE = f"--machine {machine_file('broadwell-ep-2s')}"


class Shell:
    def __init__(self, words, folder):
        self.terminal, far_end = pty.openpty()
        environment = {**os.environ, "PATH": f"{BUILD}:{os.environ['PATH']}", "TERM": "dumb",
                       "HOME": str(folder), "INPUTRC": "/dev/null"}
        self.process = subprocess.Popen(["setsid", "--ctty", *words], stdin=far_end, stdout=far_end,
                                        stderr=far_end, cwd=folder, env=environment)
        os.close(far_end)

    def answer(self, keys):
        """What the keys make the shell print between < and >, once it waits for more."""
        os.write(self.terminal, keys.encode())
        seen = ""
        while not (found := re.search(r"<<([^%]*?)>>.*ready>", seen, re.DOTALL)):
            assert select.select([self.terminal], [], [], 60)[0], seen
            seen += os.read(self.terminal, 4096).decode(errors="replace")
        return found[1].strip()

    def complete(self, line):
        return self.answer(line + "\t\x01show \n")


@pytest.fixture(scope="module", params=["bash", "zsh"])
def shell(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("shell")
    (folder / "only.recording").touch()
    if request.param == "bash":
        shell = Shell(["bash", "--norc", "-i"], folder)
        load = f". /usr/share/bash-completion/bash_completion; . {SCRIPTS}/pmukit.bash"
    else:
        shutil.copy(SCRIPTS / "pmukit.zsh", folder / "_pmukit")
        shell = Shell(["zsh", "-f", "-i"], folder)
        load = f"bindkey -e; fpath+={folder}; autoload compinit; compinit -u -D"
    shell.answer(f"""{load}; show() {{ printf '<<%s>>\\n' "$*"; }}; PS1=rea'dy> '; show\n""")
    yield shell
    shell.process.kill()
    shell.process.wait()
    os.close(shell.terminal)


@pytest.mark.parametrize("typed, completed", [
    ("topd", "topdown"),
    ("cata", "catalog"),
    ("catalog up", "catalog update"),
    ("catalog update --dry", "catalog update --dry-run"),
    ("stat --per-soc", "stat --per-socket"),
    ("stat --format j", "stat --format json"),
    ("stat -e task-cl", "stat -e task-clock"),
    ("stat -e cs,minor-f", "stat -e cs,minor-faults"),
    ("stat --event=task-cl", "stat --event=task-clock"),
    ("stat -r 3 --record only", "stat -r 3 --record only.recording"),
    ("stat -e cs:u -- dpkg-de", "stat -e cs:u -- dpkg-deb"),
    ("stat -e cs:u cat -e only", "stat -e cs:u cat -e only.recording"),
    ("report only", "report only.recording"),
    (f"plan {MACHINE} -M topdownl3", f"plan {MACHINE} -M TopdownL3"),
    (f"explain {MACHINE} L2_RQSTS.REF", f"explain {MACHINE} l2_rqsts.references"),
    (f"explain {MACHINE} tma_dram_b", f"explain {MACHINE} tma_dram_bound"),
])
def test_tab_completes(shell, typed, completed):
    assert shell.complete(f"pmukit {typed}").rstrip(",") == f"pmukit {completed}"
