"""The right values of the metrics that perf gets wrong (docs/corrections.md)."""
import json
import re

import pytest
from pytest import approx

from cpus import BROADWELL, definitions, stat, with_cpu
from harness import kernel_tree, machine_file, machine_variant, pmukit
from other_machines import other_machine

TSC = 2.2e9
SYSTEM = "tma_info_system_"


def scopes_of(run, name):
    return {row["scope"]: row["value"] for row in run.rows(name=name)}


@pytest.mark.parametrize("options, cpus", [
    (["-a"], 88), (["-a", "--per-socket"], 44), (["-a", "--per-die"], 44),
    (["-a", "--per-node"], 44), (["-a", "--per-cache"], 44), (["-a", "--per-core"], 2),
    (["-a", "-A"], 1), (["-C", "3-5"], 3), ([], 88),
])
def test_frequency_and_utilisation_in_every_aggregation(options, cpus):
    run = stat(BROADWELL, *options, "--define", "ref = ref-cycles", "--define", "core = cycles",
               "-M", f"{SYSTEM}core_frequency,{SYSTEM}cpus_utilized,{SYSTEM}cpu_utilization,"
               "cpu_utilization")
    ref, core = scopes_of(run, "ref"), scopes_of(run, "core")
    assert ref
    for name, right in [(f"{SYSTEM}core_frequency", lambda at: core[at] / ref[at] * TSC / 1e9),
                        (f"{SYSTEM}cpus_utilized", lambda at: ref[at] / TSC),
                        (f"{SYSTEM}cpu_utilization", lambda at: ref[at] / TSC / cpus),
                        ("cpu_utilization", lambda at: 100 * ref[at] / TSC / cpus)]:
        assert scopes_of(run, name) == approx({at: right(at) for at in ref}), name


@pytest.mark.parametrize("mode, cores, packages", [
    ([], 44, 2), (["--per-socket"], 22, 1), (["--per-core"], 1, 1), (["-A"], 1, 1)])
def test_residencies_in_every_aggregation(mode, cores, packages):
    run = stat(BROADWELL, "-a", *mode, "-M", "C6_Core_Residency,C6_Pkg_Residency",
               "--define", "Core = cstate_core@c6-residency@",
               "--define", "Pkg = cstate_pkg@c6-residency@")
    for unit, count in ("Core", cores), ("Pkg", packages):
        right = {at: 100 * ticks / TSC / count for at, ticks in scopes_of(run, unit).items()}
        assert right and scopes_of(run, f"C6_{unit}_Residency") == approx(right)


def test_ports_are_shares_of_cycles_with_smt_on():
    busy = {n: f"cpu/uops_executed.core,cmask={n}/" for n in (1, 2, 3)}
    idle = "cpu/uops_executed.core,inv,cmask=1/"
    run = stat(BROADWELL, "-a", "-e", ",".join([idle, *busy.values()]), "-M",
               "tma_info_core_core_clks," + ",".join(f"tma_ports_utilized_{n}" for n in range(3)))
    cycles = [run.value(idle)] + [run.value(busy[n]) - run.value(busy[n + 1]) for n in (1, 2)]
    for n, twice in enumerate(cycles):
        assert run.value(f"tma_ports_utilized_{n}") == approx(
            100 * twice / 2 / run.value("tma_info_core_core_clks"))


def test_a_hybrid():
    run = stat("alderlake", "-a", "-e", "cycles,ref-cycles,msr/aperf/",
               "-e", "cpu_core/cpu_clk_unhalted.distributed/,cpu_core/cpu_clk_unhalted.ref_tsc/",
               "-M", f"{SYSTEM}core_frequency,{SYSTEM}cpu_utilization,smi_cycles,"
               "tma_info_thread_slots_utilization")
    cycles, ref = run.value("cpu_core/cycles/"), run.value("cpu_core/cpu_clk_unhalted.ref_tsc/")
    assert run.value(f"{SYSTEM}core_frequency") == approx(cycles / ref * 3.2)
    assert run.value(f"{SYSTEM}cpu_utilization", pmu="cpu_core") == approx(ref / 3.2e9 / 16)
    assert 0.6 < run.value(f"{SYSTEM}cpu_utilization", pmu="cpu_atom") < 1
    assert run.value("tma_info_thread_slots_utilization") == approx(
        run.value("cpu_core/cpu_clk_unhalted.distributed/") / cycles)
    both = cycles + run.value("cpu_atom/cycles/")
    assert run.value("smi_cycles") == approx(100 * (1 - both / run.value("msr/aperf/")))


def test_a_term_in_a_formula_replaces_that_of_its_event():
    run = pmukit("explain", "--machine", machine_file("alderlake"), "tma_ports_utilized_0")
    assert "cpu_core/event=0xa5,umask=0x1/" in run.stdout


@pytest.mark.parametrize("mode, sockets", [([], 2), (["--per-socket"], 1)])
def test_the_uncore_clock_is_that_of_one_socket(mode, sockets):
    run = stat(BROADWELL, "-a", *mode, "-M", f"{SYSTEM}uncore_frequency,{SYSTEM}mem_read_latency",
               "--define", "ticks = cbox_0@event=0@", "--define",
               "wait = cbox@event=0x36,umask=3,filter_opc=0x182@"
               " / cbox@event=0x35,umask=3,filter_opc=0x182@")
    gigahertz = {at: ticks / sockets / 1e9 for at, ticks in scopes_of(run, "ticks").items()}
    assert gigahertz and scopes_of(run, f"{SYSTEM}uncore_frequency") == approx(gigahertz)
    assert scopes_of(run, f"{SYSTEM}mem_read_latency") == approx(
        {at: wait / gigahertz[at] for at, wait in scopes_of(run, "wait").items()})


