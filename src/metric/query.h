/* What is to be counted and computed: the result of resolving a request. */
#pragma once

#include "metric/metric.h"

/* Set the resolver and the settings, then add to it. The rest starts zeroed. */
struct pmk_query {
    struct pmk_resolver resolver;
    bool core_wide;    /* system-wide, over every thread of the cores that it covers */
    bool on_cpus;      /* -a or -C: CPUs are counted, and not tasks */
    bool merge_hybrid; /* --hybrid-merge: a generic formula gives one value for all kinds of core */
    bool thresholds;   /* also count what the metrics' thresholds need */
    bool all_user, all_kernel;
    bool closed;      /* as in a recording: a metric that needs another event is unavailable */
    bool takes_twins; /* then another spelling will do, as cycles for CPU_CLK_UNHALTED.THREAD */

    pmk_events events; /* an event that several metrics use is here once */
    pmk_metrics metrics;
    struct pmk_query_cache *cache;
};

/* As -e. Every event gets its own row, even if it is named twice. */
[[nodiscard]] bool pmk_query_add_events(struct pmk_query *query, const char *list,
                                        struct pmk_error *error);

/* What a bare `stat` counts, as far as this machine can, with the Default metrics. */
[[nodiscard]] bool pmk_query_add_defaults(struct pmk_query *query, struct pmk_error *error);

/* As -d given `level` times. */
[[nodiscard]] bool pmk_query_add_details(struct pmk_query *query, int level,
                                         struct pmk_error *error);

/* As -M: metrics and groups, separated by commas. An unknown name is an error (ENOENT). A metric
 * whose events this machine lacks is added as unavailable. */
[[nodiscard]] bool pmk_query_add_metrics(struct pmk_query *query, const char *list,
                                         struct pmk_error *error);

/* Offers the name of every metric and group. */
void pmk_metrics_offer_names(struct pmk_resolver *resolver, struct pmk_suggester *suggester);

/* Adds one definition as a shown metric, even if it has been added before under that name. */
[[nodiscard]] bool pmk_query_add_metric(struct pmk_query *query, const struct pmk_metric_def *def,
                                        struct pmk_error *error);

/* Adds those of the definitions that have not been added yet, as members of a group are. */
[[nodiscard]] bool pmk_query_add_definitions(struct pmk_query *query, pmk_metric_defs defs,
                                             struct pmk_error *error);

/* A definition's unit, range and place in the top-down tree. Nothing is bound or added. */
struct pmk_metric pmk_query_profile(struct pmk_query *query, const struct pmk_metric_def *def);

enum { PMK_MOST_LEVELS = 9 };

/* The definitions at one level of this machine's top-down tree. */
pmk_metric_defs pmk_query_topdown_level(struct pmk_query *query, int level);

/* Fails, with the cause, if this machine has no top-down tree. Notes why one is only a stump. */
[[nodiscard]] bool pmk_query_check_topdown(struct pmk_query *query, struct pmk_error *error);

/* The top-down tree down to a level. */
[[nodiscard]] bool pmk_query_add_topdown(struct pmk_query *query, int level,
                                         struct pmk_error *error);

/* As --define 'NAME = FORMULA'. Later formulas can use the name. */
[[nodiscard]] bool pmk_query_define(struct pmk_query *query, const char *definition,
                                    struct pmk_error *error);

/* The index of an event that counts the same as this one; it is added, not shown, if need be. */
size_t pmk_query_need_event(struct pmk_query *query, const struct pmk_event *event);
