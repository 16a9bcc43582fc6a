/* The user and system time that a target uses while counting is on. */
#pragma once

#include "cli/measure/workload.h"
#include "plan/layout.h"

/* Fill in the first three. */
struct pmk_timekeeper {
    const struct pmk_target *target;
    const struct pmk_workload *workload;
    bool wanted; /* for each sample; a launched command's are taken for the whole run anyway */

    bool unknown;
    struct pmk_cpu_times last, kept;
    pmk_ids strangers; /* children that the processes of -p already had, which are not counted */
};

void pmk_timekeeper_start(struct pmk_timekeeper *keeper);

/* Notes what was used since the last call, and keeps it for the next sample if counting was on. */
void pmk_timekeeper_mark(struct pmk_timekeeper *keeper, bool counting);

/* Marks, and hands over what has been kept. */
void pmk_timekeeper_fill(struct pmk_timekeeper *keeper, bool counting, struct pmk_sample *sample);
