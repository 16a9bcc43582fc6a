#!/usr/bin/python3
"""A region and a counter set from Python, through ctypes.

    pmukit stat -e task-clock,page-faults -- python3 with_ctypes.py
"""
import mmap
from contextlib import contextmanager
from ctypes import CDLL, c_char_p, c_double, c_void_p
from typing import Iterator

pmukit = CDLL("libpmukit.so.0")
pmukit.pmukit_set_new.restype = c_void_p
pmukit.pmukit_set_find.restype = c_void_p
pmukit.pmukit_set_error.restype = c_char_p
pmukit.pmukit_value_number.restype = c_double
pmukit.pmukit_quality_name.restype = c_char_p


@contextmanager
def region(name: str) -> Iterator[None]:
    pmukit.pmukit_region_begin(name.encode())
    try:
        yield
    finally:
        pmukit.pmukit_region_end(name.encode())


def main() -> None:
    counters = c_void_p(pmukit.pmukit_set_new())

    def check(status: int) -> None:
        if status:
            raise OSError(-status, pmukit.pmukit_set_error(counters).decode())

    check(pmukit.pmukit_set_add_events(counters, b"page-faults"))
    check(pmukit.pmukit_set_start(counters))
    with mmap.mmap(-1, 1000 * mmap.PAGESIZE) as memory, region("touch"):
        for page in range(1000):
            memory[page * mmap.PAGESIZE] = 1
    check(pmukit.pmukit_set_read(counters))

    value = c_void_p(pmukit.pmukit_set_find(counters, b"page-faults"))
    quality = pmukit.pmukit_quality_name(pmukit.pmukit_value_quality(value)).decode()
    print(f"page faults: {pmukit.pmukit_value_number(value):.0f} ({quality})")
    pmukit.pmukit_set_free(counters)


if __name__ == "__main__":
    main()
