/* Reads a chunk without ever passing its end. A read that would do so marks the catalog as
 * damaged and gives zero or an empty string, so callers check once, when they have finished. */
#pragma once

#include "catalog/catalog.h"

struct pmk_cursor {
    struct pmk_catalog *catalog;
    const unsigned char *at, *end;
};

/* Empty if the chunk is out of bounds or fails its checksum. */
struct pmk_cursor pmk_cursor_open(struct pmk_catalog *catalog, uint64_t offset);

uint64_t pmk_cursor_number(struct pmk_cursor *cursor);
[[gnu::returns_nonnull]] const char *pmk_cursor_string(struct pmk_cursor *cursor);

/* A number that must be less than the limit. */
size_t pmk_cursor_below(struct pmk_cursor *cursor, size_t limit);

/* The length of a list whose items each take a byte or more of this chunk. */
size_t pmk_cursor_count(struct pmk_cursor *cursor);

/* Takes apart keys and values that each end with PMK_SEPARATOR. Null gives none. */
pmk_attributes pmk_attributes_unpack(struct pmk_arena *arena, const char *packed);
