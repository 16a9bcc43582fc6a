/* Reading the six counters, and marking regions with them. Every instruction here is measured. */
#include "pmukit/etsoc1_internal.h"

/* So that the reads need no padding before them. */
#define STARTS_WITH_READS __attribute__((aligned(16)))

void pmukit_etsoc1_read(uint64_t values[PMUKIT_ETSOC1_COUNTERS])
{
    read_counters(values);
}

STARTS_WITH_READS void pmukit_etsoc1_begin(struct pmukit_etsoc1_hart *hart, size_t region)
{
    uint64_t now[PMUKIT_ETSOC1_COUNTERS];
    read_counters(now);
    if (region >= hart->region_count) {
        hart->dropped++;
        return;
    }
    struct pmukit_etsoc1_slot *slot = &hart->slots[region];
    if (slot->depth++)
        return;
#pragma GCC unroll 6
    for (unsigned i = 0; i < PMUKIT_ETSOC1_COUNTERS; i++)
        slot->begin[i] = now[i];
}

STARTS_WITH_READS void pmukit_etsoc1_end(struct pmukit_etsoc1_hart *hart, size_t region)
{
    uint64_t now[PMUKIT_ETSOC1_COUNTERS];
    read_counters(now);
    if (region >= hart->region_count)
        return;
    struct pmukit_etsoc1_slot *slot = &hart->slots[region];
    if (!slot->depth) {
        hart->unmatched++;
        return;
    }
    if (--slot->depth)
        return;
#pragma GCC unroll 6
    for (unsigned i = 0; i < PMUKIT_ETSOC1_COUNTERS; i++)
        slot->total[i] += now[i] - slot->begin[i];
    slot->calls++;
    slot->end = now[0];
}
