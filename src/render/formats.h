/* The renderers behind pmk_renderer_new, and what they share. */
#pragma once

#include "render/render.h"

[[gnu::returns_nonnull]] struct pmk_renderer *pmk_table_renderer_new(struct pmk_arena *arena,
                                                                     const struct pmk_style *style);
[[gnu::returns_nonnull]] struct pmk_renderer *pmk_sheet_renderer_new(struct pmk_arena *arena,
                                                                     const struct pmk_style *style);
[[gnu::returns_nonnull]] struct pmk_renderer *pmk_perf_renderer_new(struct pmk_arena *arena,
                                                                    const struct pmk_style *style);

/* A thread that was not asked for has rows only while it runs. */
static inline bool pmk_row_is_idle(const struct pmk_row *row)
{
    return row->scope->transient && !row->running && !row->not_supported;
}

/* Whether pmukit's own formats show the row. */
bool pmk_style_shows(const struct pmk_style *style, const struct pmk_row *row);

/* Whether the row has a figure for --metric-only: it is a metric, or has a ratio that is no rate.
 */
bool pmk_row_has_figure(const struct pmk_row *row);

/* Whether two default metrics go under one heading. The first may be null. */
bool pmk_same_heading(const struct pmk_row *earlier, const struct pmk_row *row);

/* Null if it has none. */
const char *pmk_row_errata(const struct pmk_row *row);

/* Doubles the quotes in what was added from `start` on, and adds the closing one. */
void pmk_text_close_quote(struct pmk_text *text, size_t start);

static inline bool pmk_has_margin(const struct pmk_value *value)
{
    return value->quality != PMUKIT_UNAVAILABLE && isfinite(value->margin) &&
           (value->coverage < 1 || value->margin > 0);
}

static inline bool pmk_is_zero_event(const struct pmk_row *row)
{
    return row->event && row->value.number == 0;
}
