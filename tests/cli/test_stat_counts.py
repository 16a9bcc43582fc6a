"""Known work gives known counts on this kernel, for every kind of target."""
import os
import re
import signal
from contextlib import ExitStack
from pathlib import Path

import pytest
from counting import CALLS, CPUS, WORK, Controlled, Process, needs_root, stat, state_of, until
from harness import pmukit

pytestmark = needs_root


def test_page_faults_follow_the_work():
    few, many = (stat("-e", "page-faults", WORK, "faults", pages).row("page-faults")
                 for pages in (1, 5001))
    assert many["value"] - few["value"] == pytest.approx(5000, abs=20)
    assert (many["quality"], many["coverage"], many["scope"]) == ("exact", 1, "all")


def test_nothing_of_pmukit_itself_is_counted():
    result = stat("-e", f"{CALLS},syscalls:sys_enter_execve,syscalls:sys_enter_perf_event_open",
                  "--pre", f"{WORK} calls 7", "--post", f"{WORK} calls 9", WORK, "calls", 1234)
    assert [row["value"] for row in result.rows(quality="exact")] == [1234, 0, 0]


@pytest.mark.parametrize("options, count", [([], 5 + 600), (["-i"], 5)])
def test_threads_are_counted_unless_left_out(options, count):
    assert stat(*options, "-e", CALLS, WORK, "calls", 5, "threads", 3).value(CALLS) == count


def test_grandchildren_are_counted():
    script = f"xargs -n2 -P4 {WORK}"
    assert stat("-e", CALLS, *script.split(), input="calls 100 " * 20).value(CALLS) == 2000


def test_each_repeat_counts_anew():
    result = stat("-x,", "-r", 4, "-e", CALLS, WORK, "calls", 300)
    assert result.stderr.split(",")[:4] == ["300", "", CALLS, "0.00%"]


def test_filter_applies_to_the_last_events_only():
    writes = "syscalls:sys_enter_write"
    result = stat("-e", writes, "--filter", "count == 3", "-e", writes, "dd", "if=/dev/zero",
                  "of=/dev/null", "bs=3", "count=11", "status=noxfer")
    filtered, every = (row["value"] for row in result.rows(name=writes))
    assert filtered == 11 < every


def test_a_filter_that_the_kernel_refuses_is_named():
    result = stat("-e", CALLS, "--filter", "nonsense ==", "echo", "ran", status=129)
    assert "nonsense ==" in result.stderr and not result.stdout


def test_user_and_kernel_add_up():
    result = stat("-e", "page-faults:u,page-faults:k,page-faults", WORK, "faults", 100)
    assert result.value("page-faults:u") + result.value("page-faults:k") == result.value(
        "page-faults")
    assert stat("--all-kernel", "-e", "faults", WORK, "faults", 900).rows()[-1]["value"] < 100


def test_more_events_than_one_group_can_hold():
    rows = stat("-e", ",".join(["faults"] * 2500), WORK, "faults", 10).rows(name="faults")
    assert len(rows) == 2500 and len({row["value"] for row in rows}) == 1 and rows[0]["value"] > 10


def test_clocks():
    result = stat("-e", "task-clock,user_time,system_time,duration_time", WORK, "spin", 100)
    used = result.value("user_time") + result.value("system_time")
    assert used >= 100e6 and result.value("duration_time") >= 100e6
    assert result.value("task-clock") >= 90


def test_cpu_times_have_a_childs_work_when_it_is_done():
    family = ["-e", "task-clock,user_time,system_time", "sh", "-c", f"{WORK} spin 600; true"]
    for part in ["-D", 300], ["-I", 300]:
        result = stat(*part, *family)
        clock, user, system = ([row["value"] for row in result.rows(name=name)]
                               for name in ["task-clock", "user_time", "system_time"])
        assert [(a + b) / 1e6 for a, b in zip(user, system)] == pytest.approx(clock, abs=120)


def test_a_clock_says_that_it_ignores_privilege():
    result = stat("-e", "task-clock,task-clock:k", "true")
    assert "caveat" not in result.row("task-clock")
    assert "system_time" in result.row("task-clock:k")["caveat"]


def test_an_untraced_thread_has_its_name():
    assert stat("--per-thread", "-i", "-e", "faults", "true").row("faults")["scope"][:5] == "true-"


def test_cpus_count_every_task_on_them(tmp_path):
    cpu = max(os.sched_getaffinity(0))
    name = f"work{os.getpid()}"
    words = ["-e", CALLS, "--filter", f'comm == "{name}"']
    (tmp_path / name).symlink_to(WORK)
    work = ["taskset", "-c", cpu, tmp_path / name, "calls", 50]
    assert stat("-a", *words, *work).value(CALLS) == 50
    rows = stat("-a", "-A", *words, *work).rows(unit="")
    assert {row["scope"]: row["value"] for row in rows if row["value"]} == {f"CPU{cpu}": 50}
    assert len(rows) == CPUS
    assert stat("-C", cpu, *words, *work).value(CALLS) == 50


