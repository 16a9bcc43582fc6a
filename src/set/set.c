#include "set/set.h"

#include "count/capacity.h"

static bool covers_whole_cores(struct pmk_machine *machine, pmk_cpus cpus)
{
    PMK_EACH (cpu, cpus) {
        const struct pmk_domain *core = pmk_machine_domain_of(machine, PMK_LEVEL_CORE, 0, *cpu);
        if (core)
            PMK_EACH (sibling, core->cpus)
                if (!pmk_cpus_has(cpus, *sibling))
                    return false;
    }
    return true;
}

void pmk_query_aim(struct pmk_query *query, const struct pmk_target *target)
{
    query->on_cpus = target->kind == PMK_TARGET_CPUS;
    query->core_wide = query->on_cpus && !target->cgroups.count &&
                       covers_whole_cores(query->resolver.machine, target->cpus);
}

bool pmk_set_plan(struct pmk_arena *arena, struct pmk_query *query,
                  const struct pmk_set_options *options, struct pmk_plan *plan,
                  struct pmk_error *error)
{
    if (pmk_machine_is_live(query->resolver.machine) && !options->plan.capacities.count)
        return pmk_capacity_plan(arena, query, &options->plan, plan, error);
    return pmk_plan_make(arena, query, &options->plan, plan, error);
}

bool pmk_set_new(struct pmk_arena *arena, struct pmk_query *query,
                 const struct pmk_set_options *options, struct pmk_set **made,
                 struct pmk_error *error)
{
    struct pmk_set *set = *made = pmk_new(arena, struct pmk_set);
    *set = (struct pmk_set){.arena = arena, .query = query, .aggregation = options->aggregation};
    if (!pmk_set_plan(arena, query, options, &set->plan, error) ||
        !pmk_counters_new(arena, &set->plan, &query->resolver, &options->count, &set->counters,
                          error))
        return false;
    set->layout = pmk_counters_layout(set->counters);
    return true;
}

struct pmk_result *pmk_set_evaluate(struct pmk_set *set, const struct pmk_sample *sample)
{
    if (!set->evaluator)
        set->evaluator = pmk_evaluator_new(set->arena, set->layout, &set->aggregation);
    return pmk_evaluate(set->evaluator, sample);
}
