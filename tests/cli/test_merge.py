"""`report` of several recordings."""
import os
import shutil
import statistics

import pytest
from harness import PMUKIT, command, pmukit, run

BROADWELL = "broadwell-ep-2s"
METRICS = "tma_info_thread_ipc,memory_bandwidth_read,uncore_frequency,tma_retiring"


def as_host(name):
    return ["unshare", "--uts", "sh", "-c", f'hostname {name} && exec "$@"', "sh"]


def report(*words, **options):
    return pmukit("report", "--format=json", *words, **options)


@pytest.fixture(scope="module")
def hosts(tmp_path_factory):
    if run([*as_host("x"), "true"], status=None).status:
        pytest.skip("needs the right to name a host")
    folder = tmp_path_factory.mktemp("hosts")
    for seed in 1, 2, 3:
        run([*as_host(f"node{seed}"),
             *command("stat", "-a", "-e", "inst_retired.any,cpu_clk_unhalted.thread", "-M", METRICS,
                      "--record", folder / "%h", "true", machine=BROADWELL, seed=seed)])
    return sorted(folder.iterdir())


def test_counts_and_rates_add_while_ratios_and_clocks_do_not(hosts):
    merged, parts = report(*hosts), [report(path) for path in hosts]

    def each(name):
        return [part.value(name) for part in parts]
    row = merged.row("inst_retired.any")
    counts = each("inst_retired.any")
    assert (row["value"], row["min"], row["max"]) == (sum(counts), min(counts), max(counts))
    assert row["max_at"] == f"node{counts.index(max(counts)) + 1}" and row["recordings"] == 3
    assert row["mean"] == pytest.approx(statistics.mean(counts))
    assert row["deviation"] == pytest.approx(statistics.stdev(counts))
    assert merged.value("memory_bandwidth_read") == pytest.approx(
        sum(each("memory_bandwidth_read")))
    assert merged.value("tma_info_thread_ipc") == pytest.approx(
        sum(counts) / sum(each("cpu_clk_unhalted.thread")))
    assert merged.value("uncore_frequency") == pytest.approx(
        statistics.mean(each("uncore_frequency")))
    assert min(each("tma_retiring")) <= merged.value("tma_retiring") <= max(each("tma_retiring"))


def test_merged_totals_in_other_views(hosts):
    total = report(*hosts)
    sockets = report("--per-socket", *hosts).rows(name="inst_retired.any")
    assert sum(row["value"] for row in sockets) == total.value("inst_retired.any")
    tree = report("--as=topdown", "--level=1", *hosts)
    assert tree.value("tma_retiring") == total.value("tma_retiring")
    assert f'{total.value("inst_retired.any")},' in pmukit("report", "-x,", *hosts).stdout
    assert "single recording" in report("-I100", *hosts, status=129).stderr


def test_one_recording_never_counts_twice(hosts, tmp_path):
    copy = shutil.copy(hosts[0], tmp_path)
    assert "the same recording" in report(hosts[0], copy, status=1).stderr


def test_a_row_that_some_lack_says_so(hosts, tmp_path):
    pmukit("stat", "-a", "-e", "inst_retired.any", "-M", "tma_retiring", "--record", tmp_path / "r",
           "true", machine="broadwell-ep-1s-smtoff")
    merged = report(*hosts, tmp_path / "r")
    assert "only 3 of the 4" in merged.row("memory_bandwidth_read")["caveat"]
    row = merged.row("tma_retiring")
    assert row["value"] is None and "formula" in row["reason"] and row["recordings"] == 4


def mpirun(ranks, *words):
    if not shutil.which("mpirun"):
        pytest.skip("needs Open MPI")
    allowed = ["--allow-run-as-root"] if os.geteuid() == 0 else []
    return run(["mpirun", *allowed, "--oversubscribe", "--mca", "plm", "isolated", "--mca",
                "oob_tcp_if_include", "lo", "-n", ranks, PMUKIT, "stat", "--quiet", *words])


def test_the_outlier_among_mpi_ranks_is_named(tmp_path):
    work = "dd if=/dev/zero of=/dev/null count=1 status=none " \
           "bs=$((OMPI_COMM_WORLD_RANK == 2 ? 1 : 0))001K conv=swab"
    mpirun(4, "-e", "page-faults", "--record", tmp_path / "rank%r", "--", "sh", "-c", work)
    files = sorted(tmp_path.iterdir())
    assert [path.name for path in files] == ["rank0", "rank1", "rank2", "rank3"]
    row = report(*files).row("page-faults")
    assert row["value"] == sum(report(path).value("page-faults") for path in files)
    assert row["outlier"].startswith("rank 2 on ") and row["outlier_file"] == str(files[2])
    assert "The outlier is rank 2 on" in pmukit("report", *files).stdout
    assert "outlier" not in report(*files[:2], files[3]).row("page-faults")


def test_ranks_that_watch_the_same_cpus_do_not_count_them_twice(tmp_path):
    meet = f"touch {tmp_path}/.$OMPI_COMM_WORLD_RANK; " \
           f"until [ -e {tmp_path}/.0 -a -e {tmp_path}/.1 ]; do sleep 0.01; done; sleep 0.1"
    mpirun(2, "-a", "-e", "cpu-clock", "--record", tmp_path / "%r", "--", "sh", "-c", meet)
    row = report(tmp_path / "0", tmp_path / "1").row("cpu-clock")
    assert row["value"] <= row["max"] and "only once" in row["caveat"]
