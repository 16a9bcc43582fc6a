#include "cli/trial.h"

#include "base/strings.h"

struct pmk_query *pmk_trial_query(struct pmk_arena *arena, const struct pmk_resolver *known,
                                  const struct pmk_target *target)
{
    struct pmk_query *query = pmk_new(arena, struct pmk_query);
    query->resolver = (struct pmk_resolver){arena, known->machine, known->definitions};
    pmk_query_aim(query, target);
    return query;
}

bool pmk_trial_run(struct pmk_query *query, const struct pmk_target *target,
                   void (*work)(void *context), void *context, const struct pmk_result **result,
                   struct pmk_error *error)
{
    const struct pmk_set_options options = {
        .count = {*target, PMK_AFFINITY_NEVER, .may_raise_limit = true},
        .aggregation.merge_hybrid = query->merge_hybrid,
    };
    struct pmk_set *set;
    if (!pmk_set_new(query->resolver.arena, query, &options, &set, error) ||
        !pmk_counters_open(set->counters, 0, 0, error))
        return false;
    pmk_counters_start(set->counters, false);
    (void)pmk_counters_read(set->counters); /* so that its own page faults come before the work */
    if (work)
        work(context);
    *result = pmk_set_evaluate(set, pmk_counters_read(set->counters));
    return true;
}

const char *pmk_trial_obstacle(struct pmk_arena *arena, struct pmk_query *query,
                               const struct pmk_target *target)
{
    const struct pmk_result *result;
    struct pmk_error error;
    if (!pmk_trial_run(query, target, nullptr, nullptr, &result, &error))
        return pmk_string(arena, error.message);
    PMK_EACH (row, result->rows)
        if (row->not_supported)
            return pmk_string(arena, row->value.reason);
    return nullptr;
}

const char *pmk_trial_events(struct pmk_arena *arena, const struct pmk_resolver *known,
                             const char *events, const struct pmk_target *target)
{
    PMK_SCRATCH(scratch, arena);
    struct pmk_query *query = pmk_trial_query(scratch, known, target);
    struct pmk_error error;
    if (!pmk_query_add_events(query, events, &error))
        return pmk_string(arena, error.message);
    return pmk_trial_obstacle(arena, query, target);
}
