"""Regions in recordings."""
import pytest
from harness import pmukit
from scenes import faults, stat, total, words

THREADS = "+outer touch 10 threads 2 +inner touch 100 -inner . -outer"


@pytest.mark.parametrize("options", [[], ["--per-thread"], ["-r2"]])
def test_replay_equals_live(tmp_path, options):
    live = stat(THREADS, "-e", "page-faults", "--record", tmp_path / "r", *options)
    assert total(live, "inner")["value"] == faults(200)
    assert pmukit("report", "--format=json", tmp_path / "r").stdout == live.stderr


def test_regions_are_split_by_thread_and_given_new_metrics_afterwards(tmp_path):
    stat(THREADS, "-e", "page-faults", "--record", tmp_path / "r")
    again = pmukit("report", "--format=json", "--per-thread", "--define=x=2*page-faults",
                   tmp_path / "r")
    assert [row["value"] / 2 for row in again.rows(region="inner")] == \
        [faults(200), faults(100), faults(100)]


def test_regions_merge_and_compare(tmp_path):
    for name, pages in ("a", 100), ("b", 300):
        stat(f"+work touch {pages} -work", "-e", "page-faults", "-r3", "--record", tmp_path / name)
    merged = total(pmukit("report", "--format=json", "a", "b", cwd=tmp_path), "work")
    assert (merged["value"], merged["calls"]) == (faults(400), 2)
    for sides in ["a", "b"], ["-r3", "-e", "page-faults", "--", *words("+work touch 100 -work"),
                              "--", *words("+work touch 300 -work")]:
        row = total(pmukit("compare", "--format=json", *sides, cwd=tmp_path), "work")
        assert (row["verdict"], row["runs"], row["value"]) == ("higher", 3, faults(300))
