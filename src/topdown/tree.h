/* The top-down trees in a result, and what each says. Plain functions: nothing is kept. */
#pragma once

#include "result/result.h"

struct pmk_topdown_node {
    const struct pmk_row *row;
    struct pmk_topdown_node *parent, *first_child, *next_sibling;
    int depth;              /* 0 for a root */
    double percent, margin; /* of the whole; NaN where there is no value, or no known margin */
    bool of_parent;         /* they could be worked out only as shares of its parent */
    bool matters;           /* sound, and over its vendor's threshold or else ours */
    bool visible;           /* worth showing to someone who has not asked for everything */
    bool on_path;           /* the bottleneck, or above it */
};

/* Why the search for the bottleneck went no deeper. */
enum pmk_topdown_stop : uint8_t {
    PMK_STOP_AT_LEAF,     /* nothing below was measured */
    PMK_STOP_NONE_OVER,   /* nothing is over its threshold */
    PMK_STOP_IMPOSSIBLE,  /* `culprit` has an impossible value */
    PMK_STOP_UNAVAILABLE, /* `culprit` has no value, and might be the greatest */
    PMK_STOP_UNCERTAIN,   /* `culprit` leads, by less than its error */
    PMK_STOP_WILD,        /* `culprit` has an estimate well outside what is possible */
};

struct pmk_verdict {
    const struct pmk_topdown_node *bottleneck; /* null if none can be named */
    enum pmk_topdown_stop stop;
    const struct pmk_topdown_node *culprit;
};

/* There is one for each scope and each kind of core. */
struct pmk_topdown_tree {
    const struct pmk_scope *scope;
    const char *pmu;
    PMK_LIST(struct pmk_topdown_node *) nodes; /* each before its children */
    struct pmk_verdict verdict;
};

typedef PMK_LIST(struct pmk_topdown_tree) pmk_topdown_trees;

/* The trees point into the result. `focus`, if not null, names the one metric from which the
 * search starts; otherwise it starts from level 1. */
pmk_topdown_trees pmk_topdown_trees_of(struct pmk_arena *arena, const struct pmk_result *result,
                                       const char *focus);

static inline bool pmk_row_is_topdown(const struct pmk_row *row)
{
    return row->shown && row->metric && row->metric->level;
}

static inline bool pmk_topdown_is_sound(const struct pmk_topdown_node *node)
{
    return node->row->value.quality < PMUKIT_IMPOSSIBLE;
}
