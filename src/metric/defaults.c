/* What is counted when nothing is asked for, and under -d. */
#include "base/strings.h"
#include "metric/query_cache.h"

static bool any_core_has(pmk_pmus cores, const char *alias)
{
    PMK_EACH (core, cores)
        if (pmk_pmu_alias(*core, alias))
            return true;
    return false;
}

bool pmk_query_add_defaults(struct pmk_query *query, struct pmk_error *error)
{
    struct pmk_resolver *resolver = &query->resolver;
    if (!pmk_query_add_events(query, query->on_cpus ? "cpu-clock" : "task-clock", error) ||
        !pmk_query_add_events(query, "context-switches,cpu-migrations,page-faults", error))
        return false;
    pmk_pmus cores = pmk_machine_core_pmus(resolver->machine);
    if (!cores.count) {
        pmk_add_once(resolver->arena, &resolver->notes,
                     "This machine has no hardware PMU, so only software events were counted.");
        return true;
    }
    static const char stalls[][24] = {"stalled-cycles-frontend", "stalled-cycles-backend"};
    if (!pmk_query_add_events(query, "cycles", error))
        return false;
    for (size_t i = 0; i < PMK_COUNT(stalls); i++)
        if (any_core_has(cores, stalls[i]) && !pmk_query_add_events(query, stalls[i], error))
            return false;
    return pmk_query_add_events(query, "instructions,branches,branch-misses", error) &&
           pmk_query_add_default_metrics(query, error);
}

bool pmk_query_add_details(struct pmk_query *query, int level, struct pmk_error *error)
{
    static const char levels[][96] = {
        "L1-dcache-loads,L1-dcache-load-misses,LLC-loads,LLC-load-misses",
        ("L1-icache-loads,L1-icache-load-misses,dTLB-loads,dTLB-load-misses,iTLB-loads,"
         "iTLB-load-misses"),
        "L1-dcache-prefetches,L1-dcache-prefetch-misses",
    };
    for (int i = 0; i < level && i < (int)PMK_COUNT(levels); i++)
        if (!pmk_query_add_events(query, levels[i], error))
            return false;
    return true;
}
