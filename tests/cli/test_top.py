"""`pmukit top` in a real terminal, that of tmux."""
import os
import re
import shlex
import signal
import time
from contextlib import contextmanager

import pytest
from generated import large_machine
from harness import command, pmukit, run


class Terminal:
    def __init__(self, folder):
        self.socket = folder / "tmux"

    def tmux(self, *words):
        return run(["tmux", "-u", "-f", os.devnull, "-S", self.socket, *words]).stdout

    def press(self, *keys):
        self.tmux("send-keys", *keys)

    def screen(self, *options):
        return self.tmux("capture-pane", "-p", *options)

    def until(self, pattern):
        deadline = time.monotonic() + 60
        while not re.search(pattern, screen := self.screen(), re.M):
            assert time.monotonic() < deadline, f"no {pattern} in:\n{screen}"
            time.sleep(0.05)
        return screen


@contextmanager
def top(folder, *args, env=("LC_ALL=C.UTF-8",), **pretence):
    terminal = Terminal(folder)
    words = ["env", *env, *command("top", *args, real_time=bool(pretence), **pretence)]
    afterwards = "echo status $?; stty -a | tr ' ' '\\n' | grep icanon; cat"
    shell = f"trap : INT; {shlex.join(words)}; {afterwards}"
    terminal.tmux("new-session", "-d", "-x", "80", "-y", "24", "sh", "-c", shell)
    try:
        yield terminal
    finally:
        terminal.tmux("kill-server")


def first_column(screen):
    return [float(number) * {"": 1, "K": 1e3, "M": 1e6, "G": 1e9}[prefix] for number, prefix
            in re.findall(r"^ CPU\d+ +~?([\d.]+)([KMG]?)", screen, re.M)]


def test_live_on_this_kernel_with_help_pause_and_a_clean_exit(tmp_path):
    with top(tmp_path, "-I", "50") as terminal:
        assert "context-switches" in terminal.until(r"^ CPU0 +\d")
        terminal.press("?")
        terminal.until("reverse the order")
        terminal.press("?", "p")
        paused = terminal.until(r"paused(.|\n)*CPU0")
        time.sleep(0.3)
        assert terminal.screen() == paused
        terminal.press("p", "4")
        terminal.until(r"cpu-clock(.|\n)*^ / +\d")
        terminal.press("q")
        terminal.until(r"status 0\nicanon")


def test_a_page_that_cannot_be_counted_says_why_and_the_rest_go_on(tmp_path):
    with top(tmp_path, "-I", "50", machine="alderlake") as terminal:
        terminal.until("CPU0")
        terminal.press("3")
        terminal.until(r"\[3 Traffic\](.|\n)*uncore")
        terminal.press("1")
        terminal.until(r"\[1 CPUs\](.|\n)*CPU0")


def test_288_cpus_on_a_small_terminal(tmp_path):
    with top(tmp_path, "-I", "200", machine=large_machine(tmp_path, 288)) as terminal:
        terminal.until("more below")
        terminal.press("p")
        screen = terminal.until("paused")
        assert sum(map(len, re.findall(r"^ ([▁-█]+)$", screen, re.M))) == 288
        rates = first_column(screen)
        assert len(rates) > 10 and rates == sorted(rates, reverse=True)
        terminal.press("r")
        least = first_column(terminal.until("least first"))
        assert least == sorted(least) and least[0] < rates[-1]
        terminal.press("o", "End")
        terminal.until("^ CPU287 ")
        terminal.press("Home", *["Right"] * 9)
        terminal.until(r"showing IPC(.|\n)*IPC.*\n.*history")
        terminal.tmux("resize-window", "-x", "120", "-y", "50")
        terminal.until("^ CPU40 ")
        terminal.tmux("resize-window", "-x", "12", "-y", "3")
        terminal.until(r"\A\[1 CPUs\].*\n.*\n.*\n\Z")
        terminal.tmux("resize-window", "-x", "80", "-y", "24")
        terminal.press("a", "a", "a")
        terminal.until(r"by socket(.|\n)*^ S1 ")


def test_top_down_and_traffic_pages(tmp_path):
    with top(tmp_path, "-I", "100", machine="broadwell-ep-2s") as terminal:
        terminal.until("CPU")
        terminal.press("2")
        terminal.until(r"tma_frontend_bound(.|\n)*fetch_latency")
        terminal.press("3")
        assert re.search("read +[▁-█]", terminal.until(r"S0: Intel(.|\n)*B/s"))
        terminal.press("Right")
        terminal.until(r"\A(?!(.|\n)*S0: Intel)(.|\n)*B/s")


@pytest.mark.parametrize("env, coloured", [(["LC_ALL=C.UTF-8"], True),
                                           (["LC_ALL=C", "NO_COLOR=1"], False),
                                           (["LC_ALL=C", "TERM=vt100"], False)])
def test_colour_and_plain_terminals(tmp_path, env, coloured):
    with top(tmp_path, "-I", "50", env=env) as terminal:
        screen = terminal.until(r"^ CPU0 .*[▁-█_.:=+*#-]{2}$")
        assert screen.isascii() != coloured
        assert ("\x1b[32m" in terminal.screen("-e")) == coloured


def test_replay_shows_the_recorded_intervals(tmp_path):
    file = tmp_path / "run.pmukit"
    pmukit("stat", "-a", "-e", "cycles", "-I", "100", "--interval-count", "4", "--record", file,
           machine="broadwell-ep-1s-smtoff")
    rows = pmukit("report", "-A", "-j", file).rows(cpu="3")
    with top(tmp_path, file) as terminal:
        screen = terminal.until("end of")
        shown = re.search(r"^ CPU3 +([\d.]+)([MG])", screen, re.M)
        assert float(shown[1]) * {"M": 1e6, "G": 1e9}[shown[2]] == pytest.approx(
            float(rows[-1]["counter-value"]) / rows[-1]["event-runtime"] * 1e9, rel=0.01)
        terminal.press("<")
        terminal.until(rf" {rows[0]['interval']:.1f} s  paused")
        terminal.press("q")
        terminal.until("status 0")


def test_a_recording_made_by_top_has_every_page(tmp_path):
    file = tmp_path / "top.pmukit"
    with top(tmp_path, "-I", "100", "--interval-count", "2", "--record", file,
             machine="broadwell-ep-2s") as terminal:
        terminal.until("status 0")
    for view, name in ("stat", "cycles"), ("topdown", "tma_retiring"), ("traffic", "B/s"):
        assert name in pmukit("report", "--as", view, "--format", "csv", file).stdout


def test_a_signal_gives_the_terminal_back(tmp_path):
    with top(tmp_path, "-I", "50") as terminal:
        terminal.until("CPU0")
        terminal.press("C-c")
        terminal.until(rf"status {128 + signal.SIGINT}\nicanon")


def test_without_a_terminal_it_says_what_to_use():
    assert "pmukit stat -I" in pmukit("top", status=1).stderr
