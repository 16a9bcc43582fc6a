/* The names that a public counter set can be given. */
#include "api/set.h"
#include "base/map.h"
#include "base/strings.h"
#include "event/inventory.h"

#include <errno.h>

struct names {
    enum pmukit_kind kind;
    struct pmk_map seen;
    pmk_strings list;
};

static void add_name(struct pmukit_set *set, struct names *names, const char *name)
{
    bool is_new;
    (void)pmk_map_put(&names->seen, name, strlen(name), &is_new);
    if (is_new)
        *pmk_push(set->arena, &names->list) = pmk_string(set->arena, name);
}

static void add_events(struct pmukit_set *set, struct names *names, struct pmk_resolver *resolver)
{
    pmk_listing listing = {};
    pmk_inventory_take(resolver,
                       PMK_LISTED_HARDWARE | PMK_LISTED_SOFTWARE | PMK_LISTED_CLOCK |
                           PMK_LISTED_CACHE | PMK_LISTED_PMU,
                       false, &listing);
    PMK_EACH (listed, listing)
        if (!listed->def || !listed->def->deprecated)
            add_name(set, names, listed->name);
}

/* Those whose events the machine has, for this set's target. */
static bool add_metrics(struct pmukit_set *set, struct names *names, struct pmk_query *query,
                        struct pmk_error *error)
{
    pmk_query_aim(query, &set->options.count.target);
    pmk_metric_defs defs = pmk_definitions_metrics(query->resolver.definitions, nullptr);
    PMK_EACH (def, defs)
        if (!pmk_attribute((*def)->extra, "Deprecated") &&
            !pmk_query_add_metric(query, *def, error))
            return false;
    PMK_EACH (metric, query->metrics) {
        if (!metric->program || !metric->shown)
            continue;
        if (names->kind == PMUKIT_METRICS) {
            add_name(set, names, metric->name);
            continue;
        }
        pmk_strings groups = pmk_split(query->resolver.arena, metric->def->groups, ";");
        PMK_EACH (group, groups)
            add_name(set, names, *group);
    }
    pmk_sort(names->list, pmk_compare_names);
    return true;
}

static bool list(struct pmukit_set *set, const void *argument, struct pmk_error *error)
{
    struct names *names = *(struct names *const *)argument;
    if ((unsigned)names->kind > PMUKIT_METRIC_GROUPS)
        return pmk_fail(error, EINVAL, "%d is not a kind of name", (int)names->kind);
    PMK_SCRATCH(scratch, set->arena);
    struct pmk_query query = {
        {scratch, set->query.resolver.machine, set->query.resolver.definitions}};
    names->seen = (struct pmk_map){scratch, true};
    if (names->kind == PMUKIT_EVENTS)
        add_events(set, names, &query.resolver);
    else if (!add_metrics(set, names, &query, error))
        return false;
    *pmk_push(set->arena, &names->list) = nullptr;
    return pmk_definitions_sound(query.resolver.definitions, error);
}

const char *const *pmukit_set_list(struct pmukit_set *set, enum pmukit_kind kind)
{
    struct names names = {kind}, *argument = &names;
    return pmk_api_call(set, list, (const void *)&argument) == 0 ? names.list.items : nullptr;
}
