/* One HTML page that needs no network. It holds the rows as `--format json` gives them, and the
 * script in it only draws. */
#pragma once

#include "render/render.h"

struct pmk_page;

[[gnu::returns_nonnull]] struct pmk_page *pmk_page_new(struct pmk_arena *arena);

void pmk_page_set_title(struct pmk_page *page, const char *title);

/* A line under the title. A null value adds nothing. */
void pmk_page_add_fact(struct pmk_page *page, const char *name, const char *value);

void pmk_page_add_notes(struct pmk_page *page, pmk_strings notes);

enum pmk_page_section { PMK_PAGE_ROWS, PMK_PAGE_TREES, PMK_PAGE_ROUTES, PMK_PAGE_SECTIONS };

/* The renderer is that of `stat`, `topdown` or `traffic`, for PMK_FORMAT_JSON. */
void pmk_page_add_rows(struct pmk_page *page, enum pmk_page_section section,
                       struct pmk_renderer *renderer, const struct pmk_result *result);

enum pmk_page_chart { PMK_PAGE_SERIES, PMK_PAGE_HEAT, PMK_PAGE_CHARTS };

/* How many values a chart should get at most, for the page to stay light. */
enum { PMK_PAGE_VALUES = 240'000 };

/* Adds an interval or a region as the chart's next column. The results of one chart come from one
 * evaluator. The heat map takes only the rows of this level. */
void pmk_page_add_column(struct pmk_page *page, enum pmk_page_chart chart,
                         const struct pmk_result *result, enum pmk_level level);

void pmk_page_write(struct pmk_page *page, struct pmk_text *out);
