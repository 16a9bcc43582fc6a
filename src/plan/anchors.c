#include "plan/anchors.h"

#include "base/strings.h"

#include <fnmatch.h>

pmk_anchors pmk_anchors_find(struct pmk_query *query, const struct pmk_bank *bank)
{
    static const struct {
        char name[16];
        enum pmk_pace pace;
    } wanted[] = {
        {"instructions", PMK_PACE_WORK},
        {"cycles", PMK_PACE_CYCLES},
        {"ref-cycles", PMK_PACE_CYCLES},
    };
    pmk_anchors anchors = {};
    if (bank->pmu->kind != PMK_PMU_CORE || bank->lacks_fixed)
        return anchors;

    struct pmk_load full = bank->taken;
    for (unsigned room = pmk_bank_room(bank); room; room--)
        pmk_load_add(&full, &(struct pmk_demand){.counters = pmk_bank_general(bank)});
    bool has_cycles = false;
    for (size_t i = 0; i < PMK_COUNT(wanted); i++) {
        pmk_events found = {};
        struct pmk_error ignored;
        if (!pmk_events_try(&query->resolver, wanted[i].name, bank->pmu->name, &found, &ignored) ||
            found.count != 1 || found.items[0].encodings.count != 1 ||
            found.items[0].encodings.items[0].pmu != bank->pmu)
            continue;
        struct pmk_event *event = found.items;
        struct pmk_demand demand = pmk_bank_needs(bank, event->encodings.items, nullptr).demand;
        if (demand.side || pmk_load_add(&full, &demand) != PMK_FITS)
            continue;
        event->modifiers.exclude_kernel |= query->all_user;
        event->modifiers.exclude_user |= query->all_kernel;
        bool second = wanted[i].pace == PMK_PACE_CYCLES && has_cycles;
        has_cycles |= wanted[i].pace == PMK_PACE_CYCLES;
        *pmk_push(query->resolver.arena, &anchors) =
            (struct pmk_anchor){*event, second ? PMK_PACE_TIME : wanted[i].pace};
    }
    return anchors;
}

enum pmk_pace pmk_pace_of(pmk_records paces, struct pmk_arena *arena, const struct pmk_event *event)
{
    static const char names[][8] = {
        [PMK_PACE_TIME] = "time",
        [PMK_PACE_CYCLES] = "cycles",
        [PMK_PACE_WORK] = "work",
        [PMK_PACE_STALLS] = "stalls",
    };
    const char *name = pmk_lower_case(arena, event->def ? event->def->name : event->base);
    PMK_EACH (record, paces) {
        if (fnmatch((*record)->name, name, 0) != 0)
            continue;
        for (size_t pace = 0; pace < PMK_COUNT(names); pace++)
            if (pmk_equal_any_case(pmk_attribute((*record)->attributes, "Follows"), names[pace]))
                return (enum pmk_pace)pace;
    }
    return PMK_PACE_CYCLES;
}
