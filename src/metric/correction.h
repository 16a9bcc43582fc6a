/* Rewrites a vendor's faulty formula: the "metric-correction" records of data/. */
#pragma once

#include "event/event.h"
#include "metric/formula.h"

struct pmk_corrector;

struct pmk_corrector *pmk_corrector_new(struct pmk_resolver *resolver);

/* Null if no rule matches the whole formula. Otherwise replaces it, and says how. */
const struct pmk_correction *pmk_corrector_apply(struct pmk_corrector *corrector,
                                                 const struct pmk_metric_def *def,
                                                 const struct pmk_formula **formula);

/* Whether the name matches one of the globs, in any letter case. */
bool pmk_name_matches(pmk_strings globs, const char *name);
