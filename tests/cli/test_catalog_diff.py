"""catalog diff tells changes of meaning from changes of wording."""
import pytest
from harness import kernel_tree, pmukit
from trees import EVENTS, MAP, event, metric, write_tree


def changes(old, new, *options):
    return pmukit("catalog", "diff", old, new, "--format", "json", *options).rows()


HITS = "CACHE.HIT / (CACHE.HIT + CACHE.MISS)"


@pytest.mark.parametrize("before, after, expected", [
    ([], [event("a", 9)], {"added a"}),
    ([metric("m", HITS)], [], {"removed m"}),
    ([event("a", 9)], [event("b", 9)], {"renamed b"}),
    ([event("a", 9, UMask="0x01")], [event("A", 9, UMask="1", Invert="0")], set()),
    ([event("a", 9)], [event("a", 9, BriefDescription="new")], {"wording a"}),
    ([event("a", 9)], [event("a", 9, CounterMask="1")], {"encoding a"}),
    ([event("a", 9)], [event("a", 9, Unit="CBOX")], {"encoding a"}),
    ([event("a", 9)], [event("a", 9, Deprecated="1")], {"property a"}),
    ([metric("m", HITS)], [metric("m", "1 - CACHE.MISS / (cache.miss + CACHE.HIT)")],
     {"wording m"}),
    ([metric("m", "100 * " + HITS, "1%")], [metric("m", HITS, "100%")], {"wording m"}),
    ([metric("m", HITS, "1%")], [metric("m", HITS, "100%")], {"value m"}),
    ([metric("m", HITS)], [metric("n", f"({HITS})")], {"renamed n"}),
    ([metric("m", HITS)], [metric("m", f"{HITS} if #SMT_on else 2 * {HITS}")], {"value m"}),
    ([metric("m", f"min({HITS}, 5)")], [metric("m", f"min({HITS}, 6)")], {"value m"}),
    ([metric("m", f"1 if {HITS} > 0.1 else 2")], [metric("m", f"1 if {HITS} > 0.11 else 2")],
     {"value m"}),
    ([metric("m", HITS), metric("n", "2 * m")], [metric("m", "CORE.WORK"), metric("n", "2 * m")],
     {"value m", "value n"}),
    ([event("a", 9), metric("m", "a / CORE.WORK")], [event("b", 9), metric("m", "b / CORE.WORK")],
     {"renamed b", "wording m"}),
    ([event("a", 9), metric("m", "a")], [event("a", 8), metric("m", "a")], {"encoding a"}),
    ([metric("m", HITS, MetricThreshold="m > 0.1")], [metric("m", HITS, MetricThreshold="m > 0.2")],
     {"property m"}),
    ([metric("m", HITS, MetricGroup="a;b")], [metric("m", HITS, MetricGroup="b;a")], set()),
])
def test_each_kind_of_change(tmp_path, before, after, expected):
    old, new = write_tree(tmp_path / "old", before), write_tree(tmp_path / "new", after)
    assert {f"{row['change']} {row['name']}" for row in changes(old, new)} == expected
    matters = any(not change.startswith("wording") for change in expected)
    pmukit("catalog", "diff", "--exit-code", old, new, status=int(matters))


def test_a_branch_for_huge_machines_is_compared_too(tmp_path):
    old, new = (write_tree(tmp_path / name, [metric("x", f"{name} if #num_packages > 8 else 1")])
                for name in ("CACHE.HIT", "CACHE.MISS"))
    assert [row["change"] for row in changes(old, new)] == ["value"]


def test_models_and_cpus_come_and_go(tmp_path):
    rows = "GenuineIntel-6-56,v1,toy,core\nGenuineIntel-6-55,v1,next,core\n"
    new = write_tree(tmp_path / "new", files={"x86/next/e.json": EVENTS}, mapfile=MAP + rows)
    found = changes(write_tree(tmp_path / "old"), new)
    assert [(row["subject"], row["change"], row["name"]) for row in found] == [
        ("model", "added", "x86/next"), ("cpu", "added", "GenuineIntel-6-56")]


def test_a_tree_equals_its_catalog(tmp_path):
    tree = kernel_tree("6.12") / "x86/alderlake"
    pmukit("catalog", "build", tree, "-o", tmp_path / "c")
    assert pmukit("catalog", "diff", tree, tmp_path / "c").stdout.startswith("No change")


def test_broadwell_lost_its_ninth_bit_between_6_1_and_6_12():
    old, new = (kernel_tree(version) / "x86/broadwellx" for version in ("6.1", "6.12"))
    lost = [row["name"] for row in changes(old, new)
            if row["what"] == "lost bit 8 (0x100) of event"]
    assert len(lost) == 120 and "unc_q_rxl_flits_g1.drs_data" in lost
    title, blank, *body = pmukit("catalog", "diff", "--summary", old, new).stdout.splitlines()
    assert "Linux 6.1." in title and "Linux 6.12." in title and not blank
    assert "with a changed encoding" in " ".join(body) and max(map(len, [title, *body])) <= 72


def test_what_cannot_be_compared_is_an_error(tmp_path):
    old = write_tree(tmp_path / "old")
    broken = write_tree(tmp_path / "new", files={"x86/toy/bad.json": "[{]"})
    assert "bad.json:1:3" in pmukit("catalog", "diff", old, broken, status=1).stderr
    misspelt = pmukit("catalog", "diff", old, old, "--model", "tyo", status=129)
    assert "neither side" in misspelt.stderr
