"""The library under ThreadSanitizer, whose reports fail `run`."""
import pytest
from harness import BUILD, pmukit, run
from scenes import total, words

PROGRAM = BUILD / "library/library.scenes_tsan"
BUSY = "threads 16 times 50 +a +b touch 1 work b 1 page -b -a . numbered 20 -stray set ."


def checked(script):
    """The sanitizer's fixed addresses can clash with wide randomisation."""
    return ["setarch", "-R", *words(script, PROGRAM)]


def test_under_the_command():
    done = pmukit("stat", "--format", "json", "-e", "page-faults,task-clock", *checked(BUSY))
    assert total(done, "b")["calls"] == total(done, "b", "work")["value"] == 800


@pytest.mark.parametrize("ending", ["", "daemons 4 times 100000000 +c -c . . sleep 20",
                                    "forks 2 +c -c ."])
def test_alone_even_if_threads_outlive_main(ending):
    done = run(checked(f"{BUSY} {ending}"),
               env={"PMUKIT_EVENTS": "page-faults", "PMUKIT_FORMAT": "json",
                    "TSAN_OPTIONS": "atexit_sleep_ms=0"})
    assert total(done, "a")["calls"] == 800


def test_switched_off():
    assert run(checked(BUSY)).stderr == ""
