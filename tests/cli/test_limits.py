"""Input past a documented limit is refused at once, under caps on memory and CPU time."""
import json
import shutil
from pathlib import Path

import pytest
from harness import PMUKIT, SANITIZED, pmukit, run

pytestmark = pytest.mark.skipif(SANITIZED, reason="the sanitizer reserves terabytes of addresses")
MIB = 1 << 20


def refusal(*args):
    done = run(["prlimit", f"--as={128 * MIB}", "--cpu=5", PMUKIT, *args], status=None)
    assert done.status in (1, 129) and "memory" not in done.output, done.output[:1000]
    return done.output


def huge(path, start=b""):
    with open(path, "wb") as file:
        file.write(start)
        file.truncate(4096 * MIB)
    return path


@pytest.mark.parametrize("words, start, limit", [
    (["list", "--machine"], b"", "256 MiB"),
    (["list", "--catalog"], b"", "catalog"),
    (["catalog", "check"], b"[", "64 MiB"),
    (["report"], b"PMKETSOC", "512 MiB"),
    (["report"], (Path(__file__).parent / "recordings/version-1.pmukit").read_bytes()[:24],
     "damaged"),
], ids=["machine", "catalog", "definitions", "buffer", "recording"])
def test_a_huge_file(words, start, limit, tmp_path):
    assert limit in refusal(*words, huge(tmp_path / "huge.json", start))


@pytest.mark.parametrize("option, text, limit", [
    ("--define", "x = " + "(" * 30_000 + "1" + ")" * 30_000, "nested"),
    ("--define", "x = " + "+".join(["cs"] * 20_000), "2048"),
    ("--define", "x = " + "1" * 100_000, "65536"),
    ("-e", "software/" + ",".join(["config=1"] * 10_000) + "/", "64"),
    ("-C", "0-4000000000", "65535"),
    ("-r", "99999999999", "2147483647"),
], ids=["brackets", "terms", "characters", "event", "cpus", "repeats"])
def test_a_huge_option(option, text, limit):
    assert limit in refusal("stat", option, text, "true").replace(",", "")


@pytest.mark.parametrize("text, limit", [
    ("[" * 1_000_000, "bad JSON"),
    (json.dumps([{"EventName": "x", "BriefDescription": "x" * 2 * MIB}]), "1 MiB"),
], ids=["nesting", "value"])
def test_huge_definitions(text, limit, tmp_path):
    (tmp_path / "own.json").write_text(text)
    assert limit in refusal("catalog", "check", tmp_path / "own.json")


def test_metrics_that_double_at_each_step_stay_small():
    defines = ["--define", "m0 = cs"]
    for step in range(60):
        defines += ["--define", f"m{step + 1} = m{step} + m{step}"]
    done = run(["prlimit", f"--as={48 * MIB}", "--cpu=5", PMUKIT, "stat", "--format", "json",
                *defines, "sleep", "0.01"])
    assert done.value("m60") == pytest.approx(done.value("m0") * 2**60)


def test_too_many_launches(tmp_path):
    (tmp_path / "launch").write_bytes(b"PMKETSOC")
    paths = [shutil.copy(tmp_path / "launch", tmp_path / str(number)) for number in range(65)]
    assert "64" in pmukit("report", *paths, status=1).stderr
