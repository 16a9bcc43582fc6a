"""Every way of adding up gives the same machine, and every row says what it really covers."""
import re

import pytest
from harness import DEVICES, machine_variant, pmukit

BROADWELL = "broadwell-ep-2s"
MODES = {"--per-socket": 2, "--per-die": 2, "--per-node": 2, "--per-core": 44, "-A": 88}


def stat(*options, machine=BROADWELL, **settings):
    return pmukit("stat", "--format=json", *options, "--", "true", machine=machine, **settings)


def values(run, name):
    return {row["scope"]: row["value"] for row in run.rows(name=name)}


@pytest.fixture(scope="module")
def whole():
    return stat("-a", "-e", "cycles,unc_m_cas_count.rd,power/energy-pkg/", "-M", "uncore_frequency")


@pytest.mark.parametrize("mode", MODES)
def test_the_parts_add_up_and_what_is_shared_is_shown_once(whole, mode):
    run = stat("-a", mode, "-e", "cycles,unc_m_cas_count.rd,power/energy-pkg/", "-M",
               "uncore_frequency")
    assert len(values(run, "cycles")) == MODES[mode]
    for name in "cycles", "unc_m_cas_count.rd", "power/energy-pkg/":
        assert sum(row["value"] for row in run.rows(name=name)) == pytest.approx(whole.value(name))
    assert len(run.rows(name="power/energy-pkg/")) == 2
    if MODES[mode] > 2:
        assert set(values(run, "unc_m_cas_count.rd")) == {"S0", "S1"}
    clocks = list(values(run, "uncore_frequency").values())
    assert len(clocks) == 2
    assert sum(clocks) / 2 == pytest.approx(whole.value("uncore_frequency"))


def test_a_socket_is_not_passed_off_as_the_cpus_or_the_task_asked_for():
    for target, words in (["-C", "3"], "the CPUs asked for"), ([], "the workload"):
        row = stat(*target, "-e", "cycles,unc_m_cas_count.rd").row("unc_m_cas_count.rd")
        assert row["caveat"].startswith("counts the whole") and row["caveat"].endswith(words)


def test_a_metric_never_divides_a_sockets_count_by_a_tasks():
    row = stat("--define", "x = unc_m_cas_count.rd / instructions").row("x")
    assert row["value"] is None and "measure with -a" in row["reason"]


def test_a_metric_is_of_the_widest_scope_among_its_inputs():
    run = stat("-a", "--per-core", "-e", "instructions,unc_m_cas_count.rd", "--define",
               "x = unc_m_cas_count.rd / instructions")
    instructions = sum(value for scope, value in values(run, "instructions").items()
                       if scope.startswith("S1-"))
    assert set(values(run, "x")) == {"S0", "S1"}
    assert values(run, "x")["S1"] == pytest.approx(
        values(run, "unc_m_cas_count.rd")["S1"] / instructions)


def test_socket_ids_are_labels():
    run = stat("-a", "--per-socket", "-e", "cycles,nvidia_scf_pmu/cycles/",
               machine="grace-superchip")
    scopes = [list(values(run, name)) for name in ("cycles", "nvidia_scf_pmu/cycles/")]
    assert scopes[0] == scopes[1] and len(scopes[0]) == 2 and scopes[0] != ["S0", "S1"]


def test_caches_of_each_level(tmp_path):
    def with_caches(files):
        for cpu in range(88):
            folder = f"/sys/devices/system/cpu/cpu{cpu}"
            for level, sharers, number in ((2, "thread_siblings_list", cpu % 44),
                                           (3, "core_siblings_list", cpu % 44 // 22)):
                files.update({f"{folder}/cache/index{level - 2}/{key}": value for key, value in {
                    "level": level, "type": "Unified", "id": number,
                    "shared_cpu_list": files[f"{folder}/topology/{sharers}"]}.items()})
    machine = machine_variant(BROADWELL, tmp_path / "caches.machine", with_caches)
    last = values(stat("-a", "--per-cache", "-e", "cycles", machine=machine), "cycles")
    second = values(stat("-a", "--per-cache=L2", "-e", "cycles", machine=machine), "cycles")
    assert list(last) == ["S0-D0-L3-ID0", "S1-D1-L3-ID22"] and len(second) == 44
    assert sum(last.values()) == sum(second.values())


def test_offline_cpus_have_no_rows(tmp_path):
    def every_second(files):
        files["/sys/devices/system/cpu/online"] = ",".join(map(str, range(0, 88, 2)))
        for path in [path for path in files if re.search(r"/cpu\d*[13579]/(topology|cache)", path)]:
            del files[path]
    machine = machine_variant(BROADWELL, tmp_path / "half.machine", every_second)
    run = stat("-a", "-A", "-e", "cycles", machine=machine)
    assert list(values(run, "cycles")) == [f"CPU{cpu}" for cpu in range(0, 88, 2)]


def test_a_socket_of_several_nodes_is_not_given_to_one(tmp_path):
    def four_nodes(files):
        for path in [path for path in files if "/node/" in path or re.search(r"/node\d", path)]:
            del files[path]
        for node in range(4):
            first = 11 * node
            files[f"/sys/devices/system/node/node{node}/cpulist"] = \
                f"{first}-{first + 10},{first + 44}-{first + 54}"
        files["/sys/devices/system/node/online"] = "0-3"
        assert f"{DEVICES}/power/type" in files
    machine = machine_variant(BROADWELL, tmp_path / "snc.machine", four_nodes)
    run = stat("-a", "--per-node", "-e", "cycles,power/energy-pkg/", machine=machine)
    assert list(values(run, "cycles")) == ["N0", "N1", "N2", "N3"]
    assert list(values(run, "power/energy-pkg/")) == ["S0", "S1"]
    assert "whole socket" in run.row("power/energy-pkg/", scope="S1")["caveat"]


def test_kinds_of_core_merge_to_the_sum_and_have_their_own_clock_rates():
    apart = stat("-a", "-e", "cpu-clock,cycles", machine="alderlake")
    kinds = {row["pmu"]: row for row in apart.rows() if "pmu" in row}
    merged = stat("-a", "--hybrid-merge", "-e", "cycles", machine="alderlake").row("cycles")
    assert merged["value"] == sum(row["value"] for row in kinds.values())
    assert merged["quality"] == "exact"
    for kind, cpus in ("cpu_atom", 8), ("cpu_core", 16):
        assert kinds[kind]["ratio"] == pytest.approx(kinds[kind]["value"] / cpus / 1e9)


def test_repeats_give_the_mean_and_the_standard_error(tmp_path):
    script = f"cd {tmp_path}; n=$(ls | wc -l); touch $n; dd if=/dev/zero of=/dev/null count=1 " \
             "bs=$((1 + 4 * n))M status=none"
    options = ["stat", "--format=json", "-e", "page-faults", "--record", tmp_path / ".runs"]
    mean = pmukit(*options, "-r3", "--", "sh", "-c", script).row("page-faults")
    each = pmukit("compare", "--format=json", tmp_path / ".runs", tmp_path / ".runs")
    each = each.row("page-faults")
    assert mean["runs"] == 3 and mean["value"] == pytest.approx(each["value"])
    assert mean["spread"] == pytest.approx(each["deviation"] / 3 ** 0.5 / mean["value"])
