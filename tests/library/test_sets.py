"""Counter sets on pretend machines and in cgroups; tests/unit/api has those of this machine."""
import ctypes
import json
import os
import sys
from pathlib import Path

import pytest
from harness import BUILD, on_machine, run


def act(steps):
    """Runs in a process of its own: makes the calls on one set, and prints what came of them."""
    library = ctypes.CDLL(BUILD / "libpmukit.so")

    def call(name, result, *arguments):
        function = getattr(library, f"pmukit_{name}")
        function.restype = result
        outcome = function(*[it.encode() if isinstance(it, str) else it for it in arguments])
        return outcome.decode() if isinstance(outcome, bytes) else outcome

    counters = ctypes.c_void_p(call("set_new", ctypes.c_void_p))
    for name, *arguments in steps:
        if name == "list":
            names = call("set_list", ctypes.POINTER(ctypes.c_char_p), counters, *arguments)
            for each in iter(iter(names).__next__, None):
                print(json.dumps({"listed": each.decode()}))
        elif name == "shell":
            os.system(*arguments)
        elif call(f"set_{name}", ctypes.c_int, counters, *arguments):
            sys.exit(call("set_error", ctypes.c_char_p, counters))
    for index in range(call("set_size", ctypes.c_size_t, counters)):
        value = ctypes.c_void_p(call("set_at", ctypes.c_void_p, counters, ctypes.c_size_t(index)))
        row = {key: call(f"value_{key}", ctypes.c_char_p, value) for key in ("name", "scope")}
        print(json.dumps({**row, "value": call("value_number", ctypes.c_double, value),
                          "quality": call("value_quality", ctypes.c_int, value)}))


def calls(*steps, machine=None, status=0):
    here = Path(__file__).parent
    return run([*on_machine(machine, real_time=True), sys.executable, "-c",
                f"from test_sets import act; act({steps!r})"], status=status,
               env={"PYTHONPATH": f"{here}:{here.parent / 'cli'}"})


COUNT = ["start"], ["shell", "true"], ["read"]


def test_a_vendors_metric_by_socket():
    done = calls(["target_cpus", None], ["split", "socket"], ["add_metrics", "tma_retiring"],
                 *COUNT, machine="broadwell-ep-2s")
    assert [row["scope"] for row in done.rows(name="tma_retiring")] == ["S0", "S1"]
    assert all(row["value"] > 0 for row in done.rows())


def test_a_thread_is_counted_on_both_kinds_of_core_in_one_value():
    done = calls(["add_events", "cycles"], *COUNT, machine="alderlake")
    assert [(row["name"], row["value"] > 0) for row in done.rows()] == [("cycles", True)]


@pytest.mark.parametrize("kind, name, adder", [
    (0, "inst_retired.any", "add_events"), (1, "tma_retiring", "add_metrics"),
    (2, "TopdownL1", "add_metrics")])
def test_what_is_listed_can_be_added(kind, name, adder):
    names = [row["listed"] for row in calls(["list", kind], machine="broadwell-ep-2s").rows()]
    assert name in names and len(names) == len(set(names))
    calls(*[[adder, each] for each in names], machine="broadwell-ep-2s")


def test_a_cgroup():
    done = calls(["target_cgroup", "/"], ["add_events", "page-faults"], *COUNT, status=None)
    if "mounted" in done.stderr or "paranoid" in done.stderr:
        pytest.skip(done.stderr)
    assert done.value("page-faults") > 0
    assert "no-such-group" in calls(["target_cgroup", "no-such-group"], ["add_events", "cs"],
                                    ["start"], status=1).stderr
