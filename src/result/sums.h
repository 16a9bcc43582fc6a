/* Which tallies are added together, and the adding. */
#pragma once

#include "result/estimate.h"
#include "result/places.h"

/* One event over one place. */
struct pmk_sum {
    const struct pmk_row_place *place;
    const struct pmk_encoding *encoding; /* of its first tally */
    pmk_indices tallies;
    unsigned cpus;                  /* on which it is counted */
    size_t cpus_seen;               /* by its counters together; 0 for tasks */
    const struct pmk_domain *reach; /* of one of its counters, where they see more than a site */
    bool overreaches;               /* it sees more than what was asked to be measured */
    bool user_only, refused;
    /* Rewritten for each sample. */
    struct pmk_operand operand;
    uint64_t count, enabled, running;
};

typedef PMK_LIST(struct pmk_sum *) pmk_sum_list;

/* One way to divide an event's tallies. */
struct pmk_cut {
    size_t event;
    enum pmk_level level;
    const struct pmk_pmu *kind; /* if set, software counters count only on this kind of core */
    bool by_pmu;
    bool merged; /* of the tallies that pmk_sums_merge gave it */
};

struct pmk_sums {
    struct pmk_places places;
    pmk_tallies tallies;
    pmk_indices *of_event, *merged; /* by event */
    struct pmk_map cuts, by_place, extents;
    pmk_sum_list all;
    const struct pmk_sum **cpu_marks; /* the sum that last met each CPU */
};

void pmk_sums_init(struct pmk_sums *sums, struct pmk_arena *arena, const struct pmk_layout *layout,
                   const struct pmk_aggregation *aggregation, pmk_tallies tallies);

/* Made on first use. Empty if the event has no counter. */
pmk_sum_list pmk_sums_of(struct pmk_sums *sums, struct pmk_cut cut);

/* The one of those at a place, for a cut that is not by PMU; null if there is none. */
const struct pmk_sum *pmk_sum_at(struct pmk_sums *sums, struct pmk_cut cut,
                                 const struct pmk_row_place *place);

/* Adds one event's tallies to the merged ones of another, or of itself. */
void pmk_sums_merge(struct pmk_sums *sums, size_t into, size_t from);

/* The part of the machine that the sum's counters see; all of it for tasks, or for null. */
struct pmk_extent pmk_sum_extent(struct pmk_sums *sums, const struct pmk_sum *sum);

void pmk_sums_update(struct pmk_sums *sums, pmk_tallies tallies);
