"""pmukit serve, as Prometheus and as careless clients on loopback see it."""
import json
import os
import re
import socket
import subprocess
import time
import urllib.error
import urllib.parse
import urllib.request
from contextlib import ExitStack, contextmanager
from pathlib import Path

import pytest

from harness import PMUKIT, SANITIZED, SOURCE, command, pmukit, run

DIRECT = urllib.request.build_opener(urllib.request.ProxyHandler({}))


def fetch(url):
    with DIRECT.open(url, timeout=30) as response:
        return response.read().decode()


def eventually(attempt):
    for _ in range(600):
        try:
            if result := attempt():
                return result
        except urllib.error.URLError:
            pass
        time.sleep(0.1)
    pytest.fail("it never happened")


class Server:
    def __init__(self, process):
        self.process = process
        self.url = re.search(r"serving (http://\S+)", process.stderr.readline())[1]
        self.port = urllib.parse.urlsplit(self.url).port

    def page(self, after=0.0):
        """The first page whose totals cover more than so many seconds."""
        return eventually(lambda: seconds(page := fetch(self.url)) > after and page)


@contextmanager
def serving(*args, **pretence):
    words = command("serve", "--listen", "127.0.0.1:0", "-I", "100", *args, **pretence)
    with subprocess.Popen(words, stderr=subprocess.PIPE, text=True) as process:
        try:
            yield Server(process)
        finally:
            process.terminate()
            rest = process.stderr.read()
    assert process.returncode == 0, rest


def samples(page, name, **labels):
    return [float(line.rsplit(" ", 1)[1]) for line in page.splitlines()
            if re.match(name + "[{ ]", line)
            and all(f'{key}="{value}"' in line for key, value in labels.items())]


def seconds(page):
    return sum(samples(page, "pmukit_counted_seconds_total"))


def lint(page):
    run(["promtool", "check", "metrics"], input=page)


@pytest.mark.parametrize("machine", [None, "broadwell-ep-2s", "alderlake", "grace-superchip"])
def test_the_default_page_follows_the_rules(machine):
    with serving(machine=machine) as server:
        page = server.page()
    lint(page)
    assert samples(page, "pmukit_events_total", event="page-faults")
    if machine in ("broadwell-ep-2s", "grace-superchip"):
        assert len(samples(page, "pmukit_metric_bytes_per_second",
                           metric="memory_bandwidth_read")) == 2


def test_totals_rise_and_are_in_base_units():
    with serving("-A", "-e", "cpu-clock,cpu-clock") as server:
        first = server.page()
        second = server.page(after=seconds(first) + 1)
    lint(second)
    [before], [after] = (samples(page, "pmukit_event_seconds_total", cpu=0)
                         for page in (first, second))
    assert after - before == pytest.approx(seconds(second) - seconds(first), rel=0.1)


def test_a_process_has_one_total():
    with serving("-e", "task-clock", "-p", os.getpid()) as server:
        assert len(samples(server.page(), "pmukit_coverage_ratio", event="task-clock")) == 1


def test_a_value_that_is_missing_is_absent_and_not_zero():
    with serving("-e", "stalled-cycles-frontend,cycles", "--define", "odd = cycles / 0",
                 machine="broadwell-ep-2s") as server:
        page = server.page()
    for labels in {"event": "stalled-cycles-frontend"}, {"metric": "odd"}:
        assert samples(page, "pmukit_withheld", quality="unavailable", **labels)
        assert not samples(page, "pmukit_(events_total|metric|coverage_ratio)", **labels)
    assert samples(page, "pmukit_coverage_ratio", event="cycles") == [1, 1]


def test_a_name_stays_text_in_a_label():
    with serving("-e", "software/config=2,name='a\"b'/") as server:
        page = server.page()
    lint(page)
    assert 'event="a\\"b"' in page


def test_it_listens_on_loopback_by_default_and_names_a_bad_address():
    with serving("--listen", "0") as server:
        assert server.url.startswith("http://127.0.0.1:")
        taken = pmukit("serve", "--listen", server.port, status=1)
    assert "cannot listen" in taken.stderr and "in use" in taken.stderr
    assert "ADDRESS:PORT" in pmukit("serve", "--listen", "127.0.0.1:99999", status=1).stderr


def resident_kib(pid):
    return int(re.search(r"VmRSS:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())[1])


def test_slow_huge_and_many_requests_neither_stall_counting_nor_grow_memory():
    with serving("-e", "page-faults") as server, ExitStack() as clients:
        start, pid = seconds(server.page()), server.process.pid
        memory = resident_kib(pid)
        for _ in range(100):
            slow = clients.enter_context(socket.create_connection(("127.0.0.1", server.port)))
            slow.sendall(b"GET /metr")
        with socket.create_connection(("127.0.0.1", server.port)) as huge, pytest.raises(OSError):
            huge.sendall(b"GET /metrics HTTP/1.1\r\nX: " + b"x" * 50_000_000)
        for _ in range(500):
            fetch(server.url)
        assert seconds(server.page(after=start + 0.5)) > start
        assert SANITIZED or resident_kib(pid) - memory < 4096
        with pytest.raises(urllib.error.HTTPError, match="404"):
            fetch(server.url + "/../../etc/passwd")


def test_prometheus_finds_the_known_rate_and_takes_the_dashboards_queries(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as spare:
        address = "127.0.0.1:%d" % spare.getsockname()[1]

    def query(text):
        answer = fetch(f"http://{address}/api/v1/query?" + urllib.parse.urlencode({"query": text}))
        return [float(series["value"][1]) for series in json.loads(answer)["data"]["result"]]

    with serving(machine="broadwell-ep-2s") as server:
        job = {"job_name": "pmukit", "static_configs": [{"targets": [f"127.0.0.1:{server.port}"]}]}
        config = tmp_path / "prometheus.yml"
        config.write_text(json.dumps({"global": {"scrape_interval": "250ms"},
                                      "scrape_configs": [job]}))
        words = ["prometheus", f"--config.file={config}", f"--web.listen-address={address}",
                 f"--storage.tsdb.path={tmp_path}/data", "--log.level=error"]
        with subprocess.Popen(words) as prometheus:
            try:
                eventually(lambda: query("count_over_time(pmukit_counted_seconds_total[1m]) > 8"))
                busy = query("increase(pmukit_event_seconds_total{event='cpu-clock'}[1m]) / on "
                             "(instance) group_left increase(pmukit_counted_seconds_total[1m])")
                assert busy == pytest.approx([44, 44], rel=0.05)  # CPUs in each socket
                dashboard = json.loads((SOURCE / "packaging/grafana-dashboard.json").read_text())
                empty = [panel["title"] for panel in dashboard["panels"]
                         if not query(panel["targets"][0]["expr"].replace("$instance", ".*")
                                      .replace("$__rate_interval", "1m"))]
                assert set(empty) <= {"Values withheld"}
            finally:
                prometheus.terminate()


def test_systemd_takes_the_unit_and_finds_it_hardened(tmp_path):
    unit = tmp_path / "pmukit-serve.service"
    text = (SOURCE / "packaging" / unit.name).read_text()
    unit.write_text(text.replace("ExecStart=pmukit", f"ExecStart={PMUKIT}"))
    assert run(["systemd-analyze", "verify", "--man=no", unit]).output == ""
    run(["systemd-analyze", "security", "--offline=yes", "--threshold=25", unit])
