#include "catalog/cursor.h"

#include "base/strings.h"

#include <endian.h>

static void give_up(struct pmk_cursor *cursor)
{
    cursor->catalog->damaged = true;
    cursor->at = cursor->end;
}

struct pmk_cursor pmk_cursor_open(struct pmk_catalog *catalog, uint64_t offset)
{
    const unsigned char *end = catalog->bytes + catalog->size;
    struct pmk_cursor cursor = {catalog, end, end};
    uint32_t checksum;
    if (catalog->damaged || offset > catalog->size - sizeof checksum) {
        give_up(&cursor);
        return cursor;
    }
    memcpy(&checksum, catalog->bytes + offset, sizeof checksum);
    cursor.at = catalog->bytes + offset + sizeof checksum;
    size_t size = pmk_cursor_count(&cursor);
    cursor.end = cursor.at + size;
    if (pmk_chunk_checksum(offset, cursor.at, size) != le32toh(checksum))
        give_up(&cursor);
    return cursor;
}

uint64_t pmk_cursor_number(struct pmk_cursor *cursor)
{
    uint64_t number = 0;
    for (unsigned shift = 0; shift < 64 && cursor->at < cursor->end; shift += 7) {
        unsigned char byte = *cursor->at++;
        number |= (uint64_t)(byte & 0x7f) << shift;
        if (byte < 0x80)
            return number;
    }
    give_up(cursor);
    return 0;
}

size_t pmk_cursor_below(struct pmk_cursor *cursor, size_t limit)
{
    uint64_t number = pmk_cursor_number(cursor);
    if (number < limit)
        return number;
    give_up(cursor);
    return 0;
}

size_t pmk_cursor_count(struct pmk_cursor *cursor)
{
    uint64_t count = pmk_cursor_number(cursor);
    if (count <= (size_t)(cursor->end - cursor->at))
        return count;
    give_up(cursor);
    return 0;
}

const char *pmk_cursor_string(struct pmk_cursor *cursor)
{
    const char *string = (const char *)cursor->at;
    const unsigned char *last = memchr(cursor->at, '\0', (size_t)(cursor->end - cursor->at));
    if (!last) {
        give_up(cursor);
        return "";
    }
    cursor->at = last + 1;
    return string;
}

pmk_attributes pmk_attributes_unpack(struct pmk_arena *arena, const char *packed)
{
    size_t separators = 0;
    for (const char *at = packed; at && (at = strchr(at, PMK_SEPARATOR)); at++)
        separators++;
    if (separators < 2)
        return (pmk_attributes){};
    struct pmk_attribute *items = pmk_array(arena, struct pmk_attribute, separators / 2);
    char *rest = pmk_string(arena, packed);
    for (size_t i = 0; i < separators / 2; i++) {
        items[i].key = strsep(&rest, (const char[]){PMK_SEPARATOR, '\0'});
        items[i].value = strsep(&rest, (const char[]){PMK_SEPARATOR, '\0'});
    }
    return (pmk_attributes){items, separators / 2};
}
