/* --metric-only: a result's metrics and ratios, with a line for each scope and a column for each
 * figure. */
#pragma once

#include "render/formats.h"

struct pmk_figures {
    PMK_LIST(const struct pmk_row *) columns; /* a row of each */
    PMK_LIST(const struct pmk_row *) lines;   /* likewise */
    bool columns_changed;                     /* since the result before */
    const struct pmk_row **cells;             /* line by line; null where a scope lacks a figure */
    struct pmk_arena *arena;                  /* of those */
    struct pmk_text names;                    /* of the columns */
};

[[gnu::returns_nonnull]] struct pmk_figures *pmk_figures_new(struct pmk_arena *arena);

void pmk_figures_arrange(struct pmk_figures *figures, const struct pmk_result *result);

static inline const struct pmk_row *pmk_figure_at(const struct pmk_figures *figures, size_t line,
                                                  size_t column)
{
    return figures->cells[line * figures->columns.count + column];
}

/* A row's figure. */
static inline const struct pmk_value *pmk_figure_value(const struct pmk_row *row)
{
    return row->metric ? &row->value : &row->ratio;
}
