#include "page/chart.h"

#include "base/escape.h"
#include "result/rate.h"

static struct pmk_track *track_of(struct pmk_chart *chart, const struct pmk_row *row, bool as_rate)
{
    const void *key[] = {row->event, row->metric, row->scope, row->pmu};
    bool is_new;
    struct pmk_map_entry *entry = pmk_map_put(&chart->by_row, key, sizeof key, &is_new);
    if (is_new) {
        const char *const fields[][2] = {
            {"name", row->name},
            {"unit", as_rate ? pmk_row_rate_unit(chart->arena, row) : row->unit},
            {"scope", row->scope->label},
            {"cgroup", row->scope->cgroup},
            {"pmu", row->pmu},
            {"caveat", row->caveat},
        };
        struct pmk_text heading = {chart->arena};
        for (size_t i = 0; i < PMK_COUNT(fields); i++) {
            if (fields[i][1]) {
                pmk_text_printf(&heading, "\"%s\":", fields[i][0]);
                pmk_text_add_json(&heading, fields[i][1]);
                pmk_text_add_char(&heading, ',');
            }
        }
        entry->index = chart->tracks.count;
        *pmk_push(chart->arena, &chart->tracks) =
            (struct pmk_track){pmk_text_string(&heading), {chart->arena}, {chart->arena}};
    }
    return &chart->tracks.items[entry->index];
}

/* A quality is its first letter. */
static void add_value(struct pmk_track *track, struct pmk_value value)
{
    pmk_text_add(&track->values, track->qualities.length ? "," : "");
    if (isfinite(value.number))
        pmk_text_printf(&track->values, "%.4g", value.number);
    else
        pmk_text_add(&track->values, "null");
    pmk_text_add_char(&track->qualities, *pmk_quality_name(value.quality));
}

static void fill_to(struct pmk_track *track, size_t columns)
{
    while (track->qualities.length < columns)
        add_value(track, pmk_unavailable(nullptr));
}

void pmk_chart_add(struct pmk_chart *chart, const struct pmk_result *result, enum pmk_level level)
{
    bool as_rate = !result->region;
    PMK_EACH (row, result->rows) {
        if (!row->shown || row->not_supported || (as_rate && !pmk_row_rate_can_vary(row)) ||
            (level != PMK_LEVEL_MACHINE && row->scope->level != level))
            continue;
        struct pmk_track *track = track_of(chart, row, as_rate);
        fill_to(track, chart->column_count);
        if (track->qualities.length == chart->column_count)
            add_value(track, as_rate ? pmk_row_rate(row, result) : row->value);
    }
    pmk_text_add(&chart->columns, chart->column_count++ ? "," : "");
    if (result->region)
        pmk_text_add_json(&chart->columns, result->region);
    else
        pmk_text_add_fixed(&chart->columns, (double)result->end / 1e9, 3);
}

void pmk_text_add_chart(struct pmk_text *json, struct pmk_chart *chart)
{
    pmk_text_printf(json, "{\"columns\":[%s],\"tracks\":[", pmk_text_string(&chart->columns));
    PMK_EACH (track, chart->tracks) {
        fill_to(track, chart->column_count);
        pmk_text_printf(json, "%s{%s\"values\":[%s],\"qualities\":\"%s\"}",
                        track == chart->tracks.items ? "" : ",\n", track->heading,
                        pmk_text_string(&track->values), pmk_text_string(&track->qualities));
    }
    pmk_text_add(json, "]}");
}
