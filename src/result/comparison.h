/* The runs of a baseline and of what is to be compared with it, row by row. */
#pragma once

#include "result/difference.h"
#include "result/result.h"

enum pmk_finding {
    PMK_NO_CLEAR_DIFFERENCE,
    PMK_HIGHER,
    PMK_LOWER,
    PMK_TOO_FEW_RUNS,
    PMK_NOT_COMPARABLE, /* the row's value gives the reason */
};

/* One row on one side against the baseline's. */
struct pmk_contrast {
    size_t side; /* from 1 */
    const char *region;
    struct pmk_row row; /* with the side's mean, and the worse quality of the two */
    struct pmk_moments baseline, runs;
    struct pmk_difference difference;
    enum pmk_finding finding;
};

struct pmk_contrasts {
    struct pmk_contrast *items; /* by side, then by region */
    size_t count, capacity;
    double confidence;
};

struct pmk_comparison;

/* Side 0 is the baseline. */
[[gnu::returns_nonnull]] struct pmk_comparison *pmk_comparison_new(struct pmk_arena *arena,
                                                                   size_t sides);

/* Adds one run, or one region of one. Its query must stay. Its duration is a row too. */
void pmk_comparison_add(struct pmk_comparison *comparison, size_t side,
                        const struct pmk_result *result);

/* Adds a stretch of a steady run as if it were a run, with its counts as rates. */
void pmk_comparison_add_stretch(struct pmk_comparison *comparison, size_t side,
                                const struct pmk_result *result);

struct pmk_contrasts pmk_comparison_finish(struct pmk_comparison *comparison);

/* "no clear difference", "higher" and so on. */
const char *pmk_finding_name(enum pmk_finding finding);
