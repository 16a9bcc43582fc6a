"""Regions under the command."""
import csv
import os
import re
import resource

import pytest
from harness import PMUKIT, SANITIZED, pmukit, run
from scenes import faults, regions, stat, total, words

ONE = "+a touch 100 -a"


def test_nested_regions_count_known_work_and_not_their_own_setting_up():
    done = stat("touch 50 +outer touch 10 times 3 +inner touch 100 -inner . numbered 200 -outer")
    assert regions(done)[:4] == ["outer", "inner", "n0", "n1"] and len(regions(done)) == 202
    inner, outer = total(done, "inner"), total(done, "outer")
    assert (inner["value"], inner["calls"], inner["quality"]) == (faults(300), 3, "exact")
    assert outer["calls"] == 1 and 310 <= outer["value"] <= (400 if SANITIZED else 315)
    assert done.value("page-faults", region=None) > 360


def test_sixteen_openmp_threads_on_two_cpus():
    two = sorted(os.sched_getaffinity(0))[:2]
    done = stat("openmp 16 +outer touch 20 times 2 +inner touch 250 -inner . -outer .",
                "-e", "page-faults", "--per-thread",
                preexec_fn=lambda: os.sched_setaffinity(0, two))
    for region, each, calls in ("outer", 520, 1), ("inner", 500, 2):
        threads = [row for row in done.rows(region=region) if row["scope"] != "all"]
        assert len({row["scope"] for row in threads}) == 16
        assert [(row["value"], row["calls"]) for row in threads] == [(faults(each), calls)] * 16
        assert total(done, region)["value"] == sum(row["value"] for row in threads)
        assert total(done, region)["calls"] == 16 * calls


def test_the_total_time_is_that_in_which_any_thread_was_inside():
    done = stat("threads 4 +together sleep 200 -together . times 4 threads 1 +apart sleep 20 "
                "-apart . sleep 20 .", "-e", "page-faults", "--per-thread")

    def times(region):
        return [row["duration"] for row in done.rows(region=region) if row["scope"] != "all"]
    assert max(times("together")) <= total(done, "together")["duration"] < sum(times("together"))
    assert total(done, "apart")["duration"] == pytest.approx(sum(times("apart")))
    assert min(times("apart")) >= 0.02


def test_recursion_counts_each_event_once():
    row = total(stat("+a touch 10 +b +a touch 100 -a -b touch 1 -a"), "a")
    assert (row["value"], row["calls"]) == (faults(111), 2)


def test_metrics_and_work():
    done = stat("times 2 +a touch 100 work a 25 page -a work a 25 page .",
                "-e", "page-faults", "--define", "twice = 2 * minor\\-faults")
    assert total(done, "a", "twice")["value"] == 2 * total(done, "a")["value"]
    work = total(done, "a", "work")
    assert (work["value"], work["unit"]) == (100, "page")
    assert total(done, "a", "page-faults per page")["value"] == total(done, "a")["value"] / 100
    assert total(done, "a", "work_rate")["value"] == pytest.approx(100 / work["duration"])
    assert total(done, "a", "time per page")["value"] == pytest.approx(work["duration"] * 1e7)


@pytest.mark.parametrize("layout, pattern", [
    ([], r"Region 'a', 1 call, [\d.e-]+ seconds:\s+1\d\d +page-faults"),
    (["-x,"], r"# region a: 1 calls?, [\d.]+ seconds\n1\d\d,,page-faults,"),
    (["-j"], r'"region" : "a", "calls" : 1, "seconds" : [\d.]+, "counter-value" : "1\d\d\.'),
])
def test_layouts(layout, pattern):
    assert re.search(pattern, pmukit("stat", *layout, "-e", "page-faults", *words(ONE)).stderr)


def test_a_name_stays_text():
    name = 'a,"b"\n\x1b[31m'
    steps = [*words(""), f"+{name}", f"-{name}", f"-{name}"]
    assert "\x1b" not in pmukit("stat", *steps).stderr
    assert "\x1b" not in pmukit("stat", "-x,", *steps).stderr
    assert regions(pmukit("stat", "--format", "json", *steps)) == [name]
    sheet = pmukit("stat", "--format", "csv", "-e", "page-faults", *words("'+a,\"' '-a,\"'")).stderr
    assert [row["region"] for row in csv.DictReader(sheet.splitlines())] == ["", 'a,"']


def test_repeats_and_intervals():
    row = total(stat(ONE, "-r", 3, "-e", "page-faults"), "a")
    assert (row["value"], row["runs"], row["calls"]) == (faults(100), 3, 1)
    assert total(stat(ONE, "-I", 1000, "-e", "page-faults"), "a")["value"] == faults(100)
    assert total(stat(ONE, "-a", "-A", "-e", "page-faults"), "a")["value"] == faults(100)
    assert total(stat(ONE, "-i", "-e", "page-faults"), "a")["value"] == faults(100)
    assert regions(stat(ONE, "--regions", "off")) == []


