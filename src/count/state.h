/* What the files of this folder share about a pmk_counters. */
#pragma once

#include "base/map.h"
#include "count/counters.h"
#include "count/diagnose.h"

#include <sched.h>

/* The kernel's side of one counter of the layout. */
struct pmk_slot {
    int fd;           /* -1 unless open */
    uint32_t members; /* of the kernel's group that it leads, itself included; else 0 */
    bool started, snapshot;
    bool off;                         /* it could not be enabled */
    bool stale;                       /* the last read failed, so there is no baseline */
    uint64_t count, enabled, running; /* at the last read */
};

/* The counters of one group at one site. */
struct pmk_batch {
    uint32_t first, count;
    int cgroup_fd; /* -1 if none */
    uint32_t home; /* 1 + the CPU that last served its uncore PMU; 0 until that is looked up */
    bool open;
};

/* The batches that are read from one place: a CPU, or a task. */
struct pmk_stop {
    int cpu;
    uint32_t first, count;
    bool visit;   /* the reader moves there */
    bool is_here; /* the reader is there now */
    bool offline;
    /* Of a task. */
    uint32_t site;
    bool unnamed, ended;
};

struct pmk_known_refusal {
    int code;
    struct pmk_diagnosis diagnosis;
    const char *text;
};

struct pmk_counters {
    struct pmk_arena *arena;
    struct pmk_resolver *resolver;
    struct pmk_count_options options;
    struct pmk_layout layout;
    PMK_LIST(struct pmk_slot) slots; /* parallel to the layout's counters */
    PMK_LIST(struct pmk_batch) batches;
    PMK_LIST(struct pmk_stop) stops;
    struct pmk_map cgroups; /* a name to its descriptor */
    struct pmk_map threads; /* see threads.c */
    size_t stops_indexed, stops_named;

    size_t pass;
    int command;
    size_t launched; /* the stop of a launched command */
    bool attached;
    bool user_only;                     /* the kernel has refused to count itself */
    struct pmk_known_refusal *refusals; /* the last for each event, so that it is explained once */
    const char *forbidden;              /* why something essential was not permitted */

    struct pmk_sample sample;
    bool sample_taken, paused;
    uint64_t began, swept;
    uint64_t *buffer; /* room for two reads of the largest group */
    size_t buffer_words;
    struct pmk_read_cost cost;
    cpu_set_t *home, *away; /* the reader's own affinity, and room for another */
    size_t mask_size;
    unsigned tours_at_home;
};

static inline const struct pmk_site *pmk_batch_site(const struct pmk_counters *counters,
                                                    const struct pmk_batch *batch)
{
    return &counters->layout.sites.items[counters->layout.counters.items[batch->first].site];
}

static inline const struct pmk_group *pmk_batch_group(const struct pmk_counters *counters,
                                                      const struct pmk_batch *batch)
{
    return &counters->layout.plan->groups
                .items[counters->layout.counters.items[batch->first].group];
}

/* counters.c. The first gives new counters a reading; the second empties a sample once taken. */
void pmk_counters_fit_sample(struct pmk_counters *counters);
void pmk_counters_clear_sample(struct pmk_counters *counters);

/* place.c: which counters exist, and where. */
[[nodiscard]] bool pmk_place_on_cpus(struct pmk_counters *counters, struct pmk_error *error);
struct pmk_stop *pmk_place_on_task(struct pmk_counters *counters, int thread, const char *name);

/* Closes and forgets the last stop, which must be a task's that no one else has seen. */
void pmk_unplace_task(struct pmk_counters *counters);

/* open.c. Opening fails with ESRCH if the task has gone, and ENODEV if the CPU has. */
[[nodiscard]] bool pmk_stop_open(struct pmk_counters *counters, const struct pmk_stop *stop,
                                 struct pmk_error *error);
void pmk_stop_enable(struct pmk_counters *counters, const struct pmk_stop *stop);
void pmk_stop_close(struct pmk_counters *counters, const struct pmk_stop *stop);
void pmk_batch_close(struct pmk_counters *counters, struct pmk_batch *batch);

/* Tells the user, once. */
void pmk_counters_note(struct pmk_counters *counters, const char *note);

/* attach.c: places and opens the counters of an attached target. */
[[nodiscard]] bool pmk_attach(struct pmk_counters *counters, struct pmk_error *error);

/* read.c: reads every open counter, and adds the differences to the sample if they are kept. */
void pmk_sweep(struct pmk_counters *counters, bool keep);
void pmk_stop_read(struct pmk_counters *counters, struct pmk_stop *task);

/* Whether a child has inherited only part of a group, which the kernel then refuses to read. */
bool pmk_stop_is_torn(struct pmk_counters *counters, const struct pmk_stop *stop);

/* tour.c: calls `work` for each stop, from that stop's CPU where that pays, until one fails. */
void pmk_tour_plan(struct pmk_counters *counters);
bool pmk_tour(struct pmk_counters *counters,
              bool (*work)(struct pmk_counters *, struct pmk_stop *, void *), void *context);
