"""pmukit traffic and stat --iostat, on the pretend machines."""
import csv
import json
import re
import shlex

import chip_facts as facts
import pytest
from chip_facts import C2C0, C2C1, CNVLINK, PCIE, SCF, flows, link
from harness import DEVICES, machine_file, machine_variant, pmukit
from pretend_counts import (counters, drop, first_socket_only, grace_hopper_variant, newer_driver,
                            offline_cpus)

HOPPER, SUPERCHIP = "grace-hopper-4s", "grace-superchip"
HERE, THERE = "memory+gpu-memory", "remote-memory+remote-gpu-memory"


def traffic(machine, *words, **options):
    return pmukit("traffic", "--format=json", *words, "--", "true", machine=machine, **options)


def explain(machine, *words, **options):
    path = machine_file(machine) if isinstance(machine, str) else machine
    return pmukit("traffic", "--explain", "--machine", path, *words, **options)


def check_map(machine, recipe, sockets, quality=("exact",)):
    run = traffic(machine, multiplex=True)
    counts = counters(machine, recipe)
    assert {row["scope"] for row in run.rows(unit="B/s")} == set(counts) and len(counts) == sockets
    for scope, count in counts.items():
        for got, expected in zip((flows(run, scope), flows(run, scope, total=True)), recipe(count)):
            assert got.keys() == expected.keys()
            for cell in got:
                assert got[cell] == pytest.approx(expected[cell], rel=1e-6 if quality[1:] else 0)
    for row in run.rows(unit="B/s"):
        assert row["quality"] in quality and row["value"] == pytest.approx(row["bytes"])
    return run, counts


def broadwell(count):
    def pcie(opcode, thread_filter=0):
        return 64 * count("uncore_cbox", 0x135 | bool(thread_filter) << 19,
                          opcode << 52 | thread_filter)
    extended = 1 << 21
    return {("any", "memory"): (64 * count("uncore_imc", 0x304), 64 * count("uncore_imc", 0xc04)),
            ("socket", "other-sockets"): (8 * count("uncore_qpi", extended | 0x802) +
                                          8 * count("uncore_qpi", extended | 0x403),
                                          8 * count("uncore_qpi", 0x200)),
            ("pcie", "any-memory"): (pcie(0x19e), pcie(0x1c8, 0x3e) + pcie(0x180, 0x3e))}, {}


@pytest.mark.parametrize("machine, recipe, sockets", [
    (HOPPER, facts.grace_hopper, 4), (SUPERCHIP, facts.superchip, 2), ("odyssey", facts.odyssey, 1),
    ("thunderx2-2s", facts.thunderx2, 2)])
def test_every_cell_fits_at_once_and_is_right(machine, recipe, sockets):
    check_map(machine, recipe, sockets)


@pytest.mark.parametrize("change, recipe, sockets", [
    (newer_driver, facts.grace_hopper, 4), (first_socket_only, facts.lone_grace_hopper, 1),
    (offline_cpus, facts.grace_hopper, 3)])
def test_variants_of_grace_hopper(change, recipe, sockets, tmp_path):
    check_map(grace_hopper_variant(tmp_path, change), recipe, sockets)


def test_broadwell_whose_pcie_opcodes_take_turns():
    run, counts = check_map("broadwell-ep-2s", broadwell, 2, quality=("exact", "scaled"))
    metrics = pmukit("stat", "-a", "--per-socket", "--format=json", "-M", "memory_bandwidth_read,"
                     "memory_bandwidth_write,memory_bandwidth_total", "true",
                     machine="broadwell-ep-2s")
    for scope, count in counts.items():
        assert run.row("memory_read", scope=scope)["quality"] == "exact"
        for name, value in facts.memory_metrics(*broadwell(count)[0]["any", "memory"]).items():
            assert metrics.value(name, scope=scope) == pytest.approx(value)


def test_one_socket_has_no_link():
    assert {row["route"] for row in traffic("broadwell-ep-1s-smtoff").rows(unit="B/s")} == \
        {"memory", "pcie_inbound"}


