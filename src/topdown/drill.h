/* --drill: measures one level at a time, and only below the bottleneck so far. It counts nothing
 * itself, so a simulation can drive it:
 *
 *     struct pmk_drill drill = {arena, .level = PMK_MOST_LEVELS};
 *     do  make a query; pmk_drill_ask(&drill, query, error); measure it;
 *     while (pmk_drill_take(&drill, result));
 *     pmk_topdown_trees_of(arena, &drill.found, drill.focus)
 *
 * What the queries hold must last as long as the drill. */
#pragma once

#include "topdown/tree.h"

struct pmk_drill {
    struct pmk_arena *arena;
    int level;         /* the deepest to measure */
    const char *focus; /* the metric to start from; null for level 1 */
    bool can_use_passes;

    struct pmk_result found; /* the latest round, with the nodes of all the earlier ones */
    size_t rounds;           /* taken so far */
    pmk_metrics outline;
    PMK_LIST(const struct pmk_metric *) opened; /* their children have been asked for */
    size_t first_new;                           /* of those, for the coming round */
    bool in_passes;      /* the coming round repeats one that was too uncertain, and needs passes */
    size_t settled_rows; /* how many of those found come before the latest round's */
};

/* Adds the coming round's metrics. */
[[nodiscard]] bool pmk_drill_ask(struct pmk_drill *drill, struct pmk_query *query,
                                 struct pmk_error *error);

/* Keeps a copy of the round's rows. Returns whether another round would say more. */
bool pmk_drill_take(struct pmk_drill *drill, const struct pmk_result *result);
