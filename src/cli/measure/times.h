/* The user and system time that a target uses while counting is on. */
#pragma once

#include "cli/measure/workload.h"
#include "plan/layout.h"

/* Fill in the first three. */
struct pmk_timekeeper {
    const struct pmk_target *target;
    const struct pmk_workload *workload;
    bool wanted; /* an event asks for them; a launched command's are taken anyway */

    bool unknown;
    struct pmk_cpu_times last, kept;
};

/* Notes what was used since the last call, and keeps it for the next sample if counting was on. */
void pmk_timekeeper_mark(struct pmk_timekeeper *keeper, bool counting);

void pmk_timekeeper_fill(struct pmk_timekeeper *keeper, struct pmk_sample *sample);
