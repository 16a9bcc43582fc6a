#!/usr/bin/python3
"""How long a scrape of 10,000 series takes."""
import http.client
import re
import statistics
import subprocess
import time

from harness import PMUKIT, on_machine, report_limit

SERIES = 10_000
CPUS = 88


def scrape(port: int) -> tuple[float, int]:
    start = time.perf_counter()
    connection = http.client.HTTPConnection("127.0.0.1", port)
    connection.request("GET", "/metrics")
    page = connection.getresponse().read()
    connection.close()
    return time.perf_counter() - start, page.count(b"\npmukit_")


def main() -> None:
    # Each event has a total and a coverage on each CPU.
    events = ",".join(f"software/config=2,name=faults{n}/" for n in range(SERIES // CPUS // 2 + 1))
    words = [*on_machine("broadwell-ep-2s", "--real-time"), PMUKIT, "serve", "--listen", "0", "-A",
             "-e", events]
    with subprocess.Popen(words, stderr=subprocess.PIPE, text=True) as server:
        try:
            assert server.stderr
            port = int(re.findall(r":(\d+)/", server.stderr.readline())[0])
            time.sleep(2)
            times, series = zip(*(scrape(port) for _ in range(200)))
        finally:
            server.terminate()
    assert min(series) >= SERIES
    report_limit(f"A scrape of {min(series):,} series", statistics.median(times) * 1e3, "ms",
                 limit=10)


if __name__ == "__main__":
    main()
