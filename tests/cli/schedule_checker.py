"""schedule_checker.py PLAN...: checks files from `pmukit plan --format json` on a pretend machine.

The judge is the pretend kernel, whose rules (tests/pretend/hardware.h) share nothing with the
planner or with data/. Each group must be accepted, groups of one rotation must count together, and
with all of a pass open, each must get the share of the time that the plan promises.
"""
import ctypes
import errno
import json
import os
import platform
import struct
import sys
import time
from collections import defaultdict
from pathlib import Path

LIBC = ctypes.CDLL(None, use_errno=True)
PERF_EVENT_OPEN = {"x86_64": 298, "aarch64": 241}[os.environ.get("HOST") or platform.machine()]
GENERIC_CACHE, TIMES, PINNED, ATTR_SIZE = 3, 3, 4, 128


def first_cpu(pmu):
    for name in "cpumask", "cpus":
        path = Path("/sys/bus/event_source/devices", pmu, name)
        if path.exists():
            return int(path.read_text().replace("-", ",").split(",")[0])
    return 0


def open_group(group):
    fds = []
    for name, config in zip(group["events"], group["configs"]):
        kind, *words = (int(word, 0) for word in config.split(":"))
        flags = PINNED if group["pinned"] and not fds else 0
        attr = struct.pack("IIQ16xQQ8xQQ", kind, ATTR_SIZE, words[0], TIMES, flags, *words[1:])
        where = -1, first_cpu(group["pmu"]), fds[0] if fds else -1, 0
        fd = LIBC.syscall(PERF_EVENT_OPEN, attr.ljust(ATTR_SIZE, b"\0"), *map(ctypes.c_long, where))
        if fd < 0 and kind == GENERIC_CACHE and ctypes.get_errno() == errno.ENOENT:
            continue  # only an open can tell which of these a core has
        assert fd >= 0, f"{name} was refused: {os.strerror(ctypes.get_errno())}: {group}"
        fds.append(fd)
    return fds


def shares(groups):
    """The share of the time that each group counts when they are all open."""
    opened = [open_group(group) for group in groups]

    def times():
        return [struct.unpack("8xQQ", os.read(fds[0], 24)) if fds else (time.time_ns(),) * 2
                for fds in opened]

    before = times()
    time.sleep(0.0002)
    after = times()
    for fds in opened:
        for fd in reversed(fds):
            os.close(fd)
    return [(b[1] - a[1]) / (b[0] - a[0]) for a, b in zip(before, after)]


def check(path):
    groups = [json.loads(line) for line in path.read_text().splitlines()]
    by_rotation, by_pass = defaultdict(list), defaultdict(list)
    for group in groups:
        by_rotation[group["pmu"], group["rotation"]].append(group)
        by_pass[group["pmu"], group["pass"]].append(group)
    for together in by_rotation.values():
        assert min(shares(together)) > 0.999, f"these do not fit together: {together}"
    for together in by_pass.values():
        for group, share in zip(together, shares(together)):
            assert share > 0.999 * group["coverage"] > 0, f"this counts only {share}: {group}"
    return len(groups)


if __name__ == "__main__":
    print(sum(check(Path(name)) for name in sys.argv[1:]))
