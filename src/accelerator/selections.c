/* A plan as a C header for the device library. */
#include "accelerator/state.h"
#include "base/strings.h"

#include <errno.h>

static const char *constant_for(struct pmk_arena *arena, const struct pmk_event *event)
{
    struct pmk_device_event device = pmk_device_event_of(event);
    if (event->def)
        return pmk_device_constant(arena, event->def->name);
    return device.block == PMK_BLOCK_MINION
               ? pmk_format(arena, "(enum pmukit_etsoc1_minion_event)%u", device.code)
               : pmk_format(arena, "(enum pmukit_etsoc1_neigh_event)(PMUKIT_ETSOC1_NEIGH_TAG + %u)",
                            device.code);
}

/* Counter 3 always has cycles: firmware takes its time from there. */
static bool add_selection(struct pmk_text *text, const struct pmk_plan *plan, size_t pass,
                          struct pmk_error *error)
{
    static const char *const nothing[] = {"PMUKIT_ETSOC1_MINION_NO_EVENT",
                                          "PMUKIT_ETSOC1_NEIGH_NO_EVENT"};
    static const size_t room[] = {PMUKIT_ETSOC1_MINION_COUNTERS,
                                  PMUKIT_ETSOC1_COUNTERS - PMUKIT_ETSOC1_MINION_COUNTERS};
    struct pmk_arena *arena = text->arena;
    pmk_strings chosen[2] = {};
    *pmk_push(arena, &chosen[PMK_BLOCK_MINION]) = "PMUKIT_ETSOC1_MINION_CYCLES";
    PMK_EACH (group, plan->groups) {
        PMK_EACH (member, group->members) {
            const struct pmk_event *event = &plan->query->events.items[member->event];
            struct pmk_device_event device = pmk_device_event_of(event);
            if (group->pass == pass && device.block <= PMK_BLOCK_NEIGHBOURHOOD && !device.elapsed)
                pmk_add_once(arena, &chosen[device.block], constant_for(arena, event));
        }
    }
    for (size_t kind = 0; kind < PMK_COUNT(chosen); kind++) {
        if (chosen[kind].count > room[kind])
            return pmk_fail(error, EINVAL, "launch %zu has more events than there are counters",
                            pass);
        while (chosen[kind].count < room[kind])
            *pmk_push(arena, &chosen[kind]) = nothing[kind];
    }
    pmk_text_printf(text, "    {{%s},\n     {%s},\n     0, 0},\n",
                    pmk_join(arena, chosen[0], ",\n      "),
                    pmk_join(arena, chosen[1], ",\n      "));
    return true;
}

bool pmk_text_add_selections(struct pmk_text *text, const struct pmk_plan *plan,
                             struct pmk_error *error)
{
    if (!pmk_machine_pmu(plan->query->resolver.machine, "minion"))
        return pmk_fail(error, EINVAL,
                        "a header of selections needs --machine " PMK_ACCELERATOR_MACHINE);
    pmk_text_printf(text,
                    "/* Written by `pmukit plan`. Launch the kernel once with each selection. */\n"
                    "#pragma once\n\n#include <pmukit/etsoc1.h>\n\n"
                    "#define PMUKIT_ETSOC1_LAUNCHES %zu\n\n"
                    "static const struct pmukit_etsoc1_selection "
                    "pmukit_etsoc1_launches[PMUKIT_ETSOC1_LAUNCHES] = {\n",
                    plan->pass_count);
    for (size_t pass = 0; pass < plan->pass_count; pass++)
        if (!add_selection(text, plan, pass, error))
            return false;
    pmk_text_add(text, "};\n");
    return true;
}
