/* Looks names up through the layers, and settles which definition hides which. */
#include "base/strings.h"
#include "catalog/layers.h"

#include <fnmatch.h>

struct candidate {
    const struct pmk_item *item;
    const char *pmu;
    size_t source_order; /* 0 for the highest layer's last source */
    int specificity;
    size_t order;
};
typedef PMK_LIST(struct candidate) candidates;

/* The CPU is not asked who it is just for this, but choosing from the file has asked already. */
static bool is_for_another_cpu(struct pmk_definitions *definitions, struct pmk_catalog_table *table)
{
    if (!table->cpu_tried && definitions->layers.items[PMK_FILE_LAYER].tables.count) {
        const struct pmk_attribute cpu = {"Cpu", pmk_attribute(table->conditions, "Cpu")};
        table->for_another_cpu =
            !pmk_conditions_hold(&definitions->conditions, (pmk_attributes){&cpu, 1}, nullptr);
        table->cpu_tried = true;
    }
    return table->for_another_cpu;
}

/* The result holds until the next search. */
static pmk_items search(struct pmk_definitions *definitions, struct pmk_catalog_table *table,
                        enum pmk_section_kind kind, const char *key, bool prefix)
{
    definitions->found.count = 0;
    if (!is_for_another_cpu(definitions, table))
        pmk_catalog_find(table, kind, key, prefix, definitions->arena, &definitions->found);
    return definitions->found;
}

static int specificity_of(const struct pmk_catalog_table *table, pmk_attributes attributes)
{
    if (table->mapped || pmk_conditions_are_specific(table->conditions) ||
        pmk_conditions_are_specific(attributes))
        return 2;
    return table->architecture || table->conditions.count ||
           pmk_attribute(attributes, "Architecture");
}

/* A definition that is used only where no layer has another of its name. */
static bool is_fallback(pmk_attributes extra)
{
    return pmk_attribute(extra, "Fallback");
}

static void gather(struct pmk_definitions *definitions, struct pmk_catalog_table *table,
                   enum pmk_section_kind kind, const char *name, size_t source_order,
                   struct pmk_arena *arena, candidates *all)
{
    pmk_items items = search(definitions, table, kind, name ? name : "", !name);
    if (!items.count || !pmk_conditions_hold(&definitions->conditions, table->conditions, nullptr))
        return;
    bool events = kind == PMK_SECTION_EVENTS;
    PMK_EACH (item, items) {
        pmk_attributes extra = events ? (*item)->event.extra : (*item)->metric.extra;
        const char *pmu = events ? (*item)->event.pmu : (*item)->metric.pmu;
        if (!pmk_conditions_hold(&definitions->conditions, extra, events ? pmu : nullptr))
            continue;
        struct candidate candidate = {*item, pmu, is_fallback(extra) ? SIZE_MAX : source_order,
                                      specificity_of(table, extra), all->count};
        *pmk_push(arena, all) = candidate;
    }
}

static int compare_candidates(const void *left, const void *right)
{
    const struct candidate *a = left, *b = right;
    int order = pmk_compare_keys(a->item->key, b->item->key);
    if (order)
        return order;
    if (a->source_order != b->source_order)
        return a->source_order < b->source_order ? -1 : 1;
    if (a->specificity != b->specificity)
        return b->specificity - a->specificity;
    return a->order < b->order ? -1 : 1;
}

static const char *without_uncore(const char *pmu)
{
    return pmu && pmk_starts_with(pmu, "uncore_") ? pmu + strlen("uncore_") : pmu;
}

/* A definition for any core also hides a lower layer's for one kind of core. */
static bool hides(const struct candidate *higher, const struct candidate *lower)
{
    return pmk_equal(without_uncore(higher->pmu), without_uncore(lower->pmu)) ||
           (lower->source_order == SIZE_MAX && higher->source_order != SIZE_MAX) ||
           (!higher->pmu && higher->source_order != lower->source_order &&
            pmk_starts_with(lower->pmu, "cpu_"));
}

static void drop_hidden(candidates *all)
{
    size_t kept = 0, first_of_name = 0;
    PMK_EACH (candidate, *all) {
        if (kept && pmk_compare_keys(all->items[kept - 1].item->key, candidate->item->key) != 0)
            first_of_name = kept;
        size_t higher = first_of_name;
        while (higher < kept && !hides(&all->items[higher], candidate))
            higher++;
        if (higher == kept)
            all->items[kept++] = *candidate;
    }
    all->count = kept;
}

