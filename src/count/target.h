/* Whose events are counted. */
#pragma once

#include "base/cpus.h"

enum pmk_target_kind {
    PMK_TARGET_COMMAND,  /* the command that is launched once the counters are open */
    PMK_TARGET_CPUS,     /* every task on some CPUs */
    PMK_TARGET_ATTACHED, /* processes and threads that already run */
    PMK_TARGET_SELF,     /* the calling thread */
};

typedef PMK_LIST(int) pmk_ids;

/* Uncore events are blind to tasks: whatever the kind, they count their whole unit. */
struct pmk_target {
    enum pmk_target_kind kind;
    pmk_cpus cpus;              /* for PMK_TARGET_CPUS; empty for all */
    pmk_ids processes, threads; /* for PMK_TARGET_ATTACHED; with neither, every process */
    pmk_strings cgroups;        /* count every event once in each of these */
    bool no_inherit;            /* leave out the tasks that the target starts */
    bool per_thread;            /* give each thread a site of its own */
};
