"""Grace's five kinds of PMU, on the real driver."""
from pathlib import Path

import chip_facts as facts
import pytest
from chip_facts import C2C0, CNVLINK, PCIE, flows, link
from guests import Guest
from workloads import Known, one_a_socket, sockets_of, values

GRACE, GRACE_4S, SUPERCHIP = Guest("grace"), Guest("grace-4s"), Guest("superchip")
STAT, TRAFFIC = "pmukit stat --format json", "pmukit traffic --format json"
TWO = Known(one_a_socket(2), facts.grace_hopper)
FOUR = Known(one_a_socket(4), facts.grace_hopper)
PAIR = Known(one_a_socket(2), facts.superchip)
HERE, THERE = "memory+gpu-memory", "remote-memory+remote-gpu-memory"


def check_map(run, known, recipe, sockets):
    assert len(sockets_of(run)) == sockets
    for socket, scope in enumerate(sockets_of(run)):
        assert (flows(run, scope), flows(run, scope, total=True)) == recipe(known.counter(socket))
    for row in run.rows(unit="B/s"):
        assert (row["quality"], row["coverage"]) == ("exact", 1)
        assert row["value"] == pytest.approx(row["bytes"] / row["duration"], rel=1e-6)


@GRACE.runs(TWO.script("load") + f"{TRAFFIC} -- sh /tmp/load")
def test_every_cell_of_two_sockets(run):
    check_map(run, TWO, facts.grace_hopper, 2)


@GRACE_4S.runs(FOUR.script("load") + f"{TRAFFIC} -- sh /tmp/load")
def test_every_cell_of_four_sockets(run):
    check_map(run, FOUR, facts.grace_hopper, 4)


@SUPERCHIP.runs(PAIR.script("load") + f"{TRAFFIC} -- sh /tmp/load")
def test_every_cell_of_the_superchip(run):
    check_map(run, PAIR, facts.superchip, 2)


@GRACE.runs(TWO.script("load") + f"""
for port in 0 1 2 3 4 5 6 7 8 9 0,2-3 0x280; do
    {TRAFFIC} --from pcie --root-port $port -- sh /tmp/load
done""")
def test_each_root_port_and_lists_of_them(run):
    for socket, scope in enumerate(sockets_of(run)):
        count = TWO.counter(socket)
        for port, mask in [*((str(n), 1 << n) for n in range(10)), ("0,2-3", 0xd), ("7,9", 0x280)]:
            assert flows(run, scope, port=port) == {
                ("pcie", HERE): link(count, PCIE, 0, mask=mask),
                ("pcie", THERE): link(count, PCIE, 1, mask=mask)}


@GRACE_4S.runs(FOUR.script("load") + f"""
for socket in 0 1 2 3; do
    {TRAFFIC} --from remote-device --per-port --rem-socket $socket -- sh /tmp/load
done""")
def test_each_remote_socket(run):
    scopes = sockets_of(run)
    assert len(run.rows(unit="B/s")) == 4 * 3 * 2
    for socket, scope in enumerate(scopes):
        for peer in set(range(4)) - {socket}:
            assert flows(run, scope, port=str(peer), peer=scopes[peer]) == {
                ("remote-device", HERE): link(FOUR.counter(socket), CNVLINK, 0, 1, mask=1 << peer)}


@GRACE.runs(TWO.script("load") + f"{TRAFFIC} --from gpu-ats --to memory --per-port sh /tmp/load")
def test_c2c_is_split_by_port_where_the_driver_can(run):
    ports = {None: 3} if run.kernel == "6.12" else {"0": 1, "1": 2}
    assert {row.get("port") for row in run.rows(unit="B/s")} == set(ports)
    assert ("needs the driver of Linux 6.14" in run.output) == (run.kernel == "6.12")
    for socket, scope in enumerate(sockets_of(run)):
        for port, mask in ports.items():
            assert flows(run, scope, port=port) == {
                ("gpu-ats", "memory"): link(TWO.counter(socket), C2C0, 0, mask=mask)}


@GRACE.runs(f"""
    p=nvidia_pcie_pmu_1
    {STAT} -a -e $p/rd_bytes_loc,name=unset/,$p/rd_bytes_loc,root_port=0,name=zero/ \\
        -e $p/rd_bytes_loc,root_port=5,name=some/,nvidia_cnvlink_pmu_0/event=0,name=remote/ \\
        -e $p/cycles,name=clock/ sh -ec "
        traffic add $p 0 1 0; traffic add $p 0 10 1; traffic add $p 0 100 2; traffic add $p 0 1000 9
        traffic add nvidia_cnvlink_pmu_0 0 7 1; traffic add $p 0x100000000 5000000000"
""")
def test_no_filter_means_all_on_every_kernel(run):
    assert [run.value(name) for name in ("unset", "zero", "some", "remote", "clock")] == \
        [1111, 1111, 101, 7, 5000000000]


DOCUMENTED = Path(__file__).with_name("grace-documented-events.txt")


