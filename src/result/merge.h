/* The results of several hosts or ranks, as totals and a spread. */
#pragma once

#include "result/result.h"

/* Where one set of results came from. */
struct pmk_merge_part {
    const char *label; /* "rank 3 on node7" */
    const char *path, *host;
    uint64_t started; /* nanoseconds since 1970 */
    pmk_cpus cpus;    /* that were measured; empty for tasks */
};

/* One row over the parts that had a value for it. */
struct pmk_spread {
    size_t parts;
    double mean, deviation, least, most;
    const struct pmk_merge_part *lowest, *highest;
    const struct pmk_merge_part *outlier; /* null if none stands apart */
    double outlier_value, median;
};

struct pmk_merged {
    struct pmk_result totals;
    struct pmk_spread *spreads; /* beside its rows */
    struct pmk_spread duration; /* in nanoseconds */
};

typedef PMK_LIST(struct pmk_merged) pmk_merged_list;

struct pmk_merge;

[[gnu::returns_nonnull]] struct pmk_merge *pmk_merge_new(struct pmk_arena *arena);

/* The result is of a whole run or of a region, evaluated with `keeps_inputs`. The part must stay;
 * so must the result's query if this returns true. */
bool pmk_merge_add(struct pmk_merge *merge, const struct pmk_merge_part *part,
                   const struct pmk_result *result);

/* One for the whole run and one for each region. */
pmk_merged_list pmk_merge_finish(struct pmk_merge *merge);
