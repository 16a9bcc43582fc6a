#include "base/strings.h"
#include "render/formats.h"

struct pmk_renderer *pmk_renderer_new(struct pmk_arena *arena, const struct pmk_style *style)
{
    switch (style->format) {
    case PMK_FORMAT_CSV:
    case PMK_FORMAT_JSON:
        return pmk_sheet_renderer_new(arena, style);
    case PMK_FORMAT_PERF_CSV:
    case PMK_FORMAT_PERF_JSON:
        return pmk_perf_renderer_new(arena, style);
    case PMK_FORMAT_TABLE:
        break;
    }
    return pmk_table_renderer_new(arena, style);
}

bool pmk_row_has_figure(const struct pmk_row *row)
{
    return row->shown && (row->metric || (row->ratio_unit && !pmk_equal(row->ratio_unit, "/sec") &&
                                          !pmk_equal(row->ratio_unit, "CPUs utilized")));
}

bool pmk_style_shows(const struct pmk_style *style, const struct pmk_row *row)
{
    if (pmk_row_is_idle(row))
        return false;
    if (style->metric_only)
        return pmk_row_has_figure(row);
    return (row->shown || (style->verbose && row->event)) &&
           !(style->hide_zeros && pmk_is_zero_event(row));
}

bool pmk_same_heading(const struct pmk_row *earlier, const struct pmk_row *row)
{
    return earlier && pmk_equal(earlier->metric->heading, row->metric->heading) &&
           pmk_equal(earlier->pmu, row->pmu);
}

const char *pmk_row_errata(const struct pmk_row *row)
{
    if (row->metric)
        return row->metric->errata;
    return row->event && row->event->def ? row->event->def->errata : nullptr;
}

void pmk_text_close_quote(struct pmk_text *text, size_t start)
{
    size_t quotes = 0;
    for (size_t at = start; at < text->length; at++)
        quotes += text->bytes[at] == '"';
    char *from = pmk_text_room(text, quotes), *to = from + quotes;
    while (to != from) {
        *--to = *--from;
        if (*from == '"')
            *--to = '"';
    }
    text->length += quotes;
    pmk_text_add_char(text, '"');
}