@pytest.mark.parametrize("model", ["skylakex", "cascadelakex", "icelakex", "sapphirerapids"])
def test_latencies_do_not_change_with_the_runs_length(model, tmp_path):
    name = f"{SYSTEM}mem_dram_read_latency"
    machine = other_machine(model, tmp_path)
    short = pmukit("stat", "--format", "json", "-a", "-M", name, "--timeout", 100, machine=machine)
    assert short.value(name) == approx(stat(machine, "-a", "-M", name).value(name), rel=0.2)


def test_offline_cores_change_no_uncore_clock(tmp_path):
    def half_offline(files):
        files["/sys/devices/system/cpu/online"] = "0-3"
    whole = "broadwell-ep-1s-smtoff"
    names = ["uncore_frequency", "llc_data_read_demand_plus_prefetch_miss_latency"]
    runs = [stat(machine, "-a", "-M", ",".join(names))
            for machine in (whole, machine_variant(whole, tmp_path / "m", half_offline))]
    for name in names:
        assert runs[1].value(name) == approx(runs[0].value(name))


def test_a_formula_that_has_been_put_right_is_left_alone(tmp_path):
    name = f"{SYSTEM}cpus_utilized"
    assert "seconds_counted" in pmukit("explain", "--machine", machine_file(BROADWELL), name).stdout
    own = definitions(tmp_path, [{"MetricName": name, "MetricExpr": "ref\\-cycles / 2e9"}])
    run = stat(BROADWELL, "-a", *own, "-e", "ref-cycles", "-M", name)
    assert run.value(name) == approx(run.value("ref-cycles") / 2e9)


def test_a_correction_of_the_users_own(tmp_path):
    own = definitions(tmp_path, [
        {"MetricName": "mean", "MetricExpr": "4 + 8 / 2"},
        {"MetricName": "mean_too", "MetricExpr": "4 + 8 / 4"},
        {"Record": "metric-correction", "Name": "brackets", "Metrics": "mean*",
         "Faulty": "?a + ?b / 2", "Right": "(?a + ?b) / 2", "Reason": "Brackets are missing."}])
    run = stat(None, *own, "-M", "mean,mean_too")
    assert (run.value("mean"), run.value("mean_too")) == (6, 6)
    assert "Brackets are missing." in pmukit("explain", *own, "mean").stdout
    assert "Brackets" not in pmukit("explain", *own, "mean_too").stdout


@pytest.mark.parametrize("version", ["6.1", "6.12"])
def test_no_intel_model_is_left_with_a_summed_tsc(version, tmp_path):
    """Each distinct formula is tried once, as a user's definition on a pretend Broadwell."""
    formulas = {}
    for file in kernel_tree(version).rglob("x86/*/*metrics.json"):
        for entry in json.loads(file.read_text()):
            formula = entry["MetricExpr"]
            if re.search(r"\bTSC\b|msr@tsc", formula):
                name = re.sub(r"^C\d+_", "C6_", entry["MetricName"])
                formulas.setdefault(name.lower(), set()).add(re.sub(r"@c\d+", "@c6", formula))
    assert len(formulas) >= 4
    for name, variants in formulas.items():
        for formula in variants:
            own = definitions(tmp_path, [{"MetricName": name, "MetricExpr": formula}])
            run = pmukit("explain", *own, "--machine", machine_file(BROADWELL), name)
            assert "seconds_counted" in run.stdout, f"{name} = {formula}"


def test_another_model(tmp_path):
    run = stat(with_cpu(tmp_path, "GenuineIntel-6-3F"), "-a", "-M",
               f"{SYSTEM}core_frequency,{SYSTEM}cpus_utilized,tma_ports_utilized_0")
    assert 2 < run.value(f"{SYSTEM}core_frequency") < 4
    assert 55 < run.value(f"{SYSTEM}cpus_utilized") < 88
    assert 0 < run.value("tma_ports_utilized_0") < 100


@pytest.mark.parametrize("formula, domains", [
    ("(PKG * 61 + 15.6 * RAM) / (duration_time * 1e6)", ["pkg", "ram"]),
    ("(PKG + RAM) * 15.6 / (duration_time * 1e6)", ["pkg", "ram"]),
    ("PKG * 61 / (duration_time * 1e6)", ["pkg"])])
def test_power_is_in_watts(formula, domains, tmp_path):
    formula = formula.replace("PKG", r"power@energy\-pkg@").replace("RAM", r"power@energy\-ram@")
    own = definitions(tmp_path, [{"MetricName": f"{SYSTEM}power", "MetricExpr": formula}])
    events = [f"power/energy-{domain}/" for domain in domains]
    run = stat(BROADWELL, "-a", *own, "-e", ",".join(events), "-M", f"{SYSTEM}power")
    assert run.value(f"{SYSTEM}power") == approx(sum(map(run.value, events)))
