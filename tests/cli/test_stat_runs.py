"""When counting begins and ends: statuses, signals, intervals, repeats, hooks and --control."""
import os
import pty
import select
import signal
import subprocess
from pathlib import Path

import pytest
from counting import (CALLS, PATIENCE, WORK, Controlled, Process, needs_root, stat, stat_words,
                      state_of, until)
from harness import SANITIZED, run

CLOCK = ["-e", "task-clock"]


def clock_rows(result):
    return [row for row in result.rows() if row.get("name", "").startswith("task-clock")]


@pytest.mark.parametrize("options", [[], ["-i"], ["-I", 1000], ["-r", 2], ["--per-thread"]])
@pytest.mark.parametrize("script, status", [("exit 0", 0), ("exit 7", 7), ("kill -KILL $$", 137)])
def test_the_workloads_status_is_passed_on(options, script, status):
    assert clock_rows(stat(*CLOCK, *options, "sh", "-c", script, status=status))


@pytest.mark.parametrize("options", [[], ["-i"], ["--per-thread"], ["-r", 3]])
@pytest.mark.parametrize("program, cause", [("/no/such", "No such file"), ("/", "denied")])
def test_a_workload_that_cannot_be_run(options, program, cause):
    result = stat(*CLOCK, *options, program, status=255)
    assert cause in result.stderr and len(result.stderr.splitlines()) == 1


def test_an_early_failure_among_repeats_is_passed_on(tmp_path):
    result = stat(*CLOCK, "-r", 3, "sh", "-c", "echo; mkdir once || exit 0; exit 5", cwd=tmp_path,
                  status=5)
    assert result.stdout == "\n" * 3 and "failed in 1 of the 3 runs" in result.stderr


def test_events_that_are_not_supported_are_no_failure():
    assert "<not supported>" in stat("-x,", "-e", "software/config=999/", "true").stderr


FAMILY = "sh -c 'sleep 600 & echo $!; wait' & echo $!; wait"


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGHUP, signal.SIGINT])
def test_a_signal_reaches_the_whole_workload_and_the_counts_are_shown(number):
    with Process(stat_words(*CLOCK, "sh", "-c", FAMILY)) as counting:
        family = [int(counting.line()), int(counting.line())]
        until(lambda: any(Path(f"/proc/{pid}/comm").read_text() == "sleep\n" for pid in family))
        counting.child.send_signal(number)
        result = counting.finish(128 + number)
        assert clock_rows(result)[0]["value"] > 0 and "was killed" not in result.stderr
        assert not any(map(state_of, family))


@pytest.mark.parametrize("number", [signal.SIGUSR1, signal.SIGALRM, signal.SIGRTMIN])
def test_other_signals_are_the_workloads_to_act_on(number):
    with Process(stat_words(*CLOCK, "-r", 5, WORK, "wait", 0)) as counting:
        counting.line()
        counting.child.send_signal(number)
        assert clock_rows(counting.finish(128 + number))
    script = f"trap 'exit 3' {number}; echo; while sleep 0.01; do :; done"
    with Process(stat_words(*CLOCK, "sh", "-c", script)) as counting:
        counting.line()
        counting.child.send_signal(number)
        assert clock_rows(counting.finish(3))


def test_a_workload_that_will_not_end_is_killed_at_the_next_signal():
    with Process(stat_words(*CLOCK, "sh", "-c", "trap '' TERM; echo $$; sleep 600")) as counting:
        pid = int(counting.line())
        until(lambda: counting.child.terminate() or counting.child.poll() is not None)
        assert "was killed" in counting.finish(137).stderr and not state_of(pid)


def test_no_workload_is_started_after_a_signal(tmp_path):
    os.mkfifo(tmp_path / "output")  # opening it holds pmukit up, just before the start
    with Process(stat_words(*CLOCK, "-o", "output", "touch", "ran"), cwd=tmp_path) as counting:
        until(lambda: "perf_event" in run(["ls", "-l", f"/proc/{counting.pid}/fd"],
                                          status=None).stdout)
        counting.child.terminate()
        assert not (tmp_path / "output").read_text()
        counting.finish(143)
    assert not (tmp_path / "ran").exists()


