/* A counter set: a query, planned for this machine, counted at a target and evaluated into rows.
 * The command and the public API are both its clients. */
#pragma once

#include "count/counters.h"
#include "result/result.h"

struct pmk_set_options {
    struct pmk_plan_options plan; /* without capacities, they are found by trial */
    struct pmk_count_options count;
    struct pmk_aggregation aggregation;
};

struct pmk_set {
    struct pmk_arena *arena;
    struct pmk_query *query;
    struct pmk_plan plan;
    struct pmk_counters *counters;
    const struct pmk_layout *layout;
    struct pmk_aggregation aggregation;
    struct pmk_evaluator *evaluator;
};

/* Sets what the query must know of the target before metrics are added to it. */
void pmk_query_aim(struct pmk_query *query, const struct pmk_target *target);

/* The plan alone. On a described machine nothing is tried. */
[[nodiscard]] bool pmk_set_plan(struct pmk_arena *arena, struct pmk_query *query,
                                const struct pmk_set_options *options, struct pmk_plan *plan,
                                struct pmk_error *error);

/* Plans and lays out the counters; count/counters.h opens and reads them. Freed with the arena. */
[[nodiscard]] bool pmk_set_new(struct pmk_arena *arena, struct pmk_query *query,
                               const struct pmk_set_options *options, struct pmk_set **made,
                               struct pmk_error *error);

/* As pmk_evaluate. Call it only once the counters have been opened. */
[[gnu::returns_nonnull]] struct pmk_result *pmk_set_evaluate(struct pmk_set *set,
                                                             const struct pmk_sample *sample);
