"""What every format promises, whatever the names, the locale and the quality of the values."""
import csv
import io
import json
import os
import pty
import re
import shutil
import subprocess

import pytest
from harness import SOURCE, command, pmukit, run

BROADWELL = "broadwell-ep-2s"
AWKWARD = 'a,"b\\\x1b[1m\udcff'
ZERO = ["--define", "nothing = page-faults / (page-faults - page-faults)"]


def stat(*options, **settings):
    return pmukit("stat", *options, "--", "true", **settings)


def strict_json(text):
    def refuse(word):
        raise AssertionError(f"{word} is not JSON")
    return [json.loads(line, parse_constant=refuse) for line in text.splitlines()]


def records(text, **dialect):
    return [row for row in csv.reader(io.StringIO(text), **dialect) if not row[0].startswith("#")]


def test_csv_and_json_say_the_same_and_are_documented():
    options = ["-a", "--per-socket", "-r2", "-e", "cycles,instructions,L1-icache-loads", "-M",
               "TopdownL1"]
    settings = {"machine": BROADWELL, "multiplex": True}
    objects = strict_json(stat("--format=json", *options, **settings).stderr)
    rows = list(csv.DictReader(io.StringIO(stat("--format=csv", *options, **settings).stderr)))
    assert len(rows) == len(objects) == 14
    for row, wanted in zip(rows, objects):
        assert wanted.pop("schema") == 1
        assert {"name", "scope", "value", "unit", "quality", "coverage"} <= set(wanted)
        assert ("reason" in wanted) == (wanted["quality"] in ("unavailable", "impossible"))
        for key, text in row.items():
            value = wanted.get(key)
            assert (text if isinstance(value, str) else json.loads(text or "null")) == value
    documented = set(re.findall(r"`(\w+)`", (SOURCE / "docs/output.md").read_text()))
    assert set(rows[0]) <= documented


def test_a_scaled_value_says_so_in_every_format():
    options = ["-e", ",".join(f"r{code:x}" for code in range(0xc4, 0xcc))]
    settings = {"machine": BROADWELL, "multiplex": True}
    row = stat("--format=json", *options, **settings).row("rc4")
    assert (row["quality"], row["coverage"]) == ("scaled", pytest.approx(0.5, abs=0.01))
    assert row["low"] < row["value"] < row["high"]
    assert row["value"] == pytest.approx(stat("--format=json", "-e", "rc4",
                                              machine=BROADWELL).value("rc4"), rel=1e-6)
    assert "scaled from 50%" in stat(*options, **settings).stderr
    assert float(records(stat("-x,", *options, **settings).stderr)[0][4]) == pytest.approx(50, 0.02)
    assert strict_json(stat("-j", *options, **settings).stderr)[0]["quality"] == "scaled"
    raw = stat("--format=json", "--no-scale", *options, **settings).row("rc4")
    assert (raw["quality"], raw["value"]) == ("scaled", pytest.approx(row["value"] / 2, rel=0.02))


@pytest.fixture
def too_much(tmp_path):
    (tmp_path / "metrics.json").write_text(json.dumps([{
        "MetricName": "share", "MetricExpr": "7 + 0 * faults", "ScaleUnit": "100%", "Most": 100,
        "MetricThreshold": "share > 0.5"}]))
    return ["--definitions", tmp_path, "-M", "share"]


def test_an_impossible_value_keeps_its_number_and_is_flagged_everywhere(too_much):
    row = stat("--format=json", *too_much).row("share")
    assert (row["value"], row["quality"]) == (700, "impossible") and "over_threshold" not in row
    assert re.search(r"700\.0 .* share +impossible \[1\]", stat(*too_much).stderr)
    assert re.search(r"!700\.0 \[1\]", stat("--metric-only", *too_much).stderr)
    for only in [], ["--metric-only"]:
        assert re.search(r"700\.0,.*\n# impossible: share", stat("-x,", *only, *too_much).stderr)
        assert strict_json(stat("-j", *only, *too_much).stderr)[0]["quality"] == "impossible"


def test_a_division_by_zero_gives_no_value_and_the_reason():
    row = strict_json(stat("--format=json", *ZERO).stderr)[0]
    assert (row["value"], row["quality"]) == (None, "unavailable") and "zero" in row["reason"]
    for layout in ["-j"], ["-x,"], ["--format=csv"], [], ["-x,", "--metric-only"]:
        text = stat(*layout, *ZERO).stderr
        assert "zero" in text and not re.search(r"\b(nan|inf)\b", text, re.I)
    assert all("metric-value" not in row for row in strict_json(stat("-j", *ZERO).stderr))


def test_a_negative_metric_keeps_its_sign():
    options = ["--metric-only", "--define", "debt = 0 * faults - 2.5"]
    assert records(stat("-x,", *options).stderr) == [["debt", ""], ["-2.50", ""]]


def test_perfs_json_invents_no_metric():
    row, = strict_json(stat("-j", "-e", "page-faults").stderr)
    assert "metric-value" not in row and "metric-unit" not in row


def test_a_system_time_of_zero_keeps_its_row():
    for _ in range(3):
        rows = records(stat("-x,", "-e", "user_time,system_time").stderr)
        assert [row[2] for row in rows] == ["user_time", "system_time"]
        assert all(row[0].isdigit() for row in rows)


@pytest.fixture
def awkward_task(tmp_path):
    program = tmp_path / AWKWARD
    shutil.copy("/bin/sleep", program)
    with subprocess.Popen([program, "60"]) as task:
        yield ["--per-thread", "-p", task.pid, "-e", "page-faults"]
        task.kill()


