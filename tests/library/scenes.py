"""Runs programs/scenes.c, whose arguments are its steps."""
import shlex

import pytest
from harness import BUILD, SANITIZED, pmukit

SCENES = BUILD / "library/library.scenes"


def words(script, program=SCENES):
    return [program, *shlex.split(script)]


def stat(script, *options, **settings):
    options = options or ["-e", "page-faults"]
    traced = SANITIZED and "--per-thread" in options  # and the leak checker needs ptrace itself
    unchecked = ["env", "LSAN_OPTIONS=detect_leaks=0"] if traced else []
    return pmukit("stat", "--format", "json", *options, "--", *unchecked, *words(script),
                  **settings)


def faults(count):
    """A sanitizer's own memory faults too."""
    return pytest.approx(count, abs=80) if SANITIZED else count


def total(run, region, name="page-faults"):
    return run.row(name, region=region, scope="all")


def regions(run):
    return list(dict.fromkeys(row["region"] for row in run.rows() if row.get("region")))