@pytest.mark.parametrize("script, note, shown", [
    ("-stray", "Region 'stray' was ended in a thread that had not begun it", []),
    ("+x threads 1 -x . -x", "Region 'x' was ended in a thread that had not begun it", ["x"]),
    ("+x +y -x -y", "Regions 'x' and 'y' cross", ["x", "y"]),
    ("+open", "Region 'open' was still open", []),
    ("threads 2 +open .", "Region 'open' was still open when its threads ended", []),
    ("+w -w work w 1 byte work w 1 item", "'w' was given work in more than one unit", ["w"]),
    ("null", "its name was null, empty or longer", []),
    ("+ -", "its name was null, empty or longer", []),
    pytest.param("+{0} -{0}".format("n" * 1024), "longer than 1023 bytes", [], id="long"),
])
def test_a_mistake_is_named_and_the_rest_stands(script, note, shown):
    done = stat(f"{ONE} {script} exit 7", status=7)
    assert note in done.stderr
    assert regions(done) == ["a", *shown] and not done.rows(name="work")
    assert total(done, "a")["value"] == faults(100)


def test_a_crash_leaves_the_finished_calls():
    done = stat(f"{ONE} work a 5 x sleep 30 +a touch 7 work a 9 x sleep 30 crash", status=137)
    assert (total(done, "a")["value"], total(done, "a")["calls"]) == (faults(100), 1)
    assert total(done, "a", "work")["value"] == 5
    assert "Region 'a' was still open" in done.stderr


def test_a_kill_at_any_moment_leaves_whole_calls():
    for _ in range(5):
        done = stat("threads 1 +a touch 1 -a . daemons 4 times 100000000 +b touch 3 -b . . "
                    "sleep 20 crash", status=137)
        for row in done.rows(region="b"):
            assert row["value"] == faults(3 * row["calls"])
        assert total(done, "a")["calls"] == 1


def test_forks_and_execs_add_to_one_report():
    done = stat(f"{ONE} +parent forks 3 {ONE} descriptors . -parent exec descriptors {ONE}",
                "-e", "page-faults", "--per-thread")
    assert total(done, "a")["calls"] == 5 and len(done.rows(region="a")) == 1 + 5
    assert 500 <= total(done, "a")["value"] <= 500 + (200 if SANITIZED else 15)
    assert total(done, "parent")["calls"] == 1 and "open" not in done.stderr
    bare = int(run(words("descriptors")).stdout.split()[1])
    assert [int(line.split()[1]) - bare for line in done.stdout.splitlines()] == [1, 1, 1, 0]


def test_threads_give_their_descriptors_back_and_the_command_passes_none():
    done = stat("descriptors times 20 threads 10 +a -a . . descriptors")
    assert done.stdout == run(words("descriptors descriptors")).stdout
    assert total(done, "a")["calls"] == 200


def test_the_environment_gains_one_variable():
    added = set(pmukit("stat", "env", "-0").stdout.split("\0")) ^ set(
        run(["env", "-0"]).stdout.split("\0"))
    assert [line.split("=")[0] for line in added] == ["PMUKIT_REGIONS"]


def test_the_nearest_command_gets_the_regions():
    done = pmukit("stat", "-o", "-", "--", PMUKIT, "stat", *words(ONE))
    assert "Region 'a'" in done.stderr and "Region" not in done.stdout


@pytest.mark.skipif(SANITIZED, reason="the sanitizer has a heap and system calls of its own")
def test_a_later_call_is_two_reads_and_allocates_nothing(tmp_path):
    done = stat("say warm +a -a work a 1 x heap times 1000 +a -a work a 1 x . heap")
    assert len(set(done.stdout.splitlines()[1:])) == 1
    pmukit("stat", "-e", "task-clock,page-faults,context-switches,cpu-migrations", "--", "strace",
           "-o", tmp_path / "log", *words("+a -a say from times 50 +a -a . say to"))
    between = (tmp_path / "log").read_text().split('write(1, "from')[1].split('write(1, "to')[0]
    assert [line.split("(")[0] for line in between.splitlines()[1:]] == ["read"] * 100


def test_a_program_short_of_descriptors_keeps_some_and_runs_on():
    def limit():
        resource.setrlimit(resource.RLIMIT_NOFILE, (40, 40))
    done = stat("openmp 16 +a touch 5 -a . descriptors", "-e", "page-faults,cs,migrations",
                preexec_fn=limit)
    row = total(done, "a")
    assert (row["value"], row["quality"], row["calls"]) == (None, "unavailable", 16)
    assert "ulimit -n" in row["reason"] and "descriptors" in done.stdout


def test_more_threads_than_the_soft_limit_allows_are_counted():
    def limit():
        resource.setrlimit(resource.RLIMIT_NOFILE, (40, 400))
    done = stat("openmp 16 +a touch 5 -a . descriptors", "-e", "page-faults,cs,migrations",
                preexec_fn=limit)
    assert (total(done, "a")["quality"], total(done, "a")["calls"]) == ("exact", 16)


