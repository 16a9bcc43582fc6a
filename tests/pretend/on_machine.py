#!/usr/bin/python3
"""on_machine.py MACHINE [OPTION...] -- COMMAND...

Runs COMMAND as if on a described machine: a file, or a name from tests/machines. See README.md.

  --seed N        choose another set of counts (default 1)
  --log FILE      write one line for each event that is opened
  --multiplex     make events compete for the counters, as on hardware
  --real-time     use the real clock (automatic with -I, -D, --timeout, --control)
  --unprivileged  enforce the machine's perf_event_paranoid
"""
import ctypes
import hashlib
import os
import re
import shutil
import signal
import subprocess
import sys
import tempfile
from pathlib import Path

HERE = Path(__file__).resolve().parent
BUILD = Path(os.environ.get("PMUKIT_BUILD") or HERE.parents[1] / "build")
SHIM = BUILD / "pretend/fakepmu.so"
CACHE = BUILD / "pretend/machines"
ESCAPES = {"n": "\n", "t": "\t"}
DEVICES = "sys/bus/event_source/devices"


def find_machine(name):
    for path in Path(name), HERE.parent / "machines" / f"{name}.machine":
        if path.is_file():
            return path
    sys.exit(f"no machine file: {name}")


def read_machine(path):
    files = {}
    for number, line in enumerate(path.read_text(encoding="utf-8").split("\n"), 1):
        if line and not line.startswith("#"):
            name, tab, content = line.partition("\t")
            if not tab or not name.startswith("/") or ".." in name.split("/"):
                sys.exit(f"{path}:{number}: expected an absolute path, a tab and the content")
            files[name] = re.sub(r"\\(.)", lambda m: ESCAPES.get(m[1], m[1]), content)
    return files


def cpu_list(text):
    return [
        cpu
        for part in text.split(",")
        if part
        for cpu in range(int(part.split("-")[0]), int(part.split("-")[-1]) + 1)
    ]


def unpacked(machine, files):
    """The folder that holds the machine's files, made on first use."""
    digest = hashlib.sha256(machine.read_bytes() + Path(__file__).read_bytes()).hexdigest()[:16]
    final = CACHE / f"{digest}-{machine.stem}"
    CACHE.mkdir(parents=True, exist_ok=True)
    if not final.exists():
        with tempfile.TemporaryDirectory(dir=CACHE) as scratch:
            unpack(files, Path(scratch, "root"))
            try:
                Path(scratch, "root").rename(final)
            except OSError:
                if not final.exists():  # otherwise another run got there first
                    raise
    return final


def unpack(files, root):
    cpus = cpu_list(files.get("/sys/devices/system/cpu/online", "0"))
    idle = "".join(f"cpu{cpu} 0 0 0 0 0 0 0 0 0 0\n" for cpu in [" ", *cpus])
    for name, content in {"/proc/stat": idle + "intr 0", **files}.items():
        path = root / name[1:]
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(content + "\n", encoding="utf-8")
    for name in "sys/fs/cgroup", "sys/devices", DEVICES:
        (root / name).mkdir(parents=True, exist_ok=True)
    for pmu in (root / DEVICES).iterdir():  # the links that a real sysfs has
        if not (root / "sys/devices" / pmu.name).exists():
            (root / "sys/devices" / pmu.name).symlink_to(f"../bus/event_source/devices/{pmu.name}")
    for node in root.glob("sys/devices/system/node/node*/cpulist"):
        for cpu in cpu_list(node.read_text().strip()):
            directory = root / f"sys/devices/system/cpu/cpu{cpu}"
            directory.mkdir(parents=True, exist_ok=True)
            (directory / node.parent.name).symlink_to(f"../../node/{node.parent.name}")
            (node.parent / directory.name).symlink_to(f"../../cpu/{directory.name}")


