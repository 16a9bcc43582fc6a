"""The events and metrics of Grace, Odyssey and ThunderX2, on the pretend machines."""
import json
import re
from functools import partial

import chip_facts as facts
import pytest
from harness import DEVICES, SOURCE, machine_file, pmukit
from pretend_counts import counters, grace_hopper_variant, newer_driver

CHIPS = {"nvidia-grace": "grace-hopper-4s", "marvell-odyssey": "odyssey",
         "marvell-thunderx2": "thunderx2-2s"}


def entries(folder, key):
    return [entry for path in sorted((SOURCE / "data" / folder).glob("*.json"))
            for entry in json.loads(path.read_text()) if isinstance(entry, dict) and key in entry]


def controllers():
    return len(re.findall(r"mrvl_ddr_pmu_\w+/type\t", machine_file("odyssey").read_text()))


@pytest.mark.parametrize("folder, recipe", [
    ("nvidia-grace", facts.grace_metrics), ("marvell-thunderx2", facts.thunderx2_metrics),
    ("marvell-odyssey", partial(facts.odyssey_metrics, controllers=controllers()))])
def test_every_metric(folder, recipe):
    names = [entry["MetricName"] for entry in entries(folder, "MetricName")]
    run = pmukit("stat", "-a", "--per-socket", "--format=json", "-M", ",".join(names), "true",
                 machine=CHIPS[folder])
    for scope, count in counters(CHIPS[folder], recipe).items():
        got = {row["name"]: row["value"] for row in run.rows(scope=scope, kind="metric")}
        assert got == pytest.approx(recipe(count), rel=1e-7)


@pytest.mark.parametrize("folder", CHIPS)
def test_every_event_of_the_driver_is_described_and_has_its_code(folder):
    ours = {(entry["Unit"], entry["EventName"]): entry for entry in entries(folder, "EventName")}
    units = "|".join({unit for unit, _ in ours})
    aliases = re.findall(rf"^{DEVICES}/({units})(?:_[0-9a-f]+)?/events/(\w+)\tevent=(\w+)$",
                         machine_file(CHIPS[folder]).read_text(), re.M)
    assert {unit for unit, _, _ in aliases} == {unit for unit, _ in ours}
    for unit, name, code in aliases:
        assert int(ours[unit, name]["EventCode"], 0) == int(code, 0), name
        assert ours[unit, name]["BriefDescription"]
    for key in ours.keys() - {(unit, name) for unit, name, _ in aliases}:
        assert "Unconfirmed" in ours[key], key


def test_a_clock_is_the_same_over_one_socket_and_over_all():
    words = "stat", "-a", "--format=json", "-M", "scf_frequency", "true"
    each = pmukit(*words[:2], "--per-socket", *words[2:], machine="grace-hopper-4s")
    mean = sum(row["value"] for row in each.rows(name="scf_frequency")) / 4
    assert pmukit(*words, machine="grace-hopper-4s").value("scf_frequency") == pytest.approx(mean)


@pytest.mark.parametrize("machine, metric, doubt", [
    ("odyssey", "tad_retry_rate", "not confirmed"),
    ("odyssey", "tad_request_occupancy", "not confirmed"),
    ("odyssey", "memory_bandwidth_read", "64 bytes"),
    ("thunderx2-2s", "ccpi2_data_bandwidth", "64 bytes"),
    ("thunderx2-2s", "memory_bandwidth_total", "multiplies by 8"),
    ("grace-superchip", "memory_bandwidth_read", "leaves out")])
def test_a_doubt_is_told_wherever_the_metric_is_shown(machine, metric, doubt):
    explained = pmukit("explain", "--machine", machine_file(machine), metric).stdout
    assert doubt in " ".join(explained.split())
    for layout in "table", "csv", "json":
        assert doubt in pmukit("stat", "-a", "--format", layout, "-M", metric, "true",
                               machine=machine).output


@pytest.mark.parametrize("machine, group", [("odyssey", "odyssey,memory"),
                                            ("thunderx2-2s", "thunderx2,memory")])
def test_the_chips_own_group_fits_at_once(machine, group):
    run = pmukit("plan", "--machine", machine_file(machine), "--format=json", "-a", "-M", group)
    assert len({row["rotation"] for row in run.rows() if "rotation" in row}) == 1


def opened(machine, event, log, **options):
    run = pmukit("stat", "-a", "-e", event, "true", machine=machine, log=log, **options)
    lines = [line.split("\t") for line in log.read_text().splitlines()] if log.exists() else []
    return run, {int(line[2], 0) for line in lines if line[-1] == "y"}


@pytest.mark.parametrize("event, config1", [
    ("nvidia_pcie_pmu_0/rd_bytes_loc/", 0x3ff), ("nvidia_pcie_pmu_0/event=0,root_port=0x3/", 3),
    ("nvidia_nvlink_c2c0_pmu_0/event=0,port=0x3/", 0), ("nvidia_nvlink_c2c0_pmu_0/event=0/", 0)])
def test_filters_of_the_older_driver(event, config1, tmp_path):
    assert opened("grace-superchip", event, tmp_path / "log")[1] == {config1}


@pytest.mark.parametrize("terms, config1", [("", 3), (",port=0x1", 1), (",port=0x3", 3)])
def test_filters_of_the_newer_driver(terms, config1, tmp_path):
    machine = grace_hopper_variant(tmp_path, newer_driver)
    assert opened(machine, f"nvidia_nvlink_c2c1_pmu_3/event=0{terms}/", tmp_path / "log")[1] == \
        {config1}


@pytest.mark.parametrize("event, message", [
    ("nvidia_nvlink_c2c0_pmu_0/event=0,port=0x1/", "Linux 6.14"),
    ("nvidia_nvlink_c2c0_pmu_0/event=0,port=0x4/", "port"),
    ("nvidia_pcie_pmu_0/event=0,root_port=0x400/", "root_port")])
def test_filters_that_are_refused(event, message):
    assert message in pmukit("stat", "-a", "-e", event, "true", machine="grace-superchip",
                             status=129).stderr


def test_withdrawn_events_are_listed_only_where_the_driver_has_them(tmp_path):
    older = pmukit("list", "--machine", machine_file("grace-hopper-4s"), "cmem_").stdout
    newer = pmukit("list", "--machine", grace_hopper_variant(tmp_path, newer_driver),
                   "cmem_").stdout
    assert "cmem_dl_access" in older and "cmem_dl_access" not in newer and "cmem_rd_data" in newer
