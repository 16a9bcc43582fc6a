/* Results as a page in Prometheus's text format; docs/serve.md lists the series. */
#pragma once

#include "render/render.h"

/* Each result must be the interval after the last one. It is added to the totals, and gives one
 * whole page. */
[[gnu::returns_nonnull]] struct pmk_renderer *pmk_prometheus_renderer_new(struct pmk_arena *arena);

/* The page before there is any result. */
void pmk_prometheus_add_preamble(struct pmk_text *out);
