"""Odyssey's and ThunderX2's PMUs on the real drivers, and the traps of those drivers."""
import chip_facts as facts
import pytest
from chip_facts import CCPI2, DDR, PACKETS, PEM, flows
from guests import CN10K, ODYSSEY, Guest
from workloads import CONTROL, TELL, Known, one_a_socket, sockets_of, values

THUNDERX2 = Guest("thunderx2")
STAT, TRAFFIC = "pmukit stat --format json", "pmukit traffic --format json"
UNITS = {DDR: [f"{DDR}_c200000", f"{DDR}_c2a0000"], PEM: [f"{PEM}_c400000", f"{PEM}_c4a0000"],
         "tad": ["tad"]}
ON_ODYSSEY = Known(lambda pmu, socket: UNITS[pmu] * (socket == 0),
                   lambda count: facts.odyssey_metrics(count, 2))
ON_THUNDERX2 = Known(one_a_socket(2), facts.thunderx2_metrics)


def on_both_tads(script, **options):
    """Linux 6.12 has the driver only for the chip before Odyssey."""
    return CN10K.runs(script, also=ODYSSEY, **options)


def check_metrics(run, scope, expected):
    """The expected values are those of a run of one second."""
    assert run.rows(scope=scope, kind="metric")
    for row in run.rows(scope=scope, kind="metric"):
        is_rate = row["unit"].endswith(("/s", "Hz"))
        assert row["coverage"] == 1
        assert row["value"] * (row["duration"] if is_rate else 1) == pytest.approx(
            expected[row["name"]], rel=0.03 if row["unit"] == "GHz" else 1e-6), row["name"]


@ODYSSEY.runs(ON_ODYSSEY.script("load") + f"{TRAFFIC} sh /tmp/load")
def test_odysseys_map(run):
    (scope,) = sockets_of(run)
    assert flows(run, scope) == facts.odyssey(ON_ODYSSEY.counter(0))[0]
    assert all(row["quality"] == "exact" and row["caveat"] for row in run.rows(unit="B/s"))


@ODYSSEY.runs(ON_ODYSSEY.script("load") + "pmukit stat --iostat --format json sh /tmp/load")
def test_odysseys_pcie_interfaces_apart(run):
    for unit in UNITS[PEM]:
        cells, _ = facts.odyssey(ON_ODYSSEY.counter(0, only=unit))
        del cells["any", "memory"]
        assert flows(run, sockets_of(run)[0], port=unit) == cells


@ODYSSEY.runs(ON_ODYSSEY.script("load")
              + f"{STAT} -a -M odyssey,memory sh -c 'sh /tmp/load; sleep 0.5'")
def test_odysseys_metrics_fit_at_once(run):
    check_metrics(run, "all", facts.odyssey_metrics(ON_ODYSSEY.counter(0), 2))


@ODYSSEY.runs(f"""
    pmukit list | grep tad
    {STAT} -e tad_alloc_dtg,tad_hit_any,tad_tag_rd sh -ec '
        traffic add tad 0x1a 1; traffic add tad 0x1f 20; traffic add tad 0x20 300'
""")
def test_the_kernel_documents_tad_example(run):
    assert "tad_tot_cycle" in run.stdout
    for name, count in ("tad_alloc_dtg", 4), ("tad_hit_any", 80), ("tad_tag_rd", 1200):
        assert run.value(name) == count and "whole machine" in run.row(name)["caveat"]


@ODYSSEY.runs(f"""
    d=mrvl_ddr_pmu_c200000
    {STAT} -a -e ddr_ddr_reads,$d/event=0x65,name=again/ -M memory_bandwidth_read \\
        traffic add $d 0x65 1000
    {STAT} -a -e $d/event=0x1c/ true || echo "refused $?"
""")
def test_a_fixed_ddr_counter_is_shared_and_a_bad_code_is_refused(run):
    assert run.value("ddr_ddr_reads") == run.value("again") == 1000
    assert "refused 129" in run.stdout


@on_both_tads(f"""
    {STAT} -a -e '{{tad_hit_any,tad_tag_rd}}' sh -ec '
        traffic add tad 0x1f 100; traffic add tad 0x20 7'
""")
def test_a_group_of_tad_events(run):
    assert (run.value("tad_hit_any"), run.value("tad_tag_rd")) == (400, 28)


@on_both_tads(TELL + f"""
{STAT} -a -e tad_hit_any {CONTROL} sh -ec '
    traffic add tad 0x1f 100; tell disable; traffic add tad 0x1f 5000; tell enable
    traffic add tad 0x1f 7'
{STAT} -a -e tad_tag_rd -D -1 {CONTROL} sh -ec '
    traffic add tad 0x20 5000; tell enable; traffic add tad 0x20 3; tell disable
    traffic add tad 0x20 5000'
""")
def test_pausing_loses_no_tad_count(run):
    assert (run.value("tad_hit_any"), run.value("tad_tag_rd")) == (428, 12)


