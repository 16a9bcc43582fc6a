/* The kernel takes a task's counters away when it executes a set-user-ID program, and says nothing.
 * The CPU time of a launched command gives that away. */
#pragma once

#include "plan/layout.h"

/* Starts zeroed. */
struct pmk_coverage {
    uint64_t user_time, system_time;
    uint64_t counted_time; /* for which its tasks ran, by the clock of their counters */
    bool has_counters;
};

/* Takes each sample of a pass in turn, and marks it if the command itself has lost its counters. */
void pmk_coverage_check(struct pmk_coverage *coverage, const struct pmk_layout *layout, size_t pass,
                        struct pmk_sample *sample);

/* Once the command has ended: whether much of its work was done by tasks without counters. */
bool pmk_coverage_has_gaps(const struct pmk_coverage *coverage);
