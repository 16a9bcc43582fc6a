"""seeds.py FOLDER: writes each fuzz target's first inputs into FOLDER/TARGET."""
import json
import re
import subprocess
import sys
from pathlib import Path

TESTS = Path(__file__).resolve().parents[1]
sys.path[:0] = [str(TESTS / "cli"), str(TESTS / "etsoc1")]

from buffers import buffer, slot  # noqa: E402
from harness import BUILD, machine_file, pmukit  # noqa: E402


def events():
    rows = (TESTS / "pretend/expected/alderlake.encodings.tsv").read_text().splitlines()
    lines = [row.split("\t")[0] for row in rows if re.match(r"[^#\t]*[/:{,]", row)]
    lines += (TESTS / "lab/grace-documented-events.txt").read_text().splitlines()
    lines += ["mem:0x1000/8:rw", "{cycles,uncore_imc/cas_count_read/}:W", "L1-dcache-load-misses:u"]
    return [(line + " " * padding).encode() for line in lines[::2] for padding in range(3)]


def formula():
    listing = pmukit("list", "--json", "--machine", machine_file("alderlake"), "metrics").stdout
    return [entry.get("MetricExpr", "").encode() for entry in json.loads(listing)[::4]]


def machine():
    for path in (TESTS / "machines").glob("*.machine"):
        kept = r"(/proc|.*/cpu/(cpu[01]/|[a-z]+\t)|.*/node0/|.*/devices/(cpu\w*|tad|\w+_0)/)"
        lines = [line for line in path.read_text().splitlines() if re.match(kept, line)]
        yield "\n".join(line for n, line in enumerate(lines) if "/events/" not in line or n % 9 == 0
                        ).encode()


def catalog(folder):
    (folder / "own").mkdir()
    (folder / "own/all.json").write_text(json.dumps([
        {"EventName": "a.b", "EventCode": "0xb7", "UMask": "1", "MSRIndex": "0x1a6", "Counter": "2",
         "MSRValue": "0x10001", "BriefDescription": "An event", "Errata": "E1"},
        {"EventName": "box.c", "EventCode": "4", "Unit": "iMC", "ScaleUnit": "64B", "PerPkg": "1"},
        {"MetricName": "m", "MetricExpr": "a.b / box.c if #smt_on else 2", "Most": "100",
         "MetricThreshold": "m > 0.1", "ScaleUnit": "100%", "MetricGroup": "TopdownL1"},
        {"Record": "pmu", "Name": "uncore_imc*", "Counters": "4", "OneGroup": "1"},
        {"Record": "counters", "Name": "cpu", "Config": "0xc0", "Use": "fixed0"}]))
    pmukit("catalog", "build", folder / "own", "-o", folder / "own.catalog")
    return [(folder / "own.catalog").read_bytes()]


def recording(folder):
    path = folder / "sound.pmukit"
    pmukit("stat", "-a", "-C", "0,1", "-e", "cycles,cpu-clock,uncore_imc_0/cas_count_read/", "-M",
           "TopdownL1", "--define", "x = cycles / 2", "-I", "10", "--interval-count", "4",
           "--summary", "--record", path, "--", BUILD / "library/library.scenes", "numbered", "2",
           machine="broadwell-ep-1s-smtoff", multiplex=True, status=None)
    whole = path.read_bytes()
    yield b"\xff" + whole
    magic = bytes.fromhex("28b52ffd")
    frame = b""
    for piece in whole.split(magic)[1:]:  # a frame may hold the magic number too
        frame += magic + piece
        unpacked = subprocess.run(["zstd", "-qdc"], input=frame, capture_output=True)
        if unpacked.returncode == 0:
            frame = b""
            yield unpacked.stdout


def buffers():
    def slots(hart):
        return [slot([6000, 900, 800, 70, 20, 5], [hart] * 6, calls=n) for n in (1, 2, 1)]
    return [buffer(3, slots, regions="abc", first=15),
            buffer(2, slots, regions="abc", banks=lambda *_: slots(0), memory=slots,
                   events=(1, 21, 18, 4, 0, 3))]


def main(folder):
    for name, inputs in {"events": events(), "formula": formula(), "machine": machine(),
                         "catalog": catalog(folder), "recording": recording(folder),
                         "buffer": buffers()}.items():
        (folder / name).mkdir()
        for number, content in enumerate(inputs):
            (folder / name / str(number)).write_bytes(content)


main(Path(sys.argv[1]))
