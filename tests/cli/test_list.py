"""`pmukit list`."""
import csv
import io
import json
import os
import pty
import subprocess
import termios

import pytest

from harness import PMUKIT, command, machine_file, pmukit, run

BROADWELL = machine_file("broadwell-ep-2s")


def listed(*args, machine=BROADWELL, **options):
    return pmukit("list", "--machine", machine, *args, **options)


def names(*args, **options):
    return listed("--raw-dump", *args, **options).stdout.split()


def test_the_layout_is_perfs():
    lines = listed().stdout.splitlines()
    assert f"{'  cpu-cycles OR cycles':53}[Hardware event]" in lines
    assert f"{'  uncore_imc/cas_count_read/':53}[Kernel PMU event]" in lines
    at = lines.index("cache:")
    assert lines[at + 1:at + 3] == ["  l1d.replacement", "       [L1D data line replacements]"]
    assert lines[lines.index("  unc_m_cas_count.rd") + 1].endswith(" Unit: uncore_imc]")
    assert lines.index("Metric Groups:") < lines.index("  tma_retiring")


@pytest.mark.parametrize("word, present, absent", [
    ("hw", "cycles", "cs"), ("sw", "duration_time", "cycles"), ("cache", "LLC-loads", "cycles"),
    ("pmu", "inst_retired.any", "cs"), ("metrics", "tma_retiring", "TopdownL1"),
    ("metricgroups", "TopdownL1", "tma_retiring"), ("INST_RET", "inst_retired.any", "cs"),
    ("l2_*.miss", "l2_rqsts.miss", "l2_rqsts.references"), ("floating", "fp_assist.any", "cs"),
    ("topdownl1", "tma_retiring", "tma_dsb")])
def test_a_word_selects(word, present, absent):
    found = names(word)
    assert present in found and absent not in found


def test_words_add_up_without_repeats():
    assert names("hw", "sw", "hw") == names("hw") + names("sw")


def test_descriptions_and_details():
    name = "unc_q_rxl_flits_g1.drs_data"
    assert listed(name, "--no-desc").stdout == f"uncore interconnect:\n  {name}\n"
    assert "80 bits" not in listed(name).stdout and "80 bits" in listed(name, "-v").stdout
    assert "        uncore_qpi/event=0x102,umask=0x8/\n" in listed(name, "--details").stdout
    assert "[tma_frontend_bound > 0.15]" in listed("tma_frontend_bound", "--details").stdout


def test_deprecated_names_are_listed_on_request():
    alderlake = machine_file("alderlake")
    assert "arith.divider_active" in names("--deprecated", machine=alderlake)
    assert "arith.divider_active" not in names(machine=alderlake)


def test_json_has_perfs_keys_and_corrected_definitions():
    rows = json.loads(listed("-j").stdout)
    events = {row["EventName"]: row for row in rows if "EventName" in row}
    assert events["unc_q_txl_flits_g1.hom_req"]["Encoding"] == "uncore_qpi/event=0x100,umask=0x2/"
    assert events["uncore_imc_4/cas_count_read/"]["ScaleUnit"] == "6.103515625e-05MiB"
    assert events["cpu-cycles"]["EventType"] == "Kernel PMU event"
    assert {key for row in events.values() for key in row} == {
        "Unit", "Topic", "EventName", "EventAlias", "ScaleUnit", "EventType", "BriefDescription",
        "PublicDescription", "Encoding"}
    metrics = {row["MetricName"]: row for row in rows if "MetricName" in row}
    assert metrics["tma_retiring"]["ScaleUnit"] == "100%"
    assert metrics["tma_ports_utilized_1"]["MetricExpr"].endswith(") / tma_info_core_core_clks")
    assert json.loads(listed("-j", "no such thing").stdout) == []


def test_own_formats_have_the_same_rows():
    rows = listed("--format", "json", "imc", "TopdownL1").rows()
    table = list(csv.DictReader(io.StringIO(listed("--format", "csv", "imc", "TopdownL1").stdout)))
    assert [row["name"] for row in rows] == [row["name"] for row in table]
    assert {row["kind"] for row in rows} == {"event", "group", "metric"}


@pytest.mark.parametrize("machine", ["broadwell-ep-2s", "alderlake", "grace-hopper-4s", "odyssey",
                                     "thunderx2-2s"])
