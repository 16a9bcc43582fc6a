/* What each physical counter gained during a region. Sixteen harts read the same six counters, so
 * their records are sixteen views of one thing, and are never added up. */
#pragma once

#include "accelerator/buffer.h"

/* How far the late-carry erratum can put one difference out, either way. */
enum { PMK_LATE_CARRY = 128 };

/* Of one neighbourhood, one shire's cache, or the memory. */
struct pmk_gains {
    bool entered;
    bool spoilt;        /* a counter was zeroed or rewritten, or firmware refused to read it */
    bool has_outsiders; /* a Minion worked, and so fed the counters, but never entered the region */
    double missed;      /* the share of the stays that the counts lack, if harts were out of step */
    unsigned minions;   /* that worked, and fed the counters */
    uint64_t calls;
    double count[PMUKIT_ETSOC1_COUNTERS], error[PMUKIT_ETSOC1_COUNTERS];
};

/* While any of its harts was in the region. A region that was repeated keeps no history, so then
 * it is while the hart that spent longest there was. */
struct pmk_gains pmk_gains_of_neighbourhood(const struct pmk_buffer *buffer, size_t neighbourhood,
                                            size_t region);

/* The first counter, cycles, is the longest of the blocks'; the others are their sums. */
struct pmk_gains pmk_gains_of_cache(const struct pmk_buffer *buffer, size_t shire, size_t region);
struct pmk_gains pmk_gains_of_memory(const struct pmk_buffer *buffer, size_t region);
