#include "plan/coverage.h"

/* A PMU's groups are adjacent in the plan. */
double *pmk_plan_coverage(struct pmk_arena *arena, const struct pmk_plan *plan)
{
    size_t count = plan->query->events.count;
    double *least = pmk_array(arena, double, count);
    struct tally {
        const struct pmk_pmu *pmu;
        double coverage;
    } *latest = pmk_array(arena, struct tally, count);
    for (size_t event = 0; event < count; event++)
        least[event] = plan->query->events.items[event].unavailable ? 0 : 1;
    PMK_EACH (group, plan->groups)
        PMK_EACH (member, group->members) {
            struct tally *tally = &latest[member->event];
            if (tally->pmu && tally->pmu != group->pmu && tally->coverage < least[member->event])
                least[member->event] = tally->coverage;
            double so_far = tally->pmu == group->pmu ? tally->coverage : 0;
            *tally = (struct tally){group->pmu, so_far + group->coverage};
        }
    for (size_t event = 0; event < count; event++)
        if (latest[event].pmu && latest[event].coverage < least[event])
            least[event] = latest[event].coverage;
    PMK_EACH (share, plan->shares)
        least[share->member.event] = least[share->source];
    return least;
}

double pmk_metric_coverage(const struct pmk_metric *metric, const double *of_events)
{
    double least = metric->unavailable ? 0 : 1;
    PMK_EACH (input, metric->inputs)
        least = of_events[*input] < least ? of_events[*input] : least;
    return least;
}
