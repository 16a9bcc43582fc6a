"""Installs pmukit each way, and uses it as an ordinary user who cannot reach the checkout."""
import gzip
import os
import re
import shutil
import tempfile
from pathlib import Path

import pytest
from harness import BUILD, SANITIZED, SOURCE, pmukit, run

pytestmark = pytest.mark.skipif(SANITIZED, reason="a sanitized build is not for installing")

PROGRAM = """#include <pmukit/pmukit.h>
#include <sys/mman.h>
int main(void)
{
    char *pages = mmap(0, 100 << 16, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    pmukit_region_begin("touch");
    for (int page = 0; page < 100; page++)
        pages[page << 16] = 1;
    pmukit_region_end("touch");
}
"""

PROJECT = """cmake_minimum_required(VERSION 4.4)
project(consumer C)
{getting}
add_executable(program program.c)
target_link_libraries(program PRIVATE pmukit::pmukit)
"""


@pytest.fixture
def place():
    """Unlike pytest's own, a folder that every user can enter."""
    with tempfile.TemporaryDirectory() as folder:
        os.chmod(folder, 0o755)
        Path(folder, "program.c").write_text(PROGRAM)
        yield Path(folder)


def as_a_stranger(*words, **options):
    """Runs a command as an ordinary user, with empty folders over the checkout and its build."""
    if int(Path("/proc/sys/kernel/perf_event_paranoid").read_text()) > 2:
        pytest.skip("this kernel lets no ordinary user count")
    if os.geteuid() or run(["unshare", "--mount", "true"], status=None).status:
        pytest.skip("hiding the checkout takes root and a mount namespace")
    hide = 'mount -t tmpfs none "$1" && mount -t tmpfs none "$2" && shift 2 && exec "$@"'
    nobody = ["setpriv", "--reuid=65534", "--regid=65534", "--clear-groups", "--reset-env"]
    return run(["unshare", "--mount", "sh", "-c", hide, "sh", BUILD, SOURCE, *nobody, *words],
               cwd="/", **options)


def use(command, program):
    counted = as_a_stranger(command, "stat", "--format", "json", "-e", "page-faults", "--", program)
    [touched] = [row for row in counted.rows(region="touch")
                 if row["name"].startswith("page-faults")]
    assert 100 <= touched["value"] <= 110 and touched["quality"] == "exact"


def use_installation(prefix, program):
    use(prefix / "bin/pmukit", program)
    [source] = as_a_stranger(prefix / "bin/pmukit", "catalog", "info", "--format", "json").rows(
        layer="vendor")
    assert Path(source["file"]).resolve() == prefix / "share/pmukit/pmukit.catalog"
    licences = prefix / "share/doc/pmukit/licences"
    assert "GNU GENERAL PUBLIC LICENSE" in (licences / "catalog/GPL-2.0").read_text()
    assert (licences / "libjansson-dev").exists()


def build_project(place, getting, *options):
    (place / "CMakeLists.txt").write_text(PROJECT.format(getting=getting))
    run(["cmake", "-S", place, "-B", place / "build", "-G", "Ninja", *options])
    run(["cmake", "--build", place / "build"], timeout=900)
    return place / "build/program"


def test_cmake_install_and_then_a_move(place):
    run(["cmake", "--install", BUILD, "--prefix", place / "first"])
    prefix = (place / "first").rename(place / "moved")
    program = build_project(place, "find_package(pmukit REQUIRED)", f"-DCMAKE_PREFIX_PATH={prefix}")
    use_installation(prefix, program)


def test_the_debian_package(place):
    run(["cpack", "--config", BUILD / "CPackConfig.cmake", "-B", place], timeout=600)
    [package] = place.glob("pmukit_*.deb")
    needs = run(["dpkg-deb", "-f", package, "Depends"]).stdout
    assert re.fullmatch(r"libc6 \(>= [\d.]+\)\n", needs)
    run(["dpkg-deb", "-x", package, place / "root"])
    prefix = place / "root/usr"
    [description] = prefix.rglob("pmukit.pc")
    flags = run(["pkg-config", "--cflags", "--libs", description]).stdout.split()
    run(["cc", place / "program.c", *flags, f"-Wl,-rpath,{description.parents[1]}",
         "-o", place / "program"])
    use_installation(prefix, place / "program")
    for path in ("share/zsh/vendor-completions/_pmukit", "share/bash-completion/completions/pmukit",
                 "lib/systemd/system/pmukit-serve.service", "share/man/man1/pmukit-catalog.1.gz"):
        assert (prefix / path).is_file()


def test_fetch_content_from_a_local_git_url(place):
    origin = place / "origin"
    shutil.copytree(SOURCE, origin, ignore=shutil.ignore_patterns("build", "tests", ".*"))
    git = ["git", "-C", origin, "-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    for words in ["init", "-b", "main"], ["add", "."], ["commit", "-m", "all"]:
        run([*git, *words], env={"GIT_CONFIG_GLOBAL": "/dev/null"})
    program = build_project(place, "include(FetchContent)\n"
                            f"FetchContent_Declare(pmukit GIT_REPOSITORY file://{origin}"
                            " GIT_TAG main)\n"
                            "FetchContent_MakeAvailable(pmukit)")
    use(shutil.copy(BUILD / "pmukit", place), program)


def commands():
    listed = pmukit("--help").stdout
    return sorted(set(re.findall(r"^  ([a-z]+(?: [a-z]+)?)  ", listed, re.MULTILINE)))


def test_every_command_has_a_page_that_names_its_options():
    missing = []
    for name in commands():
        page = BUILD / f"man/pmukit-{name.split()[0]}.1.gz"
        roff = gzip.decompress(page.read_bytes()).decode() if page.exists() else ""
        text = roff.replace("\\-", "-")
        options = re.findall(r"^ {2,6}(?:-., )?(--[\w-]+)", pmukit(*name.split(), "--help").stdout,
                             re.MULTILINE)
        missing += [name] if not text else [
            f"{name} {option}" for option in options
            if option not in text and (name == "stat" or "pmukit-stat" not in text)]
    assert missing == []
