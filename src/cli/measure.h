/* The one counting loop, and the options that all measuring commands share.
 *
 * Most commands only fill in a pmk_view and call pmk_measure_main. The others take its steps
 * themselves, and may change the fields of pmk_measure between them:
 *
 *     struct pmk_measure *measure = pmk_measure_new(cli, &view);
 *     pmk_measure_parse(measure, PMK_ALL_OPTIONS, error)
 *     pmk_measure_query(measure, &query, error)      as often as needed
 *     pmk_measure_run(measure, query, error)         as often as needed
 */
#pragma once

#include "cli/knowledge.h"
#include "region/region.h"
#include "render/render.h"
#include "set/set.h"

struct pmk_measure;

/* What makes one measuring command differ from another. Any member may be null. To keep state, put
 * the view first in a struct of your own. */
struct pmk_view {
    const char *title;                     /* of its options in --help */
    const struct pmk_option *options;      /* their state is the view; they win over shared ones */
    const struct pmk_option *more_options; /* of a view that extends another */
    bool shows_regions;                    /* its renderer does, as that of `stat` */
    bool to_standard_output;               /* the default is standard error, as in perf stat */

    /* Called once the options are parsed, to check them or to change the measure's. */
    bool (*prepare)(struct pmk_view *self, struct pmk_measure *measure, struct pmk_error *error);
    /* Adds events and metrics, after those of -e, -M and --define. With no such callback, a query
     * that is still empty gets the defaults of `stat`. */
    bool (*ask)(struct pmk_view *self, struct pmk_measure *measure, struct pmk_query *query,
                struct pmk_error *error);
    /* With no such callback, the renderer is that of `stat`. Return null to print nothing. */
    struct pmk_renderer *(*renderer)(struct pmk_view *self, struct pmk_arena *arena,
                                     const struct pmk_query *query, const struct pmk_style *style);
};

/* The `renderer` of a view that shows its results in some other way. */
static inline struct pmk_renderer *pmk_view_prints_nothing(struct pmk_view *, struct pmk_arena *,
                                                           const struct pmk_query *,
                                                           const struct pmk_style *)
{
    return nullptr;
}

/* Sees a measurement as it goes. Any member may be null. A failure ends the measurement in good
 * order: the workload is stopped and the counts so far are shown. */
struct pmk_observer {
    /* The counters are open and the workload has not started; once for each pmk_measure_run. The
     * layout keeps its address, and may have grown by the time of any later call. */
    bool (*begin)(struct pmk_observer *self, struct pmk_measure *measure,
                  const struct pmk_layout *layout, struct pmk_error *error);
    /* Each interval or checkpoint, or else each whole run with its passes added up. */
    bool (*sample)(struct pmk_observer *self, const struct pmk_sample *sample,
                   struct pmk_error *error);
    /* Each marked region of the workload, after the last sample of each run. */
    bool (*region)(struct pmk_observer *self, const struct pmk_region *region,
                   struct pmk_error *error);
    /* Each result, just before the renderer gets it. It holds only until the next one. */
    bool (*result)(struct pmk_observer *self, const struct pmk_result *result,
                   struct pmk_error *error);
    /* Called if `begin` succeeded, however the measurement ended. */
    bool (*end)(struct pmk_observer *self, struct pmk_error *error);
};

/* A descriptor to poll while counting. */
struct pmk_watch {
    int fd;     /* polled for input; -1 for none */
    int signal; /* `ready` is also called for this signal, such as SIGWINCH; 0 for none */
    bool (*ready)(struct pmk_watch *self, struct pmk_measure *measure, struct pmk_error *error);
};

/* One -e, -M, --define, --filter or -G. Their order matters. */
struct pmk_request {
    enum { PMK_ASK_EVENTS, PMK_ASK_METRICS, PMK_ASK_DEFINE, PMK_ASK_FILTER, PMK_ASK_CGROUPS } kind;
    const char *text;
};

struct pmk_what_options {
    PMK_LIST(struct pmk_request) requests;
    const char *only_pmu;
    int detail;
    bool nothing; /* -n */
    bool all_user, all_kernel, no_thresholds;
};

struct pmk_where_options {
    bool all_cpus;
    const char *cpus, *each_cgroup;
};

/* Times are milliseconds. */
struct pmk_when_options {
    long interval, interval_count, timeout;
    long checkpoint; /* with no interval: how often observers get the counts since the last */
    long delay;      /* -1: until told by --control */
    long repeat;     /* 1 unless given; 0 is for ever */
    bool summary, sync;
    const char *control, *pre, *post;
};

struct pmk_output_options {
    const char *path, *record;
    long fd; /* --log-fd; -1 unless given */
    bool append, quiet, no_regions;
    int verbose;
};

struct pmk_measure {
    struct pmk_cli *cli;
    struct pmk_view *view;