def mount_machine(root):
    """Moves this process into a private mount namespace that shows the machine's files."""
    libc = ctypes.CDLL(None, use_errno=True)
    new_mounts, new_user = 0x20000, 0x10000000
    read_only, remount, bind, recursive, private = 1, 0x20, 0x1000, 0x4000, 0x40000

    def mount(source, target, flags):
        if libc.mount(os.fsencode(source), os.fsencode(target), None, ctypes.c_ulong(flags), None):
            sys.exit(f"cannot mount on {target}: {os.strerror(ctypes.get_errno())}")

    if libc.unshare(new_mounts):
        uid, gid = os.getuid(), os.getgid()
        if libc.unshare(new_user | new_mounts):
            sys.exit(f"needs root or user namespaces: {os.strerror(ctypes.get_errno())}")
        for name, content in (
            ("setgroups", "deny"),
            ("uid_map", f"{uid} {uid} 1"),
            ("gid_map", f"{gid} {gid} 1"),
        ):
            Path("/proc/self", name).write_text(content)
    mount("none", "/", recursive | private)
    if os.path.isdir("/sys/fs/cgroup"):
        mount("/sys/fs/cgroup", root / "sys/fs/cgroup", bind | recursive)
    for name in "sys", "proc/sys/kernel", "proc/cpuinfo", "proc/stat":
        if (root / name).exists():
            mount(root / name, "/" + name, bind | recursive)
            # Read-only keeps the cached copy clean; the flags that it already has must stay.
            mount(
                "none", "/" + name, remount | bind | read_only | os.statvfs("/" + name).f_flag & 0xE
            )


def enter(machine):
    """Puts this process on the machine, and returns the environment for programs run there."""
    files = read_machine(machine)
    root = unpacked(machine, files)
    env = {
        k: v for k, v in os.environ.items() if k not in ("SYSFS_PATH", "PROCFS_PATH", "PERF_CPUID")
    }
    env["LD_PRELOAD"] = f"{env.get('LD_PRELOAD', '')} {SHIM}".strip()
    env["ASAN_OPTIONS"] = "verify_asan_link_order=0:" + env.get("ASAN_OPTIONS", "")
    info = dict(re.findall(r"^(.*?)\s*: (.*)$", files.get("/proc/cpuinfo", ""), re.M))
    if ghz := re.search(r"@ ([\d.]+)GHz", info.get("model name", "")):
        env["FAKEPMU_TSC_KHZ"] = str(round(float(ghz[1]) * 1e6))
    if "vendor_id" in info:
        family, model, stepping = (int(info[key]) for key in ("cpu family", "model", "stepping"))
        if "cpuid_fault" in Path("/proc/cpuinfo").read_text().split():
            signature = (
                max(family - 15, 0) << 20
                | model >> 4 << 16
                | min(family, 15) << 8
                | (model & 15) << 4
                | stepping
            )
            env["FAKEPMU_CPUID"] = f"{info['vendor_id']} {signature:x}"
        else:
            env["PERF_CPUID"] = f"{info['vendor_id']}-{family}-{model:X}-{stepping:X}"
    mount_machine(root)
    return env


def main(args):
    if "--" not in args[1:-1]:
        asked = args[:1] in (["-h"], ["--help"])
        print(__doc__.strip(), file=sys.stdout if asked else sys.stderr)
        return 0 if asked else 2
    dashes = args.index("--", 1)
    options, command = args[1:dashes], args[dashes:][1:]
    settings = {"FAKEPMU_SEED": "1"}
    own = command[: command.index("--")] if "--" in command else command
    if any(
        re.match(r"-[aAjv]*[ID]\d*$|--(interval-print|delay|timeout|control)\b", word)
        for word in own
    ):
        options.append("--real-time")
    while options:
        option = options.pop(0)
        if option in ("--multiplex", "--real-time", "--unprivileged"):
            settings["FAKEPMU_" + option[2:].upper().replace("-", "_")] = "1"
        elif option == "--seed" and options and options[0].isdigit():
            settings["FAKEPMU_SEED"] = str(int(options.pop(0)))
        elif option == "--log" and options:
            log = Path(options.pop(0)).absolute()
            log.write_text("")
            settings["FAKEPMU_LOG"] = str(log)
        else:
            sys.exit(f"on_machine.py: bad option {option}")
    if not shutil.which(command[0]):
        sys.exit(f"on_machine.py: cannot run {command[0]}")
    if "FAKEPMU_UNPRIVILEGED" in settings:
        command = ["setpriv", "--bounding-set=-perfmon,-sys_admin", *command]
    env = enter(find_machine(args[0]))
    with tempfile.TemporaryDirectory(dir=CACHE) as run:
        child = subprocess.Popen(
            command, env={**env, **settings, "FAKEPMU_RUN": run}, close_fds=False
        )
        for number in signal.SIGINT, signal.SIGTERM, signal.SIGHUP:
            signal.signal(number, lambda number, _: child.send_signal(number))
        status = child.wait()
    return status if status >= 0 else 128 - status


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
