#!/usr/bin/python3
"""The catalog's size, the time to compile it beside the kernel's jevents.py, and to check it."""
import tempfile
from pathlib import Path

from harness import PMUKIT, ROOT, output_of, race, report_limit, report_ratio


def main() -> None:
    tree = Path(output_of([ROOT / "scripts/kernel-tree", "6.12"]))
    with tempfile.TemporaryDirectory() as folder:
        output = Path(folder) / "output"
        ours, peer = race(
            [PMUKIT, "catalog", "build", tree / "x86", "-o", output],
            ["/usr/bin/python3", "-B", tree.parent / "jevents.py", "x86", "all", tree, output],
            runs=3)
        report_ratio("Compiling the x86 events of Linux 6.12", ours.wall, peer.wall, "s",
                     target=5, peer_name="jevents.py")
        output_of([PMUKIT, "catalog", "build", tree, "-o", output])
        report_limit("The catalog of all architectures", output.stat().st_size / 1e6, "MB", limit=3)
    # The check finds errors there, and so exits with 1.
    [check] = race(["/bin/sh", "-c", '"$0" catalog check "$1"; [ $? = 1 ]', PMUKIT, tree], runs=3)
    report_limit("Checking all of Linux 6.12's events and metrics", check.wall, "s", limit=5)


if __name__ == "__main__":
    main()
