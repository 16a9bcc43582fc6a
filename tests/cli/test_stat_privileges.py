"""What the workload inherits, and what users without root, or with CAP_PERFMON, can do."""
import os
from pathlib import Path

import pytest
from counting import CPUS, NOBODY, WORK, copies_for_anyone, needs_root, stat
from harness import PMUKIT, SANITIZED, run

pytestmark = needs_root
PARANOID = int(Path("/proc/sys/kernel/perf_event_paranoid").read_text())
MANY = ",".join(["faults"] * 100)
SELF = ["grep", "-hE", "^(SigBlk|SigIgn|Cap[IPEA]|Max open)", "/proc/self/status",
        "/proc/self/limits"]


@pytest.fixture
def programs():
    with copies_for_anyone(PMUKIT, WORK) as copies:
        if os.statvfs(copies[0]).f_flag & (os.ST_NOSUID | os.ST_NOEXEC):
            pytest.skip("the temporary folder's file system ignores privileges")
        yield copies


@pytest.fixture
def granted(programs):
    if SANITIZED:
        pytest.skip("the sanitizers cannot inspect a privileged process")
    run(["setcap", "cap_perfmon,cap_dac_override=ep", programs[0]])
    return {"program": programs[0], "before": NOBODY, "cwd": "/"}


@pytest.mark.parametrize("options", [[], ["-a"], ["-i"], ["--per-thread"]])
def test_the_workload_starts_as_it_would_have_anyway(options, tmp_path):
    os.mkfifo(tmp_path / "orders")
    before = ["prlimit", "--nofile=50:", "env", "--ignore-signal=CHLD,PIPE", "--block-signal=USR2",
              "LC_ALL=de_DE.UTF-8"]
    busy = [*options, "-e", MANY, "-I", 1000, "-o", tmp_path / "out", "--control",
            f"fifo:{tmp_path}/orders", "--regions", "off"]
    for probe in SELF, ["ls", "/proc/self/fd"], ["env"]:
        assert stat(*busy, *probe, before=before).stdout == run([*before, *probe]).stdout


def test_too_low_a_hard_limit_gives_both_numbers():
    before = ["prlimit", "--nofile=50", "setpriv", "--bounding-set=-sys_resource"]
    result = stat("-a", "-e", MANY, "echo", "ran", before=before, status=1)
    assert f"{100 * CPUS} counters" in result.stderr and "is 50" in result.stderr
    assert not result.stdout


@pytest.mark.skipif(PARANOID != 2, reason="needs kernel.perf_event_paranoid = 2")
def test_an_ordinary_user_counts_user_space_and_is_told_the_rest(programs):
    user = {"program": programs[0], "before": NOBODY, "cwd": "/"}
    result = stat("-e", "page-faults,context-switches", programs[1], "faults", 500, **user)
    assert result.value("page-faults:u") >= 500 and "perf_event_paranoid=1" in result.stderr
    assert result.value("context-switches") is None
    whole = stat("-a", "-e", "page-faults", "echo", "ran", **user, status=1)
    assert "perf_event_paranoid=0" in whole.stderr and not whole.stdout
    assert "another user" in stat("-p", os.getpid(), "true", **user, status=1).stderr
    threads = stat("--per-thread", "-e", "faults", programs[1], "threads", 3, **user)
    assert len(threads.rows(name="faults:u")) == 4


def test_the_capability_counts_and_is_not_handed_on(granted):
    assert stat("-a", "-e", "cs", "sleep", 0.01, **granted).value("cs") > 0
    for how in [], ["-i"], ["--pre", " ".join(f"'{word}'" for word in SELF)]:
        shown = stat(*how, *SELF, **granted).stdout
        assert set(shown.splitlines()) == set(run([*NOBODY, *SELF]).stdout.splitlines())


def test_an_ambient_capability_is_not_handed_on_either(programs):
    before = [*NOBODY, "--inh-caps=+perfmon", "--ambient-caps=+perfmon"]
    result = stat("-a", "-e", "cs", *SELF, program=programs[0], before=before, cwd="/")
    assert result.stdout == run([*NOBODY, *SELF]).stdout and result.row("cs")["quality"] == "exact"


def test_privileges_give_no_access_to_files(granted, programs):
    secret = programs[0].with_name("secret")
    secret.write_text("private")
    secret.chmod(0o600)
    for options in ["-o", secret], ["--record", f"{secret}2"], ["--catalog", secret, "-e", "x"]:
        result = stat(*options, "true", **granted, status=None)
        assert result.status and "denied" in result.stderr
    assert secret.read_text() == "private"


def test_the_loader_takes_nothing_from_the_workloads_environment(granted):
    wanted = {"TMPDIR": "/var/tmp", "LD_LIBRARY_PATH": "/opt/lib"}
    shown = stat("printenv", *wanted, **granted, env=wanted).stdout
    assert shown.split() == list(wanted.values())


def test_a_set_user_id_pmukit_refuses_to_run(programs):
    programs[0].chmod(0o4755)
    result = stat("id", program=programs[0], before=NOBODY, cwd="/", status=1)
    assert "setcap" in result.stderr and not result.stdout


def test_a_privileged_workload_is_not_shown_as_idle(programs):
    work = programs[1]
    os.chown(work, 65534, 65534)
    work.chmod(0o4755)
    row = stat("-e", "faults", work, "faults", 100).row("faults")
    assert row["value"] is None and "set-user-ID" in row["reason"]
    assert "miss part of" in stat("-e", "faults", "env", work, "spin", 200).stderr
