/* The one result model: every command's output is a rendering of these rows. */
#pragma once

#include "plan/layout.h"

/* What a row covers. This is its true reach, which may be wider than the level asked for. */
struct pmk_scope {
    enum pmk_level level;
    const char *label; /* "all", "S0", "S0-D0-C3", "CPU7", "gzip-1234" */
    pmk_cpus cpus;     /* those that were counted; empty for tasks */
    const char *cgroup;
    bool transient; /* as its site */
};

/* What a metric's value was worked out from. */
struct pmk_inputs {
    struct pmk_extent extent;
    struct pmk_operand operands[]; /* beside the metric's `inputs` */
};

struct pmk_row {
    const char *name; /* with ":u" if it fell back to user space */
    const char *unit;
    const struct pmk_scope *scope;
    const char *pmu; /* the PMU instance or kind of core, where the row is of just one of several */
    const struct pmk_event *event; /* exactly one of these two is set */
    const struct pmk_metric *metric;

    struct pmk_value value; /* in `unit`: the scale has been applied */
    bool is_count;          /* an unscaled, exact event: print `count`, which loses no digit */
    uint64_t count;
    uint64_t running;   /* nanoseconds on the counters, summed over them */
    uint64_t watched;   /* nanoseconds between the reads of an event on CPUs; otherwise 0 */
    unsigned cpus;      /* on which it was counted */
    bool not_supported; /* unavailable because it could not be opened, not because it never ran */
    bool shown;         /* false for an event that is only an input of metrics */
    bool has_threshold, over_threshold;
    double spread;          /* over repeats: the standard error as a share of the mean */
    const char *caveat;     /* such as "counts the whole socket" */
    struct pmk_value ratio; /* perf's comment on an event: "CPUs utilized", "insn per cycle" */
    const char *ratio_unit; /* null if there is none; starts with "% " for a percentage */
    bool has_stalls;        /* instructions have a second ratio: */
    struct pmk_value stalls_per_instruction;
    struct pmk_inputs *inputs; /* of a metric that has a value, under `keeps_inputs`; else null */
};

enum pmk_span { PMK_WHOLE_RUN, PMK_INTERVAL, PMK_SUMMARY_OF_INTERVALS };

struct pmk_result {
    const struct pmk_query *query;
    enum pmk_span span;
    uint64_t end, duration, user_time, system_time; /* as in the sample */
    bool has_cpu_times;
    size_t runs;                   /* that the rows are the mean of */
    double duration_spread;        /* as a row's spread */
    const uint64_t *run_durations; /* one for each of several runs; otherwise null */
    const char *region;            /* null unless the rows are of a marked region of the program */
    uint64_t calls;                /* of that region */
    PMK_LIST(struct pmk_row) rows;
    /* While this and the rows' address stay the same, only their values change. 0 promises nothing.
     */
    size_t shape;
};

/* How counters are added up into rows. Zeroed, it gives one total for each event and metric. */
struct pmk_aggregation {
    enum pmk_level level;
    int cache;         /* for PMK_LEVEL_CACHE; 0 is the last level */
    bool split_pmus;   /* a row for each PMU instance */
    bool merge_hybrid; /* one row for all kinds of core */
    bool no_scale;     /* leave multiplexed counts as read; their quality is still "scaled" */
    bool per_core_rows_for_each_cpu; /* --percore-show-thread */
    bool keeps_inputs;               /* for merging with the results of other machines */
};

/* Whether rows go by scope and then by event, as under --per-core, and not the other way round. */
static inline bool pmk_level_groups_cpus(enum pmk_level level)
{
    return level != PMK_LEVEL_MACHINE && level != PMK_LEVEL_CPU && level != PMK_LEVEL_THREAD;
}

struct pmk_evaluator;

[[gnu::returns_nonnull]] struct pmk_evaluator *
pmk_evaluator_new(struct pmk_arena *arena, const struct pmk_layout *layout,
                  const struct pmk_aggregation *aggregation);

/* The result is the evaluator's, and holds until the next call; the caller sets its span and
 * region. Its rows keep their order, and nothing is allocated, while the layout does not grow. */
[[gnu::returns_nonnull]] struct pmk_result *pmk_evaluate(struct pmk_evaluator *evaluator,
                                                         const struct pmk_sample *sample);
