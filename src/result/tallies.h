/* The estimator's index of a layout: which counters make up each tally, and which of them took
 * turns with each other. For the files behind result/estimate.h only. */
#pragma once

#include "base/map.h"
#include "result/estimate.h"

constexpr uint32_t PMK_NONE = UINT32_MAX;

/* One group at one site. */
struct pmk_turn {
    const struct pmk_group *group;
    uint32_t first;        /* its first counter that opened */
    uint32_t work, cycles; /* the counters of its anchors */
    uint32_t rota;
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
    struct pmk_rates {
        double turns, time;  /* of the groups whose anchors counted */
        double work, cycles; /* their sums */
        double busy_spread;  /* how much cycles a second differ from turn to turn, as a share */
        double work_spread;  /* likewise for work a cycle */
    } rates;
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
    bool *repeated;     /* for each event, whether several groups of one PMU count it */
    uint32_t *group_of; /* for each event, a group that counts it */
    size_t core_kinds;
};

/* Indexes the counters that the layout has gained. */
void pmk_estimator_catch_up(struct pmk_estimator *estimator);