@pytest.mark.parametrize("affinity", ["--affinity", "--no-affinity"])
def test_the_workload_keeps_its_affinity(affinity):
    result = stat("-a", affinity, "-e", "cs", "grep", "Cpus_allowed_list", "/proc/self/status")
    assert result.stdout in Path("/proc/self/status").read_text()


@pytest.mark.parametrize("option", ["-p", "-t"])
def test_attaching_ends_with_the_last_task(option):
    with Process([WORK, "wait", 0, "calls", 100, "threads", 2]) as first, \
            Process([WORK, "wait", 0, "calls", 11]) as second:
        first.line(), second.line()
        with Controlled(option, f"{first.pid},{second.pid},{first.pid}", "-e", CALLS) as counting:
            first.go()
            first.finish()
            second.go()
            assert counting.finish().value(CALLS) == 100 + 300 + 11


def test_an_attached_process_gets_no_signal():
    with Process([WORK, "wait", 0, "calls", 40, "wait", 0]) as target:
        target.line()
        with Controlled("-p", target.pid, "-e", CALLS) as counting:
            target.go()
            target.line()
            counting.child.terminate()
            assert counting.finish(128 + signal.SIGTERM).value(CALLS) == 40
        target.go()
        target.finish()


@pytest.mark.parametrize("options", [[], ["--per-thread"]])
def test_a_thousand_threads_start_and_end_during_the_attach(options):
    with Process([WORK, "churn", 2, "wait", 0, "crowd", 1000, "wait", 0, "release", 7]) as target:
        target.line()
        target.go()
        with Controlled("-p", target.pid, *options, "-e", f"{CALLS},faults,cs") as counting:
            target.line()
            target.go()
            result = counting.finish()
    total = sum(row["value"] for row in result.rows(name=CALLS))
    if "kept starting threads" in result.stderr or "held up" in result.stderr:
        assert total <= 7000  # the machine was too busy, and pmukit has said so
    else:
        assert total == 7000


def test_intervals_of_a_forking_workload_add_up():
    result = stat("-I", 1, "--summary", "-e", f"{CALLS},faults,cs", WORK, "churn", 2,
                  "threads", 20)
    *parts, total = (row["value"] for row in result.rows(name=CALLS))
    assert sum(part or 0 for part in parts) == total == 100 * sum(range(21))


def by_thread(result, name=CALLS):
    counts = {}
    for row in result.rows(name=name):
        thread = row["scope"].rpartition("-")[0]
        counts[thread] = counts.get(thread, 0) + row["value"]
    return counts


def test_every_thread_of_a_command_has_a_row():
    result = stat("--per-thread", "-e", f"{CALLS},page-faults", WORK, "calls", 3, "threads", 30,
                  "exit", 4, status=4)
    late = {f"late-{number}": 100 * number for number in range(1, 31)}
    assert by_thread(result) == {"work": 3, **late}
    faults = by_thread(result, "page-faults")
    assert all(0 <= faults[name] - count < 20 for name, count in late.items())
    assert {row["quality"] for row in result.rows(name=CALLS)} == {"exact"}


def test_child_processes_have_rows_and_their_descriptors_are_given_back():
    result = stat("--per-thread", "-e", CALLS, "xargs", "-n2", "-P3", WORK, input="calls 5 " * 100,
                  before=["prlimit", "--nofile=40", "setpriv", "--bounding-set=-sys_resource"])
    assert [row["value"] for row in result.rows(name=CALLS)] == [0] + [5] * 100


def test_threads_in_intervals_are_shown_while_they_run():
    work = [WORK, "threads", 2, "wait", 0]
    with Controlled("--per-thread", "-I", 5, "-e", CALLS, *work) as counting:
        counting.line()
        until(lambda: len(counting.so_far().rows(name=CALLS)) > 12)
        counting.go()
        result = counting.finish()
    assert sum(by_thread(result).values()) == 300
    assert re.fullmatch(r"work-\d+", result.rows(name=CALLS)[-1]["scope"])


def test_a_later_thread_of_an_attached_process_has_its_own_row():
    with Process([WORK, "wait", 0, "calls", 1, "threads", 2, "wait", 0]) as target:
        target.line()
        with Controlled("--per-thread", "-p", target.pid, "-e", CALLS) as counting:
            target.go()
            target.line()
            counting.child.send_signal(signal.SIGINT)
            assert by_thread(counting.finish(130)) == {"work": 1, "late-1": 100, "late-2": 200}
        assert "TracerPid:\t0\n" in Path(f"/proc/{target.pid}/status").read_text()


