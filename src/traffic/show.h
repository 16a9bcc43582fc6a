/* The renderers behind pmk_traffic_renderer_new, and that of `stat --iostat`. */
#pragma once

#include "traffic/traffic.h"

[[gnu::returns_nonnull]] struct pmk_renderer *
pmk_traffic_table_new(struct pmk_arena *arena, const struct pmk_traffic *traffic,
                      const struct pmk_style *style);

[[gnu::returns_nonnull]] struct pmk_renderer *
pmk_traffic_sheet_new(struct pmk_arena *arena, const struct pmk_traffic *traffic,
                      const struct pmk_style *style);

/* For a traffic that was asked for with `iostat`. It has every format, perf's too. */
[[gnu::returns_nonnull]] struct pmk_renderer *
pmk_iostat_renderer_new(struct pmk_arena *arena, const struct pmk_traffic *traffic,
                        const struct pmk_style *style);

/* A line for each port, as `perf iostat list` writes it. */
void pmk_iostat_list(const struct pmk_traffic *traffic, struct pmk_text *out);

/* The cell's source with its kind and port, for people: "pcie root_port 3". */
void pmk_text_add_cell_source(struct pmk_text *text, const struct pmk_traffic_cell *cell,
                              const char *port);
