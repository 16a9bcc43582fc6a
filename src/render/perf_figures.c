/* perf's -x and -j layouts under --metric-only. */
#include "base/escape.h"
#include "base/strings.h"
#include "render/figures.h"
#include "render/perf.h"
#include "result/places.h"

static const char *title_of(struct pmk_perf_writer *writer, const struct pmk_row *row)
{
    const char *unit = pmk_perf_figure_of(writer, row, true).unit;
    if (row->metric)
        return unit;
    writer->scratch.length = 0;
    if (pmk_starts_with(unit, "of all") || row->pmu)
        pmk_text_printf(&writer->scratch, "%s ", row->name);
    pmk_text_add(&writer->scratch, unit);
    return pmk_text_string(&writer->scratch);
}

static void add_header(struct pmk_perf_writer *writer)
{
    enum pmk_level level = writer->style.aggregation.level;
    if (writer->result->span == PMK_INTERVAL)
        pmk_perf_add_text(writer, "", "time");
    if (level != PMK_LEVEL_MACHINE)
        pmk_perf_add_text(writer, "",
                          level == PMK_LEVEL_THREAD ? "comm-pid" : pmk_level_name(level));
    if (pmk_level_groups_cpus(level))
        pmk_perf_add_text(writer, "", "cpus");
    if (writer->has_cgroups)
        pmk_perf_add_text(writer, "", "cgroup");
    PMK_EACH (column, writer->figures->columns)
        pmk_perf_add_text(writer, "", title_of(writer, *column));
    pmk_text_add_char(writer->out, '\n');
}

static void add_figure(struct pmk_perf_writer *writer, const struct pmk_row *row)
{
    struct pmk_text *out = writer->out;
    bool has_number = row && pmk_figure_value(row)->quality != PMUKIT_UNAVAILABLE;
    if (has_number && writer->is_json) {
        pmk_text_add_json(out, title_of(writer, row));
        pmk_text_add(out, " : \"");
    }
    if (has_number) {
        struct pmk_perf_figure figure = pmk_perf_figure_of(writer, row, false);
        pmk_text_add_fixed(out, figure.value.number, figure.decimals);
        pmk_text_add(out, writer->is_json ? "\"" : "");
    }
    if (has_number || !writer->is_json)
        pmk_perf_end_field(writer);
}

static void add_line(struct pmk_perf_writer *writer, size_t line)
{
    const struct pmk_figures *figures = writer->figures;
    const struct pmk_row *first = figures->lines.items[line];
    pmk_perf_begin_line(writer, first);
    if (writer->has_cgroups)
        pmk_perf_add_text(writer, PMK_KEY("cgroup"),
                          first->scope->cgroup ? first->scope->cgroup : "");
    enum pmukit_quality worst = PMUKIT_EXACT;
    size_t start = writer->out->length;
    for (size_t column = 0; column < figures->columns.count; column++) {
        const struct pmk_row *row = pmk_figure_at(figures, line, column);
        add_figure(writer, row);
        enum pmukit_quality quality = row ? pmk_figure_value(row)->quality : PMUKIT_EXACT;
        worst = quality > worst && quality != PMUKIT_UNAVAILABLE ? quality : worst;
    }
    if (writer->is_json) {
        if (writer->out->length == start)
            pmk_perf_add_text(writer, PMK_KEY("metric-value"), "none");
        if (worst != PMUKIT_EXACT)
            pmk_perf_add_text(writer, PMK_KEY("quality"), pmk_quality_name(worst));
        pmk_perf_add_news(writer);
        pmk_perf_end_line(writer);
        return;
    }
    pmk_text_add_char(writer->out, '\n');
    for (size_t column = 0; column < figures->columns.count; column++)
        if (pmk_figure_at(figures, line, column))
            pmk_perf_add_comments(writer, pmk_figure_at(figures, line, column));
}

void pmk_perf_add_figures(struct pmk_perf_writer *writer)
{
    struct pmk_figures *figures = writer->figures;
    pmk_figures_arrange(figures, writer->result);
    if (!writer->is_json && figures->columns_changed)
        add_header(writer);
    for (size_t line = 0; line < figures->lines.count; line++)
        add_line(writer, line);
    if (!figures->lines.count && writer->is_json) {
        pmk_text_add(writer->out, pmk_text_string(&writer->opening));
        pmk_perf_add_text(writer, PMK_KEY("metric-value"), "none");
        pmk_perf_end_line(writer);
    }
}
