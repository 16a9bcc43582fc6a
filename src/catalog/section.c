/* Finds rows in a section, and decodes the blocks that hold them into definitions. */
#include "base/strings.h"
#include "catalog/cursor.h"

struct pmk_block {
    const char *first_key;
    uint64_t offset;
    PMK_LIST(struct pmk_item) items; /* empty until it is first needed */
};

/* Each row is written as its differences from the one before. */
struct row {
    const char *cells[PMK_COLUMNS];
    pmk_attributes attributes;
    struct pmk_description description;
};

static const char *read_cell(struct pmk_cursor *cursor, const char *above)
{
    size_t form = pmk_cursor_below(cursor, PMK_FORM_TEXT + (above ? strlen(above) : 0) + 1);
    if (form == PMK_FORM_NULL)
        return nullptr;
    if (form == PMK_FORM_CHUNK) {
        struct pmk_cursor chunk = pmk_cursor_open(cursor->catalog, pmk_cursor_number(cursor));
        return pmk_cursor_string(&chunk);
    }
    const char *rest = pmk_cursor_string(cursor);
    size_t shared = form - PMK_FORM_TEXT, length = strlen(rest);
    if (!shared || !above)
        return rest;
    char *cell = pmk_array(cursor->catalog->arena, char, shared + length + 1);
    memcpy(mempcpy(cell, above, shared), rest, length + 1);
    return cell;
}

static void read_row(struct pmk_cursor *cursor, struct row *row)
{
    size_t changed = pmk_cursor_below(cursor, 1 << PMK_COLUMNS);
    for (size_t column = 0; column < PMK_COLUMNS; column++)
        if (changed >> column & 1)
            row->cells[column] = read_cell(cursor, row->cells[column]);
    if (changed >> PMK_COLUMN_ATTRIBUTES & 1)
        row->attributes =
            pmk_attributes_unpack(cursor->catalog->arena, row->cells[PMK_COLUMN_ATTRIBUTES]);
    uint32_t zigzag = (uint32_t)pmk_cursor_number(cursor);
    row->description.id += zigzag >> 1 ^ -(zigzag & 1);
    if (!row->cells[PMK_COLUMN_KEY] || !row->cells[PMK_COLUMN_BODY])
        cursor->catalog->damaged = true;
}

static uint64_t number_in(const struct row *row, enum pmk_catalog_column column)
{
    uint64_t number;
    return pmk_parse_unsigned(row->cells[column], &number) ? number : 0;
}

static double scale_in(const struct row *row)
{
    const char *scale = row->cells[PMK_COLUMN_SCALE];
    return scale ? pmk_read_double(scale, nullptr) : 1;
}

static bool has_flag(const struct row *row, char flag)
{
    return row->cells[PMK_COLUMN_FLAGS] && strchr(row->cells[PMK_COLUMN_FLAGS], flag);
}

static struct pmk_event_def event_in(const struct row *row, const struct pmk_origin *origin)
{
    return (struct pmk_event_def){
        .name = row->cells[PMK_COLUMN_KEY],
        .pmu = row->cells[PMK_COLUMN_PMU],
        .terms = row->cells[PMK_COLUMN_BODY],
        .topic = row->cells[PMK_COLUMN_TOPIC],
        .unit = row->cells[PMK_COLUMN_UNIT],
        .errata = row->cells[PMK_COLUMN_ERRATA],
        .scale = scale_in(row),
        .counters = number_in(row, PMK_COLUMN_COUNTERS),
        .counters_without_smt = number_in(row, PMK_COLUMN_COUNTERS_WITHOUT_SMT),
        .per_package = has_flag(row, PMK_FLAG_PER_PACKAGE),
        .deprecated = has_flag(row, PMK_FLAG_DEPRECATED),
        .experimental = has_flag(row, PMK_FLAG_EXPERIMENTAL),
        .taken_alone = has_flag(row, PMK_FLAG_TAKEN_ALONE),
        .extra = row->attributes,
        .description = row->description,
        .origin = origin,
    };
}

static struct pmk_metric_def metric_in(const struct row *row, const struct pmk_origin *origin)
{
    return (struct pmk_metric_def){
        .name = row->cells[PMK_COLUMN_KEY],
        .pmu = row->cells[PMK_COLUMN_PMU],
        .formula = row->cells[PMK_COLUMN_BODY],
        .threshold = row->cells[PMK_COLUMN_THRESHOLD],
        .groups = row->cells[PMK_COLUMN_GROUPS],
        .unit = row->cells[PMK_COLUMN_UNIT],
        .scale = scale_in(row),
        .extra = row->attributes,
        .description = row->description,
        .origin = origin,
    };
}

