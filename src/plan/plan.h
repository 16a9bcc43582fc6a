/* Puts a query's events into groups that can run. Makes no system call. */
#pragma once

#include "metric/query.h"

/* What trial opens found on one PMU. */
struct pmk_capacity {
    const struct pmk_pmu *pmu;
    unsigned counters; /* general counters that are really free */
};
typedef PMK_LIST(struct pmk_capacity) pmk_capacities;

struct pmk_plan_options {
    bool passes;               /* several runs, so that nothing is multiplexed */
    bool no_group, no_merge;   /* --metric-no-group, --metric-no-merge */
    pmk_capacities capacities; /* a PMU that is not here has what data/ says */
};

struct pmk_member {
    size_t event; /* into the query's events */
    const struct pmk_encoding *encoding;
};

/* Events that are opened together, on one PMU instance. The first member leads. An event can be
 * in several groups, and is in none if it is a clock or unavailable. */
struct pmk_group {
    const struct pmk_pmu *pmu; /* of its hardware members, if it has any */
    PMK_LIST(struct pmk_member) members;
    bool binding;    /* the user wrote it, so it is never split */
    size_t pass;     /* from 0 */
    size_t rotation; /* groups with the same number can be on the counters together */
    double coverage; /* the share of the time that it is expected to count */
    const char *why;
};

struct pmk_plan {
    const struct pmk_query *query;
    PMK_LIST(struct pmk_group) groups; /* in the order in which to open them */
    size_t pass_count;
};

/* May add events that are not shown to the query, such as a `slots` leader, and may mark as
 * unavailable an event that it cannot count soundly. Add nothing to the query afterwards. */
[[nodiscard]] bool pmk_plan_make(struct pmk_arena *arena, struct pmk_query *query,
                                 const struct pmk_plan_options *options, struct pmk_plan *plan,
                                 struct pmk_error *error);
