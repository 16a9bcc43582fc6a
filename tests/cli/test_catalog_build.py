"""catalog build and catalog info, and how the layers of definitions lie over each other."""
import json
import shutil
from pathlib import Path

import pytest
from harness import PMUKIT, kernel_tree, machine_file, pmukit, run
from trees import as_on_windows, event, metric, write_files, write_tree

BROADWELL = ["--machine", machine_file("broadwell-ep-2s")]


def build(tmp_path, *sources, **options):
    output = tmp_path / "built.catalog"
    return output, pmukit("catalog", "build", *sources, "-o", output, **options)


def vendor_source(*args, **options):
    return pmukit("catalog", "info", "--format", "json", *args, **options).rows(layer="vendor")


def count_entries(tree):
    """Events and metrics, counted independently: in models' folders, standard ones included."""
    events = metrics = 0
    for folder in (path.parent for path in tree.glob("*/mapfile.csv")):
        if folder.name in ("test", "common"):
            continue
        standard = {entry["MetricName"].lower() for path in folder.glob("*.json")
                    for entry in json.loads(path.read_text()) if "MetricName" in entry}
        for path in folder.glob("*/**/*.json"):
            for entry in [] if path.name == "metricgroups.json" else json.loads(path.read_text()):
                inherited = entry.get("ArchStdEvent", "").lower()
                metrics += "MetricName" in entry or inherited in standard
                events += "EventName" in entry or bool(inherited and inherited not in standard)
    return events, metrics


@pytest.mark.parametrize("version", ["6.1", "6.12", "latest"])
def test_every_entry_of_a_linux_tree_loads(tmp_path, version):
    tree = kernel_tree(version)
    catalog, built = build(tmp_path, tree, "--strict")
    assert "error" not in built.stderr
    [source] = vendor_source(catalog, *BROADWELL)
    assert (source["events"], source["metrics"]) == count_entries(tree)
    assert source["name"].startswith("Linux ") and source["licence"] == "GPL-2.0-only"
    assert source["model"] == "broadwellx"
    assert catalog.stat().st_size <= 3_000_000


def test_a_bad_entry_is_named_and_costs_no_other(tmp_path):
    tree = write_tree(tmp_path / "tree", [metric("bad", "1 +"), metric("good", "CORE.WORK")])
    catalog, built = build(tmp_path, tree)
    assert "more.json:2: error: bad: MetricExpr: column 4" in built.stderr
    assert vendor_source(catalog)[0]["metrics"] == 1
    before = catalog.read_bytes()
    build(tmp_path, tree, "--strict", status=1)
    assert catalog.read_bytes() == before


def test_files_saved_on_windows_give_the_same_catalog(tmp_path):
    tree = write_tree(tmp_path / "tree", [metric("m", "CORE.WORK")])
    clean = build(tmp_path, tree)[0].read_bytes()
    assert build(tmp_path, as_on_windows(tree))[0].read_bytes() == clean


def test_utf16_is_refused_by_name(tmp_path):
    tree = write_tree(tmp_path / "tree", files={"x86/toy/wide.json": "[]".encode("utf-16")})
    assert "UTF-16" in build(tmp_path, tree, "--strict", status=1)[1].stderr


@pytest.mark.parametrize("spoil, cause", [
    (lambda data: b"", "not a pmukit catalog"),
    (lambda data: b"PK" + data, "not a pmukit catalog"),
    (lambda data: data[:-1], "damaged"),
    (lambda data: data[:30] + bytes([data[30] ^ 1]) + data[31:], "damaged"),
    (lambda data: data[:8] + b"\x63" + data[9:], "has format 99"),
])
def test_a_damaged_or_foreign_catalog_is_refused(tmp_path, spoil, cause):
    catalog, _ = build(tmp_path, write_tree(tmp_path / "tree"))
    catalog.write_bytes(spoil(catalog.read_bytes()))
    for words in ["catalog", "info"], ["explain", "core.work"]:
        refused = pmukit(*words, *BROADWELL, "--catalog", catalog, status=None)
        assert refused.status and cause in refused.stderr and str(catalog) in refused.stderr


def test_a_users_folder_lies_over_the_catalog(tmp_path):
    catalog, _ = build(tmp_path, write_tree(tmp_path / "tree"))
    write_files(tmp_path, {"config/pmukit/a.json": [event("CORE.WORK", 0x11)],
                           "named/a.json": [event("CORE.WORK", 0x22)]})
    words = ["explain", "core.work", *BROADWELL, "--catalog", catalog]
    usual = {"XDG_CONFIG_HOME": str(tmp_path / "config")}
    assert "event=0xc0" in pmukit(*words).stdout
    assert "event=0x11" in pmukit(*words, env=usual).stdout
    assert "event=0x22" in pmukit(*words, "--definitions", tmp_path / "named", env=usual).stdout


def test_with_no_catalog_the_rest_works_and_says_how_to_get_one(tmp_path):
    if Path("/usr/local/share/pmukit/pmukit.catalog").exists():
        pytest.skip("a catalog is installed on this machine")
    alone = shutil.copy(PMUKIT, tmp_path)
    assert "catalog update" in run([alone, "catalog", "info"]).stderr
    assert "event=0x3c" in run([alone, "explain", "cpu/cpu-cycles/", *BROADWELL]).stdout
    unknown = run([alone, "explain", "l2_rqsts.miss", *BROADWELL], status=None)
    assert unknown.status and "catalog update" in unknown.stderr


def test_info_names_the_source_and_this_cpus_model(tmp_path):
    tree = write_tree(tmp_path / "tree", files={
        "source.json": {"Source": "Toy 2.0", "Licence": "MIT", "Maker": "\x1b[31mred"}})
    shown = pmukit("catalog", "info", build(tmp_path, tree)[0], *BROADWELL).stdout
    for part in "Toy 2.0", "MIT", "toy v1", "GenuineIntel-6-4F", "built in":
        assert part in shown
    assert "\x1b" not in shown


def test_info_says_when_no_model_matches(tmp_path):
    catalog, _ = build(tmp_path, write_tree(tmp_path / "tree"))
    shown = pmukit("catalog", "info", catalog, "--machine", machine_file("alderlake"))
    assert "no events for this CPU" in shown.stderr