static struct pmk_record record_in(const struct row *row, const struct pmk_catalog_table *table)
{
    const char *key = row->cells[PMK_COLUMN_KEY], *separator = strchrnul(key, PMK_SEPARATOR);
    return (struct pmk_record){
        .kind = pmk_substring(table->catalog->arena, key, (size_t)(separator - key)),
        .name = *separator ? separator + 1 : separator,
        .attributes = row->attributes,
        .description = row->description,
        .origin = &table->origin,
    };
}

static void decode_block(struct pmk_catalog_table *table, enum pmk_section_kind kind,
                         struct pmk_block *block)
{
    struct pmk_catalog *catalog = table->catalog;
    struct pmk_cursor cursor = pmk_cursor_open(catalog, block->offset);
    size_t count = pmk_cursor_below(&cursor, PMK_ROWS_PER_BLOCK + 1);
    struct pmk_item *items = pmk_array(catalog->arena, struct pmk_item, count);
    struct row row = {.cells[PMK_COLUMN_KEY] = block->first_key, .description.catalog = catalog};
    for (struct pmk_item *item = items; item < items + count; item++) {
        read_row(&cursor, &row);
        if (catalog->damaged)
            return;
        item->key = row.cells[PMK_COLUMN_KEY];
        if (kind == PMK_SECTION_EVENTS) {
            item->event = event_in(&row, &table->origin);
        } else if (kind == PMK_SECTION_METRICS) {
            item->metric = metric_in(&row, &table->origin);
        } else {
            item->record = record_in(&row, table);
            item->sequence = number_in(&row, PMK_COLUMN_BODY);
        }
    }
    block->items = (typeof(block->items)){items, count};
}

static void read_directory(struct pmk_catalog *catalog, struct pmk_section *section)
{
    struct pmk_cursor cursor = pmk_cursor_open(catalog, section->directory);
    size_t count = pmk_cursor_count(&cursor);
    section->blocks.items = pmk_array(catalog->arena, struct pmk_block, count);
    section->blocks.count = count;
    PMK_EACH (block, section->blocks) {
        block->first_key = pmk_cursor_string(&cursor);
        block->offset = pmk_cursor_number(&cursor);
    }
}

/* The last block that begins before the key, since equal keys can straddle two. */
static size_t first_block_for(const struct pmk_section *section, const char *key)
{
    size_t low = 0, high = section->blocks.count;
    while (high - low > 1) {
        size_t middle = low + (high - low) / 2;
        if (pmk_compare_keys(section->blocks.items[middle].first_key, key) < 0)
            low = middle;
        else
            high = middle;
    }
    return low;
}

static size_t first_not_before(const struct pmk_block *block, const char *key)
{
    size_t low = 0, high = block->items.count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (pmk_compare_keys(block->items.items[middle].key, key) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* As pmk_compare_keys, but with `prefix` every key that begins with the wanted one equals it. */
static int compare_with_wanted(const char *key, const char *wanted, bool prefix)
{
    while (*wanted && pmk_ascii_lower(*key) == pmk_ascii_lower(*wanted))
        key++, wanted++;
    return prefix && !*wanted ? 0 : pmk_compare_keys(key, wanted);
}

void pmk_catalog_find(struct pmk_catalog_table *table, enum pmk_section_kind kind, const char *key,
                      bool prefix, struct pmk_arena *arena, pmk_items *found)
{
    struct pmk_section *section = &table->sections[kind];
    if (section->directory && !section->blocks.items)
        read_directory(table->catalog, section);
    size_t found_before = found->count;
    for (size_t i = first_block_for(section, key); i < section->blocks.count; i++) {
        struct pmk_block *block = &section->blocks.items[i];
        if (table->catalog->damaged || compare_with_wanted(block->first_key, key, prefix) > 0)
            break;
        if (!block->items.count)
            decode_block(table, kind, block);
        for (size_t at = first_not_before(block, key); at < block->items.count; at++) {
            if (compare_with_wanted(block->items.items[at].key, key, prefix) != 0)
                break;
            *pmk_push(arena, found) = &block->items.items[at];
        }
    }
    if (table->catalog->damaged)
        found->count = found_before;
}
