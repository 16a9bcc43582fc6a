#include "plan/bank.h"

#include "base/strings.h"
#include "plan/rule.h"

#include <errno.h>
#include <linux/perf_event.h>

/* Nearly every PMU has at least this many. */
enum { GUESSED_COUNTERS = 4 };

/* Sets a generic cache event's number apart from every raw event's. */
constexpr uint64_t CACHE_EVENT = UINT64_C(1) << 63;

static uint64_t first_counters(unsigned count)
{
    return (UINT64_C(1) << count) - 1;
}

uint64_t pmk_bank_general(const struct pmk_bank *bank)
{
    return first_counters(bank->counters);
}

static bool parse_count(struct pmk_bank *bank, const char *key, struct pmk_error *error)
{
    const char *text = pmk_attribute(bank->traits->records, key);
    uint64_t count = 0;
    if (!text)
        return true;
    bank->known = true;
    bank->unlimited = pmk_equal_any_case(text, "unlimited");
    if (!bank->unlimited && !pmk_parse_unsigned(text, &count))
        return pmk_fail(error, EINVAL,
                        "the pmu record for %s: %s is '%s'; write a number or \"unlimited\"",
                        bank->pmu->name, key, text);
    bank->counters = count < PMK_MOST_COUNTERS ? (unsigned)count : PMK_MOST_COUNTERS;
    return true;
}

/* A vendor's counter.json has only the highest counter that its events name. */
static unsigned guess_count(struct pmk_definitions *definitions, const struct pmk_pmu *pmu)
{
    pmk_records banks = pmk_definitions_records(definitions, "bank",
                                                pmu->kind == PMK_PMU_CORE ? "core" : pmu->family);
    uint64_t count = 0;
    PMK_EACH (bank, banks)
        if (pmk_parse_unsigned(pmk_attribute((*bank)->attributes, "CountersNumGeneric"), &count) &&
            count && count <= PMK_MOST_COUNTERS)
            return (unsigned)count;
    return GUESSED_COUNTERS;
}

static bool read_counts(struct pmk_definitions *definitions, struct pmk_bank *bank,
                        struct pmk_error *error)
{
    bank->always_passes = pmk_is_set(bank->traits->records, "AlwaysPasses");
    if (!parse_count(bank, "Counters", error))
        return false;
    if (!bank->known)
        bank->counters = guess_count(definitions, bank->pmu);
    bank->usual = bank->counters;
    bank->without_smt = pmk_attribute(bank->traits->records, "CountersWithoutSmt") &&
                        !pmk_machine_smt_is_on(bank->pmu->machine);
    return !bank->without_smt || parse_count(bank, "CountersWithoutSmt", error);
}

static bool read_generic(struct pmk_arena *arena, struct pmk_bank *bank, struct pmk_error *error)
{
    pmk_strings codes =
        pmk_split(arena, pmk_attribute(bank->traits->records, "GenericEvents"), ",");
    for (size_t i = 0; i < codes.count && i < PMK_COUNT(bank->generic); i++)
        if (!pmk_parse_unsigned(codes.items[i], &bank->generic[i]))
            return pmk_fail(error, EINVAL,
                            "the pmu record for %s: GenericEvents has '%s', which is not a number",
                            bank->pmu->name, codes.items[i]);
    return true;
}

static bool read_rules(struct pmk_resolver *resolver, const char *kind, struct pmk_bank *bank,
                       struct pmk_error *error)
{
    pmk_records records =
        pmk_definitions_records_about(resolver->definitions, kind, bank->pmu->name);
    PMK_EACH (record, records)
        if (!pmk_rule_parse(resolver->arena, *record, pmk_push(resolver->arena, &bank->rules),
                            error))
            return false;
    return true;
}

static void seat_others(struct pmk_bank *bank, pmk_capacities capacities)
{
    bool lacks_fixed = false;
    PMK_EACH (found, capacities) {
        if (!pmk_equal(found->pmu->family, bank->pmu->family) ||
            (found->pmu->kind == PMK_PMU_CORE && found->pmu != bank->pmu))
            continue;
        bank->counters = found->counters < PMK_MOST_COUNTERS ? found->counters : PMK_MOST_COUNTERS;
        bank->held = found->held;
        bank->known = true;
        lacks_fixed = found->lacks_fixed;
    }
    bank->watchdog =
        bank->pmu->kind == PMK_PMU_CORE && pmk_machine_watchdog_is_on(bank->pmu->machine);
    if (bank->watchdog) {
        struct pmk_encoding cycles = {.type = PERF_TYPE_HARDWARE,
                                      .config = {PERF_COUNT_HW_CPU_CYCLES}};
        struct pmk_demand demand = {.counters =
                                        pmk_bank_needs(bank, &cycles, nullptr).demand.counters};
        pmk_load_add(&bank->taken, &demand);
    }
    for (unsigned i = 0; i < bank->held; i++)
        pmk_load_add(&bank->taken, &(struct pmk_demand){.counters = pmk_bank_general(bank)});
    /* Only now, since `held` already allows for a watchdog that found no fixed counter. */
    bank->lacks_fixed = lacks_fixed;
}

