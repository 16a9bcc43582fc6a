/* What is to be said against a value: that it cannot be, or that it is not of what was asked. */
#include "base/strings.h"
#include "result/mapping.h"

/* Counters are read one after another, and top-down shares come from 8-bit fractions, so even exact
 * inputs miss a bound by a little. */
static double slack(const struct pmk_value *value, struct pmk_range range)
{
    double span = range.most - range.least;
    return (isfinite(span) ? span * 0.005 : 1e-9) + (isfinite(value->margin) ? value->margin : 0);
}

static void rule_out(struct pmk_value *value, const char *reason)
{
    if (value->quality < PMUKIT_IMPOSSIBLE) {
        value->quality = PMUKIT_IMPOSSIBLE;
        value->reason = reason;
    }
}

void pmk_check_range(struct pmk_value *value, struct pmk_range range)
{
    if (value->number > range.most && value->number > range.most + slack(value, range))
        rule_out(value, "above the most that is possible");
    if (value->number < range.least && value->number < range.least - slack(value, range))
        rule_out(value, "below the least that is possible");
}

void pmk_check_part(struct pmk_value *part, const struct pmk_value *whole, struct pmk_range range)
{
    if (whole->quality < PMUKIT_IMPOSSIBLE &&
        part->number > whole->number + slack(part, range) + slack(whole, range))
        rule_out(part, "more than its parent, of which it is a part");
}

const char *pmk_join_caveats(struct pmk_arena *arena, const char *first, const char *second)
{
    if (!first || !second || strstr(first, second))
        return first ? first : second;
    return pmk_format(arena, "%s; %s", first, second);
}

const char *pmk_reach_caveat(const struct pmk_mapping *mapping, const struct pmk_sum *sum)
{
    const struct pmk_places *places = &mapping->sums.places;
    if (!sum->reach)
        return nullptr;
    enum pmk_level asked = places->aggregation.level;
    const char *whole = pmk_level_name(sum->reach->level);
    if (sum->overreaches) {
        const char *part = places->has_cgroups          ? "the cgroup"
                           : places->layout->cpus.count ? "the CPUs asked for"
                                                        : "the workload";
        if (sum->cpus_seen >= pmk_machine_online(places->machine).count)
            whole = "machine";
        return pmk_format(mapping->arena, "counts the whole %s, not only %s", whole, part);
    }
    if (sum->place->scope.level != asked && sum->place->scope.level <= sum->reach->level &&
        pmk_level_groups_cpus(asked))
        return pmk_format(mapping->arena, "counts the whole %s, and cannot be split by %s", whole,
                          pmk_level_name(asked));
    return nullptr;
}