def test_every_listed_event_can_be_asked_for(machine):
    path = machine_file(machine)
    every = names("hw", "sw", "cache", "pmu", "--deprecated", machine=path)
    rows = pmukit("explain", "--machine", path, "--format", "json", *every).rows(kind="event")
    assert len(rows) >= len(every) > 100
    assert [row["name"] for row in rows if "unavailable" in row] == []


def test_unit_and_cputype():
    rows = listed("--format", "json", "--unit", "imc").rows()
    assert {row["pmu"][:10] for row in rows if row["kind"] == "event"} == {"uncore_imc"}
    assert "memory_bandwidth_read" in {row["name"] for row in rows}
    assert "tma_retiring" not in {row["name"] for row in rows}
    atom = listed("--format", "json", "--cputype", "atom", machine=machine_file("alderlake")).rows()
    assert {"cpu_atom", "uncore_imc"} <= {row.get("pmu") for row in atom}
    assert "cpu_core" not in {row.get("pmu") for row in atom}
    assert "did you mean uncore_imc" in listed("--unit", "uncore_imx", status=129).stderr


def test_generic_events_that_the_driver_lacks_are_left_out():
    found = pmukit("list", "--raw-dump", "hw", machine="broadwell-ep-2s").stdout.split()
    assert "instructions" in found and "idle-cycles-backend" not in found


def test_chips_of_our_own():
    assert "  tad_hit_any OR tad/tad_hit_any/\n" in listed(machine=machine_file("odyssey")).stdout
    grace = listed("cmem_dl_access", "cycles", machine=machine_file("grace-hopper-4s")).stdout
    assert "[Unconfirmed: NVIDIA withdrew" in grace and "  nvidia_scf_pmu/cycles/\n" in grace
    assert "minion.l2_miss_req" in listed(machine="etsoc1").stdout


def test_a_searched_metric_says_when_it_is_unavailable():
    assert "[Unavailable: needs cstate_pkg" in listed(
        "C7_Pkg_Residency", machine=machine_file("alderlake")).stdout


def test_tracepoints():
    script = 'mount -t tracefs tracefs /sys/kernel/tracing && exec "$@"'
    private = ["unshare", "--mount", "sh", "-c", script, "sh"]
    if run([*private, "true"], status=None).status:
        pytest.skip("needs the right to mount tracefs")
    found = run([*private, *command("list", "--raw-dump", "sched:sched_sw*")]).stdout.split()
    assert "sched:sched_switch" in found and all(name[:14] == "sched:sched_sw" for name in found)
    assert "has no tracepoints" in listed("tracepoint").stderr


def test_a_terminal_gets_wrapped_lines():
    ours, theirs = pty.openpty()
    termios.tcsetwinsize(theirs, (24, 60))
    subprocess.run([PMUKIT, "list", "--machine", BROADWELL, "-v", "unc_q_clockticks"], check=True,
                   stdout=theirs, env={**os.environ, "NO_COLOR": "1"})
    os.close(theirs)
    lines = os.read(ours, 4096).decode().splitlines()
    os.close(ours)
    assert len(lines) > 5 and max(map(len, lines)) <= 60


def test_other_peoples_text_stays_text(tmp_path):
    (tmp_path / "events.json").write_text(json.dumps(
        [{"EventName": "mine", "EventCode": "1", "BriefDescription": '=1\x1b[2J "é"'}]))
    mine = ["--definitions", tmp_path, "mine"]
    assert '[=1\\x1b[2J "é"]' in listed(*mine).stdout
    assert json.loads(listed(*mine, "-j").stdout)[0]["BriefDescription"] == '=1\x1b[2J "é"'
    assert "\"'=1" in listed(*mine, "--format", "csv").stdout


def test_output_and_refusals(tmp_path):
    assert listed("sw", "-o", tmp_path / "out").stdout == ""
    assert (tmp_path / "out").read_text() == listed("sw").stdout
    assert "No space left" in listed("-o", "/dev/full", status=1).stderr
    assert "nothing matches" in listed("zzzz").stderr
    for words, cause in [(["sdt"], "perf list sdt"), (["pfm"], "libpfm4"), (["--tui"], "pager"),
                         (["-j", "--raw-dump"], "only one"), (["--format", "xml"], "'xml'")]:
        assert cause in listed(*words, status=129).stderr
