/* The reporter's side of regions: writes a plan into a ledger, and reads back what was counted. */
#pragma once

#include "region/ledger.h"
#include "region/region.h"

/* What an order stands for. Its site is not used. */
struct pmk_wanted {
    struct pmk_counter counter; /* with a refusal if regions cannot count it at all */
    int cpu;
};

/* One run of a program, with a ledger for each pass. */
struct pmk_survey {
    struct pmk_arena *arena;
    const struct pmk_plan *plan;
    struct pmk_resolver *resolver;      /* gets the notes */
    PMK_LIST(struct pmk_wanted) wanted; /* a thread's own, and then the uncore's */
    size_t own;
    PMK_LIST(struct pmk_ledger *) passes;
};

/* `shares_counters` says that the whole run is being counted too. */
[[gnu::returns_nonnull]] struct pmk_survey *pmk_survey_new(struct pmk_arena *arena,
                                                           const struct pmk_plan *plan,
                                                           struct pmk_resolver *resolver,
                                                           bool shares_counters);

/* Makes the ledger of the next pass. `address` is as for pmk_ledger_new. */
[[nodiscard]] bool pmk_survey_add_pass(struct pmk_survey *survey, const char **address,
                                       struct pmk_error *error);

/* The regions with a finished call, in order of first use, in the survey's arena. What the program
 * did wrong goes into the notes. The program may have damaged a ledger, or still be running. */
pmk_regions pmk_survey_collect(struct pmk_survey *survey);
