"""`pmukit report --html`, as Chromium shows it."""
import json
import re

import pytest
from browser import ask
from harness import pmukit


def page_of(folder, *args, report=(), **pretence):
    pmukit(args[0], "--record", folder / "run.pmukit", *args[1:], **pretence)
    done = pmukit("report", "--html", folder / "page.html", *report, folder / "run.pmukit")
    assert done.output == ""
    return folder / "page.html"


def data_of(page):
    return json.loads(re.search(r'id="data">(.*?)</script>', page.read_text(), re.S)[1])


def test_the_tree_and_its_verdict_are_those_of_topdown(tmp_path):
    page = page_of(tmp_path, "topdown", "-a", "--level", "2", "true", machine="broadwell-ep-2s",
                   multiplex=True)
    nodes = pmukit("report", "--format", "json", tmp_path / "run.pmukit").rows()
    nodes = [node for node in nodes if node.get("level")]
    shown = ask(page, """return {names: texts('.tree .name'), numbers: texts('.tree .number'),
        looks: all('.tree .number').map((cell) => cell.classList[1]),
        bars: all('.tree .bar').length, findings: texts('#findings li')}""")
    assert shown["names"] == [node["name"] for node in nodes] and len(nodes) == 12
    assert shown["looks"] == [node["quality"] for node in nodes]
    for text, node in zip(shown["numbers"], nodes):
        assert text[0] == {"scaled": "~", "impossible": "!"}[node["quality"]]
        assert node["low"] <= float(text[1:-1].replace(",", "")) <= node["high"]
    assert shown["bars"] == sum(node["quality"] == "scaled" for node in nodes)
    assert next(node["verdict"] for node in nodes if "verdict" in node) in shown["findings"][0]


def test_the_traffic_map_has_a_line_for_each_flow(tmp_path):
    page = page_of(tmp_path, "traffic", "true", machine="grace-hopper-4s")
    flows = pmukit("report", "--format", "json", tmp_path / "run.pmukit").rows(total=False)
    shown = ask(page, "return {maps: texts('#traffic h3'), paths: texts('#traffic path')}")
    assert shown["maps"] == list(dict.fromkeys(flow["scope"] for flow in flows))
    assert len(shown["maps"]) == 4 and len(shown["paths"]) == len(flows)


def test_a_commands_memory_traffic_makes_a_page(tmp_path):
    page = page_of(tmp_path, "stat", "-M", "memory", "true", machine="grace-superchip")
    assert "memory_bandwidth_read" in [row["name"] for row in data_of(page)["rows"]]


def test_series_zoom_together_and_the_heat_map_reads_back(tmp_path):
    page = page_of(tmp_path, "stat", "-a", "-e", "cycles,instructions", "-I", "20",
                   "--interval-count", "20", machine="broadwell-ep-1s-smtoff")
    shown = ask(page, """
        const fire = (target, type, x, y) => {
          const box = target.getBoundingClientRect();
          target.dispatchEvent(new MouseEvent(type, {bubbles: true, clientX: box.left + x,
                                                     clientY: box.top + y}));
        };
        const ticks = () => texts('.charts > :last-child .dygraph-axis-label-x');
        const before = ticks();
        const chart = all('.chart canvas')[1];
        [['mousedown', 200], ['mousemove', 260], ['mouseup', 260]].forEach(
          ([type, x]) => fire(chart, type, x, 50));
        fire(all('.heat canvas')[0], 'mousemove', 90, 5);
        return {before, after: ticks(), titles: texts('.charts h3'),
                reading: texts('#heat .reading')[0]}""")
    assert shown["titles"] == ["cycles /s", "instructions /s"]
    assert shown["before"] and shown["after"] != shown["before"]
    first = pmukit("report", "-A", "-j", tmp_path / "run.pmukit").rows(cpu="0")[0]
    number, prefix = re.fullmatch(r"CPU0, [\d.]+ s: ([\d.]+) ([MG])/s", shown["reading"]).groups()
    assert float(number) * {"M": 1e6, "G": 1e9}[prefix] == pytest.approx(
        float(first["counter-value"]) / first["event-runtime"] * 1e9, rel=0.01)


def test_names_stay_text_and_nothing_is_fetched(tmp_path):
    word = "</script><img src=x onerror=\"faults.push('ran')\"><!--"
    page = page_of(tmp_path, "stat", "-I", "10", "-e", "software/config=2,name='<b>x</b>'/", "--",
                   "sh", "-c", "sleep 0.05", word)
    shown = ask(page, "return [all('img, main b').length, texts('h1')[0], texts('.values td')[0]]")
    assert shown[0] == 0 and "</script><img src=x" in shown[1] and shown[2] == "<b>x</b>"
    assert "default-src 'none'" in page.read_text()


def test_a_long_recording_is_joined_into_fewer_columns(tmp_path):
    page = page_of(tmp_path, "stat", "-a", "-e", "cpu-clock,page-faults", "-I", "1",
                   "--interval-count", "600")
    data = data_of(page)
    assert len(data["series"]["columns"]) > len(data["heat"]["columns"]) > 100
    assert len(data["heat"]["columns"]) <= 241
    assert {track["name"] for track in data["heat"]["tracks"]} == {"page-faults"}


def test_what_has_no_value_is_shown_with_its_cause(tmp_path):
    page = page_of(tmp_path, "stat", "-e", "page-faults", "--define", "bad = page\\-faults / 0",
                   "true")
    assert ask(page, "return texts('.values .unavailable')")[0] == "n/a"
    assert "zero" in data_of(page)["rows"][-1]["reason"]


def test_merged_recordings_make_one_page(tmp_path):
    files = [tmp_path / name for name in "ab"]
    total = sum(pmukit("stat", "-e", "page-faults", "--format", "json", "--record", file, "true")
                .value("page-faults") for file in files)
    pmukit("report", "--html", tmp_path / "page.html", *files)
    assert data_of(tmp_path / "page.html")["rows"][0]["value"] == total


def test_the_page_never_replaces_its_recording(tmp_path):
    file = tmp_path / "run.pmukit"
    pmukit("stat", "--record", file, "true")
    assert "overwrite" in pmukit("report", "--html", file, file, status=129).stderr
    assert "page-faults" in pmukit("report", file).stdout
