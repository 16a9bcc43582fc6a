"""The planner: what it groups, what it refuses, and that the kernel can run what it makes."""
import csv
import io
import json
import platform
import random
import sys
from collections import Counter
from pathlib import Path

import pytest

from harness import (DEVICES, SANITIZED, SOURCE, machine_file, machine_variant, on_machine, pmukit,
                     run)

BROADWELL = "broadwell-ep-2s"
MACHINES = sorted(path.stem for path in (SOURCE / "tests/machines").glob("*.machine"))
WATCHDOG = "/proc/sys/kernel/nmi_watchdog"
FOUR = "branches,branch-misses,cache-misses,cache-references"


def levels(deepest):
    return ",".join(f"TopdownL{level}" for level in range(1, deepest + 1))


def plan(machine, *args, **options):
    path = machine if isinstance(machine, Path) or machine == "etsoc1" else machine_file(machine)
    return pmukit("plan", "--machine", path, *args, **options)


def groups(machine, *args, **wanted):
    return plan(machine, "--format", "json", *args).rows(**wanted)


def names(machine, kind, key):
    path = machine if isinstance(machine, Path) else machine_file(machine)
    listed = json.loads(pmukit("list", "--machine", path, "--json", kind).stdout)
    return sorted({entry[key] for entry in listed if key in entry})


def other_cpu(tmp_path, pmu_name, model, vendor="GenuineIntel", family=6, slots=False):
    """The cores of the Broadwell machine, turned into another kind."""
    big_core = machine_file("alderlake").read_text().splitlines()

    def change(files):
        for path in list(files):
            if "/uncore_" in path or slots and "/cpu/events" in path:
                del files[path]
        files[f"{DEVICES}/cpu/caps/pmu_name"] = pmu_name
        files[f"{DEVICES}/cpu/format/frontend"] = "config1:0-23"
        if vendor != "GenuineIntel":
            files[f"{DEVICES}/cpu/format/event"] = "config:0-7,32-35"
        if slots:
            files.update(line.replace("cpu_core", "cpu").split("\t") for line in big_core
                         if "/cpu_core/events/" in line)
        files["/proc/cpuinfo"] = (files["/proc/cpuinfo"].replace(": 79\\n", f": {model}\\n")
                                  .replace("GenuineIntel", vendor)
                                  .replace("family\\t: 6", f"family\\t: {family}"))
    return machine_variant(BROADWELL, tmp_path / "other.machine", change)


OTHER_CPUS = {"skylake": ("skylake", 0x55),
              "sapphire-rapids": ("sapphire_rapids", 0x8f, "GenuineIntel", 6, True),
              "zen4": ("amd", 0x11, "AuthenticAMD", 25)}


@pytest.mark.parametrize("name", MACHINES + list(OTHER_CPUS))
def test_every_plan_for_random_requests_can_be_scheduled(name, tmp_path):
    machine = other_cpu(tmp_path, *OTHER_CPUS[name]) if name in OTHER_CPUS else name
    metrics, events = names(machine, "metric", "MetricName"), names(machine, "pmu", "EventName")
    chance = random.Random(name)
    requests = [["-M", ",".join(metrics)], ["--passes", "-M", ",".join(metrics)]]
    for _ in range(6 if SANITIZED else 24):
        count = min(len(metrics), chance.choice([1, 2, 5, 12, 40]))
        requests.append(["-M", ",".join(chance.sample(metrics, count))] + chance.choice(
            [[], [], ["--passes"], ["--metric-no-merge"], ["--metric-no-group"],
             ["-e", ",".join(chance.sample(events, 6))]]))
    files = [tmp_path / f"{number}.json" for number in range(len(requests))]
    for request, path in zip(requests, files):
        plan(machine, "-a", "--format", "json", "-o", path, *request, "--", "true")
    checked = run([*on_machine(machine, multiplex=True, real_time=True), sys.executable,
                   SOURCE / "tests/cli/schedule_checker.py", *files],
                  env={"HOST": platform.machine()})
    assert int(checked.stdout) > len(requests)


def test_the_checker_rejects_a_group_that_the_watchdog_keeps_from_running(tmp_path):
    calm = machine_variant(BROADWELL, tmp_path / "m", lambda files: files.update({WATCHDOG: "0"}))
    plan(calm, "--format", "json", "-o", tmp_path / "plan", "-e", f"{{cycles,{FOUR}}}")
    checked = run([*on_machine(BROADWELL, multiplex=True, real_time=True), sys.executable,
                   SOURCE / "tests/cli/schedule_checker.py", tmp_path / "plan"], status=1,
                  env={"HOST": platform.machine()})
    assert "do not fit together" in checked.stderr


