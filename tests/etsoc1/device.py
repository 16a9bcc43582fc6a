"""Builds programs with the device library, and runs them under QEMU."""
from harness import BUILD, SOURCE, run

HERE = SOURCE / "tests/etsoc1"
LIBRARY = BUILD / "device/etsoc1/libpmukit-etsoc1.a"


def emulate(output, program, *flags, harts=32, bare=False, status=0):
    words = [HERE / "emulator/emulate", *["--bare"] * bare, harts, output]
    done = run([*words, *flags, HERE / "programs" / program], status=None,
               env={"PMUKIT_BUILD": str(BUILD)})
    why = output.read_bytes()[:200] if output.exists() else ""
    assert done.status == status, f"{why}\n{done.output}"
    return output


def compile_cpp(output, flag, status):
    device = SOURCE / "device/etsoc1"
    target = [word for word in (device / "target.flags").read_text().split() if "std=" not in word]
    return run(["clang-22", *target, "-std=c++17", "-fno-exceptions", "-Wall", "-Wextra", "-Werror",
                f"-I{device}", f"-I{HERE}/emulator", f"-I{LIBRARY.parent}", flag, "-c",
                HERE / "cpp/from_cpp.cpp", "-o", output], status=status)
