"""Runs the example of docs/chips/add-a-chip.md as it is written."""
import json
import re

import pytest
from harness import DEVICES, SOURCE, machine_variant, pmukit
from pretend_counts import counters, drop

PAGE = (SOURCE / "docs/chips/add-a-chip.md").read_text()


def block(kind):
    return re.search(rf"```{kind}\n(.*?)```", PAGE, re.S)[1].splitlines()


@pytest.fixture
def heron(tmp_path):
    """Runs pmukit on the made-up machine, beside the folder."""
    def change(files):
        drop(files, f"{DEVICES}/(tad|mrvl_)|MRVL")
        files.update(line.split("\t") for line in block("machine"))
    (tmp_path / "heron").mkdir()
    for name, text in re.findall(r"^`(heron/\w+\.json)`.*?```json\n(.*?)```", PAGE, re.S | re.M):
        (tmp_path / name).write_text(text)
    machine = machine_variant("odyssey", tmp_path / "heron.machine", change)

    def run(*words, **options):
        return pmukit(*words, machine=machine, cwd=tmp_path, **options)
    run.machine = machine
    return run


def test_the_commands_of_the_page(heron):
    assert "heron_mc" in heron("traffic", "true", status=1).stderr
    expected = "Lines of 128 bytes", "memory_bandwidth_read", "channel=0x3", "any channel 1"
    for line, text in zip(block("sh"), expected, strict=True):
        output = heron(*line.split()[1:]).output
        assert text in output and "unavailable" not in output and "warning" not in output


def test_the_numbers(heron):
    def raw(count):
        return [count("heron_mc", code, 3) for code in (1, 2, 3, 4)]
    clock, read, written, waiting = raw(counters(heron.machine, raw)["S0"])
    run = heron("traffic", "--definitions=heron", "--format=json", "-M", "memory", "true")
    row = run.row("memory_read")
    assert (row["bytes"], run.row("memory_write")["bytes"]) == (128 * read, 128 * written)
    assert row["share"] == pytest.approx(128 * read / 200e9)
    assert row["latency"] == pytest.approx(waiting / read / clock * 1e9)
    assert "read from its name" in row["latency_note"]
    assert run.value("memory_bandwidth_read") == pytest.approx(128 * read / 1e6)


@pytest.mark.parametrize("change, message", [
    ({"Pmu": ""}, "needs Pmu"), ({"To": ""}, "needs System, From and To"),
    ({"Clock": ""}, "Latency needs"), ({"Read": "lines_read"}, "square brackets"),
    ({"Read": "[lines_read] *"}, "the route 'memory'"), ({"Ports": "many"}, "Ports must be"),
    ({"Iostat": "up"}, "Iostat must be"), ({"System": "egret"}, "no route is for"),
    ({"Record": "total", "Reads": "nothing"}, "no route 'nothing'")])
def test_a_faulty_route_is_named(heron, tmp_path, change, message):
    path = tmp_path / "heron/traffic.json"
    system, route = json.loads(path.read_text())
    path.write_text(json.dumps([system, route | change]))
    assert message in heron("traffic", "--definitions=heron", "true", status=129).stderr


def test_a_definitions_text_stays_text(heron, tmp_path):
    path = tmp_path / "heron/traffic.json"
    system, route = json.loads(path.read_text())
    noisy = dict.fromkeys(("Title", "From", "Kind", "Caveat", "Mixes", "Counts"), "\x1b[2Jx")
    path.write_text(json.dumps([system | noisy, route | noisy]))
    for words in ["true"], ["--explain"], ["--format=csv", "true"]:
        output = heron("traffic", "--definitions=heron", *words).output
        assert "[2Jx" in output and "\x1b" not in output
