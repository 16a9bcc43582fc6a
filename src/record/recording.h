/* A recording: what was measured, on which machine, and what its names meant there.
 *
 *     pmk_recording_open(arena, path, &recording, error)
 *     query = pmk_recording_query(arena, recording)     as often as needed
 *     pmk_recording_ask(recording, query, error)        and any pmk_query_add_metrics or _define
 *     pmk_replay_open(arena, recording, query, ...)     record/replay.h; as often as needed
 */
#pragma once

#include "base/map.h"
#include "count/target.h"
#include "result/result.h"

/* How the measurement was made and shown. Times are nanoseconds. */
struct pmk_occasion {
    const char *version; /* of pmukit */
    const char *host;
    const char *rank;         /* under MPI or Slurm; otherwise null */
    uint64_t started;         /* since 1970 */
    pmk_strings command_line; /* from "pmukit" on */
    const char *command;      /* "stat", "topdown" and so on */
    pmk_strings view_options; /* those of that command's own, as "--level=3" */
    const char *subject;      /* as in pmk_style */
    struct pmk_target target; /* only its kind, processes and threads */
    const char *cpu_list;     /* of -C */
    pmk_strings workload;
    uint64_t interval; /* as shown; 0 if there were none */
    uint64_t period;   /* of the samples; 0 if each is a whole run */
    bool summary, repeated, metric_only, hide_zeros, list_runs;
    struct pmk_aggregation aggregation;
    /* The -M and --define that were given, in order. */
    PMK_LIST(struct pmk_recorded_request {
        bool is_define;
        const char *text;
    }) requests;
};

/* A metric of the live query, as far as is needed to bind it again. */
struct pmk_recorded_metric {
    struct pmk_metric_def def;
    bool is_define, is_default, shown;
    pmk_indices inputs;
};

struct pmk_recording {
    const char *path;
    struct pmk_occasion occasion;
    struct pmk_query query; /* its settings, events and first notes; no metric */
    PMK_LIST(struct pmk_recorded_metric) metrics;
    struct pmk_plan plan;
    pmk_cpus cpus;       /* as in the layout */
    const char *excerpt; /* the catalog behind the query's definitions */
    size_t excerpt_size;
};

/* Reads only the start of the file. The code is ENOEXEC for a file that is no recording at all. */
[[nodiscard]] bool pmk_recording_open(struct pmk_arena *arena, const char *path,
                                      struct pmk_recording **recording, struct pmk_error *error);

/* Adds the recording to those seen. Fails if it, or a copy of it, is among them already. */
[[nodiscard]] bool pmk_recording_enrol(struct pmk_map *seen, const struct pmk_recording *recording,
                                       struct pmk_error *error);

/* Lets later queries use the names of another compiled catalog, where the recording lacks them. */
[[nodiscard]] bool pmk_recording_extend(struct pmk_recording *recording, const void *catalog,
                                        size_t size, struct pmk_error *error);

/* A new closed query on the recorded machine and definitions, with the recorded events and no
 * metric. The arena must not outlive the recording's. */
[[gnu::returns_nonnull]] struct pmk_query *
pmk_recording_query(struct pmk_arena *arena, const struct pmk_recording *recording);

/* Adds the metrics of the live run to a query that is still as pmk_recording_query made it. */
[[nodiscard]] bool pmk_recording_ask(const struct pmk_recording *recording, struct pmk_query *query,
                                     struct pmk_error *error);

/* Shows the recorded events of a list such as -e takes. One that was not recorded is an error. */
[[nodiscard]] bool pmk_recording_show_events(const struct pmk_recording *recording,
                                             struct pmk_query *query, const char *list,
                                             struct pmk_error *error);
