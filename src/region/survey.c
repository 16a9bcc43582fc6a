/* From a plan to a ledger's orders. */
#include "region/survey.h"

static bool is_uncore(const struct pmk_group *group)
{
    return group->pmu && group->pmu->kind == PMK_PMU_UNCORE;
}

static const char *obstacle(const struct pmk_event *event, const struct pmk_traits *traits,
                            bool shares_counters)
{
    if (event->cgroup)
        return "a region is part of a thread, and this event is a cgroup's";
    if (event->snapshot)
        return "it is a level, which cannot be added up over a region's calls";
    if (shares_counters && (traits->one_group || traits->restart_loses))
        return "this PMU cannot count the regions and the whole run at once; use --regions only";
    return nullptr;
}

static void want_group(struct pmk_survey *survey, const struct pmk_group *group, int cpu,
                       bool shares_counters)
{
    const struct pmk_plan *plan = survey->plan;
    PMK_EACH (member, group->members) {
        const struct pmk_event *event = &plan->query->events.items[member->event];
        struct pmk_counter counter = {
            .event = (uint32_t)member->event,
            .group = (uint32_t)(group - plan->groups.items),
            .encoding = member->encoding,
            .refusal = obstacle(event, member->encoding->traits, shares_counters),
        };
        *pmk_push(survey->arena, &survey->wanted) = (struct pmk_wanted){counter, cpu};
    }
}

struct pmk_survey *pmk_survey_new(struct pmk_arena *arena, const struct pmk_plan *plan,
                                  struct pmk_resolver *resolver, bool shares_counters)
{
    struct pmk_survey *survey = pmk_new(arena, struct pmk_survey);
    *survey = (struct pmk_survey){arena, plan, resolver};
    PMK_EACH (group, plan->groups)
        if (!is_uncore(group))
            want_group(survey, group, -1, shares_counters);
    survey->own = survey->wanted.count;
    PMK_EACH (group, plan->groups)
        if (is_uncore(group))
            PMK_EACH (cpu, group->pmu->cpus)
                want_group(survey, group, *cpu, shares_counters);
    return survey;
}

/* With several kinds of core, a thread could move between learning a register's number and reading
 * it, and fault on a core that has no such register. */
static bool may_read_directly(const struct pmk_pmu *pmu)
{
    return pmu && pmu->kind == PMK_PMU_CORE && pmk_machine_core_pmus(pmu->machine).count == 1;
}

/* Arm's driver grants access only to those who ask, and refuses a long counter to them. */
static void ask_for_access(struct pmk_ledger_order *order, const struct pmk_encoding *encoding)
{
    const struct pmk_field *access = pmk_pmu_field(encoding->pmu, "rdpmc");
    if (!access || access->word != 1)
        return;
    const struct pmk_field *is_long = pmk_pmu_field(encoding->pmu, "long");
    if (is_long && pmk_field_value(is_long, encoding->config))
        return;
    order->as_leader.attr.config1 |= access->mask;
    order->as_member.attr.config1 |= access->mask;
}

static void write_order(const struct pmk_survey *survey, struct pmk_ledger *ledger, size_t index)
{
    const struct pmk_wanted *wanted = &survey->wanted.items[index];
    const struct pmk_counter *counter = &wanted->counter;
    const struct pmk_event *event = &survey->plan->query->events.items[counter->event];
    struct pmk_ledger_order *order = &ledger->orders[index];
    *order = (struct pmk_ledger_order){
        .as_leader = pmk_attr_of(event, counter->encoding, true),
        .as_member = pmk_attr_of(event, counter->encoding, false),
        .cpu = wanted->cpu,
        .filter = event->filter ? pmk_ledger_keep(ledger, event->filter) : 0,
        .begins_group =
            !index || wanted[-1].counter.group != counter->group || wanted[-1].cpu != wanted->cpu,
        .skipped = counter->refusal ||
                   survey->plan->groups.items[counter->group].pass != survey->passes.count,
        .may_fall_back = wanted->cpu < 0 && pmk_may_fall_back(event, counter->encoding),
        .may_read_directly = may_read_directly(counter->encoding->pmu),
    };
    if (order->may_read_directly)
        ask_for_access(order, counter->encoding);
}

bool pmk_survey_add_pass(struct pmk_survey *survey, const char **address, struct pmk_error *error)
{
    struct pmk_ledger *ledger;
    if (!pmk_ledger_new(survey->arena, survey->own, survey->wanted.count - survey->own, address,
                        &ledger, error))
        return false;
    for (size_t i = 0; i < survey->wanted.count; i++)
        write_order(survey, ledger, i);
    *pmk_push(survey->arena, &survey->passes) = ledger;
    return true;
}