def test_a_stopped_pmukit_does_not_hold_an_attached_process_up():
    with Process([WORK, "wait", 0, "threads", 5, "wait", 0]) as target:
        target.line()
        with Controlled("--per-thread", "-p", target.pid, "-e", CALLS) as counting:
            counting.child.send_signal(signal.SIGSTOP)
            until(lambda: state_of(counting.pid) == "T")
            target.go()
            target.line()
            counting.child.send_signal(signal.SIGCONT)
            target.go()
            assert "are missing" in counting.finish().stderr


def test_a_followed_command_gets_its_signals_and_can_be_stopped():
    script = "trap 'echo caught' USR1; kill -USR1 $$; echo $$; kill -STOP $$; kill -TERM $$"
    with Controlled("--per-thread", "-e", "cs", "sh", "-c", script) as counting:
        assert counting.line() == "caught"
        pid = int(counting.line())
        until(lambda: state_of(pid) == "t")
        until(lambda: not state_of(pid) or os.kill(pid, signal.SIGCONT))
        counting.finish(128 + signal.SIGTERM)


def test_threads_that_cannot_be_followed_are_said_to_be_shared():
    with Process([WORK, "wait", 0]) as target:
        target.line()
        with Controlled("--per-thread", "-p", target.pid, "-e", "cs"):
            second = stat("--per-thread", "-p", target.pid, "-e", "cs", "true")
    assert "includes the threads" in second.stderr and second.row("cs")


def test_idle_threads_of_the_machine_are_left_out_as_in_perf():
    with Process([WORK, "wait", 0]) as idle:
        idle.line()
        until(lambda: state_of(idle.pid) == "S")
        shown = stat("-x,", "--per-thread", "-a", "-e", "cs", "sleep", 0.01).stderr
    assert "pmukit-" in shown and f"work-{idle.pid}," not in shown


def test_every_thread_has_its_metrics():
    result = stat("--per-thread", "--define", "twice = 2 * faults", WORK, "threads", 2)
    assert by_thread(result, "twice")["late-2"] == pytest.approx(400, abs=40)


def test_every_thread_of_the_machine():
    with Process([WORK, "wait", 0, "calls", 77, "wait", 0]) as target:
        target.line()
        with Controlled("--per-thread", "-a", "-e", CALLS) as counting:
            target.go()
            target.line()
            counting.child.terminate()
            assert counting.finish(143).value(CALLS, scope=f"work-{target.pid}") == 77


@pytest.fixture
def cgroups():
    """Two new cgroups, and a command that makes 10 calls in the first and 200 in the second."""
    mounts = [line.split() for line in Path("/proc/self/mounts").read_text().splitlines()]
    roots = [Path(mount[1]) for mount in mounts if "perf_event" in mount[3].split(",")]
    roots += [Path(mount[1]) for mount in mounts if mount[2] == "cgroup2"]
    if not roots or not os.access(roots[0], os.W_OK):
        pytest.skip("needs a writable cgroup file system")
    names = [f"pmukit-test-{os.getpid()}-{letter}" for letter in "ab"]
    with ExitStack() as stack:
        for name in names:
            (roots[0] / name).mkdir()
            stack.callback((roots[0] / name).rmdir)
        steps = [f"echo $$ >{roots[0] / name}/cgroup.procs; {WORK} calls {count}"
                 for name, count in zip(names, (10, 200))]
        yield *names, ["sh", "-c", "; ".join(steps)]


def test_cgroups(cgroups):
    first, second, work = cgroups

    def counts(*options):
        rows = stat("-a", *options, *work).rows(name=CALLS)
        return [(row["cgroup"], row["value"]) for row in rows]

    both = [(first, 10), (second, 200)]
    assert counts("-e", f"{CALLS},{CALLS}", "-G", f"{first},{second}") == both
    assert counts("-e", CALLS, "-G", first, "-e", CALLS, "-G", second) == both
    assert counts("-e", f"{CALLS},{CALLS}", "-G", second) == [(second, 200)] * 2
    assert counts("-e", CALLS, "--for-each-cgroup", f"{first},{second}") == both
    assert counts("-e", CALLS, "--for-each-cgroup", first[:-1] + "[ab]") == both


def test_a_recording_keeps_each_thread(tmp_path):
    live = stat("--per-thread", "--record", tmp_path / "kept", "-e", CALLS, WORK, "threads", 3)
    again = pmukit("report", "--per-thread", "--format", "json", tmp_path / "kept")
    assert by_thread(again) == by_thread(live) == {"work": 0, "late-1": 100, "late-2": 200,
                                                   "late-3": 300}
