"""The installed library, as its users build with it: exports, headers, packages and examples."""
import re
import shutil
from pathlib import Path

import pytest
from harness import BUILD, SOURCE, pmukit, run
from scenes import regions, total

EXAMPLES = SOURCE / "examples/library"
SHARED = BUILD / "libpmukit.so"
STRICT = ["-O2", "-Wall", "-Wextra", "-Wpedantic", "-Wshadow", "-Wconversion", "-Werror"]


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    """An installation that has been moved."""
    first = tmp_path_factory.mktemp("install") / "first"
    for component in "library", "development":
        run(["cmake", "--install", BUILD, "--prefix", first, "--component", component])
    return Path(shutil.move(first, first.with_name("moved")))


@pytest.fixture(autouse=True)
def installed(prefix, monkeypatch, tmp_path):
    libraries = next(prefix.rglob("libpmukit.so")).parent
    monkeypatch.setenv("PKG_CONFIG_PATH", str(libraries / "pkgconfig"))
    monkeypatch.setenv("LD_LIBRARY_PATH", str(libraries))
    monkeypatch.chdir(tmp_path)


def pkg_config(*options):
    return run(["pkg-config", *options, "pmukit"]).stdout.split()


def stat(*command):
    return pmukit("stat", "--format", "json", "-e", "page-faults", "--", *command)


def symbols(*options):
    return [line.split()[-1] for line in run(["nm", *options]).stdout.splitlines()
            if " " in line]


def declared():
    headers = "".join(path.read_text() for path in (SOURCE / "include/pmukit").glob("*.h"))
    return set(re.findall(r"^PMUKIT_API [^(;]*?(pmukit_\w+)[(;]", headers, re.M))


def test_it_exports_what_the_headers_declare_and_no_more():
    exported = set(symbols("-D", "--defined-only", SHARED)) - {"PMUKIT_0.1"}
    assert exported == {f"{name}@@PMUKIT_0.1" for name in declared()} and len(exported) > 25


def test_the_archive_keeps_to_its_prefixes():
    names = symbols("-g", "--defined-only", BUILD / "libpmukit.a")
    assert [name for name in names if not name.startswith(("pmk_", "pmukit_"))] == []


def test_it_needs_only_libc_and_leaves_the_process_alone():
    dynamic = run(["readelf", "-d", SHARED]).stdout
    assert set(re.findall(r"NEEDED.*\[(.*)\]", dynamic)) <= {"libc.so.6", "libm.so.6"}
    assert re.findall(r"SONAME.*\[(.*)\]", dynamic) == ["libpmukit.so.0"]
    imported = {name.split("@")[0] for name in symbols("-D", "--undefined-only", SHARED)}
    assert "read" in imported
    assert not imported & {"exit", "_exit", "signal", "sigaction", "setlocale", "setenv", "stdout",
                           "stderr", "puts", "perror", "printf", "__printf_chk", "fork"}


def test_every_function_is_in_a_manual_page():
    manual = "".join(path.read_text() for path in (SOURCE / "man").glob("*.3.scd"))
    missing = {name for name in declared() if not re.search(rf"\b{name}\b", manual)}
    assert missing == {"pmukit_regions_off"}


@pytest.mark.parametrize("compiler", [["gcc", "-std=c11"], ["g++", "-std=c++17", "-xc++"],
                                      ["clang-22", "-std=c11"],
                                      ["clang-22", "-std=c++17", "-xc++"]], ids=" ".join)
def test_the_headers_and_the_switch(compiler):
    Path("scopes.c").write_text("""
        #include <pmukit/pmukit.h>
        static int early(int leave, const char *name) {
            PMUKIT_REGION(name);
            PMUKIT_REGION("second");
            if (leave)
                return 0;
            pmukit_region_begin("plain");
            pmukit_region_end("plain");
            pmukit_region_work("plain", 3, "byte");
            return 0;
        }
        int main(void) { return early(1, "first") + early(0, "first"); }
    """)
    build = [*compiler, *STRICT, "-fno-exceptions", *pkg_config("--cflags"), "scopes.c"]
    run([*build, *pkg_config("--libs"), "-o", "on"])
    done = stat("./on")
    assert [total(done, name)["calls"] for name in regions(done)] == [2, 2, 1]
    assert "cross" not in done.stderr
    run([*build, "-DPMUKIT_DISABLE", "-O0", "-o", "off"])
    assert not [name for name in symbols("off") if "pmukit" in name]


def check_the_c_examples(folder):
    done = stat(folder / "regions")
    assert total(done, "fill")["calls"] == 4 and total(done, "fill", "work")["value"] == 4 << 20
    assert 0 < total(done, "fill")["value"] <= total(done, "all")["value"]
    counts = re.findall(r"page-faults: (\d+) +\(exact\)", run([folder / "harness"]).stdout)
    assert len(counts) == 3 and int(counts[0]) >= 256
    assert "did you mean" in run([folder / "harness", "page-fults"], status=1).stderr


def test_the_examples_with_pkg_config(tmp_path):
    run(["gcc", "-std=c11", *STRICT, "-fopenmp", EXAMPLES / "regions.c", "-o", "regions",
         *pkg_config("--cflags", "--libs")])
    run(["gcc", "-std=c11", *STRICT, "-static", EXAMPLES / "harness.c", "-o", "harness",
         *pkg_config("--cflags", "--libs", "--static")])
    check_the_c_examples(tmp_path)


def test_the_examples_with_cmake(prefix, tmp_path):
    run(["cmake", "-G", "Ninja", "-S", EXAMPLES, "-B", tmp_path, f"-DCMAKE_PREFIX_PATH={prefix}"])
    run(["cmake", "--build", tmp_path])
    check_the_c_examples(tmp_path)


def test_the_fortran_example():
    run(["gfortran", "-std=f2008", "-Wall", "-Werror", *pkg_config("--variable=fortran_source"),
         EXAMPLES / "regions.f90", *pkg_config("--libs"), "-o", "regions"])
    done = stat("./regions")
    assert total(done, "fill", "work")["value"] == 1 << 20
    assert 0 < total(done, "fill")["value"] <= int(done.stdout.removeprefix("page faults:"))


def test_the_python_example():
    done = stat("/usr/bin/python3", EXAMPLES / "with_ctypes.py")
    counted = int(re.fullmatch(r"page faults: (\d+) \(exact\)\n", done.stdout)[1])
    assert 1000 <= total(done, "touch")["value"] <= counted


def test_unloading_the_library_or_a_module_with_it_inside():
    run(["gcc", "-std=c23", SOURCE / "tests/library/programs/host.c", "-o", "host"])
    run(["gcc", "-shared", "-Wl,-u,pmukit_region_begin", BUILD / "libpmukit.a", "-o", "module.so"])
    for library in SHARED, "./module.so":
        assert regions(stat("./host", library)) == ["loaded"]
        assert "Region 'loaded'" in run(["./host", library], env={"PMUKIT_FORMAT": "table"}).stderr
