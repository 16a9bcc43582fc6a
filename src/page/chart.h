/* The values of a chart: a track for each row, with an entry for each column. */
#pragma once

#include "base/map.h"
#include "result/result.h"

struct pmk_chart {
    struct pmk_arena *arena;
    struct pmk_map by_row;
    PMK_LIST(struct pmk_track {
        const char *heading; /* the first keys of its JSON object */
        struct pmk_text values;
        struct pmk_text qualities;
    }) tracks;
    struct pmk_text columns;
    size_t column_count;
};

/* Takes the shown rows of this level, or of every level for PMK_LEVEL_MACHINE. */
void pmk_chart_add(struct pmk_chart *chart, const struct pmk_result *result, enum pmk_level level);

void pmk_text_add_chart(struct pmk_text *json, struct pmk_chart *chart);
