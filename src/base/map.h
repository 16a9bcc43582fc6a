/* A hash table from bytes to an index or a pointer: `struct pmk_map map = {arena};`. */
#pragma once

#include "base/arena.h"

#include <stdint.h>

struct pmk_map_entry {
    const void *key;
    uint32_t length, hash;
    union { /* zero in a new entry */
        size_t index;
        void *pointer;
    };
};

struct pmk_map {
    struct pmk_arena *arena;
    bool any_case; /* keys that differ only in the case of ASCII letters are the same */
    size_t count, capacity;
    struct pmk_map_entry *entries;
};

/* Null if absent. */
struct pmk_map_entry *pmk_map_find(const struct pmk_map *map, const void *key, size_t length);

/* Finds the entry or makes it, with a copy of the key; `is_new` may be null. The entry's address
 * holds until the next call. */
[[gnu::returns_nonnull]] struct pmk_map_entry *pmk_map_put(struct pmk_map *map, const void *key,
                                                           size_t length, bool *is_new);
