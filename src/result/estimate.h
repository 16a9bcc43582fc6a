/* From the readings of multiplexed counters to what each would have counted all of the time. */
#pragma once

#include "plan/layout.h"

/* One event on one PMU instance at one site, from every counter that counted it there. */
struct pmk_tally {
    uint32_t event, site;
    const struct pmk_encoding *encoding;
    bool user_only, refused;
    /* Rewritten for each sample. */
    struct pmk_value value;    /* without the event's own scale */
    uint64_t count;            /* as read; it is the value where that is exact */
    uint64_t enabled, running; /* nanoseconds; both 0 if its task never ran there */
    double together; /* from 0 to 1: how far its error goes with those of its event elsewhere */
};

typedef PMK_LIST(struct pmk_tally) pmk_tallies;

struct pmk_estimator;

[[gnu::returns_nonnull]] struct pmk_estimator *pmk_estimator_new(struct pmk_arena *arena,
                                                                 const struct pmk_layout *layout);

/* The tallies keep their order from call to call; new counters add to the end. A task's time on
 * another kind of core is not multiplexing, and is not scaled for. */
pmk_tallies pmk_estimator_run(struct pmk_estimator *estimator, const struct pmk_sample *sample);

/* The errors of one event's tallies, being added up. Start it zeroed. */
struct pmk_errors {
    double shared, squared_own;
};

void pmk_errors_add(struct pmk_errors *errors, const struct pmk_tally *tally);
double pmk_errors_margin(struct pmk_errors errors);

/* The margin of a sum of different events, from those of its parts. */
double pmk_margin_of_sum(double margin, double other);

/* The margin of a metric's unscaled value, from those of its inputs. `operands` is left as it was.
 * With a null estimator, the inputs' errors are taken to be unrelated. */
double pmk_margin_of_metric(const struct pmk_estimator *estimator, const struct pmk_metric *metric,
                            struct pmk_operand *operands, const struct pmk_extent *extent);

/* A sentence on how the passes of a whole run differed in their work; null if they were alike. */
const char *pmk_passes_differ(struct pmk_arena *arena, const struct pmk_layout *layout,
                              const struct pmk_sample *sample);
