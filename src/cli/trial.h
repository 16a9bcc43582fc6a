/* Counts something in pmukit's own process, to learn whether and how well it can be counted. */
#pragma once

#include "set/set.h"

/* A new query on the machine and the definitions of `known`, for this target. */
[[gnu::returns_nonnull]] struct pmk_query *pmk_trial_query(struct pmk_arena *arena,
                                                           const struct pmk_resolver *known,
                                                           const struct pmk_target *target);

/* Opens the query's counters, calls `work` if it is not null, and evaluates them. The counters
 * close with the query's arena. */
[[nodiscard]] bool pmk_trial_run(struct pmk_query *query, const struct pmk_target *target,
                                 void (*work)(void *context), void *context,
                                 const struct pmk_result **result, struct pmk_error *error);

/* Why something that the query asks for cannot be opened, as any command would put it; null if all
 * of it can. The text lives in `arena`. */
const char *pmk_trial_obstacle(struct pmk_arena *arena, struct pmk_query *query,
                               const struct pmk_target *target);

/* The same for a list of events. */
const char *pmk_trial_events(struct pmk_arena *arena, const struct pmk_resolver *known,
                             const char *events, const struct pmk_target *target);