@pytest.mark.parametrize("deepest, least", [(3, 0.05), (6, 0.02)])
def test_the_least_counted_event_of_top_down(deepest, least):
    planned = groups(BROADWELL, "-a", "-M", levels(deepest), pmu="cpu")
    assert min(group["coverage"] for group in planned) >= least
    rows = pmukit("stat", "-C0", "--format", "json", "-M", levels(deepest), "true",
                  machine=BROADWELL, multiplex=True).rows(kind="metric")
    assert len(rows) >= 29 and min(row["coverage"] for row in rows) >= least


def test_groups_that_take_turns_are_full_and_have_anchors():
    for group in groups(BROADWELL, "-a", "-M", levels(3)):
        assert len(group["anchors"]) == 2 and len(set(group["configs"])) == 6


def test_nothing_is_added_to_events_given_with_e():
    asked = [*FOUR.split(","), "uops_issued.any", "idq.ms_uops"]
    planned = groups(BROADWELL, "-e", ",".join(asked))
    assert [group["events"] for group in planned] == [[name] for name in asked]
    assert [group["coverage"] for group in planned] == pytest.approx([4 / 6] * 6)


def test_the_inputs_of_ratios_share_a_group():
    pairs = [("uops_issued.any", "idq.ms_uops"), ("baclears.any", "ild_stall.lcp"),
             ("l2_rqsts.miss", "l2_rqsts.references"), ("icache.hit", "icache.misses"),
             ("lsd.uops", "idq.mite_uops"), ("l1d.replacement", "resource_stalls.sb")]
    everything = "all = " + "+".join(name for side in zip(*pairs) for name in side)
    ratios = [f"--define=r{n} = {a} / {b}" for n, (a, b) in enumerate(pairs)]
    planned = groups(BROADWELL, "--define", everything, *ratios)
    assert len(planned) == 3
    for pair in pairs:
        assert any(set(pair) <= set(group["events"]) for group in planned)


@pytest.mark.parametrize("members, culprit, cause", [
    (f"{FOUR},uops_issued.any", "uops_issued.any", "4 general counters"),
    (f"cycles,{FOUR}", "cache-references", "NMI watchdog"),
    ("l1d_pend_miss.pending,cycle_activity.stalls_l1d_miss", "cycle_activity.stalls_l1d_miss",
     "only counters"),
    (",".join(f"cpu/event=0xb7,umask=1,offcore_rsp={mask},name=m{mask}/" for mask in (1, 2, 4)),
     "m4", "offcore response register"),
    ("llc_misses.data_read,llc_misses.pcie_read", "llc_misses.pcie_read", "filter register")])
def test_a_group_that_cannot_fit_names_the_member_at_fault(members, culprit, cause):
    message = plan(BROADWELL, "-a", "-e", f"{{{members}}}", status=129).stderr
    assert f"{culprit} does not fit" in message and cause in message
    assert len(groups(BROADWELL, "-a", "-e", f"{{{members}}}:W")) > 1


def test_without_smt_there_are_eight_counters():
    assert len(groups("broadwell-ep-1s-smtoff", "-e", f"{{cycles,{FOUR},uops_issued.any}}")) == 1


def test_one_slots_group_serves_all_metrics_and_waits_for_no_turn():
    led = [group for group in groups("alderlake", "-a", "-M", levels(6), pmu="cpu_core")
           if any("topdown-" in name for name in group["events"])]
    assert len(led) == 1 and ":0x400:" in led[0]["configs"][0] and led[0]["coverage"] == 1


