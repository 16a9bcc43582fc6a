"""--record, and `report` of one recording."""
import json
import os
import re
import resource
import shutil
import signal
import socket
import subprocess
from pathlib import Path

import pytest
from harness import DEVICES, PMUKIT, command, machine_variant, on_machine, pmukit, run

BROADWELL = "broadwell-ep-2s"
SAMPLES = Path(__file__).with_name("recordings")
FRAME = b"\x28\xb5\x2f\xfd"
TICKS = "-a -e cpu-clock,context-switches -I 10 --interval-count"


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    """Runs `report` from a copy of the program, which so has no catalog."""
    program = shutil.copy(PMUKIT, tmp_path_factory.mktemp("alone"))
    return lambda *words, **options: run([program, "report", *words], **options)


@pytest.fixture(scope="module")
def ticks(tmp_path_factory):
    path = tmp_path_factory.mktemp("ticks") / "ticks.pmukit"
    pmukit("stat", "--quiet", "--record", path, *TICKS.split(), 170)
    return path


@pytest.fixture(scope="module")
def broadwell(tmp_path_factory):
    path = tmp_path_factory.mktemp("broadwell") / "broadwell.pmukit"
    pmukit("stat", "-a", "-M", "TopdownL1,memory_bandwidth_read", "-e", "instructions,cycles",
           "--define", "twice = 2 * instructions", "--record", path, "true", machine=BROADWELL)
    return path


LIVE = [
    (None, "stat", "true"),
    (None, "stat -x,", "-r 3 -e faults,user_time,duration_time true"),
    (None, "stat", f"{TICKS} 3 -A --summary"),
    (None, "stat -j", "-I 20 -r 2 --summary --define x=faults/task-clock sleep 0.05"),
    (None, "stat --format=json",
     "--per-thread -I 20 -e faults sh -c sleep${IFS}.03;sleep${IFS}.03"),
    (None, "stat", "-r 2 --table -n true"),
    (BROADWELL, "stat", "-d -d true"),
    (BROADWELL, "stat --format=json", "-a --per-core -M TopdownL2,memory_bandwidth_read true"),
    (BROADWELL, "stat --format=csv", "--passes -M TopdownL2 true"),
    (BROADWELL, "stat -x,", "-a -A -e cycles,cycles,{r3c,rc0}:u,unc_m_cas_count.rd -M ipc true"),
    (BROADWELL, "stat", "-a --per-socket --topdown true"),
    (BROADWELL, "topdown", "--level 3 -a true"),
    (BROADWELL, "topdown --format=json",
     "--node tma_memory_bound -e faults --define x=2*faults true"),
    (BROADWELL, "traffic", "--to memory true"),
    ("alderlake", "stat", "true"),
    ("alderlake", "stat -j", "-a --hybrid-merge -e cycles --define x=instructions/cycles true"),
    ("grace-superchip", "stat --format=json", "-a --per-socket -M ipc,memory,TopdownL1 true"),
    ("grace-hopper-4s", "traffic --format=json", "--per-port true"),
    ("grace-superchip", "topdown", "true"),
]


@pytest.mark.parametrize("machine, shown, measured", LIVE)
def test_replay_equals_live(report, tmp_path, machine, shown, measured):
    name, *layout = shown.split()
    live = pmukit(name, *layout, "--record", tmp_path / "r", "-o", "-", *measured.split(),
                  machine=machine, multiplex=bool(machine))
    assert live.stdout.strip() and report(*layout, tmp_path / "r").stdout == live.stdout


@pytest.mark.parametrize("options", ["--per-socket", "-A", "--per-core -M tma_info_thread_ipc",
                                     "--per-die --define x=instructions/cycles -e instructions"])
def test_another_question_gets_the_answer_that_a_live_run_would(report, broadwell, options):
    asked = [] if " " in options else ["-M", "TopdownL1,memory_bandwidth_read", "-e",
                                       "instructions,cycles", "--define", "twice=2*instructions"]
    live = pmukit("stat", "--format=json", "-a", *asked, *options.split(), "true",
                  machine=BROADWELL)
    again = report("--format=json", *options.split(), broadwell)
    assert live.rows()
    assert sorted(map(essentials, again.rows())) == sorted(map(essentials, live.rows()))


def essentials(row):
    return row["name"], row["scope"], row.get("pmu", ""), row["value"], row["quality"]


