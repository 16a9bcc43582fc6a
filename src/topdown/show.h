/* The output of `topdown`. */
#pragma once

#include "render/render.h"
#include "topdown/guide.h"

struct pmk_topdown_style {
    const char *focus;  /* as for pmk_topdown_trees_of */
    const char *target; /* the words that measure the same again, quoted for a shell */
    bool hide_nothing;
};

/* Command lines for what to do about a bottleneck. Either may be null. */
struct pmk_next_steps {
    const char *measure, *locate;
};

struct pmk_next_steps pmk_next_steps_from(struct pmk_arena *arena, struct pmk_guide *guide,
                                          const struct pmk_topdown_node *bottleneck,
                                          const char *target);

[[gnu::returns_nonnull]] struct pmk_renderer *
pmk_topdown_table_new(struct pmk_arena *arena, struct pmk_guide *guide,
                      const struct pmk_style *style, const struct pmk_topdown_style *own);

/* For --format csv and json. */
[[gnu::returns_nonnull]] struct pmk_renderer *
pmk_topdown_sheet_new(struct pmk_arena *arena, struct pmk_guide *guide,
                      const struct pmk_style *style, const struct pmk_topdown_style *own);
