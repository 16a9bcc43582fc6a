"""`compare`. Its rates of error are tested in tests/unit/result/test_comparison.c."""
import re
import signal
import subprocess

import pytest
from harness import SOURCE, command, pmukit

SMALL, LARGE = (f"dd if=/dev/zero of=/dev/null count=1 status=none bs={size}"
                for size in ("4K", "1M"))


def compare(*words, **options):
    return pmukit("compare", "--format=json", *words, **options)


@pytest.fixture(scope="module")
def recorded(tmp_path_factory):
    folder = tmp_path_factory.mktemp("compared")
    live = compare("-r6", "-e", "page-faults", "--record", folder / "r.pmukit", "--",
                   *SMALL.split(), "--", *LARGE.split())
    return live, folder / "r.A.pmukit", folder / "r.B.pmukit"


def test_a_real_change_is_found_with_its_size(recorded):
    row = recorded[0].row("page-faults")
    assert row["verdict"] == "higher" and (row["runs"], row["baseline_runs"]) == (6, 6)
    assert row["value"] - row["baseline"] == pytest.approx(255, abs=10)
    assert row["change"] == pytest.approx(100 * (row["value"] / row["baseline"] - 1))
    assert 0 < row["change_low"] < row["change"] < row["change_high"]
    assert set(row) <= set(re.findall(r"`(\w+)`", (SOURCE / "docs/compare.md").read_text()))


def test_the_recordings_of_a_comparison_give_it_again(recorded):
    live, first, second = recorded
    again = compare(first, second)
    for name in "page-faults", "duration_time":
        for key in "value", "baseline", "change_low", "verdict":
            assert again.row(name)[key] == live.row(name)[key]
    assert compare(second, first).row("page-faults")["verdict"] == "lower"
    assert "no clear difference" in pmukit("compare", first, first).stdout
    doubled = compare("--define", "x = 2 * page-faults", first, second).row("x")
    assert doubled["change"] == pytest.approx(live.row("page-faults")["change"])


def test_commands_take_turns_after_warming_up_and_are_kept_quiet(tmp_path):
    sides = [f"cat; echo noise; printf {side} >>log" for side in "AB"]
    done = compare("-r4", "--warmup=1", "--", *sides, cwd=tmp_path, input="unread")
    assert (tmp_path / "log").read_text() == "BA" + "ABBA" * 2
    assert "noise\n" not in done.stdout and done.row("page-faults")["runs"] == 4
    assert "noise\n" in compare("-r2", "--show-output", "--", *sides, cwd=tmp_path).stdout


def test_limits_set_the_exit_status(recorded):
    _, first, second = recorded
    failed = compare("--fail-above", "page-faults=5%", first, second, status=2)
    assert "page-faults of B changed by" in failed.stderr and failed.row("page-faults")
    compare("--fail-above", "PAGE-FAULTS=9000", "--fail-below", "page-faults=1", first, second)
    compare("--fail-above", "page-faults=0", second, first)
    compare("--fail-below", "page-faults=5", second, first, status=2)
    assert "did you mean page-faults" in compare("--fail-above", "page-fault=5", first, second,
                                                 status=129).stderr
    for limit in "page-faults", "page-faults=", "=5", "page-faults=-1", "page-faults=nan":
        assert "percentage" in compare("--fail-above", limit, first, second, status=129).stderr


def test_a_limit_that_cannot_be_judged_never_passes(recorded, tmp_path):
    unjudged = compare("--define", "x = major-faults", "--fail-above", "x=5", *recorded[1:],
                       status=1)
    assert unjudged.row("x")["verdict"] == "not comparable" and "not counted" in unjudged.stderr
    compare("--fail-above", "nonsense=5", "--", "touch ran", "true", cwd=tmp_path, status=129)
    assert not (tmp_path / "ran").exists()


def test_one_run_gives_no_verdict_but_sets_of_them_do(tmp_path):
    for name, line in ("a", SMALL), ("b", LARGE):
        for run in "123":
            pmukit("stat", "-e", "faults", "--record", tmp_path / (name + run), "--", *line.split())
    single = compare("a1", "b1", cwd=tmp_path).row("faults")
    assert single["verdict"] == "too few runs to tell" and single["change_low"] is None
    limited = compare("--fail-above=faults=5", "a1", "b1", cwd=tmp_path, status=2)
    assert "single run" in limited.stderr
    sets = compare(*"a1 a2 a3 vs b1 b2 b3".split(), cwd=tmp_path).row("faults")
    assert (sets["verdict"], sets["runs"]) == ("higher", 3)
    assert [row["source"] for row in compare("a1", "a2", "b1", cwd=tmp_path).rows(name="faults")] \
        == ["a2", "b1"]
    assert "the same recording" in compare(*"a1 a1 vs b1 b2".split(), cwd=tmp_path, status=1).stderr


def test_steady_runs_are_compared_by_their_rates(tmp_path):
    for name, count in ("short", 10), ("long", 30):
        pmukit("stat", "-a", "-e", "cpu-clock", "-I10", "--interval-count", count, "--record",
               tmp_path / name)
    row = compare("--steady", "short", "long", cwd=tmp_path).row("cpu-clock")
    assert row["unit"] == "msec/s" and abs(row["change"]) < 30 and row["runs"] > 1


def test_impossible_values_get_no_verdict():
    rows = compare("-r2", "--warmup=0", "-a", "-M", "TopdownL2", "--", "true", "--", "true",
                   machine="broadwell-ep-2s").rows(quality="impossible")
    assert rows and {row["verdict"] for row in rows} == {"not comparable"}


def test_runs_that_counted_other_things_are_not_taken_as_alike(tmp_path):
    for name, options in {"plain": ["--define", "x = 2 * faults"],
                          "other": ["--define", "x = 3 * faults"],
                          "user": ["--all-user"]}.items():
        pmukit("stat", "-r3", "-e", "faults", *options, "--record", tmp_path / name, "true")
    assert "formula" in compare("plain", "other", cwd=tmp_path).row("x")["caveat"]
    assert compare("plain", "user", cwd=tmp_path).row("faults")["verdict"] == "not comparable"
    merged = pmukit("report", "--format=json", "plain", "user", cwd=tmp_path).row("faults")
    assert merged["value"] is None and "--all-user" in merged["reason"]


def test_a_failing_command_stops_the_comparison():
    failed = compare("--", "true", "exit 3", status=1)
    assert "'exit 3' failed with status 3" in failed.stderr and not failed.stdout


def test_an_interruption_shows_the_rounds_so_far():
    words = command("compare", "-r", 10 ** 6, "--warmup=0", "--", "true", "echo >&2")
    with subprocess.Popen(words, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as live:
        for _ in range(4):
            live.stderr.readline()
        live.send_signal(signal.SIGTERM)
        shown = live.communicate()[0]
    assert live.returncode and "Stopped early" in shown and "page-faults" in shown


@pytest.mark.parametrize("words, complaint", [
    ("one", "give two"), ("-- true --", "give two"), ("a b -- true false", "not both"),
    ("-a a b", "is for commands"), ("--per-thread -- true true", "other threads"),
])
def test_bad_use_is_explained(words, complaint):
    assert complaint in pmukit("compare", *words.split(), status=129).stderr


def test_a_missing_file_is_never_run_as_a_command():
    assert "put -- before" in pmukit("compare", "true", "false", status=1).stderr
