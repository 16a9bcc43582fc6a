"""`pmukit snapshot`, and the files that --machine reads."""
import getpass
import socket

import pytest

from harness import DEVICES, machine_file, pmukit

SMALL = machine_file("broadwell-ep-1s-smtoff")


def seen_through(path, **options):
    return pmukit("explain", "--machine", path, "-a", "cas_count_read", "uncore_cbox",
                  "cpu_operating_frequency", "tma_retiring", **options)


def test_a_snapshot_of_this_machine_lists_the_same_and_names_nobody(tmp_path):
    pmukit("snapshot", "-o", tmp_path / "here")
    assert pmukit("list", "pmu", "sw", "--machine", tmp_path / "here").stdout == pmukit(
        "list", "pmu", "sw").stdout
    words = (tmp_path / "here").read_text().split()
    assert socket.gethostname() not in words and getpass.getuser() not in words


@pytest.mark.parametrize("name", ["broadwell-ep-2s", "alderlake", "grace-superchip"])
def test_a_snapshot_plans_as_the_machine_does(name, tmp_path):
    pmukit("snapshot", "-o", tmp_path / "copy", machine=name)
    for words in ["plan", "-a", "-M", "TopdownL1", "--format", "json"], ["list", "pmu", "-j"]:
        assert pmukit(*words, "--machine", tmp_path / "copy").stdout == pmukit(
            *words, "--machine", machine_file(name)).stdout


@pytest.mark.parametrize("change", [
    lambda text: text.replace("\n", "\r"),
    lambda text: text.replace("\n", "\r\n"), lambda text: "\ufeff" + text,
    lambda text: text.replace("\t", "    "), lambda text: text.replace("\n", " \n\n").rstrip(),
    lambda text: "\n".join(reversed(text.splitlines()))],
    ids=["cr", "crlf", "byte order mark", "spaces", "blank lines", "unsorted"])
def test_a_file_as_editors_save_it(change, tmp_path):
    (tmp_path / "saved").write_bytes(change(SMALL.read_text()).encode())
    assert seen_through(tmp_path / "saved").stdout == seen_through(SMALL).stdout


@pytest.mark.parametrize("line, cause", [
    ("sys/kernel\t1", "absolute path"), ("/sys/../etc/passwd\tx", "absolute path"),
    (f"{DEVICES}/cpu/type\tfour", "not 'four'"),
    (f"{DEVICES}/cpu/format/event\tconfig:0-64", "not a format"),
    (f"{DEVICES}/cpu/format/event\tconfig:7-0", "not a format"),
    (f"{DEVICES}/power/events/x.scale\t1,5", "a scale is a positive number"),
    (f"{DEVICES}/power/cpumask\t3-1", "3-1"),
    ("/sys/devices/system/cpu/online\t0-99999999", "0-99999999")])
def test_a_bad_line_is_named(line, cause, tmp_path):
    (tmp_path / "bad").write_text(f"# A remark\n\n{line}\n{SMALL.read_text()}")
    message = seen_through(tmp_path / "bad", status=1).stderr
    assert f"{tmp_path}/bad:3: " in message and cause in message


@pytest.mark.parametrize("content, cause", [
    (b"", "describes no file"), (SMALL.read_text().encode("utf-16"), "UTF-16"),
    (None, "No such file")], ids=["empty", "utf-16", "missing"])
def test_a_file_that_is_no_machine(content, cause, tmp_path):
    if content is not None:
        (tmp_path / "file").write_bytes(content)
    assert cause in seen_through(tmp_path / "file", status=1).stderr
