"""`pmukit explain`, and through it what names resolve to."""
import re

import pytest

from harness import DEVICES, machine_file, machine_variant, pmukit

BROADWELL = machine_file("broadwell-ep-2s")
GRACE = machine_file("grace-hopper-4s")


def explain(*args, machine=BROADWELL, **options):
    return pmukit("explain", "--machine", machine, *args, **options)


def cards(*args, **options):
    return explain("--format", "json", *args, **options).rows()


def card(*args, **options):
    (only,) = cards(*args, **options)
    return only


def test_an_event_has_its_encoding_source_and_errata():
    text = explain("MEM_LOAD_UOPS_RETIRED.L3_HIT").stdout
    for fact in ["Encoding +cpu/event=0xd1,umask=0x4/", "Opened as +type=4 config=0x4d1",
                 r"Source +Linux \d", "Model +broadwellx", r"Version +v\d+", "Errata +BDM100"]:
        assert re.search(f"^  {fact}", text, re.MULTILINE), fact


def test_a_hybrid_event_is_shown_for_each_kind_of_core():
    both = cards("BACLEARS.ANY", machine=machine_file("alderlake"))
    assert [row["encoding"] for row in both] == ["cpu_atom/event=0xe6,umask=0x1/",
                                                 "cpu_core/event=0x60,umask=0x1/"]
    assert card("BACLEARS.ANY", "--cputype", "atom", machine=machine_file("alderlake")) == both[0]


def test_generic_and_sysfs_names_and_pmus():
    assert card("cycles")["encoding"] == "cpu/event=0x3c/"
    read = card("cas_count_read")
    assert (read["opened_as"], read["unit"], read["scale"]) == ("config=0x304", "MiB", 64 / 2**20)
    box = card("qpi", machine=BROADWELL)
    assert box["pmu"] == "uncore_qpi_0, uncore_qpi_1" and "event = config:0-7,21" in box["fields"]


def test_a_metric_is_expanded_for_this_machine_and_target():
    wide = card("-a", "tma_frontend_bound")
    assert "tma_info_thread_slots" in wide["formula"]
    assert wide["expanded"] == ("IDQ_UOPS_NOT_DELIVERED.CORE / "
                                "(4 * (CPU_CLK_UNHALTED.THREAD_ANY / 2))")
    assert "CPU_CLK_UNHALTED.THREAD_ANY = cpu/event=0x3c,any=0x1/" in wide["events"]
    assert (wide["level"], wide["unit"], wide["range"]) == (1, "%", "0 to 100")
    assert "THREAD_ANY" not in card("tma_frontend_bound")["expanded"]
    assert "tma_retiring" in card("topdownl1")["metrics"].split()


def test_corrections_show_in_what_uses_them():
    own = card("tma_info_system_core_frequency")
    assert "was: " in own["corrections"] and "seconds_counted" in own["formula"]
    mine = card("--define", "mine = UNC_Q_RxL_FLITS_G1.DRS_DATA * 8")
    assert "qpi-ninth-bit" in mine["corrections"] and "event=0x102" in mine["events"]


def test_an_old_name_gives_the_present_one():
    assert card("L2MPKI")["present_name"] == "tma_info_memory_l2mpki"


def test_unconfirmed_facts():
    assert "withdrew" in card("cmem_dl_access", machine=GRACE)["unconfirmed"]
    assert "withdrew" in card("--define", "x = cmem_dl_access", machine=GRACE)["unconfirmed"]


def test_a_look_up_with_no_state_is_flagged():
    assert "counts nothing" in card("UNC_C_LLC_LOOKUP.DATA_READ")["caveat"]
    assert "caveat" not in card("cbox/UNC_C_LLC_LOOKUP.DATA_READ,filter_state=0x7f/")


def without(prefix, folder):
    def change(files):
        for path in [path for path in files if path.startswith(f"{DEVICES}/{prefix}")]:
            del files[path]
    return machine_variant("broadwell-ep-2s", folder / "variant", change)


def test_an_event_whose_pmu_is_missing_is_still_explained(tmp_path):
    row = card("UNC_Q_RxL_FLITS_G1.DRS_DATA", machine=without("uncore_qpi", tmp_path))
    assert row["unavailable"].endswith("the PMU uncore_qpi, which this machine does not have")
    assert row["encoding"] == "uncore_qpi/event=0x102,umask=0x8/"


@pytest.mark.parametrize("typed, meant", [
    ("inst_retird.any", "inst_retired.any"), ("tma_retirng", "tma_retiring"),
    ("TopdonwL1", "TopdownL1"), ("cpu/umsak=1/", "umask"), ("uncore_imk/event=1/", "uncore_imc")])
def test_a_misspelt_name_gets_suggestions(typed, meant):
    result = explain("cycles", typed, status=129)
    assert f"did you mean {meant}" in result.stderr and not result.stdout


@pytest.mark.parametrize("event, config1", [
    ("nvidia_pcie_pmu_0/rd_bytes_loc/", 0x3ff), ("nvidia_pcie_pmu_0/rd_bytes_loc,root_port=4/", 4),
    ("nvidia_cnvlink_pmu_0/event=0x0/", 0xf), ("nvidia_cnvlink_pmu_0/event=0,rem_socket=0xE/", 14)])
def test_no_filter_means_all(event, config1):
    assert card(event, machine=GRACE)["opened_as"].endswith(f" config1={config1:#x}")


def test_a_driver_with_no_port_field(tmp_path):
    def with_port(files):
        for path in [path for path in files if re.search(r"c2c._pmu_./type", path)]:
            files[path.replace("/type", "/format/port")] = "config1:0-1"

    def without_port(files):
        for path in [path for path in files if path.endswith("/format/port")]:
            del files[path]
    old = machine_variant("grace-hopper-4s", tmp_path / "old", without_port)
    new = machine_variant("grace-hopper-4s", tmp_path / "new", with_port)
    event = "nvidia_nvlink_c2c0_pmu_0/event=0x0,port={}/".format
    assert "config1" not in card(event(3), machine=old)["opened_as"]
    assert "Linux 6.14" in explain(event(1), machine=old, status=129).stderr
    assert card(event(1), machine=new)["opened_as"].endswith("config1=0x1")
    assert "too large" in explain(event(4), machine=new, status=129).stderr
    empty = explain("--format", "json", event(0), machine=new)
    assert "config1=0x3" in empty.stdout and "empty port mask" in empty.stderr


def test_a_missing_driver_is_named(tmp_path):
    bare = without("uncore", tmp_path)
    assert "modprobe intel_uncore" in card("UNC_M_CAS_COUNT.RD", machine=bare)["unavailable"]


def test_an_unknown_cpu_keeps_its_generic_and_sysfs_names(tmp_path):
    def change(files):
        files["/proc/cpuinfo"] = files["/proc/cpuinfo"].replace(": 79", ": 254")
    future = machine_variant("broadwell-ep-2s", tmp_path / "future", change)
    assert len(cards("cycles", "cas_count_read", machine=future)) == 2
    assert "catalog update" in explain("l1d.replacement", machine=future, status=129).stderr
