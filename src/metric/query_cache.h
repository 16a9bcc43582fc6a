/* What the files that build a query share. */
#pragma once

#include "metric/binder.h"
#include "metric/profile.h"

/* A threshold that may gain inputs when more events are added. */
struct pmk_open_threshold {
    size_t metric;
    struct pmk_node *node;
};

struct pmk_query_cache {
    struct pmk_map by_encoding; /* to the latest such event, from 1 */
    pmk_indices earlier;        /* for each event seen, the one before it under the same key */
    struct pmk_map added;       /* metrics by name and setting, from 1 */
    struct pmk_binder *binder;
    struct pmk_profiles *profiles;
    PMK_LIST(struct pmk_open_threshold) open_thresholds;
};

struct pmk_query_cache *pmk_query_cache(struct pmk_query *query);
struct pmk_binder *pmk_query_binder(struct pmk_query *query);

/* Applies --all-user and --all-kernel. */
void pmk_query_restrict(const struct pmk_query *query, struct pmk_event *event);

/* The index of an event that counts the same as this one, or SIZE_MAX. */
size_t pmk_query_find_event(struct pmk_query *query, const struct pmk_event *event);

struct pmk_admission {
    bool again;          /* even if it has been added before */
    bool only_available; /* leave out what this machine cannot count */
    bool no_thresholds;  /* count nothing for a threshold's sake */
    bool as_default;
};

/* Adds a metric for each kind of core, chip or core that the definition is to be worked out for.
 * Returns the gap of the first if none of them is available, and otherwise null. */
const struct pmk_gap *pmk_query_admit(struct pmk_query *query, const struct pmk_metric_def *def,
                                      struct pmk_admission admission);

/* Lets earlier metrics use the events and parents that came later. Fails if the catalog is damaged.
 */
[[nodiscard]] bool pmk_query_settle(struct pmk_query *query, struct pmk_error *error);

/* The vendor's group Default, as far as this machine can count it. */
[[nodiscard]] bool pmk_query_add_default_metrics(struct pmk_query *query, struct pmk_error *error);