def test_a_stat_recording_is_shown_as_topdown_and_traffic(report, broadwell):
    tree = report("--as", "topdown", "--level", "1", "--format=json", broadwell)
    plain = report("--format=json", broadwell)
    assert tree.value("tma_retiring") == plain.value("tma_retiring")
    traffic = report("--as=traffic", "--format=json", broadwell)
    reads = [row for row in traffic.rows(direction="read") if row["value"]]
    assert reads and all(row["value"] is None for row in traffic.rows(direction="write"))
    assert "--as" in report("--level=1", broadwell, status=129).stderr
    assert "stat, topdown, traffic" in report("--as=top", broadwell, status=129).stderr


def test_what_was_not_recorded_is_never_made_up(report, broadwell):
    row = report("--format=json", "-M", "tma_dram_bound", broadwell).row("tma_dram_bound")
    assert row["value"] is None and "not counted" in row["reason"]
    assert "did you mean cycles" in report("-e", "cycels", broadwell, status=129).stderr
    assert "was not recorded" in report("-e", "branches", broadwell, status=129).stderr
    assert "record with -I" in report("-I", "100", broadwell, status=129).stderr
    assert "--definitions" in report("-M", "nonsense", broadwell, status=129).stderr


def test_a_recorded_define_can_be_asked_for_used_and_replaced(report, broadwell):
    instructions = report("--format=json", broadwell).value("instructions")
    assert [row["name"] for row in report("--format=json", "-M", "twice", broadwell).rows()] == \
        ["twice"]
    used, = report("--format=json", "--define", "x = 3 * twice", broadwell).rows()
    assert used["value"] == 6 * instructions
    replaced, = report("--format=json", "--define", "twice = instructions", broadwell).rows()
    assert replaced["value"] == instructions


def test_the_users_definitions_travel_with_the_file_and_can_be_added_later(report, tmp_path):
    def folder(name, metric, formula):
        (tmp_path / name).mkdir()
        (tmp_path / name / "m.json").write_text(
            json.dumps([{"MetricName": metric, "MetricExpr": formula}]))
        return tmp_path / name
    live = pmukit("stat", "--format=json", "--definitions", folder("then", "mine", "2 * faults"),
                  "-M", "mine", "--record", tmp_path / "r", "true")
    shutil.rmtree(tmp_path / "then")
    settings = {"XDG_CONFIG_HOME": str(folder("pmukit", "mine", "faults").parent)}
    assert report("--format=json", tmp_path / "r", env=settings).value("mine") == live.value("mine")
    later = report("--format=json", "--definitions", folder("now", "more", "mine + 1"),
                   "-M", "more", tmp_path / "r")
    assert later.value("more") == live.value("mine") + 1


def test_a_catalog_adds_the_names_that_a_recording_lacks(report, tmp_path):
    words = ["stat", "--format=json", "-e", "cycles,instructions"]
    program = shutil.copy(PMUKIT, tmp_path)
    run([*on_machine(BROADWELL), program, *words, "--record", tmp_path / "r", "true"])
    (tmp_path / "new").mkdir()
    (tmp_path / "new/m.json").write_text('[{"MetricName": "newer", "MetricExpr": "cycles / 2"}]')
    pmukit("catalog", "build", tmp_path / "new", "-o", tmp_path / "catalog")
    again = report("--format=json", "--catalog", tmp_path / "catalog", "-M", "newer",
                   "-e", "cycles", tmp_path / "r")
    assert again.value("newer") == again.value("cycles") / 2
    assert "not a pmukit catalog" in report("--catalog", tmp_path / "r", tmp_path / "r",
                                            status=1).stderr


def test_cgroups_are_replayed(report, tmp_path):
    for number, options in enumerate(["-e cs -G / -e cs", "--for-each-cgroup / -e cs"]):
        live = pmukit("stat", "-a", *options.split(), "--define", "x = 2 * cs", "--record",
                      tmp_path / str(number), "true", status=None)
        if live.status:
            pytest.skip(live.stderr)
        assert "cgroup" in live.stderr and report(tmp_path / str(number)).stdout == live.stderr


def test_tasks_cannot_be_split_by_cpu_afterwards(report, tmp_path):
    pmukit("stat", "-r2", "--record", tmp_path / "r", "true")
    assert "has only totals" in report("--start=1", tmp_path / "r", status=129).stderr
    assert "record with -a" in report("--per-core", tmp_path / "r", status=129).stderr