def test_passes_are_as_few_as_the_counters_allow():
    planned = groups(BROADWELL, "-a", "--passes", "-M", levels(6), "--", "true", pmu="cpu")
    uses = Counter(config for group in planned for config in group["configs"])
    general = [config for config in uses if config.split(":")[1] not in ("0xc0", "0x300")]
    assert {uses[config] for config in general} == {1}
    assert max(group["pass"] for group in planned) == -(-len(general) // 4)
    assert {group["coverage"] for group in planned} == {1}


@pytest.mark.parametrize("pretence, size", [({"FAKEPMU_COUNTERS": "2"}, 2),
                                            ({"FAKEPMU_HELD": "1"}, 3)])
def test_the_free_counters_are_found_by_trial(pretence, size):
    options = dict(machine=BROADWELL, multiplex=True, real_time=True, env=pretence)
    planned = pmukit("plan", "--format", "json", "-M", levels(2), **options).rows()
    assert {len(group["events"]) - len(group["anchors"]) for group in planned} == {size}
    rows = pmukit("stat", "--format", "json", "-M", levels(2), "true", **options).rows()
    assert len(rows) >= 12 and all(row["value"] is not None for row in rows)


def test_a_group_that_never_runs_all_the_same_is_said_not_to():
    rows = pmukit("stat", "--format", "json", "-e", "branches", "true", machine=BROADWELL,
                  multiplex=True, env={"FAKEPMU_HELD": "4"}).rows(name="branches")
    assert rows[0]["value"] is None and "never got a counter" in rows[0]["reason"]


def test_a_driver_that_loses_counts_is_never_multiplexed():
    nine = ",".join(f"tad/event={code}/" for code in range(0x1a, 0x23))
    planned = groups("odyssey", "-a", "-e", nine, "--", "true")
    assert [(group["pass"], len(group["events"])) for group in planned] == [(1, 8), (2, 1)]
    text = plan("odyssey", "-a", "-e", nine).stdout
    assert text.count("unavailable") == 1 and "loses counts" in text


def test_launches_of_the_accelerator_are_fewest_and_keep_metrics_whole(tmp_path):
    metrics = "thread0_dcache_miss_rate,thread1_dcache_miss_rate,minion_ipc,icache_miss_rate"
    planned = groups("etsoc1", "-M", metrics + ",tensor_b_wait,tensor_store_bandwidth",
                     "--header", tmp_path / "launches.h", pmu="minion")
    assert len(planned) == 3 and "LAUNCHES 3" in (tmp_path / "launches.h").read_text()
    for metric in metrics.split(",")[:2]:
        assert sum(metric in group["metrics"] for group in planned) == 1


def test_the_table_shows_like_units_once_and_each_metric_s_coverage():
    text = plan(BROADWELL, "-a", "-M", "memory_bandwidth_read," + levels(3)).stdout
    assert text.count("uncore_imc_") == 1 and "more like it" in text and "NMI watchdog" in text
    assert ["tma_dsb", "10.0%"] in [line.split() for line in text.splitlines()]


def test_csv_has_the_same_groups_and_the_command_is_not_run(tmp_path):
    words = ["-M", levels(2), "--", "touch", tmp_path / "ran"]
    rows = csv.DictReader(io.StringIO(plan(BROADWELL, "--format", "csv", *words).stdout))
    assert [row["events"].split() for row in rows] == [
        group["events"] for group in groups(BROADWELL, *words)]
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize("record, complaint", [
    ({"Record": "counters", "Config": "0x1", "Use": "7-40"}, "Use has '7-40'"),
    ({"Record": "counters", "Config": "x", "Use": "1"}, "Config has 'x'"),
    ({"Record": "register", "Config": "0x1"}, "needs Register"),
    ({"Record": "pmu", "Counters": "many"}, "Counters is 'many'")])
def test_a_faulty_record_is_named(record, complaint, tmp_path):
    (tmp_path / "mine.json").write_text(json.dumps([{"Name": "cpu", **record}]))
    refused = plan(BROADWELL, "--definitions", tmp_path, "-e", "cycles", status=129)
    assert complaint in refused.stderr


def test_too_many_events_to_pack_are_refused():
    many = ",".join(f"r{code:x}" for code in range(0x1000001, 0x1000001 + 2049))
    assert "limit is 2048" in plan(BROADWELL, "--passes", "-e", many, status=129).stderr


def test_an_input_takes_the_count_of_cycles_where_that_avoids_multiplexing(tmp_path):
    words = ["-e", "cycles,branches,branch-misses,cache-misses",
             "--define", "clocks = cpu_clk_unhalted.thread"]
    assert {group["coverage"] for group in groups(BROADWELL, *words)} == {1}
    live = pmukit("stat", "--format", "json", "--record", tmp_path / "run", *words, "true",
                  machine=BROADWELL, multiplex=True)
    for done in live, pmukit("report", "--format", "json", tmp_path / "run"):
        assert done.value("clocks", quality="exact") == done.value("cycles") > 0


@pytest.mark.parametrize("option, event", [("--topdown", "uops_issued"), ("-d", "llc-loads"),
                                           ("--iostat", "uncore_cbox")])
def test_the_options_of_stat_that_choose_events(option, event):
    shown = pmukit("plan", "--machine", machine_file("broadwell-ep-2s"), option).stdout
    assert event in shown.lower()