@on_both_tads(f"{STAT} -a -r 3 -e tad_hit_any traffic add tad 0x1f 100")
def test_repeats_of_a_tad_count(run):
    assert run.value("tad_hit_any") == 400 and run.row("tad_hit_any")["spread"] == 0


TEN = ",".join(f"tad/event={code},name=e{code}/" for code in range(1, 11))


@on_both_tads(f"""
    {STAT} -a -e {TEN} sh -ec '
        for code in $(seq 10); do traffic add tad $code $code; done; sleep 0.1'
""")
def test_more_tad_events_than_counters(run):
    for code in range(1, 11):
        row = run.row(f"e{code}")
        assert (row["value"], row["quality"]) == (4 * code, "exact")


@on_both_tads(f"""
    for code in $(seq 10); do traffic rate tad $code ${{code}}000000; done
    {STAT} -a -I 500 --interval-count 4 --summary -e {TEN}
""")
def test_more_tad_events_than_counters_with_no_command_to_run_again(run):
    counted = [row for row in run.rows(kind="event") if row["value"] is not None]
    assert len({row["name"] for row in counted}) >= 8
    for row in counted:
        expected = 4e6 * int(row["name"][1:]) * row["duration"]
        assert row["value"] == pytest.approx(expected, rel=0.03), row
    assert all(row["reason"] for row in run.rows(kind="event", value=None))


@THUNDERX2.runs(ON_THUNDERX2.script("load") + f"{TRAFFIC} sh /tmp/load")
def test_thunderx2s_map(run):
    assert len(sockets_of(run)) == 2
    for socket, scope in enumerate(sockets_of(run)):
        count = ON_THUNDERX2.counter(socket)
        assert flows(run, scope) == facts.thunderx2(count)[0]
        assert "multiplies by 8" in run.row("memory_read", scope=scope)["caveat"]
        for kind, code in PACKETS.items():
            row = run.row(f"link_{kind}_write", scope=scope)
            assert (row["count"], row["unit"]) == (count(CCPI2, code), "packets/s")
            assert "bytes" not in row


@THUNDERX2.runs(ON_THUNDERX2.script("load")
                + f"{STAT} -a --per-socket -M thunderx2,memory sh -c 'sh /tmp/load; sleep 0.5'")
def test_thunderx2s_metrics_fit_at_once(run):
    for socket, scope in enumerate(sockets_of(run)):
        sent = ON_THUNDERX2.counter(socket)

        def count(pmu, code):  # the driver turns units of 16 bytes into those of 64
            return sent(pmu, code) // 32 * 8 if (pmu, code) == (facts.DMC, 0xd) else sent(pmu, code)
        check_metrics(run, scope, facts.thunderx2_metrics(count))


@THUNDERX2.runs(TELL + f"""
c=uncore_ccpi2_1
{STAT} -a -e req_pktsent -e data_pktsent,gic_pktsent -M ccpi2_snoops_per_request {CONTROL} sh -ec "
    traffic add $c 0x3d 5000000000; traffic add $c 0x105 1; tell disable; traffic add $c 0x105 70
    tell enable; traffic add $c 0x105 20; traffic add $c 0x12d 3; traffic add $c 0x65 2500000000"
{STAT} -a -r 3 -e snoop_pktsent,$c/gic_pktsent,name=gic/ traffic add $c 0x65 9
""")
def test_ccpi2_events_do_not_disturb_each_other(run):
    names = "req_pktsent", "data_pktsent", "gic_pktsent", "ccpi2_snoops_per_request"
    assert [run.value(name) for name in names] == [5000000000, 21, 3, 0.5]
    assert values(run, "snoop_pktsent") == [9]


NINE = ",".join(f"uncore_ccpi2_0/event={code},name=e{code}/" for code in range(1, 10))


@THUNDERX2.runs(f"""
    {STAT} -a -e {NINE} sh -ec '
        for code in $(seq 9); do traffic add uncore_ccpi2_0 $code $code; done; sleep 0.1'
""")
def test_more_ccpi2_events_than_counters(run):
    assert [run.value(f"e{code}") for code in range(1, 10)] == list(range(1, 10))


@THUNDERX2.runs(f"""
    {STAT} -C 0-3 -A -e read_txns sh -ec '
        traffic add uncore_dmc_0 0xf 1; traffic add uncore_dmc_1 0xf 100'
    {STAT} -a -e uncore_l3c_0/event=0x18/ true || echo "refused $?"
""")
def test_thunderx2_is_neither_multiplied_again_nor_counted_on_each_cpu(run):
    assert values(run, "read_txns") == [8, 800]
    assert "refused 129" in run.stdout