def test_a_link_counted_in_packets_is_shown_in_packets():
    run = traffic("thunderx2-2s")
    for scope, count in counters("thunderx2-2s", facts.thunderx2_metrics).items():
        for kind, code in facts.PACKETS.items():
            row = run.row(f"link_{kind}_write", scope=scope, unit="packets/s")
            assert row["value"] == row["count"] == count(facts.CCPI2, code) and "bytes" not in row


def latencies(count):
    return {f"{route}_{where}": facts.link_latency(count, pmu, end)
            for route, pmu in (("pcie", PCIE), ("gpu_ats", C2C0), ("gpu_nonats", C2C1))
            for end, where in enumerate(("local", "remote"))} | {
        route: facts.fabric_latency(count, *facts.FABRIC[target][2:4]) for route, target in
        (("cpu_memory", "cmem"), ("cpu_gpu_memory", "gmem"), ("cpu_remote", "remote"))} | {
        "remote_device": facts.link_latency(count, CNVLINK, 0)}


@pytest.mark.parametrize("words, routes", [
    ((), {"pcie_local", "gpu_ats_local", "gpu_nonats_local", "remote_device"}),
    (("--from=cpu", "--to=dram"), {"cpu_memory"}), (("--latency",), set(latencies(lambda *_: 1)))])
def test_latency_where_there_is_room(words, routes):
    run = traffic(HOPPER, *words)
    for scope, count in counters(HOPPER, latencies).items():
        got = {row["route"]: row["latency"] for row in run.rows(scope=scope) if "latency" in row}
        assert got == pytest.approx({route: latencies(count)[route] for route in routes})


def test_each_port_on_the_newer_driver(tmp_path):
    def ports(count):
        return {("pcie", HERE): [link(count, PCIE, 0, mask=1 << bit) for bit in range(10)],
                ("gpu-ats", "memory"): [link(count, C2C0, 0, mask=1 << bit) for bit in range(2)],
                ("gpu-nonats", THERE): [link(count, C2C1, 1, mask=1 << bit) for bit in range(2)],
                ("remote-device", HERE):
                [link(count, CNVLINK, 0, 1, mask=1 << bit) for bit in range(4)]}
    machine = grace_hopper_variant(tmp_path, newer_driver)
    run = traffic(machine, "--per-port")
    counts = counters(machine, ports)
    for socket, (scope, count) in enumerate(counts.items()):
        for cell, expected in ports(count).items():
            if cell[0] == "remote-device":
                expected[socket] = None
            assert [flows(run, scope, port=str(bit)).get(cell) for bit in range(len(expected))] == \
                expected
        assert {row["peer"] for row in run.rows(scope=scope, route="remote_device")} == \
            set(counts) - {scope}
    assert not run.rows(total=True)


def test_the_older_driver_gives_one_combined_row():
    run = traffic(SUPERCHIP, "--per-port", "--from", "remote-pcie")
    assert [row.get("port") for row in run.rows(direction="read")] == [None, None]
    assert "Linux 6.14" in run.output
    assert len(traffic(SUPERCHIP, "--port=0,1", "--from=remote-pcie").rows(direction="read")) == 2


@pytest.mark.parametrize("words", [
    ["--root-port=0,2-3"], ["--root-port=0xD"], ["--select=root_port=3,0,2"],
    ["--root-port=0", "--root-port=2,3"]])
def test_a_filter_as_a_list_or_a_mask(words):
    rows = explain(SUPERCHIP, "--format=json", "--from=pcie", *words).rows(route="pcie_local")
    assert rows[0]["filter"] == "root_port=0xd" and \
        "rd_bytes_loc,root_port=0xd/" in rows[0]["events"]


def test_a_remote_socket_that_is_not_there_is_no_error(tmp_path):
    machine = machine_variant(HOPPER, tmp_path / "m", lambda files: drop(files, r"_pmu_[23]/"))
    assert "rem_socket=0xe" in explain(machine, "--rem-socket=0xE").stdout


def test_a_total_is_shown_only_whole():
    assert {row["route"] for row in traffic(HOPPER, "--root-port=1").rows(total=True)} == \
        {"from_pcie", "from_gpu"}
    assert {row["route"] for row in traffic(HOPPER, "--from=gpu").rows(total=True)} == {"from_gpu"}