def test_ranges_and_longer_intervals_add_up(report, ticks):
    def rows(*options):
        return report("--format=json", *options, ticks).rows(name="context-switches")
    each, total = rows(), rows("-I0")[0]
    assert len(each) == 170 and total["value"] == sum(row["value"] for row in each)
    joined = rows("-I", "100")
    assert len(joined) <= each[-1]["time"] * 10 + 1
    assert sum(row["value"] for row in joined) == total["value"]
    assert sum(row["duration"] for row in joined) == pytest.approx(total["duration"])
    start, end = each[49]["time"], each[99]["time"]
    assert [row["time"] for row in rows("--start", start, "--end", f"{end * 1e3}ms")] == \
        [row["time"] for row in each[50:100]]
    assert "This is the part from" in report("--start", start, "-I0", ticks).stdout
    assert "cannot be made shorter" in report("-I5", ticks, status=129).stderr
    assert "no interval in that range" in report("--start=1h", ticks, status=1).stderr
    assert "not a time" in report("--start=soon", ticks, status=129).stderr


def test_nothing_is_overwritten(report, tmp_path, ticks):
    (tmp_path / "r").write_text("precious")
    refused = pmukit("stat", "--record", tmp_path / "r", "touch", tmp_path / "ran", status=1)
    assert "already exists" in refused.stderr and not (tmp_path / "ran").exists()
    assert (tmp_path / "r").read_text() == "precious"
    assert "overwrite" in report("-o", ticks, ticks, status=129).stderr
    for words in ["stat", "-o", ticks, "true"], ["report", "--html", ticks, tmp_path / "other"]:
        assert "overwrite" in pmukit(*words, status=129).stderr
    (tmp_path / "empty").touch()
    pmukit("stat", "--record", tmp_path / "empty", "true")
    assert "task-clock" in report(tmp_path / "empty").stdout


def test_a_run_that_never_began_leaves_no_file_in_the_way(tmp_path):
    pmukit("stat", "--record", tmp_path / "r", tmp_path / "no-such-program", status=255)
    assert not (tmp_path / "r").exists()


def test_the_host_and_rank_go_into_the_name_and_the_environment_goes_nowhere(tmp_path):
    pmukit("stat", "--record", tmp_path / "%h-%r-%%", "true",
           env={"SLURM_PROCID": "7", "TOKEN": "hush-hush"})
    path, = tmp_path.iterdir()
    assert path.name == f"{socket.gethostname()}-7-%"
    content = subprocess.run(["zstd", "-dc", path], check=True, capture_output=True).stdout
    assert b"--record" in content and b"hush-hush" not in content
    assert "%h" in pmukit("stat", "--record", tmp_path / "%p", "true", status=129).stderr


def test_after_kill_9_all_but_the_last_second_is_there(report, tmp_path):
    words = command("stat", "--format=json", "--record", tmp_path / "r", *TICKS.split(), 10 ** 6)
    with subprocess.Popen(words, stderr=subprocess.PIPE, text=True) as process:
        live = [json.loads(process.stderr.readline())]
        while live[-1]["time"] < 1.3:
            live.append(json.loads(process.stderr.readline()))
        process.kill()
    again = report("--format=json", tmp_path / "r")
    kept = again.rows(kind="event")
    assert kept[-1]["time"] > live[-1]["time"] - 1 and "was cut after" in again.stderr
    assert "no whole run" in pmukit("compare", tmp_path / "r", tmp_path / "r", status=1).stderr
    assert kept[:len(live)] == live[:len(kept)]


def test_a_run_without_intervals_is_kept_second_by_second(report, tmp_path):
    script = f"until {PMUKIT} report {tmp_path}/r >{tmp_path}/early 2>&1; do sleep 0.2; done"
    live = pmukit("stat", "-e", "faults", "--record", tmp_path / "r", "sh", "-c", script)
    early = (tmp_path / "early").read_text()
    assert "faults" in early and "was cut after" in early
    assert report(tmp_path / "r").stdout == live.stderr
    seconds = report("--format=json", "-I1000", tmp_path / "r").rows()
    assert len(seconds) > 1
    assert sum(row["value"] for row in seconds) == \
        report("--format=json", tmp_path / "r").value("faults")


