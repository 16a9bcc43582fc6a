/* The estimator's index of a layout: which counters make up each tally, and which of them took
 * turns with each other. For the files behind result/estimate.h only. */
#pragma once

#include "base/map.h"
#include "result/estimate.h"

constexpr uint32_t PMK_NONE = UINT32_MAX;

/* What anchors counted; 0 for one that is missing. */
struct pmk_amounts {
    double time, cycles, work;
};

/* One group at one site. */
struct pmk_turn {
    const struct pmk_group *group;
    uint32_t first;        /* its first counter that opened */
    uint32_t work, cycles; /* the counters of its anchors */
    uint32_t rota;
    struct pmk_amounts amounts; /* in this sample; all 0 if it has no anchor for cycles */
};

/* The groups of one PMU at one site in one pass, and what this sample shows of them. */
struct pmk_rota {
    uint32_t site;
    size_t pass;
    bool roams;              /* it follows a task, which can be on another kind of core */
    uint32_t kin;            /* the first rota that roams with the same task */
    double enabled;          /* the longest of its groups' */
    double running, planned; /* summed over its groups; `planned` is their coverage */
    double longest;          /* running time of any one */
    bool has_constant;       /* some group is planned to count all of the time */
    double present;          /* how long the task was on this kind of core */
    double kin_present;      /* in the first of the kin: the sum of that over them */
    size_t kin_count;
    struct pmk_amounts anchored; /* summed over the groups that have anchors and ran */
    double anchored_turns;
    /* How much the groups disagree on cycles a second, and on instructions a cycle: the relative
     * variance that a count taken for one nanosecond would have. */
    double busy_unrest, work_unrest;
    double squared_strays;
};

/* Beside each counter of the layout. */
struct pmk_source {
    uint32_t turn;
    uint32_t next; /* the next counter of the same tally */
    enum pmk_pace pace;
    bool anchor;
};

struct pmk_estimator {
    struct pmk_arena *arena;
    const struct pmk_layout *layout;
    pmk_tallies tallies;
    PMK_LIST(uint32_t) first_source; /* beside each tally */
    PMK_LIST(struct pmk_source) sources;
    PMK_LIST(struct pmk_turn) turns;
    PMK_LIST(struct pmk_rota) rotas;
    struct pmk_map tally_of, rota_of, kin_of;
    bool *repeated;       /* for each event, whether several groups of one PMU count it */
    uint32_t *bare_group; /* for each event, 1 + its group if that has no anchors; otherwise 0 */
    size_t core_kinds;
    double cycles;   /* that all the anchors counted in this sample */
    double tick;     /* nanoseconds from one rotation to the next; 0 until it is needed */
    double together; /* from 0 to 1: how far the errors at different sites go the same way */
    double *strays;  /* scratch, one for each group of the plan */
};

/* Indexes the counters that the layout has gained. */
void pmk_estimator_catch_up(struct pmk_estimator *estimator);

/* margin.c: judges from the turns' amounts how unsteady the program was. */
void pmk_estimator_gauge(struct pmk_estimator *estimator);

/* margin.c: sets the margin of a scaled tally. `rota` is null if no anchor was counted with it. */
void pmk_estimator_bound(struct pmk_estimator *estimator, const struct pmk_rota *rota,
                         struct pmk_tally *tally);
