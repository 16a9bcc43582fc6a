"""Writes ET-SoC-1 buffers from the layout in docs/chips/et-soc-1.md, without the device library."""
import struct

MASK = 2**64 - 1
STOCK = (1, 2, 3, 10, 8, 13)
FINISHED, ATTACHED = b"DONE", b"RUNS"


def checksum(data):
    total = len(data)
    for (word,) in struct.iter_unpack("<Q", data):
        total = (total ^ word) * 0x9e3779b97f4a7c15 & MASK
        total ^= total >> 32
    return total


def slot(total, begin=(0,) * 6, calls=1, depth=0, spoilt=0, end=None):
    total = [*total, 0, 0, 0, 0, 0, 0][:6]
    end = begin[0] + total[0] if end is None else end
    words = [*begin, depth, spoilt, *total, calls, end]
    return struct.pack("<16Q", *(word & MASK for word in words))


UNUSED = slot([], calls=0)


def buffer(harts, slots_of, *, regions=("work",), events=STOCK, clock=600, first=0, banks=None,
           memory=None, state=lambda hart: FINISHED, cycle_minions=1, version=1):
    """slots_of(hart) gives a slot for each region, and so do banks(shire, bank) and memory(n)."""
    selectors = [cycle_minions if code == 1 else 255 for code in events[:4]] + [1, 1]
    names = b"".join(name.encode().ljust(64, b"\0") for name in regions)
    header = struct.pack("<8sHHIQHHII6B6B", b"PMKETSOC", version, bool(banks), clock, 7, first,
                         harts, len(regions), len(regions), *events, *selectors)
    stamp = checksum(header)
    areas = [(state(hart), slots_of(hart)) for hart in range(first, first + harts)]
    if banks:
        shires = range(first // 64, (first + harts - 1) // 64 + 1)
        areas += [(FINISHED, banks(shire, bank)) for shire in shires for bank in range(4)]
        areas += [(FINISHED, memory(shire)) for shire in range(8)]
    parts = [header, struct.pack("<QQ", stamp, checksum(names)), names]
    for index, (word, slots) in enumerate(areas):
        body = struct.pack("<Q4sI40x", stamp, word or b"", index) + b"".join(slots)
        parts.append(struct.pack("<Q", checksum(body)) + body if word else bytes(len(body) + 8))
    return b"".join(parts)
