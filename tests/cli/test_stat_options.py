"""stat's options: those that are refused, where output goes, and CPUs and passes on pretend
machines."""
import re

import pytest
from counting import stat
from harness import machine_variant, pmukit

BROADWELL = "broadwell-ep-2s"
JSON = ["stat", "--format", "json"]


@pytest.mark.parametrize("options, cause", [
    ("-e nonesuch", "nonesuch"), ("-M nonesuch", "nonesuch"), ("--define x=(", "column 2"),
    ("--per-sockt", "--per-socket"), ("-x, -j", "only one of"), ("-j --format csv", "only one of"),
    ("--format xml", "'xml'"), ("--all-user --all-kernel", "exclude each other"),
    ("-o /dev/null --log-fd 1", "exclude each other"), ("--log-fd 77", "77"),
    ("--log-fd 3", "descriptor 3"),
    ("--interval-count 3", "needs -I"), ("-I 1.5", "'1.5'"), ("-r -1", "'-1'"), ("-D -2", "'-2'"),
    ("--table", "needs -r"), ("--td-level 2", "needs --topdown"), ("--per-core", "give -a"),
    ("-A", "give -a"), ("-a --per-core --per-socket", "only one of"), ("-a --per-cache=L9", "L9"),
    ("-C 60000", "60000 does not exist"), ("-C 3-1", "--cpu"), ("-p x", "'x'"), ("-t 0", "'0'"),
    ("-e cs -G a", "give -a"), ("-a -e cs -G no-such-group", "cgroup"),
    ("-a -e cs -G a,b", "more cgroups than"), ("-a -e {cs,faults} -G a,b", "same cgroup"),
    ("-a -e cs -G a --for-each-cgroup a", "exclude each other"),
    ("-e cs --filter x", "tracepoint"), ("--control pipe:1", "fifo:PATH"),
    ("--control fd:77", "77"), ("--control fifo:/dev/null", "mkfifo"),
    ("--control fifo:/no/such", "/no/such"), ("--passes -I 10", "exclude each other"),
    ("--passes -p 1", "cannot attach"), ("--per-thread -r 2", "other threads"),
    ("--smi-cost", "msr/smi/"), ("-T", "-e tx-start"), ("-b 1", "bpftool"),
    ("--pfm-events x", "pmukit list"), ("--record-tpebs", "published"),
    ("--tpebs-mode mean", "published"), ("record", "--record"), ("report", "pmukit report"),
])
def test_bad_options_get_one_message_before_the_workload_starts(options, cause):
    result = pmukit("stat", *options.split(), "echo", "ran", status=129)
    assert cause in result.stderr and result.stderr.count("pmukit: ") == 1 and not result.stdout


def test_passes_need_a_command():
    assert "needs a command" in pmukit("stat", "--passes", status=129).stderr


def test_a_process_that_does_not_exist():
    assert "no process 2147483647" in pmukit("stat", "-p", 2**31 - 1, status=1).stderr


@pytest.mark.parametrize("options", [
    "-ddd", "-n", "-S", "-B", "--no-big-num", "--scale", "--no-scale", "-v", "--json",
    "-r2 --table", "--pmu-filter software",
    "--metric-no-group --metric-no-merge --metric-no-threshold", "--hybrid-merge", "--no-merge",
    "--metric-only -r2", "--metric-only --per-thread", "-I100 --interval-clear", "--all-user",
    "-x, -I100 --summary --no-csv-summary", "--hide-zero-events", "--bpf-attr-map x",
])
def test_perfs_options_are_taken(options):
    result = pmukit("stat", *options.split(), "echo", "-e", "ran")
    assert result.stdout.startswith("ran\n") and result.stderr and "pmukit: " not in result.stderr


def test_bpf_counters_get_a_notice():
    assert "BPF options were ignored" in pmukit("stat", "--bpf-counters", "true").stderr


def test_output_files(tmp_path):
    path = tmp_path / "counts"
    assert not stat("-x", r"\t", "-e", "faults", "-o", path, "true").output
    assert re.fullmatch(r"# started on .*\n\n\d+\t\tfaults.*\n(#.*\n)*", path.read_text())
    stat("-x,", "-e", "faults", "-o", path, "--append", "true")
    stat("-x,", "-e", "nonesuch", "-o", path, "true", status=129)
    assert path.read_text().count("# started on") == 2
    stat("-j", "-e", "faults", "-o", path, "true")
    assert path.read_text().startswith("{")
    assert "faults" in stat("-e", "faults", "--log-fd", 1, "true").stdout
    assert not stat("--quiet", "false", status=1).output