bool pmk_bank_load(struct pmk_resolver *resolver, const struct pmk_encoding *encoding,
                   pmk_capacities capacities, struct pmk_bank *bank, struct pmk_error *error)
{
    *bank = (struct pmk_bank){.pmu = encoding->pmu, .traits = encoding->traits};
    if (!read_counts(resolver->definitions, bank, error) ||
        !read_generic(resolver->arena, bank, error) ||
        !read_rules(resolver, "counters", bank, error) ||
        !read_rules(resolver, "register", bank, error))
        return false;
    seat_others(bank, capacities);
    return true;
}

static uint64_t common_spelling(const struct pmk_bank *bank, const struct pmk_encoding *encoding)
{
    uint32_t number = (uint32_t)encoding->config[0];
    if (encoding->type == PERF_TYPE_HW_CACHE)
        return CACHE_EVENT | number;
    if (encoding->type != PERF_TYPE_HARDWARE)
        return encoding->config[0];
    if (number < PMK_COUNT(bank->generic) && bank->generic[number])
        return bank->generic[number];
    return ~(uint64_t)number;
}

/* A list of all the usual counters is no limit: it holds for any more that the PMU turns out to
 * have. */
static uint64_t vendor_counters(const struct pmk_bank *bank, const struct pmk_event_def *def)
{
    uint64_t listed = !def                                             ? 0
                      : bank->without_smt && def->counters_without_smt ? def->counters_without_smt
                                                                       : def->counters;
    uint64_t usable = listed & pmk_bank_general(bank);
    return usable && listed != first_counters(bank->usual) ? usable : pmk_bank_general(bank);
}

static void apply_counters_rule(const struct pmk_bank *bank, const struct pmk_rule *rule,
                                struct pmk_needs *needs)
{
    uint64_t general = rule->demand.counters & pmk_bank_general(bank);
    uint64_t fixed = rule->demand.counters & ~PMK_GENERAL_COUNTERS;
    needs->demand.counters = bank->lacks_fixed && general ? general : general | fixed;
    needs->demand.is_free |= rule->demand.is_free;
    needs->demand.pair = rule->demand.pair;
    needs->leader = rule->leader;
    needs->leads = rule->leads;
    needs->open_once = rule->open_once;
}

static void apply_register_rule(const struct pmk_rule *rule, struct pmk_demand *demand)
{
    if (demand->side && !pmk_equal(demand->side, rule->demand.side))
        return;
    demand->side = rule->demand.side;
    demand->copies = rule->demand.copies;
    for (size_t word = 0; word < PMK_COUNT(demand->bits); word++)
        demand->bits[word] |= rule->demand.bits[word];
}

struct pmk_needs pmk_bank_needs(const struct pmk_bank *bank, const struct pmk_encoding *encoding,
                                const struct pmk_event_def *def)
{
    bool is_cache = encoding->type == PERF_TYPE_HW_CACHE;
    struct pmk_needs needs = {.config = common_spelling(bank, encoding),
                              .alone = def && def->taken_alone};
    needs.demand = (struct pmk_demand){
        .counters = vendor_counters(bank, def),
        .is_free = bank->unlimited,
        /* The driver chooses a cache event's register value, and each event has its own. */
        .value = {is_cache ? ~needs.config : encoding->config[1], encoding->config[2]},
    };
    const struct pmk_rule *closest = nullptr;
    PMK_EACH (rule, bank->rules) {
        if (!pmk_rule_matches(rule, needs.config, is_cache))
            continue;
        if (rule->demand.side)
            apply_register_rule(rule, &needs.demand);
        else if (!closest || rule->rank > closest->rank)
            closest = rule;
    }
    if (closest)
        apply_counters_rule(bank, closest, &needs);
    return needs;
}

unsigned pmk_bank_room(const struct pmk_bank *bank)
{
    struct pmk_load load = bank->taken;
    struct pmk_demand any = {.counters = pmk_bank_general(bank)};
    unsigned room = 0;
    while (pmk_load_add(&load, &any) == PMK_FITS)
        room++;
    return room;
}
