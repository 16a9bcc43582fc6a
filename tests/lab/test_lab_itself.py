"""The lab is sound: Linux's own perf reads back the traffic sent, and falls into the known traps.

Without the traps, the tests that pmukit avoids them could not fail.
"""
from guests import CN10K, ODYSSEY, Guest

PERF = "perf stat -a -x';' --log-fd 1"


def counts(run):
    return [int(line.split(";")[0]) for line in run.stdout.splitlines() if ";" in line]


@Guest("grace").runs(f"""
    p=nvidia_pcie_pmu_0
    {PERF} -e $p/rd_bytes_loc,root_port=5/,$p/rd_bytes_loc/,$p/cycles/ sh -ec "
        traffic add $p 0 1 0; traffic add $p 0 10 1; traffic add $p 0 100 2
        traffic add $p 0x100000000 5000000000"
""")
def test_an_unset_grace_filter_counts_nothing_on_the_older_driver(run):
    assert counts(run) == [101, 0 if run.kernel == "6.12" else 111, 5000000000]


@Guest("thunderx2").runs(f"""
    c=uncore_ccpi2_0 d=uncore_dmc_0 l=uncore_l3c_1
    {PERF} -e $c/req_pktsent/,$l/read_hit/,$d/read_txns/,$d/data_transfers/ sh -ec "
        traffic add $c 0x3d 5000000000; traffic add $l 0x17 100
        traffic add $d 0xf 100; traffic add $d 0xd 100"
""")
def test_the_thunderx2_driver_multiplies_up(run):
    assert counts(run) == [5000000000, 1600, 800, 200]


@CN10K.runs(f"""
    mkfifo /tmp/perf-control /tmp/perf-ack
    {PERF} -e tad/tad_hit_any/ --control fifo:/tmp/perf-control,/tmp/perf-ack sh -ec '
        tell() {{ echo $1 >/tmp/perf-control; read -r _ </tmp/perf-ack; }}
        traffic add tad 0x1f 100; tell disable; tell enable; traffic add tad 0x1f 7'
""", also=ODYSSEY)
def test_a_restart_loses_the_tad_count(run):
    assert counts(run) == [28]
