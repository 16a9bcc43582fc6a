/* The columns of a row in --format csv and json, and the renderer that writes just those. */
#include "render/formats.h"
#include "render/sheet.h"

#define COLUMN(name) static struct pmk_cell name(const struct pmk_line *line)

COLUMN(name)
{
    return pmk_cell_text(line->row->name);
}

COLUMN(scope)
{
    return pmk_cell_text(line->row->scope->label);
}

COLUMN(value)
{
    const struct pmk_row *row = line->row;
    return row->is_count ? pmk_cell_count(row->count) : pmk_cell_number(row->value.number);
}

COLUMN(unit)
{
    return pmk_cell_text(line->row->unit);
}

COLUMN(quality)
{
    return pmk_cell_text(pmk_quality_name(line->row->value.quality));
}

COLUMN(coverage)
{
    return pmk_cell_number(line->row->value.coverage);
}

COLUMN(low)
{
    const struct pmk_value *estimate = &line->row->value;
    return pmk_cell_if(pmk_has_margin(estimate),
                       pmk_cell_number(estimate->number - estimate->margin));
}

COLUMN(high)
{
    const struct pmk_value *estimate = &line->row->value;
    return pmk_cell_if(pmk_has_margin(estimate),
                       pmk_cell_number(estimate->number + estimate->margin));
}

COLUMN(reason)
{
    return pmk_cell_text(line->row->value.reason);
}

COLUMN(caveat)
{
    return pmk_cell_text(line->row->caveat);
}

COLUMN(errata)
{
    return pmk_cell_text(pmk_row_errata(line->row));
}

COLUMN(kind)
{
    return pmk_cell_text(line->row->metric ? "metric" : "event");
}

COLUMN(pmu)
{
    return pmk_cell_text(line->row->pmu);
}

COLUMN(cgroup)
{
    return pmk_cell_text(line->row->scope->cgroup);
}

COLUMN(region)
{
    return pmk_cell_text(line->result->region);
}

COLUMN(calls)
{
    return pmk_cell_if(line->result->region, pmk_cell_count(line->result->calls));
}

COLUMN(end_time)
{
    return pmk_cell_if(line->result->span == PMK_INTERVAL,
                       pmk_cell_number((double)line->result->end / 1e9));
}

COLUMN(duration)
{
    return pmk_cell_number((double)line->result->duration / 1e9);
}

COLUMN(runs)
{
    return pmk_cell_if(line->result->runs > 1, pmk_cell_count(line->result->runs));
}

COLUMN(spread)
{
    return pmk_cell_if(line->result->runs > 1, pmk_cell_number(line->row->spread));
}

COLUMN(over_threshold)
{
    return pmk_cell_if(line->row->has_threshold, pmk_cell_flag(line->row->over_threshold));
}

COLUMN(ratio)
{
    return pmk_cell_if(line->row->ratio_unit, pmk_cell_number(line->row->ratio.number));
}

COLUMN(ratio_unit)
{
    return pmk_cell_text(line->row->ratio_unit);
}

COLUMN(ratio_quality)
{
    return pmk_cell_if(line->row->ratio_unit,
                       pmk_cell_text(pmk_quality_name(line->row->ratio.quality)));
}

const struct pmk_column pmk_row_columns[] = {
    {"name", name},
    {"scope", scope},
    {"value", value},
    {"unit", unit},
    {"quality", quality},
    {"coverage", coverage},
    {"low", low},
    {"high", high},
    {"reason", reason},
    {"caveat", caveat},
    {"errata", errata},
    {"kind", kind},
    {"pmu", pmu},
    {"cgroup", cgroup},
    {"region", region},
    {"calls", calls},
    {"time", end_time},
    {"duration", duration},
    {"runs", runs},
    {"spread", spread},
    {"over_threshold", over_threshold},
    {"ratio", ratio},
    {"ratio_unit", ratio_unit},
    {"ratio_quality", ratio_quality},
    {},
};

struct sheet_renderer {
    struct pmk_renderer renderer;
    struct pmk_style style;
    struct pmk_sheet *sheet;
};

static void add_rows(struct pmk_renderer *renderer, const struct pmk_result *result,
                     struct pmk_text *out)
{
    struct sheet_renderer *self = (struct sheet_renderer *)renderer;
    PMK_EACH (row, result->rows)
        if (pmk_style_shows(&self->style, row))
            pmk_sheet_add(self->sheet, &(struct pmk_line){result, row}, out);
}

static void add_notes(struct pmk_renderer *renderer, pmk_strings notes, struct pmk_text *out)
{
    pmk_sheet_finish(((struct sheet_renderer *)renderer)->sheet, notes, out);
}

struct pmk_renderer *pmk_sheet_renderer_new(struct pmk_arena *arena, const struct pmk_style *style)
{
    struct sheet_renderer *self = pmk_new(arena, struct sheet_renderer);
    const struct pmk_column *const tables[] = {pmk_row_columns, nullptr};
    *self = (struct sheet_renderer){
        {add_rows, add_notes}, *style, pmk_sheet_new(arena, style->format, tables)};
    return &self->renderer;
}
