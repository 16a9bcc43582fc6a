"""`pmukit doctor` and `pmukit verify`."""
import ctypes
import errno
import getpass
import os
import re
import resource
import socket
import struct

import pytest
from harness import BUILD, machine_variant, pmukit


def findings(done):
    found = {}
    for row in done.rows():
        found.setdefault(row["subject"], []).append(f"{row['outcome']}: {row['detail']}")
    return {subject: "\n".join(lines) for subject, lines in found.items()}


def doctor(*args, **options):
    return findings(pmukit("doctor", "--format", "json", *args, **options))


def test_a_healthy_machine_and_its_watchdog():
    found = doctor(machine="broadwell-ep-2s", multiplex=True)
    assert found["whole CPUs"].startswith("ok") and "uncore_imc" in found["uncore"]
    assert "general counters are free" in found["cpu"]
    assert "kernel.nmi_watchdog=0" in found["watchdog"]
    assert "modprobe" not in "".join(found.values())


def test_the_paranoid_level_gets_the_smallest_fix():
    found = doctor(machine="broadwell-ep-2s", unprivileged=True)
    assert found["your programs"].startswith("ok")
    assert "perf_event_paranoid=1" in found["kernel"]
    assert "perf_event_paranoid=0" in found["whole CPUs"]
    refusal = pmukit("stat", "-a", "-e", "page-faults:u", "true", machine="broadwell-ep-2s",
                     unprivileged=True, status=None).stderr
    assert found["whole CPUs"].removeprefix("cannot: ") in refusal


def without(tmp_path, machine, *prefixes):
    def change(files):
        for path in [path for path in files if any(f"/devices/{p}" in path for p in prefixes)]:
            del files[path]
    return machine_variant(machine, tmp_path / "changed.machine", change)


@pytest.mark.parametrize("machine, gone, module", [
    ("broadwell-ep-2s", ["uncore_"], "intel_uncore"),
    ("thunderx2-2s", ["uncore_"], "thunderx2_pmu"),
    ("grace-superchip", ["nvidia_"], "nvidia_cspmu"),
    ("odyssey", ["mrvl_ddr"], "marvell_cn10k_ddr_pmu")])
def test_an_unloaded_driver_is_named(tmp_path, machine, gone, module):
    assert module in "".join(doctor(machine=without(tmp_path, machine, *gone)).values())


def test_a_virtual_machine_without_a_pmu(tmp_path):
    def change(files):
        for path in [path for path in files if re.search("devices/(cpu/|unc|cst|power)", path)]:
            del files[path]
        files["/sys/hypervisor/type"] = "xen"
    found = doctor(machine=machine_variant("broadwell-ep-2s", tmp_path / "vm.machine", change))
    assert "virtual PMU" in found["hardware events"]
    assert "modprobe" not in "".join(found.values())


def filter_as_a_container_does():
    call = {"x86_64": 298, "aarch64": 241}[os.uname().machine]
    load_number, jump_if_equal, answer, refuse, allow = 0x20, 0x15, 6, 0x50000, 0x7fff0000
    rules = ctypes.create_string_buffer(b"".join(struct.pack("HBBI", *rule) for rule in [
        (load_number, 0, 0, 0), (jump_if_equal, 0, 1, call), (answer, 0, 0, refuse | errno.EPERM),
        (answer, 0, 0, allow)]))
    no_new_privileges, set_seccomp, as_filter = 38, 22, 2
    libc = ctypes.CDLL(None)
    assert libc.prctl(no_new_privileges, 1, 0, 0, 0) == 0
    assert libc.prctl(set_seccomp, as_filter, struct.pack("HP", 4, ctypes.addressof(rules))) == 0


def test_a_seccomp_filter_is_told_from_the_paranoid_level():
    assert "seccomp" in doctor(preexec_fn=filter_as_a_container_does, status=1)["your programs"]


def test_a_low_descriptor_limit():
    def lower():
        resource.setrlimit(resource.RLIMIT_NOFILE, (100, 100))
    assert "hard limit of 100" in doctor(preexec_fn=lower)["descriptors"]


def test_a_damaged_catalog_hides_nothing_else(tmp_path):
    (tmp_path / "bad").write_bytes(b"nonsense" * 100)
    found = doctor("--catalog", tmp_path / "bad")
    assert found["catalog"].startswith("cannot") and found["your programs"].startswith("ok")


def test_verify_finds_the_known_page_faults_and_names_no_one():
    done = pmukit("verify", "--all", "--format", "json", status=None)
    assert findings(done)["page faults"].startswith("ok: page-faults:u gave 4")
    words = set(done.stdout.replace('"', " ").replace("/", " ").split())
    assert socket.gethostname() not in words and str(BUILD) not in done.stdout
    assert getpass.getuser() == "root" or getpass.getuser() not in words


def test_verify_fails_where_the_counts_are_made_up():
    found = findings(pmukit("verify", "--format", "json", machine="broadwell-ep-1s-smtoff",
                            real_time=True, status=1))
    for subject in "instructions", "branches", "floating point", "memory of node 0":
        assert found[subject].startswith("wrong"), found


def test_verify_all_lists_what_does_not_open():
    found = findings(pmukit("verify", "--all", "--format", "json", machine="alderlake", status=1))
    assert "c7-residency" in found["C7_Pkg_Residency"]
    opened, tried = map(int, found["events"].split()[1:4:2])
    assert opened == tried > 400
    assert "tma_retiring" not in found and "TopdownL1" not in found
