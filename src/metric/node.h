/* Bound formulas. Equal parts are one node, so a metric that is used many times costs no more. */
#pragma once

#include "base/map.h"
#include "metric/formula.h"
#include "metric/query.h"

enum { PMK_MOST_STEPS = 4096 }; /* distinct operations in a metric, with those that it uses */

/* What a node's value depends on. */
enum : uint8_t {
    PMK_ON_COUNTS = 1,
    PMK_ON_EXTENT = 2,
    PMK_ON_EVERY_KIND = 4, /* a core event, summed over the kinds of core */
    PMK_ON_FIXED_PMU = 8,  /* an event that is the same whichever kind of core is meant */
    PMK_ON_KIND = 16,      /* something that has no sum over the kinds of core */
    PMK_ON_INSTANCE = 32,  /* an event with a '?' */
};

/* Why a node can have no value on this machine. */
struct pmk_gap {
    const char *reason;
    const char *name; /* that could not be resolved, if that is the cause */
    bool is_latency;  /* a retirement latency, which only sampling can measure */
    bool is_fault;    /* the definition is wrong on any machine */
};

/* What a metric passes on to those that use it. */
struct pmk_remark {
    const char *caveat, *errata;
    const struct pmk_correction *correction;
    const struct pmk_remark *next;
};

struct pmk_node {
    struct pmk_formula formula;
    struct pmk_node *operands[3];
    const struct pmk_event *event; /* of a name, source_count or seconds_counted */
    const struct pmk_gap *gap;     /* its own, or the gravest below it */
    const struct pmk_remark *remark;
    const char *if_zero; /* the reason to give when it is a divisor, and zero */
    uint32_t terms;      /* when written out in full; stops growing at a large number */
    uint32_t visit, step;
    uint8_t depends;
};

typedef PMK_LIST(struct pmk_node *) pmk_nodes;

/* Makes nodes. Set the arena in both places. */
struct pmk_graph {
    struct pmk_arena *arena;
    struct pmk_map shared;
    uint32_t visits;
    pmk_nodes order;
};

[[gnu::returns_nonnull]] struct pmk_node *pmk_node_number(struct pmk_graph *graph, double number);
[[gnu::returns_nonnull]] struct pmk_node *pmk_node_leaf(struct pmk_graph *graph,
                                                        enum pmk_operation operation,
                                                        const char *name, uint8_t depends);
[[gnu::returns_nonnull]] struct pmk_node *pmk_node_gap(struct pmk_graph *graph, struct pmk_gap gap,
                                                       uint8_t depends);
[[gnu::returns_nonnull]] struct pmk_node *
pmk_node_join(struct pmk_graph *graph, enum pmk_operation operation, struct pmk_node *first,
              struct pmk_node *second, struct pmk_node *third);
[[gnu::returns_nonnull]] struct pmk_node *
pmk_node_remark(struct pmk_graph *graph, const struct pmk_node *node, struct pmk_remark remark);

/* Every node under the root once, operands first; each node's `step` is its place in the list,
 * until the next call. Empty if there are more than PMK_MOST_STEPS. */
pmk_nodes pmk_node_order(struct pmk_graph *graph, struct pmk_node *root);

/* Which member of pmk_extent a literal means; -1 for none. */
int pmk_extent_member(const char *literal);

/* `events` has the query's index for each node with an event, or SIZE_MAX if it is not counted. */
const struct pmk_program *pmk_program_make(struct pmk_arena *arena, pmk_nodes order,
                                           const size_t *events);
