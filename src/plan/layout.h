/* What a source of counts hands to the evaluator: which counters exist, and what they counted.
 * The kernel, a recording and a program's regions all give these same plain values. */
#pragma once

#include "plan/plan.h"

/* Where a counter counts. */
struct pmk_site {
    int cpu;                 /* -1: wherever the task runs */
    int thread;              /* -1: every task on the CPU; 0: the launched command */
    const char *thread_name; /* with a thread's id */
    const char *cgroup;      /* null if none */
    bool transient;          /* a thread that was not asked for: it has rows only when it runs */
};

/* One member of one group at one site. Those of a group at a site are adjacent. */
struct pmk_counter {
    uint32_t event, group, site; /* into the query's events, the plan's groups, the sites */
    const struct pmk_encoding *encoding;
    const char *refusal; /* why the kernel would not open it; null if it did */
    bool user_only;      /* opened for user space alone, as no more was allowed */
};

/* Only ever grows: threads that start late are added at the end. */
struct pmk_layout {
    const struct pmk_plan *plan;
    PMK_LIST(struct pmk_site) sites;
    PMK_LIST(struct pmk_counter) counters;
    pmk_cpus cpus; /* the CPUs asked for; empty when tasks are counted */
};

enum pmk_trouble : uint8_t {
    PMK_NO_TROUBLE,
    PMK_READ_FAILED, /* includes a pinned event that lost its counter */
    PMK_COUNT_LOST,  /* the driver's count went down, or it was restarted */
    PMK_CPU_WENT_OFFLINE,
    PMK_NOT_COUNTING, /* counting was off for the whole sample */
    PMK_NOT_FOLLOWED, /* the kernel kept the counters from a privileged program */
};
enum { PMK_TROUBLES = PMK_NOT_FOLLOWED + 1 };

/* The change in a counter over a sample, before any scaling. Times are nanoseconds. */
struct pmk_reading {
    uint64_t count, enabled, running;
    enum pmk_trouble trouble;
    bool is_level; /* of a snapshot event: a later count replaces it */
};

/* An interval or a whole run. Times are nanoseconds. */
struct pmk_sample {
    uint64_t end;      /* since counting began */
    uint64_t duration; /* for which counting was on; the mean of the passes */
    uint64_t user_time, system_time;
    bool has_cpu_times;                    /* false where those two are not known */
    uint32_t run;                          /* from 0, under -r */
    uint32_t passes_done;                  /* if a pass failed, how many count; otherwise 0 */
    PMK_LIST(struct pmk_reading) readings; /* one for each counter that existed by then */
};

/* Adds a later sample to a total, which starts zeroed. */
void pmk_sample_add(struct pmk_arena *arena, struct pmk_sample *total,
                    const struct pmk_sample *sample);