@pytest.mark.parametrize("machine, words, routes", [
    (HOPPER, ["--from", "GPU", "--to", "hbm"], {"gpu_nonats_local"}),
    (HOPPER, ["--from=cpu,pcie", "--to=remote"], {"pcie_remote", "cpu_remote"}),
    (HOPPER, ["--from=remote"], {"cpu_memory", "cpu_gpu_memory", "remote_device"}),
    ("broadwell-ep-2s", ["--from=cpu", "--to=memory"], {"memory"}),
    ("broadwell-ep-2s", ["--from=pcie"], {"pcie_inbound"}),
    (HOPPER, ["--system=grace-superchip", "--from=remote-pcie"], {"remote_pcie"})])
def test_narrowing(machine, words, routes):
    rows = explain(machine, "--format=json", *words).rows()
    assert {row["route"] for row in rows if "route" in row} == routes


@pytest.mark.parametrize("words, message", [
    (["--from=gpu"], "the sources are pcie, cpu"), (["--to="], "the destinations are"),
    (["--from=remote-pcie", "--to=remote"], "does not apply"), (["--root-port=10"], "only 0-9"),
    (["--root-port=0x0"], "selects nothing"), (["--root-port=a"], "a list such as"),
    (["--root-port=99"], "outside the field"), (["--port=1"], "Linux 6.14"),
    (["--rem-socket=1"], "has this filter"), (["--select=3"], "FIELD=LIST"),
    (["--peak=512"], "needs a rate"), (["--peak=pcie=1Gb/s"], "needs a rate"),
    (["--peak=0GB/s"], "needs a rate"), (["--peak=disk=1GB/s"], "no peak 'disk'"),
    (["--system=zen"], "it can be grace-hopper"), (["-G", "x"], "whole sockets")])
def test_bad_options(words, message):
    assert message in explain(SUPERCHIP, *words, status=129).stderr


def test_a_described_machine_can_only_be_explained():
    assert "--explain" in pmukit("traffic", "--machine", machine_file(HOPPER), status=129).stderr


def test_shares_of_the_peak():
    run = traffic(HOPPER, "--peak", "384 GB/s", "--peak=pcie=1MiB/s")
    for name, peak in (("cpu_memory_read", 384e9), ("gpu_ats_local_write", 450e9),
                       ("pcie_local_read", 2**20)):
        row = run.rows(name=name)[0]
        assert (row["peak"], row["quality"]) == (peak, "exact")
        assert row["share"] == pytest.approx(row["value"] / peak)
    assert "share" not in run.rows(name="remote_device_read")[0]


def test_more_than_a_known_peak_is_impossible(tmp_path):
    (tmp_path / "slow.json").write_text(json.dumps([
        {"Record": "system", "Name": "grace-slow", "Peaks": "c2c=1kB/s"}]))
    row = traffic(HOPPER, "--definitions", tmp_path).rows(name="gpu_ats_local_read")[0]
    assert row["quality"] == "impossible" and row["value"] > 1000


def test_the_table_marks_every_cell_of_the_coverage_table():
    table = pmukit("traffic", "-C0", "true", machine=HOPPER).stdout
    marks = {line.split()[0]: re.findall(r"B/s|[<^] combined|n/a", line)
             for line in table.splitlines() if re.match(r" (pcie|gpu|cpu|remote)", line)}
    number, left, up = "B/s", "< combined", "^ combined"
    assert marks == {"pcie": [number, left, number, left], "gpu-ats": [number, "n/a", number, left],
                     "gpu-nonats": [number, left, number, left],
                     "cpu": [number, number, number, left],
                     "remote-cpu": [up, up, "n/a", "n/a"],
                     "remote-device": [number, left, "n/a", "n/a"]}
    assert "units of the gmem events are assumed" in table and "--latency" in table


def test_csv_intervals_and_other_events():
    run = pmukit("traffic", "--format=csv", "-I10", "--interval-count=2", "-e", "scf_cache",
                 machine=SUPERCHIP)
    rows = list(csv.DictReader(run.stdout.splitlines()))
    assert len({row["time"] for row in rows}) == 2
    assert sum(row["name"] == "scf_cache" for row in rows) == 2 * 2
    assert sum(row["route"] == "cpu_memory" for row in rows) == 2 * 2 * 2
    assert "scf_cache" in pmukit("traffic", "-e", "scf_cache", "true", machine=SUPERCHIP).stdout


