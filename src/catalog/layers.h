/* The catalogs behind a pmk_definitions, and which of their tables are for its machine. */
#pragma once

#include "catalog/catalog.h"
#include "catalog/conditions.h"

typedef PMK_LIST(struct pmk_catalog_table *) pmk_catalog_tables;

struct pmk_open_layer {
    struct pmk_catalog *catalog; /* null if there is none, or it has not been looked for yet */
    bool chosen;
    pmk_catalog_tables tables;
};

struct pmk_definitions {
    struct pmk_arena *arena;
    struct pmk_conditions conditions;
    PMK_LIST(struct pmk_open_layer) layers; /* the lowest first; the first is the file's */
    const char *path;
    bool file_sought, built_in_opened;
    struct pmk_error *failure;
    struct pmk_map metrics; /* what each name that was asked for gave, as pmk_metric_defs */
    struct pmk_map records; /* likewise for each kind and name of record */
    struct pmk_map groups;  /* each group's metrics, as pmk_strings; filled on first use */
    pmk_items found;        /* room that each look-up uses again */
};

enum { PMK_FILE_LAYER = 0 };

/* Opens the layer if need be. The tables that take precedence come first. Their conditions,
 * which can cost system calls, have yet to be tried. */
pmk_catalog_tables pmk_layer_tables(struct pmk_definitions *definitions, size_t layer);

/* The first line of a source's map that the machine's CPU matches; null if there is none. */
const struct pmk_catalog_row *pmk_catalog_row_for(const struct pmk_catalog *catalog, size_t source,
                                                  struct pmk_machine *machine);
