#include "plan/rule.h"

#include "base/strings.h"
#include "event/traits.h"

#include <errno.h>

/* Leaves `number` alone if the key is absent. */
static bool read_number(const struct pmk_record *record, const char *key, uint64_t *number,
                        struct pmk_error *error)
{
    const char *text = pmk_attribute(record->attributes, key);
    if (text && !pmk_parse_unsigned(text, number))
        return pmk_fail(error, EINVAL, "%s is '%s', which is not a number", key, text);
    return true;
}

static bool parse_range(struct pmk_arena *arena, const char *text, struct pmk_code_range *range)
{
    if (!strchr(text, '-')) {
        bool parsed = pmk_parse_unsigned(text, &range->first);
        range->last = range->first;
        return parsed;
    }
    pmk_strings ends = pmk_split(arena, text, "-");
    return ends.count == 2 && pmk_parse_unsigned(ends.items[0], &range->first) &&
           pmk_parse_unsigned(ends.items[1], &range->last) && range->first <= range->last;
}

static bool parse_counters(struct pmk_arena *arena, const char *word, struct pmk_demand *demand)
{
    struct pmk_code_range range = {0, PMK_MOST_COUNTERS - 1};
    bool fixed = pmk_starts_with(word, "fixed");
    if (pmk_equal(word, "none")) {
        demand->is_free = true;
        return true;
    }
    if (!pmk_equal(word, "any") &&
        !parse_range(arena, fixed ? word + strlen("fixed") : word, &range))
        return false;
    if (range.last >= PMK_MOST_COUNTERS)
        return false;
    for (uint64_t counter = range.first; counter <= range.last; counter++)
        demand->counters |= UINT64_C(1) << (counter + (fixed ? PMK_MOST_COUNTERS : 0));
    return true;
}

static bool parse_counters_record(struct pmk_arena *arena, const struct pmk_record *record,
                                  struct pmk_rule *rule, struct pmk_error *error)
{
    const char *use = pmk_attribute(record->attributes, "Use");
    pmk_strings words = pmk_split(arena, use ? pmk_lower_case(arena, use) : nullptr, ",;");
    if (!words.count)
        return pmk_fail(error, EINVAL, "it needs Use, such as \"0-3\" or \"fixed0,any\"");
    PMK_EACH (word, words)
        if (!parse_counters(arena, *word, &rule->demand))
            return pmk_fail(error, EINVAL,
                            "Use has '%s'; write counters below %d as 2, 0-3, fixed1, any or none",
                            *word, PMK_MOST_COUNTERS);
    rule->demand.pair = pmk_is_set(record->attributes, "Pair");
    rule->leader = pmk_attribute(record->attributes, "Leader");
    rule->leads = pmk_is_set(record->attributes, "Leads");
    rule->open_once = pmk_is_set(record->attributes, "OpenOnce");
    return true;
}

static bool parse_register_record(const struct pmk_record *record, struct pmk_rule *rule,
                                  struct pmk_error *error)
{
    uint64_t bits = UINT64_MAX;
    uint64_t word = 1;
    uint64_t copies = 1;
    if (!read_number(record, "Bits", &bits, error) || !read_number(record, "Word", &word, error) ||
        !read_number(record, "Copies", &copies, error))
        return false;
    rule->demand.side = pmk_attribute(record->attributes, "Register");
    if (!rule->demand.side)
        return pmk_fail(error, EINVAL, "it needs Register, the name of what the events share");
    if (word < 1 || word > PMK_COUNT(rule->demand.bits))
        return pmk_fail(error, EINVAL, "Word must be 1 or 2, for config1 or config2");
    if (copies < 1 || copies > PMK_MOST_COUNTERS)
        return pmk_fail(error, EINVAL, "Copies must be from 1 to %d", PMK_MOST_COUNTERS);
    rule->demand.bits[word - 1] = bits;
    rule->demand.copies = (unsigned)copies;
    return true;
}

static bool parse(struct pmk_arena *arena, const struct pmk_record *record, struct pmk_rule *rule,
                  struct pmk_error *error)
{
    *rule = (struct pmk_rule){.mask = UINT64_MAX,
                              .for_cache_events = pmk_is_set(record->attributes, "Cache")};
    pmk_strings codes = pmk_split(arena, pmk_attribute(record->attributes, "Config"), ",;");
    if (!codes.count)
        return pmk_fail(error, EINVAL, "it needs Config, such as \"0x48\" or \"0xd0-0xd2,0xcd\"");
    PMK_EACH (code, codes)
        if (!parse_range(arena, *code, pmk_push(arena, &rule->codes)))
            return pmk_fail(error, EINVAL, "Config has '%s', which is not a number or a range",
                            *code);
    if (!read_number(record, "Mask", &rule->mask, error))
        return false;
    rule->rank = (record->origin->layer * 128U) + (unsigned)__builtin_popcountg(rule->mask);
    return pmk_equal_any_case(record->kind, "register")
               ? parse_register_record(record, rule, error)
               : parse_counters_record(arena, record, rule, error);
}

bool pmk_rule_parse(struct pmk_arena *arena, const struct pmk_record *record, struct pmk_rule *rule,
                    struct pmk_error *error)
{
    return parse(arena, record, rule, error) ||
           pmk_fail_at(error, "%s: the %s record for '%s'", record->origin->source, record->kind,
                       record->name);
}

bool pmk_rule_matches(const struct pmk_rule *rule, uint64_t config, bool is_cache_event)
{
    if (rule->for_cache_events != is_cache_event)
        return false;
    PMK_EACH (range, rule->codes)
        if ((config & rule->mask) >= range->first && (config & rule->mask) <= range->last)
            return true;
    return false;
}
