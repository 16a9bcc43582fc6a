/* What a metric's definition says besides its formula, with what the "metric-traits" records of
 * data/ add to it. */
#pragma once

#include "metric/metric.h"

struct pmk_profiles;

struct pmk_profiles *pmk_profiles_new(struct pmk_resolver *resolver);

/* Fills in the unit, scale, range, constraint and place in the top-down tree from `metric->def`. */
void pmk_profiles_describe(struct pmk_profiles *profiles, struct pmk_metric *metric);

/* A key of the definition, or else of its traits. Null if neither has it. */
const char *pmk_profiles_trait(struct pmk_profiles *profiles, const struct pmk_metric_def *def,
                               const char *key);

/* The metrics that traits put at a level of the top-down tree. */
pmk_strings pmk_profiles_at_level(const struct pmk_profiles *profiles, int level);

/* Today's name for a top-down node of 2022; any other name as it is. */
const char *pmk_modern_name(struct pmk_arena *arena, const char *name);

/* Null is not. */
bool pmk_is_percentage(const char *unit);

/* Vendors name the group of a top-down level by one of these and its number; the oldest is last. */
enum { PMK_TOPDOWN_FORMS = 4, PMK_OLDEST_FORM = PMK_TOPDOWN_FORMS - 1 };
const char *pmk_topdown_prefix(size_t form);
