/* --record: an observer that writes what it sees to a recording. */
#pragma once

#include "cli/measure.h"

/* Adds one to the measure's observers if --record was given and there is none yet. Each
 * pmk_measure_run after the first gets a file of its own: FILE.2, FILE.3 and so on. */
[[nodiscard]] bool pmk_recorder_attach(struct pmk_measure *measure, struct pmk_error *error);

/* One that keeps each pmk_measure_run that it sees, all of one query, as a run of one recording. */
[[nodiscard]] bool pmk_recorder_of_runs(struct pmk_measure *measure, const char *pattern,
                                        struct pmk_observer **observer, struct pmk_error *error);
[[nodiscard]] bool pmk_recorder_close(struct pmk_observer *observer, struct pmk_error *error);
