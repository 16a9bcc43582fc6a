/* The ratios that perf prints beside its generic events. */
#include "result/mapping.h"

#include <linux/perf_event.h>

struct identity {
    uint32_t type, config;
};

#define CLOCK {PERF_TYPE_SOFTWARE, PERF_COUNT_SW_TASK_CLOCK}
#define HARDWARE(name) {PERF_TYPE_HARDWARE, PERF_COUNT_HW_##name}
#define READS(cache) {PERF_TYPE_HW_CACHE, PERF_COUNT_HW_CACHE_##cache}
#define MISSES(cache) \
    {PERF_TYPE_HW_CACHE, PERF_COUNT_HW_CACHE_##cache | PERF_COUNT_HW_CACHE_RESULT_MISS << 16}

struct pmk_ratio_rule {
    struct identity event, divisor;
    double factor;
    char unit[32];
    bool is_share; /* the event is a part of its divisor */
};

static const struct pmk_ratio_rule utilization = {CLOCK, CLOCK, 1, "CPUs utilized"};
static const struct pmk_ratio_rule rate = {{}, CLOCK, 1e9, "/sec"};
static const struct pmk_ratio_rule rules[] = {
    {HARDWARE(CPU_CYCLES), CLOCK, 1, "GHz"},
    {HARDWARE(INSTRUCTIONS), HARDWARE(CPU_CYCLES), 1, "insn per cycle"},
    {HARDWARE(STALLED_CYCLES_FRONTEND), HARDWARE(CPU_CYCLES), 100, "% frontend cycles idle", true},
    {HARDWARE(STALLED_CYCLES_BACKEND), HARDWARE(CPU_CYCLES), 100, "% backend cycles idle", true},
    {HARDWARE(BRANCH_MISSES), HARDWARE(BRANCH_INSTRUCTIONS), 100, "% of all branches", true},
    {HARDWARE(CACHE_MISSES), HARDWARE(CACHE_REFERENCES), 100, "% of all cache refs", true},
    /* These misses can include prefetches and stores, which their divisors leave out. */
    {MISSES(L1D), READS(L1D), 100, "% of all L1-dcache accesses"},
    {MISSES(L1I), READS(L1I), 100, "% of all L1-icache accesses"},
    {MISSES(LL), READS(LL), 100, "% of all LL-cache accesses"},
    {MISSES(DTLB), READS(DTLB), 100, "% of all dTLB cache accesses"},
    {MISSES(ITLB), READS(ITLB), 100, "% of all iTLB cache accesses"},
};

static bool same(struct identity a, struct identity b)
{
    return a.type == b.type && a.config == b.config;
}

/* The high half of a generic event's config names the kind of core. */
static struct identity identity_of(const struct pmk_encoding *encoding)
{
    struct identity identity = {encoding->type, (uint32_t)encoding->config[0]};
    bool is_clock = same(identity, (struct identity){PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CPU_CLOCK});
    return is_clock ? (struct identity)CLOCK : identity;
}

static const struct pmk_ratio_rule *rule_of(const struct pmk_encoding *encoding)
{
    struct identity identity = identity_of(encoding);
    for (size_t i = 0; i < PMK_COUNT(rules); i++)
        if (same(identity, rules[i].event))
            return &rules[i];
    return same(identity, utilization.event) ? &utilization : &rate;
}

struct key {
    struct identity identity;
    uintptr_t place, kind, exclusions, braces;
};

static struct key key_of(const struct pmk_recipe *recipe, struct identity identity, size_t braces)
{
    bool is_clock = identity.type == PERF_TYPE_SOFTWARE;
    return (struct key){identity, (uintptr_t)recipe->sum->place,
                        is_clock ? 0 : (uintptr_t)recipe->row.pmu,
                        pmk_event_exclusions(recipe->row.event), braces};
}

static void offer(struct pmk_map *divisors, const struct pmk_recipe *recipe, size_t braces)
{
    struct key key = key_of(recipe, identity_of(recipe->sum->encoding), braces);
    struct pmk_map_entry *entry = pmk_map_put(divisors, &key, sizeof key, nullptr);
    if (!entry->pointer)
        entry->pointer = (void *)recipe->sum;
}

/* One in the same braces was counted at the same time, and so is better. */
static const struct pmk_sum *partner(const struct pmk_map *divisors,
                                     const struct pmk_recipe *recipe, struct identity identity)
{
    struct key key = key_of(recipe, identity, recipe->row.event->braces);
    const struct pmk_map_entry *entry = pmk_map_find(divisors, &key, sizeof key);
    if (!entry && key.braces) {
        key.braces = 0;
        entry = pmk_map_find(divisors, &key, sizeof key);
    }
    return entry ? entry->pointer : nullptr;
}

static void choose_rule(const struct pmk_map *divisors, struct pmk_recipe *recipe)
{
    const struct pmk_ratio_rule *rule = rule_of(recipe->sum->encoding);
    recipe->divisor = partner(divisors, recipe, rule->divisor);
    if (!recipe->divisor || recipe->row.event->snapshot)
        return;
    recipe->rule = rule;
    recipe->row.ratio_unit = rule->unit;
    if (same(rule->event, (struct identity)HARDWARE(INSTRUCTIONS))) {
        recipe->stalls[0] =
            partner(divisors, recipe, (struct identity)HARDWARE(STALLED_CYCLES_FRONTEND));
        recipe->stalls[1] =
            partner(divisors, recipe, (struct identity)HARDWARE(STALLED_CYCLES_BACKEND));
        recipe->row.has_stalls = recipe->stalls[0] || recipe->stalls[1];
    }
}

static bool is_counted(const struct pmk_recipe *recipe)
{
    return recipe->sum && !recipe->sum->refused;
}

void pmk_map_ratios(struct pmk_mapping *mapping)
{
    struct pmk_map divisors = {mapping->arena};
    PMK_EACH (recipe, mapping->recipes) {
        if (!is_counted(*recipe))
            continue;
        struct identity identity = identity_of((*recipe)->sum->encoding);
        if (identity.type == PERF_TYPE_HARDWARE || identity.type == PERF_TYPE_HW_CACHE ||
            same(identity, utilization.event)) {
            offer(&divisors, *recipe, (*recipe)->row.event->braces);
            offer(&divisors, *recipe, 0);
        }
    }
    PMK_EACH (recipe, mapping->recipes)
        if (divisors.count && is_counted(*recipe))
            choose_rule(&divisors, *recipe);
}

static struct pmk_value divide(struct pmk_value top, struct pmk_value bottom)
{
    struct pmk_value ratio = top.quality >= bottom.quality ? top : bottom;
    if (ratio.quality == PMUKIT_UNAVAILABLE)
        return ratio;
    if (bottom.number == 0)
        return pmk_unavailable("it would divide by zero");
    ratio.number = top.number / bottom.number;
    if (ratio.quality != PMUKIT_EXACT) {
        ratio.coverage = top.coverage < bottom.coverage ? top.coverage : bottom.coverage;
        double carried = bottom.margin * ratio.number;
        ratio.margin = sqrt(top.margin * top.margin + carried * carried) / bottom.number;
    }
    return ratio;
}

static struct pmk_value divisor_of(const struct pmk_recipe *recipe, const struct pmk_sample *sample)
{
    const struct pmk_sum *sum = recipe->sum;
    bool per_time = recipe->rule->divisor.type == PERF_TYPE_SOFTWARE;
    /* A clock is no measure of time for what is shared by CPUs, nor for one kind of core. */
    if (recipe->rule == &utilization || (per_time && sum->reach))
        return pmk_exact((double)sample->duration);
    if (per_time && recipe->row.pmu)
        return pmk_exact((double)sum->enabled);
    return recipe->divisor->operand.value;
}

static struct pmk_value most_stalls(const struct pmk_recipe *recipe)
{
    struct pmk_value front = recipe->stalls[recipe->stalls[0] ? 0 : 1]->operand.value;
    struct pmk_value back = recipe->stalls[recipe->stalls[1] ? 1 : 0]->operand.value;
    return front.number > back.number || isnan(front.number) ? front : back;
}

void pmk_fill_ratio(const struct pmk_recipe *recipe, const struct pmk_sample *sample,
                    struct pmk_row *row)
{
    const struct pmk_ratio_rule *rule = recipe->rule;
    struct pmk_value top = rule == &rate ? row->value : recipe->sum->operand.value;
    row->ratio = pmk_value_times(divide(top, divisor_of(recipe, sample)), rule->factor);
    if (rule->is_share)
        pmk_check_range(&row->ratio, (struct pmk_range){0, 100});
    if (row->has_stalls)
        row->stalls_per_instruction = divide(most_stalls(recipe), top);
}
