/* Learns by trial opens how many counters are really free. */
#pragma once

#include "plan/plan.h"

/* As pmk_plan_make, for counting on this machine. It tries a PMU only if the plan puts several
 * events into one group or pass there. */
[[nodiscard]] bool pmk_capacity_plan(struct pmk_arena *arena, struct pmk_query *query,
                                     const struct pmk_plan_options *options, struct pmk_plan *plan,
                                     struct pmk_error *error);

/* Tries one core PMU, whatever the query holds: only its resolver is used. `free_counters` leaves
 * out those that the watchdog and other programs keep. */
[[nodiscard]] bool pmk_capacity_probe(struct pmk_arena *arena, struct pmk_query *query,
                                      const struct pmk_pmu *core, struct pmk_capacity *found,
                                      unsigned *free_counters, struct pmk_error *error);
