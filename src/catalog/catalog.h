/* One compiled catalog, whatever the machine. Most code wants definitions.h instead. */
#pragma once

#include "catalog/definitions.h"
#include "catalog/format.h"

/* An event, a metric or a record, by the kind of its section. */
struct pmk_item {
    const char *key;
    uint64_t sequence; /* of a record, among those of its table */
    union {
        struct pmk_event_def event;
        struct pmk_metric_def metric;
        struct pmk_record record;
    };
};
typedef PMK_LIST(const struct pmk_item *) pmk_items;

struct pmk_section {
    size_t directory; /* 0 if it has no rows */
    PMK_LIST(struct pmk_block) blocks;
};

struct pmk_catalog_source {
    const char *name, *licence;
    enum pmk_layer layer;
    pmk_attributes details;
};

/* One folder of definitions. */
struct pmk_catalog_table {
    struct pmk_catalog *catalog;
    size_t source;
    struct pmk_origin origin;
    const char *architecture; /* null for any */
    bool mapped;              /* it applies only where a row of the map chooses it */
    pmk_attributes conditions;
    bool cpu_tried, for_another_cpu; /* what is known of the conditions so far */
    struct pmk_section sections[PMK_SECTION_KINDS];
};

/* A line of mapfile.csv. */
struct pmk_catalog_row {
    const char *pattern, *version;
    struct pmk_catalog_table *table;
};

struct pmk_catalog {
    struct pmk_arena *arena;
    const char *name; /* for messages */
    const unsigned char *bytes;
    size_t size;
    bool damaged; /* once set, nothing more is read from it */
    PMK_LIST(struct pmk_catalog_source) sources;
    PMK_LIST(struct pmk_catalog_table) tables;
    PMK_LIST(struct pmk_catalog_row) rows;
    size_t descriptions; /* the chunk that lists the compressed blocks */
};

/* The bytes must outlive the arena. */
[[nodiscard]] bool pmk_catalog_open(struct pmk_arena *arena, const char *name, const void *bytes,
                                    size_t size, struct pmk_catalog **catalog,
                                    struct pmk_error *error);

/* Maps a file until the arena is freed. The code is ENOENT if there is none. */
[[nodiscard]] bool pmk_catalog_map(struct pmk_arena *arena, const char *path,
                                   struct pmk_catalog **catalog, struct pmk_error *error);

/* Fails if anything read so far was damaged. */
[[nodiscard]] bool pmk_catalog_sound(const struct pmk_catalog *catalog, struct pmk_error *error);

/* Adds the items that have this key or, with `prefix`, whose key begins so, in the keys' order. */
void pmk_catalog_find(struct pmk_catalog_table *table, enum pmk_section_kind kind, const char *key,
                      bool prefix, struct pmk_arena *arena, pmk_items *found);
