#include "plan/anchors.h"

#include "base/strings.h"

/* With fewer, one counter is too large a share of each group. */
enum { COUNTERS_TO_SPARE_ONE = 5 };

static bool has_pace(pmk_anchors anchors, enum pmk_pace pace)
{
    PMK_EACH (anchor, anchors)
        if (anchor->pace == pace)
            return true;
    return false;
}

/* Adds the event if it exists and fits in the load. */
static bool add(struct pmk_query *query, const struct pmk_bank *bank, const char *name,
                enum pmk_pace pace, struct pmk_load *load, pmk_anchors *anchors)
{
    pmk_events found = {};
    struct pmk_error ignored;
    if (!pmk_events_try(&query->resolver, name, bank->pmu->name, &found, &ignored) ||
        found.count != 1 || found.items[0].encodings.count != 1 ||
        found.items[0].encodings.items[0].pmu != bank->pmu)
        return false;
    struct pmk_event *event = found.items;
    struct pmk_demand demand = pmk_bank_needs(bank, event->encodings.items, nullptr).demand;
    if (demand.side || pmk_load_add(load, &demand) != PMK_FITS)
        return false;
    event->modifiers.exclude_kernel |= query->all_user;
    event->modifiers.exclude_user |= query->all_kernel;
    struct pmk_anchor anchor = {*event, has_pace(*anchors, pace) ? PMK_PACE_TIME : pace};
    *pmk_push(query->resolver.arena, anchors) = anchor;
    return true;
}

pmk_anchors pmk_anchors_free(struct pmk_query *query, const struct pmk_bank *bank)
{
    pmk_anchors anchors = {};
    if (bank->pmu->kind != PMK_PMU_CORE || bank->lacks_fixed)
        return anchors;
    struct pmk_load full = bank->taken;
    for (unsigned room = pmk_bank_room(bank); room; room--)
        pmk_load_add(&full, &(struct pmk_demand){.counters = pmk_bank_general(bank)});
    add(query, bank, "instructions", PMK_PACE_WORK, &full, &anchors);
    add(query, bank, "cycles", PMK_PACE_CYCLES, &full, &anchors);
    add(query, bank, "ref-cycles", PMK_PACE_CYCLES, &full, &anchors);
    return anchors;
}

pmk_anchors pmk_anchors_worthwhile(struct pmk_query *query, const struct pmk_bank *bank)
{
    pmk_anchors anchors = pmk_anchors_free(query, bank);
    if (bank->pmu->kind != PMK_PMU_CORE || pmk_bank_room(bank) < COUNTERS_TO_SPARE_ONE)
        return anchors;
    struct pmk_load load = bank->taken;
    if (!has_pace(anchors, PMK_PACE_CYCLES))
        add(query, bank, "cycles", PMK_PACE_CYCLES, &load, &anchors);
    else if (!has_pace(anchors, PMK_PACE_WORK))
        add(query, bank, "instructions", PMK_PACE_WORK, &load, &anchors);
    return anchors;
}

pmk_pace_signs pmk_pace_signs_load(struct pmk_arena *arena, struct pmk_definitions *definitions)
{
    static const char names[][8] = {
        [PMK_PACE_TIME] = "time",     [PMK_PACE_CYCLES] = "cycles", [PMK_PACE_WORK] = "work",
        [PMK_PACE_STALLS] = "stalls", [PMK_PACE_BUSY] = "busy",
    };
    pmk_pace_signs signs = {};
    pmk_records records = pmk_definitions_records(definitions, "pace", nullptr);
    PMK_EACH (record, records)
        for (size_t pace = 0; pace < PMK_COUNT(names); pace++) {
            if (!pmk_equal_any_case((*record)->name, names[pace]))
                continue;
            pmk_strings parts =
                pmk_split(arena, pmk_attribute((*record)->attributes, "Containing"), ";");
            PMK_EACH (part, parts)
                *pmk_push(arena, &signs) =
                    (struct pmk_pace_sign){pmk_lower_case(arena, *part), (enum pmk_pace)pace};
        }
    return signs;
}

enum pmk_pace pmk_pace_of(pmk_pace_signs signs, const struct pmk_event *event)
{
    const char *name = event->def ? event->def->name : event->base;
    PMK_EACH (sign, signs)
        if (strstr(name, sign->part))
            return sign->pace;
    return PMK_PACE_CYCLES;
}