def test_explain_gives_a_perf_line_that_opens_the_same(tmp_path):
    text = explain(HOPPER).stdout
    for part in (f"{SCF}_3 (S7020)", "root_port=0x3ff", "32 * cmem_rd_data", "Does not apply",
                 "a remote GPU from a remote PCIe device"):
        assert part in text
    words = shlex.split(re.search(r"perf (stat .*)", text)[1])
    pmukit(*words, "true", machine=HOPPER, log=tmp_path / "stat")
    traffic(HOPPER, log=tmp_path / "traffic")

    def opened(log):
        lines = (tmp_path / log).read_text().splitlines()
        return sorted(line.split("\t")[:3] for line in lines if line.endswith("y"))
    assert opened("stat") == opened("traffic") and len(opened("stat")) == 4 * (4 * 7 + 6)


@pytest.mark.parametrize("machine, pmus, module", [
    (SUPERCHIP, "nvidia_", "nvidia_cspmu"), ("thunderx2-2s", "uncore_", "thunderx2_pmu"),
    ("broadwell-ep-2s", "uncore_", "intel_uncore"), ("odyssey", "mrvl_", "marvell_")])
def test_a_missing_driver_is_named(machine, pmus, module, tmp_path):
    variant = machine_variant(machine, tmp_path / "m",
                              lambda files: drop(files, f"{DEVICES}/{pmus}"))
    rows = traffic(variant).rows(kind="metric")
    assert rows and all(row["quality"] == "unavailable" and module in row["reason"] and
                        row["value"] is None and row.get("bytes") is None for row in rows)


def test_a_pmu_missing_on_one_socket_is_unavailable_there(tmp_path):
    variant = machine_variant(SUPERCHIP, tmp_path / "m", lambda files: drop(files, "pcie_pmu_1/"))
    run = traffic(variant)
    for name in "pcie_local_read", "into_socket_read":
        assert [row["quality"] for row in run.rows(name=name)] == ["exact", "unavailable"]


def test_without_permission_nothing_is_zero():
    rows = traffic(SUPERCHIP, unprivileged=True).rows(unit="B/s")
    assert rows and all(row["value"] is None and row["reason"] for row in rows)


def test_an_unknown_system_lists_its_pmus():
    message = explain("alderlake", status=1).stderr
    assert "uncore_imc" in message and "add-a-chip.md" in message


def test_iostat_on_grace():
    def ports(count):
        return [link(count, PCIE, 0, 1, mask=1 << bit) for bit in (0, 9)]
    lines = pmukit("stat", "--iostat=0,9", "-x,", "true", machine=SUPERCHIP).stderr.splitlines()
    assert lines[0] == \
        "port,Inbound Read(MB),Inbound Write(MB),Outbound Read(MB),Outbound Write(MB),"
    assert lines[1:] == [f"{scope}-{bit},{read / 2**20:.0f},{written / 2**20:.0f},,,"
                         for scope, count in counters(SUPERCHIP, ports).items()
                         for bit, (read, written) in zip((0, 9), ports(count))]


def test_iostat_says_when_it_is_scaled():
    run = pmukit("stat", "--iostat", "-j", "true", machine=SUPERCHIP, multiplex=True)
    assert len(run.rows(quality="scaled")) == 20
    assert "scaled from" in pmukit("stat", "--iostat", "true", machine=SUPERCHIP,
                                   multiplex=True).stderr
    assert ": scaled" in pmukit("stat", "--iostat", "-x,", "true", machine=SUPERCHIP,
                                multiplex=True).stderr


@pytest.mark.parametrize("machine, words, status, message", [
    ("thunderx2-2s", [], 1, "no PCIe counters"), (SUPERCHIP, ["-e", "cycles"], 129, "own events")])
def test_iostat_refusals(machine, words, status, message):
    assert message in pmukit("stat", "--iostat", *words, "true", machine=machine,
                             status=status).stderr