@Guest("grace-4s", files=(DOCUMENTED,)).runs(f"""
    while read -r event; do
        echo "event $event"
        sh -c '
            (until grep -qs "^73 " /proc/$$/syscall; do # until it waits in ppoll
                 kill -0 $$ 2>/dev/null || exit; sleep 0.02
             done
             for port in 0 1 2 3; do traffic add ${{0%%/*}} 0 $((1 << port)) $port; done
             kill -INT $$) &
            exec pmukit stat -a -x";" -e "$0"' "$event" 2>&1 || echo "status $?"
    done <{DOCUMENTED.name}
""")
def test_the_kernel_documents_examples_end_with_ctrl_c(run):
    events = DOCUMENTED.read_text().split()
    outputs = dict(part.split("\n", 1) for part in run.stdout.split("event nvidia")[1:])
    assert ["nvidia" + name for name in outputs] == events
    for event, output in zip(events, outputs.values()):
        mask = int(event.strip("/").split(",")[1].split("=")[1], 16) if "," in event else None
        if run.kernel == "6.12" and ",port=0x1" in event:
            assert "Linux 6.14" in output and "status 129" in output
        elif "c2c" in event and run.kernel == "6.12":
            assert output.split(";")[0] in ("3", "15"), output  # no filter of the driver's
        else:
            assert output.split(";")[0] == str(mask or (3 if "c2c" in event else 15)), output


@GRACE.runs(f"""
    add='traffic add nvidia_scf_pmu_0 0x1a5 1000; traffic add nvidia_scf_pmu_1 0x1a5 7'
    {STAT} -C 0,1 -e nvidia_scf_pmu/cmem_rd_data,name=two_cpus/ sh -ec "$add"
    {STAT} -C 1 -e nvidia_scf_pmu/cmem_rd_data,name=other_cpu/ sh -ec "$add"
    {STAT} -a -A -e nvidia_scf_pmu/cmem_rd_data,name=each_cpu/ sh -ec "$add"
    {STAT} -a --all-user -e nvidia_scf_pmu/cmem_rd_data,name=user/ sh -ec "$add"
    {STAT} -e cmem_rd_data sh -ec "$add"
""")
def test_a_socket_is_counted_once_however_many_of_its_cpus_are_asked_for(run):
    assert values(run, "two_cpus") == values(run, "other_cpu") == [1000]
    assert values(run, "each_cpu") == [1000, 7]
    assert run.value("cmem_rd_data") == 1007 and "whole" in run.row("cmem_rd_data")["caveat"]
    assert run.value("user") in (None, 1007)


@GRACE.runs(f"{STAT} -a -e cycles traffic")
def test_bare_cycles_leaves_the_uncore_cycle_counters_alone(run):
    assert run.value("cycles") > 0 and "nvidia" not in run.stdout


@GRACE.runs(f"""
    p=nvidia_scf_pmu_1
    traffic rate $p 0x100000000 2000000000
    load="traffic add $p 0x1a7 300000; traffic add $p 0x1a6 1000; traffic add $p 0x1a5 2000
          sleep 1"
    {TRAFFIC} --from cpu --to memory sh -ec "$load"
    {STAT} -a --per-socket -M scf_cmem_read_latency,scf_cmem_read_size,scf_frequency sh -ec "$load"
""")
def test_latency_request_size_and_clock(run):
    idle, busy = sockets_of(run)
    assert run.row("cpu_memory_read", scope=busy)["latency"] == pytest.approx(150, rel=0.05)
    assert run.row("cpu_memory_read", scope=idle)["latency"] is None
    assert run.value("scf_cmem_read_latency", scope=busy) == pytest.approx(150, rel=0.05)
    assert run.value("scf_frequency", scope=busy) == pytest.approx(2, rel=0.05)
    assert run.value("scf_cmem_read_size", scope=busy) == 64


@GRACE.runs(TWO.script("load") + f"{TRAFFIC} -I 50 --summary sh -c 'for n in 1 2 3; "
            "do sh /tmp/load; sleep 0.1; done'", kernels=("6.12",))
def test_intervals_lose_and_repeat_nothing(run):
    for socket, scope in enumerate(sockets_of(run)):
        *intervals, summary = run.rows(name="cpu_memory_read", scope=scope)
        expected = 3 * facts.fabric(TWO.counter(socket), "cmem")[0]
        assert len(intervals) > 1
        assert sum(row["bytes"] for row in intervals) == summary["bytes"] == expected


@GRACE.runs(TWO.script("load") + """
eval "$(pmukit traffic --explain | grep '^ *perf stat') -x';' --log-fd 1 sh /tmp/load"
""")
def test_the_explained_perf_line_counts_the_same(run):
    lines = [line.split(";") for line in run.stdout.splitlines()]
    counts = [int(line[2]) for line in lines if "rd_bytes_loc,root_port" in line[4]]
    assert counts == [TWO.counter(socket)(PCIE, facts.RD_BYTES) for socket in (0, 1)]
    assert all(line[6] == "100.00" for line in lines), "it all fits at once"


@GRACE.runs(TWO.script("load") + "pmukit stat --iostat=3 --format json sh /tmp/load",
            kernels=("6.12",))
def test_iostat_adds_local_and_remote(run):
    for socket, scope in enumerate(sockets_of(run)):
        assert list(flows(run, scope, port="3").values()) == \
            [link(TWO.counter(socket), PCIE, 0, 1, mask=8)]


@GRACE.runs(f"su nobody -c '{TRAFFIC} true'", status=None)
def test_without_permission_the_setting_is_named(run):
    assert "perf_event_paranoid" in run.output
    assert all(row["value"] is None for row in run.rows(unit="B/s"))
