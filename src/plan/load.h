/* Whether events can be on one PMU's counters at the same time. */
#pragma once

#include <stdint.h>

/* In a set of counters, general counter n is bit n and fixed counter n is bit 32 + n. */
enum { PMK_MOST_COUNTERS = 32 };
constexpr uint64_t PMK_GENERAL_COUNTERS = UINT32_MAX;

/* What one event takes. */
struct pmk_demand {
    uint64_t counters; /* any one of these */
    bool is_free;      /* or none at all */
    bool pair;         /* and the counter after it too */
    /* A register that it shares with others, and the bits that it sets there. */
    const char *side;
    unsigned copies;
    uint64_t bits[2], value[2];
};

/* Events that count together. Zeroed, it is empty. */
struct pmk_load {
    unsigned count, side_count;
    uint64_t occupied;
    uint8_t holder[2 * PMK_MOST_COUNTERS]; /* for each counter, 1 + an index into `choices` */
    uint64_t choices[2 * PMK_MOST_COUNTERS];
    const struct pmk_demand *sides[PMK_MOST_COUNTERS];
};

enum pmk_fit { PMK_FITS, PMK_NO_COUNTER, PMK_NO_REGISTER };

/* Moves the others to different counters if that helps. If it does not fit, the load is as it
 * was. The demand must outlive the load. */
enum pmk_fit pmk_load_add(struct pmk_load *load, const struct pmk_demand *demand);
