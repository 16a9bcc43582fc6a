/* Puts a verdict into words, and says what to do next: the "topdown-advice" records of data/. */
#pragma once

#include "topdown/tree.h"

struct pmk_guide;

/* It works out each node's advice once, so it can serve any number of results. */
[[gnu::returns_nonnull]] struct pmk_guide *pmk_guide_new(struct pmk_arena *arena,
                                                         const struct pmk_query *query);

/* Any string may be null. What a node does not say itself comes from the nearest one above it. */
struct pmk_advice {
    const char *meaning; /* completes "The bottleneck is X: ..." */
    const char *remedy;  /* a sentence or two */
    const char *events;  /* for perf record -e */
    const char *groups;  /* for stat -M */
    bool has_children;   /* in this CPU's tree, whether or not they were measured */
};

[[gnu::returns_nonnull]] const struct pmk_advice *pmk_guide_advice(struct pmk_guide *guide,
                                                                   const struct pmk_metric *node);

/* Plain sentences on one line, not yet made printable. */
void pmk_text_add_verdict(struct pmk_text *text, struct pmk_guide *guide,
                          const struct pmk_topdown_tree *tree);