def test_a_signal_that_was_ignored_stays_so():
    with Process(["nohup", *stat_words(*CLOCK, WORK, "wait", 0, "exit", 3)]) as counting:
        counting.line()
        counting.child.send_signal(signal.SIGHUP)
        counting.go()
        counting.finish(3)


def read_until(terminal, wanted):
    text = b""
    while wanted not in text:
        assert select.select([terminal], [], [], PATIENCE)[0], text
        text += os.read(terminal, 4096)
    return text


def on_terminal(*args):
    ours, theirs = pty.openpty()
    words = ["setsid", "--ctty", "sh", "-c", 'stty cols 80; exec "$@"', "-", *stat_words(*args)]
    child = subprocess.Popen(words, stdin=theirs, stdout=theirs, stderr=theirs)
    return child, ours


def test_ctrl_c_shows_the_counts_and_then_ends_the_shells_loop():
    child, terminal = on_terminal(*CLOCK, WORK, "wait", 0)
    read_until(terminal, b"ready")
    os.write(terminal, b"\x03")
    read_until(terminal, b"task-clock")
    assert child.wait(PATIENCE) == -signal.SIGINT


def test_long_repeats_show_progress_on_a_terminal():
    child, terminal = on_terminal(*CLOCK, "-r", 3, "sleep", 0.26)
    assert b"run 3 of 3" in read_until(terminal, b"task-clock")
    assert child.wait(PATIENCE) == 0


@pytest.mark.parametrize("options", [["--timeout", 200], ["-I", 100, "--interval-count", 2],
                                     ["-I", 100, "--timeout", 200]])
def test_a_limit_ends_the_whole_workload_well(options):
    result = stat(*CLOCK, *options, "sh", "-c", FAMILY)
    assert clock_rows(result) and not any(map(state_of, result.stdout.split()))


def test_an_interrupted_run_is_left_out_of_the_mean():
    with Process(stat_words("-e", "faults", "-r", 9, WORK, "wait", 0, "faults", 2000)) as counting:
        for _ in range(2):
            counting.line()
            counting.go()
        counting.line()
        counting.child.terminate()
        result = counting.finish(143)
    assert result.rows()[-1]["value"] > 2000 and "2 of 9 runs" in result.stderr


def test_repeating_for_ever_shows_each_run():
    with Process(stat_words(*CLOCK, "-r", 0, "sleep", 0.01)) as counting:
        until(lambda: len(clock_rows(counting.so_far())) > 2)
        counting.child.terminate()
        counting.finish(143)


def test_hooks_run_around_each_run():
    hooks = ["--pre", "echo pre", "--post", "echo post"]
    assert stat(*CLOCK, "-r", 2, *hooks, "echo", "run").stdout.split() == ["pre", "run", "post"] * 2
    failed = stat(*CLOCK, "--pre", "exit 3", "echo", "run", status=3)
    assert "--pre" in failed.stderr and not failed.stdout
    assert clock_rows(stat(*CLOCK, "--post", "exit 4", "true", status=4))


def interval_fields(result):
    return [line.split(",") for line in result.stderr.splitlines() if line[0].isdigit()]


