"""Every event of Intel and AMD models besides the recorded ones, against a second encoder."""
import pytest

from formulas import named
from harness import DEVICES, kernel_tree, pmukit
from other_machines import MODELS, other_machine

TERMS = {"UMask": "umask", "CounterMask": "cmask", "Invert": "inv", "EdgeDetect": "edge",
         "AnyThread": "any", "PortMask": "ch_mask", "FCMask": "fc_mask", "RdWrMask": "rdwrmask",
         "EnAllCores": "enallcores", "EnAllSlices": "enallslices", "SliceId": "sliceid",
         "ThreadMask": "threadmask"}
REGISTERS = {0x1a6: "offcore_rsp", 0x1a7: "offcore_rsp", 0x3f6: "ldlat", 0x3f7: "frontend"}
FIXED = {"inst_retired.any": 0xc0, "inst_retired.any_p": 0xc0, "cpu_clk_unhalted.thread": 0x3c,
         "cpu_clk_unhalted.core": 0x3c, "cpu_clk_unhalted.thread_any": 0x20003c}


def number(entry, key):
    return int(entry.get(key, "0").split(",")[0], 0)


def encode(entry, formats):
    """The config words; None if a term is missing or too narrow."""
    terms = {term: number(entry, key) for key, term in TERMS.items()}
    terms["event"] = number(entry, "EventCode") | number(entry, "ExtSel") << 8
    terms[REGISTERS.get(number(entry, "MSRIndex"))] = number(entry, "MSRValue")
    for term in filter(None, entry.get("Filter", "").split(",")):
        terms[term.split("=")[0].strip()] = int(term.split("=")[1], 0)
    words = {}
    for term, value in terms.items():
        word, _, ranges = formats.get(term, ":").partition(":")
        for part in filter(None, ranges.split(",")):
            first, last = int(part.split("-")[0]), int(part.split("-")[-1])
            words[word] = words.get(word, 0) | value % (2 << last - first) << first
            value >>= last - first + 1
        if value:
            return None
    words["config"] = FIXED.get(entry["EventName"].lower(), words["config"])
    return " ".join(f"{word}={words[word]:#x}" for word in sorted(words)
                    if words[word] or word == "config")


@pytest.fixture(scope="module", name="catalog")
def catalog_of_6_12(tmp_path_factory):
    path = tmp_path_factory.mktemp("catalog") / "6.12"
    pmukit("catalog", "build", kernel_tree() / "x86", "-o", path)
    return path


def encodings(machine, catalog):
    rows = pmukit("list", "pmu", "--deprecated", "--format", "json", "--machine", machine,
                  "--catalog", catalog).rows()
    return {row["name"]: row for row in rows if "topic" in row}


@pytest.mark.parametrize("model", MODELS)
def test_encodings(model, catalog, tmp_path):
    machine = other_machine(model, tmp_path)
    formats: dict[str, dict[str, str]] = {}
    for line in machine.read_text().splitlines():
        path, content = line.split("\t")
        if "/format/" in path:
            pmu, _, term = path.removeprefix(f"{DEVICES}/").split("/")
            formats.setdefault(pmu.removesuffix("_0"), {"config1": "config1:0-63"})[term] = content
    entries = {name.lower(): entry for (name, _), entry
               in named(kernel_tree() / "x86" / model, "EventName").items()}
    rows = encodings(machine, catalog)
    assert len(rows) > 0.85 * len(entries)
    for name, row in rows.items():
        if "corrections" not in row and row.get("model") == model:
            opened = row["opened_as"].split("config=") if "opened_as" in row else None
            assert (opened and f"config={opened[1]}") == encode(
                entries[name], formats[row["pmu"].removesuffix("_0")]), name


@pytest.mark.parametrize("model, count", [("jaketown", 48), ("ivytown", 136), ("haswellx", 120)])
def test_the_ninth_bit_is_back_where_linux_6_1_had_it(model, count, catalog, tmp_path):
    had = {name.lower() for (name, _), entry
           in named(kernel_tree("6.1") / "x86" / model, "EventName").items()
           if entry.get("ExtSel") == "1"}
    rows = encodings(other_machine(model, tmp_path), catalog)
    corrected = {name for name, row in rows.items() if "ninth-bit" in row.get("corrections", "")}
    refused = {name for name, row in rows.items() if "unavailable" in row}
    assert corrected | refused == had and len(corrected) == count
    assert all(int(rows[name]["opened_as"].split("=")[-1], 16) & 1 << 21 for name in corrected)


@pytest.mark.parametrize("model, entry, right, corrected", [
    ("haswellx", '"EventName": "UNC_Q_CTO_COUNT", "Unit": "QPI", "EventCode": "0x138"',
     "event=0x138", False),
    ("skylakex", '"EventName": "X", "Unit": "CHA", "EventCode": "0x35", "Filter": "config1=0x433"',
     "config1=0x43300000000", True),
    ("skylakex", '"EventName": "X", "Unit": "CHA", "EventCode": "0x35", '
     '"Filter": "config1=0x43300000000"', "config1=0x43300000000", False)])
def test_a_correction_applies_only_to_the_fault(model, entry, right, corrected, tmp_path):
    (tmp_path / "tree").mkdir()
    (tmp_path / "tree/uncore.json").write_text(f"[{{{entry}}}]")
    pmukit("catalog", "build", tmp_path / "tree", "-o", tmp_path / "catalog")
    (row,) = encodings(other_machine(model, tmp_path), tmp_path / "catalog").values()
    assert right in row["encoding"] + row["opened_as"] and ("corrections" in row) == corrected