def test_calls_after_a_missing_end_are_owned_up_to():
    done = stat("times 3 +a -a . +a times 6 +a -a .")
    assert total(done, "a")["calls"] == 3 and "began 6 more times" in done.stderr


def test_a_time_that_an_open_call_may_have_stretched_has_a_caveat():
    pair = "threads 2 +a sleep 20 -a work a 1 x ."
    assert "caveat" not in total(stat(pair), "a", "work_rate")
    done = stat(f"+a {pair} sleep 50 {pair}", "-e", "page-faults,duration_time")
    for name in "work_rate", "time per x", "duration_time":
        assert "never finished" in total(done, "a", name)["caveat"]
    assert "caveat" not in total(done, "a")


def test_a_program_that_closes_the_counters_gets_no_false_count():
    done = stat("threads 1 +a replace-descriptors -a descriptors . descriptors")
    assert total(done, "a")["quality"] == "unavailable"
    assert len(set(done.stdout.splitlines())) == 1


def test_an_event_that_cannot_be_opened_says_why():
    done = stat(ONE, "-e", "page-faults,software/config=999/")
    assert total(done, "a")["value"] == faults(100)
    row = total(done, "a", "software/config=999/")
    assert row["quality"] == "unavailable" and row["reason"]


def test_memory_that_was_written_over_does_not_harm_the_command():
    runs = [stat(f"numbered 20 threads 3 {ONE} . scribble {seed}") for seed in range(10)]
    assert all(done.value("page-faults", region=None) > 300 for done in runs)
    assert any("wrote over the memory" in done.stderr for done in runs)


def test_past_the_room_for_regions_none_is_shown_short():
    many = ",".join(["page-faults"] * 200)
    fill = " ".join(f"+{name} -{name}" for name in ["a", *range(99)])
    done = stat(f"+b -b times 60 threads 1 {fill} . .", "-e", many)
    assert "too many names or threads" in done.stderr
    assert "Region 'a' is not shown" in done.stderr and regions(done) == ["b"]


def pretend(machine, *options, script="+a sleep 20 -a", **settings):
    return stat(script, *options, machine=machine, real_time=True, **settings)


def test_hardware_metrics_agree_with_the_whole_run():
    done = pretend("broadwell-ep-2s", "-e", "cycles,instructions", "--define",
                   "ipc = instructions / cycles")
    assert total(done, "a", "ipc")["value"] == pytest.approx(done.value("ipc", region=None), 0.01)
    assert 0 < total(done, "a", "cycles")["value"] < done.value("cycles", region=None)


def test_topdown_has_a_tree_for_each_region():
    done = pmukit("topdown", "--format", "json", *words("+a sleep 20 -a"),
                  machine="broadwell-ep-2s", real_time=True)
    assert done.value("tma_retiring", region="a") == pytest.approx(
        done.value("tma_retiring", region=None), 0.01)


def test_both_kinds_of_core_are_counted():
    done = pretend("alderlake", "-e", "cycles")
    assert {row["pmu"] for row in done.rows(region="a") if row["value"]} == {"cpu_core", "cpu_atom"}


def test_passes_give_each_event_its_own_run():
    events = ",".join(f"cpu/event=0xc4,umask={mask}/" for mask in range(1, 10))
    done = pretend("broadwell-ep-2s", "-e", events, "--passes",
                   script="times 2 threads 1 +a touch 50 -a . .", multiplex=True)
    rows = done.rows(region="a")
    assert len(rows) == 9 and {(row["quality"], row["calls"]) for row in rows} == {("exact", 2)}
    assert all(row["value"] > 0 for row in rows)


def test_the_uncore_is_counted_once_while_any_thread_is_inside():
    name = "uncore_imc/cas_count_read/"
    done = pretend("broadwell-ep-2s", "-e", name, script="threads 4 +a sleep 300 -a .")
    whole, region = done.row(name, region=None), total(done, "a", name)
    assert 0 < region["value"] <= whole["value"] and "whole" in region["caveat"]
    row = total(pretend("broadwell-ep-2s", "-e", name, script="+a -a forks 1 +a -a ."), "a", name)
    assert row["quality"] == "unavailable" and "one at a time" in row["reason"]


def test_a_recording_gives_the_same_regions_and_more(tmp_path):
    file = tmp_path / "run.pmukit"
    live = stat(f"threads 3 {ONE} work a 4 byte . -stray", "-e", "page-faults", "--record", file)
    replayed = pmukit("report", "--format", "json", file)
    assert [(row["name"], row["value"], row["calls"]) for row in replayed.rows(region="a")] == [
        (row["name"], row["value"], row["calls"]) for row in live.rows(region="a")] != []
    assert "'stray'" in replayed.output
    more = pmukit("report", "--format", "json", "--per-thread", "--define",
                  "half = page\\-faults / 2", file)
    assert [row["value"] for row in more.rows(region="a", name="half")] == [
        faults(150), *[faults(50)] * 3]
    pmukit("report", "--html", tmp_path / "page.html", file)
    assert '"region":"a","calls":3' in (tmp_path / "page.html").read_text()
