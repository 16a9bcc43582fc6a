/* Gives the names in a formula their meaning on one machine. It adds nothing to the query. */
#pragma once

#include "metric/correction.h"
#include "metric/node.h"

/* Which of a metric's copies is meant. */
struct pmk_setting {
    const char *kind; /* a core PMU of a hybrid machine; null for all of them together */
    int instance;     /* what '?' stands for, plus one; 0 if nothing */
    size_t defines;   /* how many of the --define metrics the formula can see */
};

struct pmk_binder {
    struct pmk_query *query;
    struct pmk_graph graph;
    struct pmk_corrector *corrector;
    pmk_strings kinds; /* the core PMUs in use; none unless the machine is hybrid */
    pmk_metric_defs defines;
    struct pmk_map define_numbers; /* from 1 */
    struct pmk_map metrics, events, literals;
    struct pmk_text key;
    const struct pmk_metric_def *current;
    unsigned depth;
    struct pmk_error error; /* kept off the stack, as binding recurses */
};

struct pmk_binder *pmk_binder_new(struct pmk_query *query);

/* None of these fails: what cannot be bound becomes a node with a gap. */
struct pmk_node *pmk_bind_metric(struct pmk_binder *binder, const struct pmk_metric_def *def,
                                 struct pmk_setting setting);
struct pmk_node *pmk_bind_threshold(struct pmk_binder *binder, const struct pmk_metric_def *def,
                                    struct pmk_setting setting);
[[gnu::returns_nonnull]] struct pmk_node *
pmk_bind_event(struct pmk_binder *binder, const char *name, struct pmk_setting setting);
struct pmk_node *pmk_bind_literal(struct pmk_binder *binder, const char *name);

/* The entry for a name in one setting. Its address holds until the map next grows. */
struct pmk_map_entry *pmk_binder_entry(struct pmk_binder *binder, struct pmk_map *map,
                                       const char *name, struct pmk_setting setting);

/* The kind of core that a definition is for; null if it is not for one that is in use. */
const char *pmk_binder_kind_of(const struct pmk_binder *binder, const struct pmk_metric_def *def);

/* The place from 1 of the --define with this name; 0 if there is none. */
size_t pmk_binder_define_number(const struct pmk_binder *binder, const char *name);

struct pmk_extent pmk_machine_extent(struct pmk_machine *machine);
