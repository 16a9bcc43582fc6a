"""CPUs that go offline and come back, and drivers that are unloaded."""
import pytest
from guests import CN10K, ODYSSEY, Guest
from workloads import values

GRACE = Guest("grace")
STAT, TRAFFIC = "pmukit stat --format json", "pmukit traffic --format json"
CPU = """
echo 'echo $2 >/sys/devices/system/cpu/cpu$1/online' >/usr/bin/cpu; chmod +x /usr/bin/cpu
trap 'for n in 0 1 2 3; do cpu $n 1; done' EXIT
owner() { cat /sys/bus/event_source/devices/$1/cpumask; }
"""


def assert_right_or_flagged(row, expected):
    assert row["value"] == expected or (row["quality"] == "unavailable" and row["reason"]), row


@GRACE.runs(CPU + f"""
p=nvidia_scf_pmu_1
cpu $(owner $p) 0
{TRAFFIC} traffic add $p 0x1a5 100
""")
def test_a_pmu_is_followed_to_its_new_cpu(run):
    assert [row["bytes"] for row in run.rows(name="cpu_memory_read")] == [0, 3200]


@GRACE.runs(CPU + f"""
cpu 2 0; cpu 3 0
{TRAFFIC} traffic add nvidia_scf_pmu_0 0x1a2 100
{STAT} -a -e nvidia_scf_pmu_1/cmem_rd_data,name=gone/ true || :
""")
def test_a_socket_with_no_cpu_online(run):
    assert [row["bytes"] for row in run.rows(name="cpu_remote_read")] == [3200]
    assert all(value is None for value in values(run, "gone")) and "offline" in run.output


@GRACE.runs(CPU + f"""
p=nvidia_scf_pmu_1; n=$(owner $p)
{TRAFFIC} sh -ec "traffic add $p 0x1a5 100; traffic add nvidia_scf_pmu_0 0x1a5 1; cpu $n 0
                  traffic add $p 0x1a5 20; cpu $n 1; traffic add $p 0x1a5 3"
""")
def test_graces_counting_cpu_goes_offline_and_comes_back(run):
    undisturbed, moved = run.rows(name="cpu_memory_read")
    assert (undisturbed["bytes"], undisturbed["quality"]) == (32, "exact")
    assert_right_or_flagged({**moved, "value": moved["bytes"]}, 32 * 123)


@Guest("thunderx2").runs(CPU + f"""
c=uncore_ccpi2_1; n=$(owner $c)
{STAT} -a -e $c/req_pktsent,name=a/,$c/data_pktsent,name=b/,uncore_dmc_1/read_txns,name=c/ sh -ec "
    add() {{
        traffic add $c 0x3d \\$1; traffic add $c 0x105 \\$1; traffic add uncore_dmc_1 0xf \\$1
    }}
    add 100; cpu $n 0; add 20; cpu $n 1; add 3"
""")
def test_thunderx2s_counting_cpu_goes_offline_and_comes_back(run):
    for name, expected in ("a", 123), ("b", 123), ("c", 8 * 123):
        assert_right_or_flagged(run.row(name), expected)


@CN10K.runs(CPU + f"""
n=$(owner tad)
{STAT} -a -e tad_hit_any sh -ec "
    traffic add tad 0x1f 3; cpu $n 0; traffic add tad 0x1f 20; cpu $n 1; traffic add tad 0x1f 100"
""", also=ODYSSEY)
def test_the_tad_count_that_hotplug_loses_is_not_passed_off_as_whole(run):
    assert_right_or_flagged(run.row("tad_hit_any"), 4 * 123)


@GRACE.runs(CPU + f"""
{STAT} -a -A -e cpu-clock,cycles sh -ec 'sleep 0.3; cpu 1 0; sleep 0.3; cpu 1 1; sleep 1'
""")
def test_a_cpu_that_was_offline_is_not_shown_as_fully_counted(run):
    for name in "cpu-clock", "cycles":
        assert run.row(name, scope="CPU0")["quality"] == "exact"
        assert run.row(name, scope="CPU1")["quality"] != "exact"


@GRACE.runs(CPU + f"""
{STAT} -a -A -I 200 -e cpu-clock sh -ec 'sleep 0.5; cpu 1 0; sleep 0.5; cpu 1 1; sleep 2'
""")
def test_intervals_go_on_while_a_cpu_is_offline(run):
    for row in run.rows(name="cpu-clock", scope="CPU1"):
        assert row["quality"] != "exact" or row["value"] > 0 or row["duration"] < 0.01, row
    assert any(row["quality"] != "exact" for row in run.rows(name="cpu-clock", scope="CPU1"))
    assert {row["quality"] for row in run.rows(name="cpu-clock", scope="CPU0")} == {"exact"}


@Guest("thunderx2").runs(f"""
    trap 'insmod /modules/thunderx2_pmu.ko 2>/dev/null || :' EXIT
    rmmod thunderx2_pmu
    {TRAFFIC} -o /tmp/unloaded true
    {STAT} -a -M memory_bandwidth_total -o /tmp/metric true
    insmod /modules/thunderx2_pmu.ko
    cat /tmp/unloaded /tmp/metric
    {STAT} -a -e read_txns traffic add uncore_dmc_1 0xf 5
""")
def test_an_unloaded_driver_is_named_and_works_once_it_is_back(run):
    rows = run.rows(kind="metric")
    assert run.rows(unit="B/s") and run.rows(name="memory_bandwidth_total")
    assert all(row["value"] is None and "modprobe thunderx2_pmu" in row["reason"] for row in rows)
    assert run.value("read_txns") == 40


@Guest("thunderx2").runs(f"""
    trap 'insmod /modules/thunderx2_pmu.ko 2>/dev/null || :' EXIT
    {STAT} -a -r 2 -e uncore_dmc_0/read_txns,name=reads/ --post 'rmmod thunderx2_pmu || :' \\
        sh -c 'traffic add uncore_dmc_0 0xf 5'
""", status=None)
def test_a_driver_that_goes_between_repeats_does_not_halve_the_mean(run):
    assert "uncore_dmc_0" in run.output or run.rows(name="reads")
    for row in run.rows(name="reads"):
        assert_right_or_flagged(row, pytest.approx(40))
