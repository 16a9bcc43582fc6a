/* Which Minions select which events. */
#include "pmukit/etsoc1_internal.h"

const struct pmukit_etsoc1_selection pmukit_etsoc1_stock = {
    .minion = {PMUKIT_ETSOC1_MINION_CYCLES, PMUKIT_ETSOC1_MINION_RETIRED_INST0,
               PMUKIT_ETSOC1_MINION_RETIRED_INST1, PMUKIT_ETSOC1_MINION_L2_MISS_REQ},
    .neigh = {PMUKIT_ETSOC1_NEIGH_ICACHE_REQ, PMUKIT_ETSOC1_NEIGH_ICACHE_ETLINK_REQ},
};

enum pmukit_etsoc1_status pmukit_etsoc1_resolve(const struct pmukit_etsoc1_selection *selection,
                                                uint8_t codes[PMUKIT_ETSOC1_COUNTERS],
                                                uint8_t selectors[PMUKIT_ETSOC1_COUNTERS])
{
    if (!selection)
        return PMUKIT_ETSOC1_BAD_ARGUMENT;
    uint8_t measured = selection->minions ? selection->minions : 0xff;
    uint8_t lowest = measured & -measured;
    for (unsigned i = 0; i < PMUKIT_ETSOC1_COUNTERS; i++) {
        bool of_minion = i < PMUKIT_ETSOC1_MINION_COUNTERS;
        unsigned event = of_minion ? (unsigned)selection->minion[i]
                                   : (unsigned)selection->neigh[i - PMUKIT_ETSOC1_MINION_COUNTERS];
        if (!event_suits(i, event))
            return PMUKIT_ETSOC1_BAD_EVENT;
        codes[i] = (uint8_t)PMUKIT_ETSOC1_CODE(event);
        /* Each selector of cycles adds one a clock, and on counters 7 and 8 the lowest decides. */
        if (event == PMUKIT_ETSOC1_MINION_CYCLES)
            selectors[i] = selection->cycle_minions ? selection->cycle_minions : lowest;
        else
            selectors[i] = of_minion ? measured : lowest;
    }
    return PMUKIT_ETSOC1_OK;
}
