/* What a marked region of a program counted in one run, and the results that come of it. */
#pragma once

#include "result/result.h"

/* The calls that were finished. */
struct pmk_region_use {
    uint64_t calls;
    uint64_t duration; /* nanoseconds; of several threads, the time in which any was inside */
    uint64_t work;
};

struct pmk_region {
    const char *name;
    const char *work_unit; /* null if it was given no work */
    struct pmk_region_use total;
    bool has_doubtful_time;   /* the total's may have part of a call that was never finished */
    struct pmk_layout layout; /* a site for each thread that entered it, then the uncore's CPUs */
    struct pmk_sample sample;
    PMK_LIST(struct pmk_region_use) threads; /* of the first sites; none if there were passes */
};

typedef PMK_LIST(struct pmk_region) pmk_regions;

/* Gathers regions over one or more runs. At PMK_LEVEL_THREAD, each thread has a result too. */
struct pmk_region_report;

[[gnu::returns_nonnull]] struct pmk_region_report *
pmk_region_report_new(struct pmk_arena *arena, const struct pmk_aggregation *aggregation);

/* Keeps what it needs; only the query must stay. A name that comes again is of a later run. */
void pmk_region_report_add(struct pmk_region_report *report, const struct pmk_region *region);

/* Gives each region's total, and then its threads', in order of first use. Null after the last. */
const struct pmk_result *pmk_region_report_next(struct pmk_region_report *report);
