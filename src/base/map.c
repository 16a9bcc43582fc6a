#include "base/map.h"

#include "base/strings.h"

#include <string.h>

/* Setting bit 5 of every byte folds letter case, at the price of a few more collisions. */
static uint32_t hash_of(const struct pmk_map *map, const char *key, size_t length)
{
    uint64_t fold = map->any_case ? 0x2020202020202020 : 0, hash = length;
    for (size_t at = 0; at < length; at += 8) {
        uint64_t word = 0;
        if (length - at >= 8)
            memcpy(&word, key + at, 8);
        else if (length >= 8) /* overlapping the word before, which needs no call */
            memcpy(&word, key + length - 8, 8);
        else
            memcpy(&word, key, length);
        hash = (hash ^ (word | fold)) * 0x9e3779b97f4a7c15;
        hash ^= hash >> 32;
    }
    return (uint32_t)((hash * 0xbf58476d1ce4e5b9) >> 32);
}

static bool same_key(const struct pmk_map *map, const char *a, const char *b, size_t length)
{
    bool is_identical = memcmp(a, b, length) == 0;
    if (is_identical || !map->any_case)
        return is_identical;
    for (size_t i = 0; i < length; i++)
        if (pmk_ascii_lower(a[i]) != pmk_ascii_lower(b[i]))
            return false;
    return true;
}

static struct pmk_map_entry *place_of(const struct pmk_map *map, const void *key, size_t length,
                                      uint32_t hash)
{
    for (size_t at = hash;; at++) {
        struct pmk_map_entry *entry = &map->entries[at & (map->capacity - 1)];
        if (!entry->key || (entry->hash == hash && entry->length == length &&
                            same_key(map, entry->key, key, length)))
            return entry;
    }
}

struct pmk_map_entry *pmk_map_find(const struct pmk_map *map, const void *key, size_t length)
{
    if (!map->count)
        return nullptr;
    struct pmk_map_entry *entry = place_of(map, key, length, hash_of(map, key, length));
    return entry->key ? entry : nullptr;
}

static void grow(struct pmk_map *map)
{
    struct pmk_map old = *map;
    size_t capacity = old.capacity ? 2 * old.capacity : 16;
    map->entries = pmk_array(map->arena, struct pmk_map_entry, capacity);
    map->capacity = capacity;
    for (size_t i = 0; i < old.capacity; i++) {
        const struct pmk_map_entry *entry = &old.entries[i];
        if (entry->key)
            *place_of(map, entry->key, entry->length, entry->hash) = *entry;
    }
}

struct pmk_map_entry *pmk_map_put(struct pmk_map *map, const void *key, size_t length, bool *is_new)
{
    if (2 * map->count >= map->capacity)
        grow(map);
    uint32_t hash = hash_of(map, key, length);
    struct pmk_map_entry *entry = place_of(map, key, length, hash);
    if (is_new)
        *is_new = !entry->key;
    if (!entry->key) {
        *entry = (struct pmk_map_entry){.key = pmk_substring(map->arena, key, length),
                                        .length = (uint32_t)length,
                                        .hash = hash};
        map->count++;
    }
    return entry;
}
