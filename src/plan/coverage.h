/* For what share of the time a plan expects each event and metric to be counted. */
#pragma once

#include "plan/plan.h"

/* One for each of the query's events: the least over its PMU instances. */
[[gnu::returns_nonnull]] double *pmk_plan_coverage(struct pmk_arena *arena,
                                                   const struct pmk_plan *plan);

/* That of the metric's least-counted input. */
double pmk_metric_coverage(const struct pmk_metric *metric, const double *of_events);
