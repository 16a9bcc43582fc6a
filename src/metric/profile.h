/* What a metric's definition says besides its formula, with what the "metric-traits" records of
 * data/ add to it. */
#pragma once

#include "metric/metric.h"

struct pmk_profiles;

struct pmk_profiles *pmk_profiles_new(struct pmk_resolver *resolver);

/* Fills in the unit, scale, range, constraint and place in the top-down tree from `metric->def`. */
void pmk_profiles_describe(struct pmk_profiles *profiles, struct pmk_metric *metric);

/* Vendors name the group of a top-down level by one of these and its number; the oldest is last. */
enum { PMK_TOPDOWN_FORMS = 4 };
const char *pmk_topdown_prefix(size_t form);
