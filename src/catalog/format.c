#include "catalog/format.h"

#include "base/strings.h"

#include <endian.h>
#include <string.h>

static uint64_t mix(uint64_t hash, uint64_t word)
{
    hash = (hash ^ le64toh(word)) * 0x9e3779b97f4a7c15;
    return hash ^ hash >> 29;
}

uint32_t pmk_chunk_checksum(size_t offset, const void *bytes, size_t size)
{
    uint64_t hash = (uint64_t)offset << 32 | size, word;
    const char *at = bytes;
    hash = mix(hash, 0);
    for (; size >= sizeof word; size -= sizeof word, at += sizeof word) {
        memcpy(&word, at, sizeof word);
        hash = mix(hash, word);
    }
    word = 0;
    memcpy(&word, at, size);
    return (uint32_t)(mix(mix(hash, word), 0) >> 32);
}

int pmk_compare_keys(const char *a, const char *b)
{
    while (*a && (*a == *b || pmk_ascii_lower(*a) == pmk_ascii_lower(*b)))
        a++, b++;
    return (unsigned char)pmk_ascii_lower(*a) - (unsigned char)pmk_ascii_lower(*b);
}
