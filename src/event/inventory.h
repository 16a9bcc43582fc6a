/* The events that a machine has, in the order and under the names of `perf list`. */
#pragma once

#include "event/event.h"

/* Each is a bit, so that several can be asked for. The first ones are listed first. */
enum pmk_listed_kind {
    PMK_LISTED_HARDWARE = 1,
    PMK_LISTED_SOFTWARE = 2,
    PMK_LISTED_CLOCK = 4,
    PMK_LISTED_CACHE = 8,
    PMK_LISTED_PMU = 16,
    PMK_LISTED_FORM = 32, /* how to write an event that has no name */
    PMK_LISTED_TRACEPOINT = 64,
    PMK_LISTED_METRIC = 128,
    PMK_LISTED_GROUP = 256,
    PMK_LISTED_ALL = 511,
};

struct pmk_listed {
    enum pmk_listed_kind kind;
    const char *name, *other_name;
    const struct pmk_pmu *pmu; /* the first of its units; null for generic events */
    const char *pmu_name;      /* that of the family, if the units are listed together */
    const struct pmk_event_def *def;
    const char *description; /* if there is no definition */
};
typedef PMK_LIST(struct pmk_listed) pmk_listing;

/* Adds the events of these kinds, but for the tracepoints. With `each_unit`, the names that only
 * sysfs has are listed for every unit of a family. */
void pmk_inventory_take(struct pmk_resolver *resolver, unsigned kinds, bool each_unit,
                        pmk_listing *listing);

/* The text that -e takes for the event on its PMU alone. */
const char *pmk_listed_spelling(struct pmk_arena *arena, const struct pmk_listed *listed);