static candidates visible(struct pmk_definitions *definitions, enum pmk_section_kind kind,
                          const char *name, struct pmk_arena *arena)
{
    candidates all = {};
    size_t source_order = 0;
    for (size_t layer = definitions->layers.count; layer-- > 0;) {
        pmk_catalog_tables tables = pmk_layer_tables(definitions, layer);
        PMK_EACH (table, tables) {
            source_order += table == tables.items || table[-1]->source != table[0]->source;
            gather(definitions, *table, kind, name, source_order, arena, &all);
        }
    }
    pmk_sort(all, compare_candidates);
    drop_hidden(&all);
    return all;
}

pmk_event_defs pmk_definitions_events(struct pmk_definitions *definitions, const char *name)
{
    PMK_SCRATCH(scratch, definitions->arena);
    candidates found = visible(definitions, PMK_SECTION_EVENTS, name, scratch);
    pmk_event_defs events = {};
    PMK_EACH (candidate, found)
        *pmk_push(definitions->arena, &events) = &candidate->item->event;
    return events;
}

static pmk_metric_defs find_metrics(struct pmk_definitions *definitions, const char *name)
{
    PMK_SCRATCH(scratch, definitions->arena);
    candidates found = visible(definitions, PMK_SECTION_METRICS, name, scratch);
    pmk_metric_defs metrics = {};
    PMK_EACH (candidate, found)
        *pmk_push(definitions->arena, &metrics) = &candidate->item->metric;
    return metrics;
}

pmk_metric_defs pmk_definitions_fallbacks(struct pmk_definitions *definitions)
{
    pmk_metric_defs metrics = {};
    for (size_t layer = PMK_FILE_LAYER + 1; layer < definitions->layers.count; layer++) {
        pmk_catalog_tables tables = pmk_layer_tables(definitions, layer);
        PMK_EACH (table, tables) {
            if (!pmk_conditions_hold(&definitions->conditions, (*table)->conditions, nullptr))
                continue;
            pmk_items items = search(definitions, *table, PMK_SECTION_METRICS, "", true);
            PMK_EACH (item, items)
                if (is_fallback((*item)->metric.extra) &&
                    pmk_conditions_hold(&definitions->conditions, (*item)->metric.extra, nullptr))
                    *pmk_push(definitions->arena, &metrics) = &(*item)->metric;
        }
    }
    return metrics;
}

/* Formulas ask for the same few names thousands of times. */
pmk_metric_defs pmk_definitions_metrics(struct pmk_definitions *definitions, const char *name)
{
    if (!name)
        return find_metrics(definitions, nullptr);
    struct pmk_map_entry *entry = pmk_map_put(&definitions->metrics, name, strlen(name), nullptr);
    if (!entry->pointer) {
        pmk_metric_defs found = find_metrics(definitions, name);
        entry->pointer = pmk_copy(definitions->arena, &found, sizeof found);
    }
    const pmk_metric_defs *known = entry->pointer;
    pmk_metric_defs metrics = {};
    PMK_EACH (def, *known)
        *pmk_push(definitions->arena, &metrics) = *def;
    return metrics;
}

static void index_metric(struct pmk_definitions *definitions, const struct pmk_item *item)
{
    for (const char *group = item->metric.groups; group && *group;) {
        size_t length = strcspn(group, ";");
        struct pmk_map_entry *entry = pmk_map_put(&definitions->groups, group, length, nullptr);
        if (!entry->pointer)
            entry->pointer = pmk_new(definitions->arena, pmk_items);
        *pmk_push(definitions->arena, (pmk_items *)entry->pointer) = item;
        group += length + (group[length] == ';');
    }
}

/* Of every metric, hidden or not, so that no condition is tried before its group is asked for. */
static void index_groups(struct pmk_definitions *definitions)
{
    for (size_t layer = 0; layer < definitions->layers.count; layer++) {
        pmk_catalog_tables tables = pmk_layer_tables(definitions, layer);
        PMK_EACH (table, tables) {
            pmk_items items = search(definitions, *table, PMK_SECTION_METRICS, "", true);
            PMK_EACH (item, items)
                index_metric(definitions, *item);
        }
    }
}