def test_a_level_is_not_added_up_over_intervals(report, tmp_path):
    def make_level(files):
        files[f"{DEVICES}/power/events/energy-pkg.snapshot"] = "1"
    machine = machine_variant(BROADWELL, tmp_path / "level.machine", make_level)
    live = pmukit("stat", "--format=json", "-e", "power/energy-pkg/", "-I10", "--interval-count=3",
                  "--summary", "--record", tmp_path / "r", machine=machine)
    *_, last, summary = (row["value"] for row in live.rows())
    assert summary == last == \
        report("--format=json", "-I0", tmp_path / "r").value("power/energy-pkg/")


def test_a_full_disk_is_an_error_and_loses_only_the_end(report, tmp_path, ticks):
    def limit():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (ticks.stat().st_size - 300,) * 2)
    live = pmukit("stat", "--record", tmp_path / "r", *TICKS.split(), 10 ** 4, status=None,
                  preexec_fn=limit, restore_signals=False)
    assert live.status and "cannot write" in live.stderr and "cpu-clock" in live.stderr
    assert "was cut after" in report(tmp_path / "r").stdout


def test_an_interrupted_run_is_recorded_whole(report, tmp_path):
    words = command("stat", "--record", tmp_path / "r", "--", "sh", "-c", "echo; exec sleep 60")
    with subprocess.Popen(words, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as live:
        live.stdout.readline()
        live.terminate()
        shown = live.communicate()[1]
    assert "task-clock" in shown and report(tmp_path / "r").stdout == shown


def test_a_damaged_part_is_reported_and_skipped(report, tmp_path, ticks):
    content = bytearray(ticks.read_bytes())
    starts = [found.start() for found in re.finditer(re.escape(FRAME), content)]
    content[starts[3] + 20] ^= 0x10
    (tmp_path / "r").write_bytes(content)
    whole, rest = report("--format=json", ticks), report("--format=json", tmp_path / "r")
    kept = [essentials(row) + (row["time"],) for row in rest.rows(kind="event")]
    everything = [essentials(row) + (row["time"],) for row in whole.rows()]
    assert 0 < len(kept) < len(everything) and kept == everything[-len(kept):]
    assert "is damaged between 0.000 s and" in rest.stderr
    assert "is damaged" in report("-I0", tmp_path / "r").stdout
    assert "no whole run" in pmukit("compare", ticks, tmp_path / "r", status=1).stderr


@pytest.mark.parametrize("change, complaint", [
    (lambda content: b"", "is empty"),
    (lambda content: b"task-clock,1\n", "not a recording"),
    (lambda content: b"PERFILE2" + content, "perf stat report"),
    (lambda content: content.replace(b"\r\n", b"\n"), "line ends"),
    (lambda content: content[:10], "cut before anything"),
    (lambda content: content[:500], "in its header"),
    (lambda content: content[:100] + b"x" * 50 + content[150:], "in its header"),
    (lambda content: content[:16] + b"\2\0\0\0\xfd\xff\xff\xff" + content[24:],
     "use a newer pmukit"),
])
def test_a_bad_file_gets_its_cause(report, tmp_path, ticks, change, complaint):
    (tmp_path / "r").write_bytes(change(ticks.read_bytes()))
    refused = report(tmp_path / "r", status=1)
    assert complaint in refused.stderr and not refused.stdout


def test_what_is_no_plain_file_is_refused_at_once(report, tmp_path):
    os.mkfifo(tmp_path / "pipe")
    for path in tmp_path / "pipe", tmp_path, "/dev/zero":
        assert "not a plain file" in report(path, status=1).stderr


def test_recordings_put_end_to_end_are_not_taken_for_one(report, tmp_path, ticks):
    (tmp_path / "r").write_bytes(ticks.read_bytes() * 2)
    doubled = report("--format=json", "-I0", tmp_path / "r")
    assert doubled.value("cpu-clock") == report("--format=json", "-I0", ticks).value("cpu-clock")
    assert "more after its end" in doubled.stderr


@pytest.mark.parametrize("sample", sorted(SAMPLES.glob("*.pmukit")), ids=lambda path: path.name)
def test_a_file_of_each_version_still_gives_what_it_gave(report, sample):
    def kept(row):
        return [row.get(key) for key in ("time", "region", "scope", "name", "quality", "value")]
    expected = [json.loads(line) for line in sample.with_suffix(".jsonl").read_text().splitlines()]
    rows = report("--format=json", sample).rows()
    assert [kept(row) for row in rows if "name" in row] == [pytest.approx(row) for row in expected]
