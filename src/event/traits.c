#include "event/traits.h"

#include "base/strings.h"

#include <linux/perf_event.h>

struct match {
    const struct pmk_record *record;
    size_t letters, order;
};

/* A higher layer first; then the name that leaves less to its wildcards. */
static int compare_matches(const void *a, const void *b)
{
    const struct match *left = a, *right = b;
    if (left->record->origin->layer != right->record->origin->layer)
        return left->record->origin->layer > right->record->origin->layer ? -1 : 1;
    if (left->letters != right->letters)
        return left->letters > right->letters ? -1 : 1;
    return left->order < right->order ? -1 : 1;
}

static size_t count_letters(const char *glob)
{
    size_t letters = 0;
    for (const char *at = glob; *at; at++)
        letters += *at != '*' && *at != '?';
    return letters;
}

pmk_attributes pmk_traits_named(struct pmk_arena *arena, struct pmk_definitions *definitions,
                                const char *pmu_name)
{
    PMK_LIST(struct match) matches = {};
    pmk_records records = pmk_definitions_records(definitions, "pmu", nullptr);
    PMK_EACH (record, records)
        if (pmk_pmu_name_matches(pmu_name, (*record)->name))
            *pmk_push(arena, &matches) = (struct match){*record, count_letters((*record)->name),
                                                        (size_t)(record - records.items)};
    pmk_sort(matches, compare_matches);
    PMK_LIST(struct pmk_attribute) keys = {};
    PMK_EACH (match, matches)
        PMK_EACH (attribute, match->record->attributes)
            *pmk_push(arena, &keys) = *attribute;
    return (pmk_attributes){keys.items, keys.count};
}

bool pmk_is_set(pmk_attributes records, const char *key)
{
    const char *value = pmk_attribute(records, key);
    return pmk_equal(value, "1") || pmk_equal_any_case(value, "true");
}

const struct pmk_traits *pmk_traits_of(struct pmk_arena *arena, struct pmk_definitions *definitions,
                                       const struct pmk_pmu *pmu)
{
    static const struct pmk_traits none;
    /* So that counting software events opens no catalog. */
    if (pmu->kind == PMK_PMU_SOFTWARE && pmu->type < PERF_TYPE_MAX)
        return &none;
    pmk_attributes records = pmk_traits_named(arena, definitions, pmu->name);
    const char *node_map = pmk_attribute(records, "NodeMap");
    if (node_map)
        pmk_pmu_map_nodes(pmu, node_map);
    struct pmk_traits traits = {
        .open_disabled = pmk_is_set(records, "OpenDisabled"),
        .restart_loses = pmk_is_set(records, "RestartLosesCount"),
        .one_group = pmk_is_set(records, "OneGroup"),
        .may_step_back = pmk_is_set(records, "MayStepBack"),
        .caveat = pmk_attribute(records, "Caveat"),
        .records = records,
    };
    return pmk_copy(arena, &traits, sizeof traits);
}
