"""Each allocation, open, read and write fails in turn: no crash, leak or wrong number."""
import pytest
from counting import CALLS, WORK, needs_root, stat_words
from harness import BUILD, PMUKIT, SANITIZED, pmukit, run
from trees import write_tree

pytestmark = [needs_root, pytest.mark.skipif(SANITIZED, reason="the sanitizer replaces malloc too")]
KINDS = ["allocate", "open", "count", "read", "write"]


def fail_each(kind, words_after, check, most_attempts=120):
    """Runs words_after(the words that bring the fault), and gives each outcome to check."""
    def attempt(number):
        before = ["env", f"LD_PRELOAD={BUILD}/counting/faults.so", f"FAULT={kind} {number}"]
        result = run(words_after(before), status=None)
        assert result.status in (0, 1, 129), (number, result.output)
        assert result.status == 0 or result.stderr, number
        check(result)
        return [int(word) for word in result.stdout.rpartition("faults:")[2].split()]

    calls, blocks, descriptors = attempt(0)
    assert calls > 0
    for number in range(1, calls + 1, 1 + calls // most_attempts):
        _, blocks_left, descriptors_left = attempt(number)
        assert blocks_left <= blocks and descriptors_left <= descriptors, number


def right_or_absent(result, name, value, **keys):
    rows = result.rows(name=name, **keys)
    assert rows or result.status or result.stderr
    for row in rows:
        assert row["value"] == value or (row["value"] is None and row["reason"]), row


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("options", [["-r", 2], ["-a", "-I", 60_000, "--summary"],
                                     ["--record", "/dev/null"]], ids=str)
def test_stat(kind, options, tmp_path):
    work = tmp_path / "under-faults"
    work.symlink_to(WORK)

    def check(result):
        assert result.rows(name=CALLS) if result.status == 0 else "pmukit: " in result.stderr
        right_or_absent(result, CALLS, 42)
    fail_each(kind, lambda before: stat_words(
        *options, "-e", "faults", "-e", f"{CALLS},{CALLS}", "--filter", f'comm == "{work.name}"',
        work, "calls", 42, before=before), check)


@pytest.mark.parametrize("kind", ["allocate", "open", "read", "write"])
@pytest.mark.parametrize("files", [1, 2])
def test_report(kind, files, tmp_path):
    paths = [tmp_path / str(number) for number in range(files)]
    total = sum(pmukit("stat", "--format", "json", "-e", "faults", "--record", path, "true")
                .value("faults") for path in paths)
    fail_each(kind, lambda before: [*before, PMUKIT, "report", "--format", "json", *paths],
              lambda result: right_or_absent(result, "faults", total))


@pytest.mark.parametrize("kind", ["allocate", "open", "read", "write"])
def test_catalog_build(kind, tmp_path):
    catalog = tmp_path / "catalog"
    words = [PMUKIT, "catalog", "build", "--strict", write_tree(tmp_path / "tree"), "-o", catalog]
    run(words)
    whole = catalog.read_bytes()

    def check(_):
        assert catalog.read_bytes() == whole and len(list(tmp_path.iterdir())) == 2
    fail_each(kind, lambda before: [*before, *words], check)


def test_a_lack_of_memory_never_picks_another_models_events():
    zen3 = "PERF_CPUID=AuthenticAMD-25-1-1"  # the pattern of Zen 4 fits it too, and comes later
    words = [zen3, PMUKIT, "catalog", "info"]
    whole = run(["env", *words]).stdout
    assert "amdzen3" in whole

    def check(result):
        assert result.stdout.startswith(whole) or result.status, result.output
    fail_each("allocate", lambda before: [*before, *words], check)


def test_a_lack_of_memory_is_not_blamed_on_a_cgroup_pattern():
    words = [PMUKIT, "stat", "-a", "-e", "cs", "--for-each-cgroup", "(/$)", "true"]
    tried = run(words, status=None)
    if tried.status:
        pytest.skip(tried.stderr)

    def check(result):
        assert "(/$)" not in result.stderr
    fail_each("allocate", lambda before: [*before, *words], check, most_attempts=1000)


@pytest.mark.parametrize("kind", ["allocate", "count", "read"])
def test_a_program_with_regions_runs_on(kind):
    def attempt(number):
        return pmukit("stat", "--format", "json", "-e", "faults,cs", "env",
                      f"LD_PRELOAD={BUILD}/counting/faults.so", f"FAULT={kind} {number}",
                      BUILD / "library/library.scenes", *"+a touch 100 -a +a touch 100 -a".split())
    calls = int(attempt(0).stdout.split()[1])
    assert calls > 0
    for number in range(1, calls + 1):
        done = attempt(number)
        for row in done.rows(name="faults", region="a"):
            assert row["value"] in (None, pytest.approx(100 * row["calls"], abs=3)), number
        assert done.rows(region="a", calls=2) or done.rows()[0].get("notes"), number