def test_a_threads_name_stays_text(awkward_task):
    for layout, key in ("-j", "thread"), ("--format=json", "scope"):
        row, = strict_json(stat(layout, *awkward_task).stderr)
        assert row[key].startswith('a,"b\\\x1b[1m\ufffd-')
    row, = records(stat("-x,", *awkward_task).stderr)
    assert len(row) == 8 and row[0].startswith('a,"b\\\\x1b[1m\\xff-')
    header, row = records(stat("--format=csv", *awkward_task).stderr)
    assert len(row) == len(header) and row[1].startswith('a,"b')
    assert "\x1b" not in stat(*awkward_task).stderr


def test_only_a_field_with_the_separator_is_quoted():
    event = "software/config=2,config1=0/"
    assert f',"{event}",' in stat("-x,", "-e", event).stderr
    assert f";{event};" in stat("-x;", "-e", event).stderr
    assert f"\t{event}\t" in stat("-x\\t", "-e", event).stderr
    assert f", {event}, " in stat("-x", ", ", "-e", event).stderr


def test_a_spreadsheet_runs_no_name(tmp_path):
    program = tmp_path / "=1+1"
    shutil.copy("/bin/sleep", program)
    with subprocess.Popen([program, "60"]) as task:
        text = stat("--format=csv", "--per-thread", "-p", task.pid, "-e", "faults").stderr
        task.kill()
    assert records(text)[1][1] == f"'=1+1-{task.pid}"


def test_percore_with_each_cpu_is_valid_json():
    options = ["-j", "-A", "-C", "0,1,44", "-e", "cpu/event=0x3c,percore=1/"]
    rows = strict_json(stat(*options, machine=BROADWELL).stderr)
    assert [row["core"] for row in rows] == ["S0-D0-C0", "S0-D0-C1"]
    each = strict_json(stat(*options, "--percore-show-thread", machine=BROADWELL).stderr)
    values = {row["cpu"]: row["counter-value"] for row in each}
    assert values["0"] == values["44"] == rows[0]["counter-value"] != values["1"]


def test_a_decimal_comma_changes_nothing(tmp_path):
    if not os.path.exists("/usr/share/i18n/locales/de_DE"):
        pytest.skip("needs the sources of locales")
    run(["localedef", "-i", "de_DE", "-f", "ISO-8859-1", tmp_path / "de_DE"])
    german = {"LOCPATH": str(tmp_path), "LC_ALL": "de_DE"}
    for layout in "-x;", "-j", "--format=csv", "--format=json":
        words = [layout, "-a", "-e", "cpu-clock,cycles", "-M", "tma_info_thread_ipc"]
        assert stat(*words, machine=BROADWELL, env=german) == stat(*words, machine=BROADWELL)
    assert pmukit("stat", "--", "locale", "decimal_point", env=german).stdout == ",\n"


def test_intervals_and_their_summary_in_perfs_layouts():
    options = ["-a", "-e", "cpu-clock", "-I", "10", "--interval-count", "2", "--summary"]
    rows = records(pmukit("stat", "-x,", *options).stderr)
    assert [bool(re.fullmatch(r"\d+\.\d{9}", row[0])) for row in rows] == [True, True, False]
    assert rows[2][0] == "summary" and len(rows[2]) == len(rows[0]) == 8
    assert len(records(pmukit("stat", "-x,", "--no-csv-summary", *options).stderr)[2]) == 7
    rows = strict_json(pmukit("stat", "-j", *options).stderr)
    assert ["interval" in row for row in rows] == [True, True, False]


def test_a_short_last_interval_uses_its_real_length():
    row = pmukit("stat", "--format=json", "-a", "-e", "cpu-clock", "-I", "60000", "sleep",
                 "0.1").row("cpu-clock")
    assert row["ratio"] == pytest.approx(row["value"] / 1e3 / row["duration"])
    assert row["duration"] < 30


def on_terminal(*options, env=None):
    ours, theirs = pty.openpty()
    subprocess.run(command("stat", *options, "true"), stderr=theirs, check=True,
                   env={**os.environ, "TERM": "xterm", **(env or {})})
    os.close(theirs)
    with os.fdopen(ours, "rb", buffering=0) as terminal:
        return terminal.read(1 << 16).decode()


def test_colour_is_only_for_a_terminal_that_wants_it(too_much):
    assert "\x1b[31m700.0" in on_terminal(*too_much)
    assert "\x1b" not in on_terminal(*too_much, env={"NO_COLOR": "1"})
    assert "\x1b" not in on_terminal("-x,", *too_much) + stat(*too_much).stderr


def test_the_table_is_aligned_and_groups_its_digits():
    lines = stat("-a", machine=BROADWELL).stderr.splitlines()
    counts = [line for line in lines if " # " in line]
    assert len(counts) == 8 and len({line.index(" # ") for line in counts}) == 1
    assert len({re.match(r" *\S+", line).end() for line in counts}) == 1
    assert re.search(r" 88,000\.00 +msec +cpu-clock +# +88\.00 +CPUs utilized", counts[0])
    assert " 88000.00 " in stat("-a", "--no-big-num", machine=BROADWELL).stderr


def test_each_kind_of_core_has_one_heading():
    text = stat("-a", machine="alderlake").stderr
    assert re.findall(r"TopdownL1 \((\w+)\)", text) == ["cpu_atom", "cpu_core"]