@needs_root
def test_intervals_keep_to_their_grid_and_use_their_real_length():
    rows = interval_fields(stat("-x,", "-C", 0, "-e", "cpu-clock", "-I", 4, "--timeout", 403))
    ends = [float(row[0]) * 1000 for row in rows]
    # However late the reads are, each has a slot of its own, and some are on time.
    assert len({end // 4 for end in ends[:-1]}) == len(ends) - 1
    assert sum(end % 4 < 1 for end in ends) > len(ends) / 3 or len(ends) < 90
    rates = sorted(float(row[6]) for row in rows)
    assert rates[len(rates) // 2] == pytest.approx(1, abs=0.02)


@needs_root
def test_a_stopped_and_continued_pmukit_gives_one_long_interval():
    with Process(stat_words("-x,", "-C", 0, "-e", "cpu-clock", "-I", 10)) as counting:
        until(lambda: interval_fields(counting.so_far()))
        counting.child.send_signal(signal.SIGSTOP)
        until(lambda: state_of(counting.pid) == "T")
        before = len(interval_fields(counting.so_far()))
        run(["sleep", 0.3])
        counting.child.send_signal(signal.SIGCONT)
        until(lambda: len(interval_fields(counting.so_far())) > before + 2)
        counting.child.send_signal(signal.SIGINT)
        rows = interval_fields(counting.finish(130))
    assert max(float(row[1]) for row in rows) >= 250
    assert sum(float(row[1]) for row in rows) == pytest.approx(float(rows[-1][0]) * 1000, rel=0.1)
    assert len({float(row[0]) * 1000 // 10 for row in rows[:-1]}) == len(rows) - 1


@pytest.mark.skipif(SANITIZED, reason="the sanitizer keeps freed memory")
def test_an_hours_worth_of_intervals_takes_no_more_memory():
    def memory_after(intervals):
        while intervals > 0:
            intervals -= "task-clock" in counting.line()
        status = Path(f"/proc/{counting.pid}/status").read_text().split()
        return int(status[status.index("RssAnon:") + 1])

    words = stat_words("-x,", "-o", "-", "-I", 1, "--summary", "-e", "task-clock,faults",
                       "--define", "rate = faults / duration_time", "sleep", 600)
    with Process(words) as counting:
        early = memory_after(100)
        assert memory_after(3600) == early


@needs_root
def test_control_counts_only_while_enabled():
    steps = [word for count in (1, 20, 300, 4000) for word in ("wait", 0, "calls", count)]
    with Controlled("-D", -1, "-e", CALLS, WORK, *steps, "wait", 0) as counting:
        for order in "disable\n", "enable\0", "disable", "enable\r\n":
            counting.line()
            counting.order(order)
            counting.go()
        counting.line()
        counting.order("dance\n")
        counting.go()
        result = counting.finish()
    assert result.value(CALLS) == 4020 and "ignored an order" in result.stderr


@needs_root
def test_control_through_named_pipes_and_a_summary(tmp_path):
    os.mkfifo(tmp_path / "orders")
    os.mkfifo(tmp_path / "acks")
    order = "echo {} >orders; head -c5 acks >/dev/null"
    script = (f"sleep 0.03; {order.format('enable')}; {WORK} calls 55; {order.format('disable')}; "
              f"{WORK} calls 7; sleep 0.03")
    result = stat("-D", -1, "-I", 5, "--summary", "--control", "fifo:orders,acks", "-e", CALLS,
                  "sh", "-c", script, cwd=tmp_path)
    *parts, total = result.rows(name=CALLS)
    assert total["value"] == sum(part["value"] or 0 for part in parts) == 55
    assert "counting was off" in {part.get("reason") for part in parts}


@pytest.mark.parametrize("delay", [-1, 600_000])
def test_counting_that_never_began_gives_no_zero(delay):
    result = stat("-D", delay, *CLOCK, "true")
    assert clock_rows(result)[0]["value"] is None and "never turned on" in result.stderr


@needs_root
def test_a_delay_leaves_the_start_out():
    with Controlled("-D", 1500, "-I", 10, "--summary", "-e", CALLS, WORK, "calls", 9, "wait", 0,
                    "calls", 30) as counting:
        counting.line()
        until(lambda: counting.so_far().rows(name=CALLS))
        counting.go()
        assert counting.finish().rows(name=CALLS)[-1]["value"] == 30


def test_output_that_cannot_be_written_is_a_failure(tmp_path):
    assert "No space left" in stat(*CLOCK, "-o", "/dev/full", "true", status=1).stderr
    unopened = stat(*CLOCK, "-o", tmp_path / "no/file", "echo", "ran", status=1)
    assert "no/file" in unopened.stderr and not unopened.stdout
    too_large = stat(*CLOCK, "-o", tmp_path / "file", "true", before=["prlimit", "--fsize=9"],
                     status=1)
    assert "too large" in too_large.stderr


def test_a_closed_pipe_ends_the_run_and_the_workload():
    reader, writer = os.pipe()
    words = stat_words(*CLOCK, "-I", 5, "--log-fd", writer, "sh", "-c", "echo $$; exec sleep 600")
    with Process(words, pass_fds=[writer]) as counting:
        os.close(writer)
        pid = int(counting.line())
        os.close(reader)
        assert "Broken pipe" in counting.finish(1).stderr and not state_of(pid)
