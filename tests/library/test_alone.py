"""Regions in a program that runs without the command."""
import os
import subprocess

import pytest
from harness import Run, run
from scenes import faults, regions, total, words

ONE = "+a touch 100 -a"


def alone(script, status=0, cwd=None, more=None, **settings):
    settings = {"EVENTS": "page-faults", "FORMAT": "json", **settings}
    env = {f"PMUKIT_{name}": str(value) for name, value in settings.items()}
    return run(words(script), env={**env, **(more or {})}, status=status, cwd=cwd)


def test_unasked_it_does_nothing():
    for stale in {}, {"PMUKIT_REGIONS": "0:1"}, {"PMUKIT_REGIONS": "nonsense"}:
        done = run(words(f"descriptors {ONE} -stray null work a 1 x descriptors"), env=stale)
        assert done.stderr == "" and len(set(done.stdout.splitlines())) == 1


def test_a_report_at_exit():
    done = alone(f"threads 2 {ONE} . +open exit 3", status=3, PER_THREAD=1)
    assert [row["value"] for row in done.rows(region="a")] == [faults(200), *[faults(100)] * 2]
    assert "Region 'open' was still open" in done.stderr and done.stdout == ""


def test_the_default_events_and_table():
    done = alone(ONE, EVENTS="", FORMAT="table")
    assert "Region 'a', 1 call" in done.stderr and "task-clock" in done.stderr


def test_forked_children_are_in_their_parents_one_report():
    assert total(alone(f"{ONE} forks 2 {ONE} ."), "a")["calls"] == 3


def test_the_file_is_named_at_the_start_and_added_to(tmp_path):
    assert alone(f"{ONE} cd /", cwd=tmp_path, OUTPUT="report.%p").stderr == ""
    [report] = tmp_path.iterdir()
    assert report.suffix[1:].isdigit()
    alone("+b -b", OUTPUT=report)
    assert regions(Run(0, report.read_text(), "")) == ["a", "b"]


@pytest.mark.parametrize("path", ["/no/such/folder/report", "/dev/full"])
def test_a_report_that_cannot_be_written_goes_to_standard_error(path):
    done = alone(ONE, OUTPUT=path)
    assert total(done, "a")["value"] == faults(100) and f"cannot write {path}" in done.stderr


def test_a_closed_pipe_does_not_change_the_status():
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run(words(f"{ONE} exit 4"), stderr=writer,
                          env={**os.environ, "PMUKIT_EVENTS": "page-faults"})
    os.close(writer)
    assert done.returncode == 4


@pytest.mark.parametrize("settings, note", [
    ({"EVENTS": "page-fults"}, "did you mean page-faults"),
    ({"EVENTS": "", "METRICS": "no_such_metric"}, "PMUKIT_METRICS was not counted"),
])
def test_a_bad_request_is_explained_and_the_calls_are_still_timed(settings, note):
    done = alone(ONE, **settings)
    assert note in done.stderr and total(done, "a", "duration_time")["calls"] == 1


def test_the_hosts_locale_changes_nothing(tmp_path):
    run(["localedef", "-i", "de_DE", "-f", "ISO-8859-1", tmp_path / "comma"])
    done = alone(f"locale {ONE}", EVENTS="task-clock",
                 more={"LOCPATH": str(tmp_path), "LC_ALL": "comma"})
    assert total(done, "a", "task-clock")["value"] > 0
