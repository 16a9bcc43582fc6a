#include "catalog/layers.h"

#include "base/strings.h"
#include "catalog/built_in.h"
#include "catalog/pattern.h"
#include "catalog/places.h"

enum { BUILT_IN_LAYER = 1 };

struct pmk_definitions *pmk_definitions_empty(struct pmk_arena *arena, struct pmk_machine *machine)
{
    struct pmk_definitions *definitions = pmk_new(arena, struct pmk_definitions);
    *definitions = (struct pmk_definitions){
        .arena = arena,
        .conditions = {machine, {arena}},
        .file_sought = true,
        .built_in_opened = true,
        .metrics = {arena},
        .records = {arena},
        .groups = {arena, .any_case = true},
    };
    for (size_t layer = 0; layer <= BUILT_IN_LAYER; layer++)
        *pmk_push(arena, &definitions->layers) = (struct pmk_open_layer){};
    return definitions;
}

struct pmk_definitions *pmk_definitions_without_file(struct pmk_arena *arena,
                                                     struct pmk_machine *machine)
{
    struct pmk_definitions *definitions = pmk_definitions_empty(arena, machine);
    definitions->built_in_opened = false;
    return definitions;
}

struct pmk_definitions *pmk_definitions_new(struct pmk_arena *arena, struct pmk_machine *machine,
                                            const char *catalog_path)
{
    struct pmk_definitions *definitions = pmk_definitions_without_file(arena, machine);
    definitions->file_sought = false;
    definitions->path = catalog_path ? pmk_string(arena, catalog_path) : nullptr;
    return definitions;
}

bool pmk_definitions_add(struct pmk_definitions *definitions, const void *catalog, size_t size,
                         struct pmk_error *error)
{
    struct pmk_open_layer layer = {};
    if (!pmk_catalog_open(definitions->arena, "of added definitions", catalog, size, &layer.catalog,
                          error))
        return false;
    *pmk_push(definitions->arena, &definitions->layers) = layer;
    definitions->metrics = definitions->records = (struct pmk_map){definitions->arena};
    definitions->groups = (struct pmk_map){definitions->arena, .any_case = true};
    return true;
}

static void open_layer(struct pmk_definitions *definitions, size_t layer)
{
    struct pmk_catalog **catalog = &definitions->layers.items[layer].catalog;
    struct pmk_error error;
    bool opened = true;
    if (layer == PMK_FILE_LAYER && !definitions->file_sought) {
        opened = pmk_catalog_locate(definitions->arena, definitions->path, catalog, &error);
        definitions->file_sought = true;
    } else if (layer == BUILT_IN_LAYER && !definitions->built_in_opened) {
        opened = pmk_catalog_open(definitions->arena, "built into pmukit", pmk_built_in_catalog,
                                  pmk_built_in_catalog_size, catalog, &error);
        definitions->built_in_opened = true;
    }
    if (!opened)
        definitions->failure = pmk_copy(definitions->arena, &error, sizeof error);
}

static bool suits_architecture(const struct pmk_catalog_table *table, struct pmk_machine *machine)
{
    return !table->architecture ||
           pmk_equal_any_case(table->architecture, pmk_machine_architecture(machine));
}

const struct pmk_catalog_row *pmk_catalog_row_for(const struct pmk_catalog *catalog, size_t source,
                                                  struct pmk_machine *machine)
{
    PMK_EACH (row, catalog->rows)
        if (row->table->source == source && suits_architecture(row->table, machine) &&
            pmk_pattern_matches_cpu(pmk_machine_architecture(machine), row->pattern,
                                    pmk_machine_cpu_id(machine)))
            return row;
    return nullptr;
}

/* A later source is laid over an earlier one. */
static void choose_tables(struct pmk_definitions *definitions, struct pmk_open_layer *layer)
{
    struct pmk_machine *machine = definitions->conditions.machine;
    for (size_t source = layer->catalog->sources.count; source-- > 0;) {
        const struct pmk_catalog_row *row = pmk_catalog_row_for(layer->catalog, source, machine);
        if (row) {
            row->table->origin.version = row->version;
            *pmk_push(definitions->arena, &layer->tables) = row->table;
        }
        PMK_EACH (table, layer->catalog->tables)
            if (table->source == source && !table->mapped && suits_architecture(table, machine))
                *pmk_push(definitions->arena, &layer->tables) = table;
    }
}

pmk_catalog_tables pmk_layer_tables(struct pmk_definitions *definitions, size_t layer)
{
    struct pmk_open_layer *open = &definitions->layers.items[layer];
    if (!open->chosen) {
        open_layer(definitions, layer);
        if (open->catalog)
            choose_tables(definitions, open);
        open->chosen = true;
    }
    return open->tables;
}

bool pmk_definitions_sound(struct pmk_definitions *definitions, struct pmk_error *error)
{
    if (definitions->failure) {
        *error = *definitions->failure;
        return false;
    }
    PMK_EACH (layer, definitions->layers)
        if (layer->catalog && !pmk_catalog_sound(layer->catalog, error))
            return false;
    return true;
}

const char *pmk_definitions_advice(struct pmk_definitions *definitions)
{
    pmk_catalog_tables tables = pmk_layer_tables(definitions, PMK_FILE_LAYER);
    const struct pmk_catalog *catalog = definitions->layers.items[PMK_FILE_LAYER].catalog;
    if (definitions->built_in_opened && !definitions->layers.items[BUILT_IN_LAYER].catalog)
        return "a recording has the names of its time; --definitions and --catalog add others";
    if (!catalog)
        return "there is no catalog of vendors' events; 'pmukit catalog update' makes one";
    PMK_EACH (table, tables)
        if ((*table)->mapped || !(*table)->architecture)
            return nullptr;
    const char *cpu = pmk_machine_cpu_id(definitions->conditions.machine);
    return pmk_format(definitions->arena,
                      "the catalog has no events for this CPU (%s); 'pmukit catalog update SOURCE' "
                      "makes one from a newer Linux tree",
                      *cpu ? cpu : "unknown");
}

bool pmk_definitions_cpu_matches(struct pmk_definitions *definitions, const char *identifier)
{
    struct pmk_machine *machine = definitions->conditions.machine;
    return pmk_pattern_matches_cpu(pmk_machine_architecture(machine), identifier,
                                   pmk_machine_cpu_id(machine));
}
