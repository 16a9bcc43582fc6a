/* A program that pmukit launches: the measured command, --pre or --post. */
#pragma once

#include "cli/measure/signals.h"
#include "count/tasks.h"

/* Fill in the first three, or four. */
struct pmk_workload {
    struct pmk_arena *arena;
    const struct pmk_signals *signals;
    char *const *command;
    const char *variable; /* NAME=VALUE, to be set in its environment; may be null */

    int id;   /* 0 unless it runs */
    int gate; /* if it is held */
    bool held;
    int status; /* once it has ended: as a shell would give it */
    int killer; /* the signal that ended it, if any */
    struct pmk_cpu_times times;
};

/* Makes the process, which waits for pmk_workload_start. This is slower than starting at once. */
[[nodiscard]] bool pmk_workload_hold(struct pmk_workload *workload, struct pmk_error *error);

/* Returns once the program has been executed. */
[[nodiscard]] bool pmk_workload_start(struct pmk_workload *workload, struct pmk_error *error);

/* Whether it has ended. Does not wait. */
bool pmk_workload_reap(struct pmk_workload *workload);

/* Passes the signal to it and its descendants, and waits for them all. True if they ended by
 * themselves, and false if they had to be killed. */
bool pmk_workload_end(struct pmk_workload *workload, struct pmk_signal signal);

/* For when pmukit cannot go on; allocates nothing. */
void pmk_workload_abandon(void *context);

enum { PMK_GRACE_SECONDS = 5, PMK_STATUS_OF_SIGNALS = 128 };