static int compare_items(const void *left, const void *right)
{
    const struct pmk_item *a = *(const struct pmk_item *const *)left;
    const struct pmk_item *b = *(const struct pmk_item *const *)right;
    return pmk_compare_keys(a->key, b->key);
}

/* What takes the place of a fallback takes its place in its groups too. */
static bool is_member(const struct pmk_item *item, pmk_items namesakes)
{
    PMK_EACH (member, namesakes)
        if (*member == item || is_fallback((*member)->metric.extra))
            return true;
    return false;
}

pmk_metric_defs pmk_definitions_group(struct pmk_definitions *definitions, const char *group)
{
    if (!definitions->groups.count)
        index_groups(definitions);
    pmk_metric_defs metrics = {};
    struct pmk_map_entry *entry = pmk_map_find(&definitions->groups, group, strlen(group));
    if (!entry)
        return metrics;
    PMK_SCRATCH(scratch, definitions->arena);
    pmk_items members = *(pmk_items *)entry->pointer;
    pmk_sort(members, compare_items);
    for (size_t first = 0, end = 0; first < members.count; first = end) {
        while (end < members.count &&
               compare_items(&members.items[first], &members.items[end]) == 0)
            end++;
        candidates found =
            visible(definitions, PMK_SECTION_METRICS, members.items[first]->key, scratch);
        PMK_EACH (candidate, found)
            if (is_member(candidate->item, (pmk_items){members.items + first, end - first}))
                *pmk_push(definitions->arena, &metrics) = &candidate->item->metric;
    }
    return metrics;
}

static int compare_sequences(const void *left, const void *right)
{
    const struct pmk_item *a = *(const struct pmk_item *const *)left;
    const struct pmk_item *b = *(const struct pmk_item *const *)right;
    return (a->sequence > b->sequence) - (a->sequence < b->sequence);
}

bool pmk_record_is_vendors(const char *kind)
{
    return pmk_equal_any_case(kind, "group") || pmk_equal_any_case(kind, "bank");
}

struct listed {
    const struct pmk_catalog_table *table;
    const struct pmk_record *record;
};
typedef PMK_LIST(struct listed) listing;

/* Before any condition is tried. Each PMU asks for the same few kinds. */
static listing list_records(struct pmk_definitions *definitions, const char *kind, const char *name)
{
    const char *key =
        kind ? pmk_concat(definitions->arena, kind, (const char[]){PMK_SEPARATOR, 0}, name ?: "")
             : "";
    struct pmk_map_entry *known = pmk_map_find(&definitions->records, key, strlen(key) + !name);
    if (known)
        return *(listing *)known->pointer;
    listing all = {};
    size_t lowest = !kind || pmk_record_is_vendors(kind) ? PMK_FILE_LAYER : PMK_FILE_LAYER + 1;
    for (size_t layer = definitions->layers.count; layer-- > lowest;) {
        pmk_catalog_tables tables = pmk_layer_tables(definitions, layer);
        PMK_EACH (table, tables) {
            pmk_items items = search(definitions, *table, PMK_SECTION_RECORDS, key, !name);
            pmk_sort(items, compare_sequences);
            PMK_EACH (item, items)
                *pmk_push(definitions->arena, &all) = (struct listed){*table, &(*item)->record};
        }
    }
    void *kept = pmk_copy(definitions->arena, &all, sizeof all);
    pmk_map_put(&definitions->records, key, strlen(key) + !name, nullptr)->pointer = kept;
    return all;
}

static pmk_records find_records(struct pmk_definitions *definitions, const char *kind,
                                const char *name, const char *subject)
{
    pmk_records records = {};
    listing all = list_records(definitions, kind, name);
    PMK_EACH (each, all)
        if ((!subject || fnmatch(each->record->name, subject, FNM_CASEFOLD) == 0) &&
            pmk_conditions_hold(&definitions->conditions, each->table->conditions, nullptr) &&
            pmk_conditions_hold(&definitions->conditions, each->record->attributes, nullptr))
            *pmk_push(definitions->arena, &records) = each->record;
    return records;
}

pmk_records pmk_definitions_records(struct pmk_definitions *definitions, const char *kind,
                                    const char *name)
{
    return find_records(definitions, kind, name, nullptr);
}

pmk_records pmk_definitions_records_about(struct pmk_definitions *definitions, const char *kind,
                                          const char *subject)
{
    return find_records(definitions, kind, nullptr, subject);
}
