/* The totals of several hosts or ranks with their spread, as a table, CSV or JSON. */
#pragma once

#include "render/render.h"
#include "result/merge.h"

void pmk_text_add_merged(struct pmk_text *out, const struct pmk_style *style, pmk_merged_list all,
                         pmk_strings notes);

/* A sentence on the part that stands apart most often; null if none does. */
const char *pmk_merged_verdict(struct pmk_arena *arena, pmk_merged_list all);
