"""`list`, `explain` and `plan` for the chip, and the worked example."""
import re

import pytest
from harness import BUILD, SOURCE, pmukit, run


def test_list_and_explain():
    listing = pmukit("list", "--machine", "etsoc1").stdout
    assert "minion.tfma_wait_tenb" in listing and "neigh.fln_message" in listing
    assert "RTLMIN-6221" in pmukit("explain", "--machine", "etsoc1", "minion.branches0").stdout
    assert "minion.tl_ops" in pmukit("explain", "--machine", "etsoc1", "tensor_load_lines").stdout


@pytest.mark.parametrize("metrics, launches", [
    ("stock", 1), ("fma_utilisation,tensor_b_wait,tensor_load_bandwidth", 1),
    ("minion_ipc,tensor_load_lines", 2), ("tensor", 3), ("etsoc1", 6)])
def test_the_fewest_launches(tmp_path, metrics, launches):
    pmukit("plan", "--machine", "etsoc1", "-M", metrics, "--header", tmp_path / "launches.h")
    header = (tmp_path / "launches.h").read_text()
    assert f"#define PMUKIT_ETSOC1_LAUNCHES {launches}\n" in header
    assert len(re.findall(r"\{\{PMUKIT_ETSOC1_MINION_CYCLES,", header)) == launches


def test_the_worked_example():
    report = run([SOURCE / "examples/etsoc1/run", "--format", "json"],
                 env={"PMUKIT_BUILD": str(BUILD)})
    assert report.value("fma_utilisation", region="multiply") == pytest.approx(100 * 11 / 12)
    assert "'multiply' is bound by compute" in report.stdout
    assert "'load' is bound by data" in report.stdout
    assert "shire1 takes 50% longer" in report.stdout


def test_a_plan_of_nothing_asks_for_events():
    assert "metrics with -M" in pmukit("plan", "--machine", "etsoc1", status=129).stderr
