/* Puts a query's events into groups that can run. Makes no system call. */
#pragma once

#include "metric/query.h"

/* What trial opens found on one PMU. */
struct pmk_capacity {
    const struct pmk_pmu *pmu;
    unsigned counters; /* general counters that exist, here and on the rest of its family */
    unsigned held;     /* how many of those others keep for themselves, the watchdog apart */
    bool lacks_fixed;  /* its fixed counters are missing or taken */
};
typedef PMK_LIST(struct pmk_capacity) pmk_capacities;

struct pmk_plan_options {
    bool passes;               /* several runs, so that nothing is multiplexed */
    bool can_rerun;            /* passes may be used for a PMU that must not be multiplexed */
    bool no_group, no_merge;   /* --metric-no-group, --metric-no-merge */
    pmk_capacities capacities; /* a PMU that is not here has what data/ says */
};

/* What a count rises and falls with, when a program's behaviour changes. */
enum pmk_pace : uint8_t {
    PMK_PACE_TIME,
    PMK_PACE_CYCLES,
    PMK_PACE_WORK,   /* instructions */
    PMK_PACE_STALLS, /* cycles, and more so when few instructions retire in them */
    PMK_PACE_BUSY,   /* midway between cycles and instructions */
};

struct pmk_member {
    size_t event; /* into the query's events */
    const struct pmk_encoding *encoding;
    enum pmk_pace pace;
    bool anchor; /* it measures its pace, in every group that takes turns with this one */
};
typedef PMK_LIST(struct pmk_member) pmk_members;

/* What the planner took a PMU to have. */
struct pmk_supply {
    unsigned counters; /* general ones; 0 if its events need none */
    unsigned free;     /* of those, after the watchdog and other programs */
    bool guessed, watchdog;
};

/* Events that are opened together, on one PMU instance. The first member leads. An event can be
 * in several groups, and is in none if it is a clock or unavailable. */
struct pmk_group {
    const struct pmk_pmu *pmu; /* of its hardware members, if it has any */
    pmk_members members;
    bool binding;    /* the user wrote it, so it is never split */
    bool pinned;     /* open its leader pinned, whatever the leader's modifiers */
    bool software;   /* grouped only to save reads: any member can go, the leader too */
    size_t pass;     /* from 0 */
    size_t rotation; /* groups with the same number can be on the counters together */
    double coverage; /* the share of the time that it is expected to count */
    const char *why;
    struct pmk_supply supply;
};

/* An event that is in no group, and takes the count of an equal one. */
struct pmk_share {
    struct pmk_member member;
    size_t source; /* into the query's events */
};

struct pmk_plan {
    const struct pmk_query *query;
    PMK_LIST(struct pmk_group) groups; /* in the order in which to open them */
    PMK_LIST(struct pmk_share) shares;
    size_t pass_count; /* can be above 1 without `passes`, given `can_rerun` */
};

/* May add events that are not shown to the query, such as a `slots` leader, and may mark as
 * unavailable an event that it cannot count soundly. Add nothing to the query afterwards. */
[[nodiscard]] bool pmk_plan_make(struct pmk_arena *arena, struct pmk_query *query,
                                 const struct pmk_plan_options *options, struct pmk_plan *plan,
                                 struct pmk_error *error);