def test_with_no_command_the_whole_machine_is_counted():
    result = pmukit(*JSON, "-A", "-e", "cycles", "--timeout", 1, machine=BROADWELL)
    assert len(result.rows(name="cycles")) == 88


def test_offline_cpus_are_left_out_and_cannot_be_asked_for(tmp_path):
    def every_second(files):
        files["/sys/devices/system/cpu/online"] = ",".join(map(str, range(0, 88, 2)))

    machine = machine_variant(BROADWELL, tmp_path / "half.machine", every_second)
    rows = pmukit(*JSON, "-a", "-A", "-e", "cycles", "true", machine=machine).rows(name="cycles")
    assert [row["scope"] for row in rows] == [f"CPU{cpu}" for cpu in range(0, 88, 2)]
    assert "CPU 1 is offline" in pmukit("stat", "-C", "0-2", "true", machine=machine,
                                        status=129).stderr


@pytest.mark.parametrize("option, rows", [("-A", 88), ("--no-merge", 88), ("--per-core", 44),
                                          ("--per-cache=l3", 2), ("--per-cache", 2),
                                          ("--per-socket", 2), ("--per-die", 2), ("--per-node", 2)])
def test_every_split_adds_up_to_the_total(option, rows):
    total, split = (pmukit(*JSON, "-a", *more, "-e", "cycles", "true", machine=BROADWELL)
                    .rows(name="cycles") for more in ([], [option]))
    assert len(split) == rows and sum(row["value"] for row in split) == total[0]["value"]


def test_uncore_events_need_no_all_cpus():
    event = "uncore_imc_0/cas_count_read/"
    alone, beside = (pmukit(*JSON, *more, "true", machine=BROADWELL).row(event)
                     for more in (["-a", "-e", event], ["-e", f"cycles,{event}"]))
    assert alone["value"] == beside["value"] > 0
    split = pmukit(*JSON, "--per-socket", "-e", event, "true", machine=BROADWELL)
    assert [row["scope"] for row in split.rows(name=event)] == ["S0", "S1"]


RAW = [f"r{code:x}" for code in range(0x1c4, 0xbc4, 0x100)]


def test_a_users_group_that_cannot_fit_names_the_member():
    result = pmukit("stat", "-e", "{" + ",".join(RAW) + "}", "echo", "ran", machine=BROADWELL,
                    multiplex=True, status=129)
    assert re.search(r"r[45]c4", result.stderr) and not result.stdout


@pytest.mark.parametrize("target", [[], ["-a"]])
def test_passes_multiplex_nothing(target):
    words = [*JSON, *target, "-e", ",".join(RAW)]
    truth = pmukit(*words, "true", machine=BROADWELL)
    passes = pmukit(*words, "--passes", "-r", 2, "echo", machine=BROADWELL, multiplex=True)
    assert passes.stdout == "\n" * 2 * 3
    for event in RAW:
        assert passes.row(event)["quality"] == "exact"
        assert passes.value(event) == pytest.approx(truth.value(event))


def test_a_failing_pass_keeps_those_before_it(tmp_path):
    words = ["-e", ",".join(RAW), "--passes", "sh", "-c", "echo; [ -e once ] && exit 9; : >once"]
    result = pmukit(*JSON, *words, machine=BROADWELL, multiplex=True, cwd=tmp_path, status=9)
    assert result.stdout == "\n\n" and "Pass 2 of 3 failed" in result.stderr
    qualities = sorted(result.row(event)["quality"] for event in RAW)
    assert qualities == ["exact"] * 4 + ["unavailable"] * 6
    table = pmukit("stat", *words[:3], "true", machine=BROADWELL, multiplex=True)
    assert "pass 3 of 3" in table.stderr


@pytest.mark.parametrize("option, moves", [("--affinity", True), ("--no-affinity", False),
                                           ("--scale", True)])
def test_a_large_machine_is_read_without_an_interrupt_for_each_event(option, moves):
    told = pmukit("stat", "-a", "-vv", option, "-e", "cycles,instructions,cs,faults,cpu-clock",
                  "true", machine=BROADWELL).stderr
    counters, calls, across = map(int, re.findall(r"\d+", told.splitlines()[0]))
    assert counters == 5 * 88 and calls <= 4 * 88 + 1
    assert across == (0 if moves else pytest.approx(calls, abs=3))


def test_the_summary_of_a_level_is_its_last_reading():
    event = "msr/cpu_thermal_margin/"
    result = pmukit(*JSON, "-C", 0, "-e", event, "-I", 5, "--interval-count", 3, "--summary",
                    machine=BROADWELL)
    *parts, total = (row["value"] for row in result.rows(name=event))
    assert len(parts) == 3 and total == parts[-1] > 0
