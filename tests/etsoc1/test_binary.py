"""What the compilers make of the device library."""
import re

import pytest
from device import LIBRARY
from harness import BUILD, run

BASE = set("""add addi addiw addw and andi auipc beq bge bgeu blt bltu bne jal jalr lb lbu ld lh lhu
lui lw lwu or ori sb sd sh sll slli slliw sllw slt slti sltiu sltu sra srai sraiw sraw srl srli
srliw srlw sub subw sw xor xori fence ecall csrrs csrrw csrrwi div divu divuw divw mul mulh mulhsu
mulhu mulw rem remu remuw remw""".split())
COMPRESSED = set("""add addi addi16sp addi4spn addiw addw and andi beqz bnez j jalr jr ld ldsp li
lui lw lwsp mv nop or sd sdsp slli srai srli sub subw sw swsp xor""".split())
CSRS = {*range(0xc03, 0xc09), *range(0x323, 0x329), 0x306, 0x106, 0xf14, 0xcd0, 0x89f, 0x830}


@pytest.fixture(scope="module", params=["clang", "gcc"])
def library(request, tmp_path_factory):
    """As one object. GCC builds the installed form, as a vendor's toolchain would."""
    folder = tmp_path_factory.mktemp(request.param)
    whole = folder / "whole.o"
    if request.param == "clang":
        run(["ld.lld-22", "-r", "--whole-archive", LIBRARY, "-o", whole])
        return whole
    run(["cmake", "--install", BUILD, "--component", "etsoc1", "--prefix", folder])
    source = folder / "share/pmukit/etsoc1"
    run(["riscv64-unknown-elf-gcc", "-march=rv64imfc", "-mabi=lp64f", "-mcmodel=medany", "-O2",
         "-ffreestanding", "-nostdlib", "-r", "-Wall", "-Wextra", "-Werror", "-Wstack-usage=256",
         f"-I{source}", *source.glob("*.c"), "-o", whole])
    return whole


def test_no_instruction_or_register_that_the_chip_lacks(library):
    listing = run(["llvm-objdump-22", "-d", "-M", "no-aliases", library]).stdout
    padding = r"(\tc\.jr\tra\n)(\t\t\.\.\.\n|.*c\.unimp\n)+"
    listing = re.sub(padding, r"\1", listing)
    code = re.findall(r"^ *[0-9a-f]+: ([0-9a-f]+) +\t(\S+)", listing, re.M)
    assert len(code) > 500
    assert {name for _, name in code} <= BASE | {f"c.{name}" for name in COMPRESSED}
    assert {int(word, 16) >> 20 for word, name in code if name.startswith("csr")} == CSRS


def test_no_undefined_symbol(library):
    assert run(["llvm-nm-22", "--undefined-only", library]).stdout == ""


def test_under_four_kib_and_no_writable_globals(library):
    text, data, bss = map(int, run(["llvm-size-22", library]).stdout.splitlines()[1].split()[:3])
    assert 1000 < text < 4096 and data == bss == 0


def test_small_stack():
    frames = [int(line.split("\t")[1]) for path in LIBRARY.parent.glob("*.su")
              for line in path.read_text().splitlines()]
    assert frames and max(frames) <= 256