    /* From the options. */
    struct pmk_knowledge_options knowledge;
    struct pmk_what_options what;
    struct pmk_where_options where;
    struct pmk_when_options when;
    struct pmk_output_options output;
    struct pmk_set_options set; /* the target is settled by pmk_measure_query */
    struct pmk_style style;     /* its aggregation is copied from `set` */
    char **command;             /* ends with null; null if there is none */

    /* What each query starts from. It is loaded on first use, unless its definitions are set. */
    struct pmk_resolver resolver;
    PMK_LIST(struct pmk_observer *) observers;
    PMK_LIST(struct pmk_watch *) watches;

    /* Set `stop` in a callback to end the run. It is also set by a signal that ends pmukit, so
     * look at it, and at cli->status, which is the workload's, before running again. */
    bool stop;
    struct pmk_output *out;
    struct pmk_signals *signals; /* held from the first run on */
};

/* The shared options come in sets. */
enum pmk_option_sets : unsigned {
    PMK_WHAT_OPTIONS = 1 << 0,     /* -e -M --define --all-user --metric-no-group --catalog ... */
    PMK_WHERE_OPTIONS = 1 << 1,    /* -a -C -p -t -i -G --for-each-cgroup --affinity */
    PMK_SPLIT_OPTIONS = 1 << 2,    /* -A --per-* --hybrid-merge --no-scale */
    PMK_INTERVAL_OPTIONS = 1 << 3, /* -I --interval-count --summary */
    PMK_RUN_OPTIONS = 1 << 4,      /* -r --passes -D --timeout --control --pre --post --record */
    PMK_OUTPUT_OPTIONS = 1 << 5,   /* --format -o --append --log-fd -v --quiet -B */
    PMK_LAYOUT_OPTIONS = 1 << 6,   /* perf stat's: -x -j --metric-only --table ... */
    PMK_ALL_OPTIONS = (1 << 7) - 1,
    PMK_MACHINE_OPTION = 1 << 7, /* --machine; such a machine can be planned for, but not run on */
    PMK_RECORD_OPTION = 1 << 9,  /* --record without the other options of a run */
    PMK_OWN_OPERANDS = 1 << 8,   /* operands are not a command, and stay in cli->arguments */
};

/* Parses all the options but perf's layouts (unless the view has no renderer), and measures. */
[[nodiscard]] bool pmk_measure_main(struct pmk_cli *cli, struct pmk_view *view,
                                    struct pmk_error *error);

[[gnu::returns_nonnull]] struct pmk_measure *pmk_measure_new(struct pmk_cli *cli,
                                                             struct pmk_view *view);

/* Parses the view's options and these sets, checks them, and calls the view's `prepare`. */
[[nodiscard]] bool pmk_measure_parse(struct pmk_measure *measure, unsigned sets,
                                     struct pmk_error *error);

/* A new query from the options and the view. Opens no counter; pmk_set_plan with measure->set
 * gives the plan that a run would use. */
[[nodiscard]] bool pmk_measure_query(struct pmk_measure *measure, struct pmk_query **made,
                                     struct pmk_error *error);

/* Adds what the options and the view ask for to a query made elsewhere, such as a recording's. */
[[nodiscard]] bool pmk_measure_ask(struct pmk_measure *measure, struct pmk_query *query,
                                   struct pmk_error *error);

/* Counts, with all repeats and passes, and shows the results. A query can be run again, with the
 * same or another measure->command. A workload that fails is no error: see cli->status. */
[[nodiscard]] bool pmk_measure_run(struct pmk_measure *measure, struct pmk_query *query,
                                   struct pmk_error *error);

/* How pmk_measure_run shows results, for those that come from elsewhere. The first opens the
 * output, once, and makes the view's renderer; the second also tells the observers' `result`; the
 * last ends with the query's notes. */
[[nodiscard]] bool pmk_measure_show_begin(struct pmk_measure *measure,
                                          const struct pmk_query *query, struct pmk_error *error);
[[nodiscard]] bool pmk_measure_show(struct pmk_measure *measure, const struct pmk_result *result,
                                    struct pmk_error *error);
[[nodiscard]] bool pmk_measure_show_end(struct pmk_measure *measure, const struct pmk_query *query,
                                        struct pmk_error *error);

/* Opens the output if need be, and completes measure->style for it: colour and columns. */
[[nodiscard]] bool pmk_measure_open_output(struct pmk_measure *measure, struct pmk_error *error);

/* Moves an open output off descriptor 1, so that commands can be given something else there. */
[[nodiscard]] bool pmk_measure_free_standard_output(struct pmk_measure *measure,
                                                    struct pmk_error *error);

/* Fails if the file is a recording or a device's buffer, which no output may replace. */
[[nodiscard]] bool pmk_measure_may_write(struct pmk_measure *measure, const char *path,
                                         struct pmk_error *error);

/* Writes text of the command's own to that output, and empties it. */
[[nodiscard]] bool pmk_measure_print(struct pmk_measure *measure, struct pmk_text *text,
                                     struct pmk_error *error);

/* Shows a passing line such as "run 3 of 10" if standard error is a terminal; null removes it. */
void pmk_measure_progress(struct pmk_measure *measure, const char *line);
