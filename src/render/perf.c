#include "render/perf.h"

#include "base/escape.h"
#include "base/strings.h"
#include "render/figures.h"
#include "render/numbers.h"
#include "result/places.h"

static void add_csv_text(struct pmk_perf_writer *writer, const char *text)
{
    struct pmk_text *out = writer->out;
    size_t plain = 0;
    while (!writer->needs_care[(unsigned char)text[plain]])
        plain++;
    bool quoted =
        text[plain] && (strpbrk(text, "\"\n\r") ||
                        (writer->separator_length && strstr(text, writer->style.separator)));
    if (!text[plain]) {
        pmk_text_add_bytes(out, text, plain);
        return;
    }
    if (quoted)
        pmk_text_add_char(out, '"');
    size_t start = out->length;
    /* A line break is safe between quotes; other control characters never are. */
    for (const char *end; (end = strpbrk(text, "\n\r")); text = end + 1) {
        PMK_SCRATCH(scratch, out->arena);
        pmk_text_add_printable(out, pmk_substring(scratch, text, (size_t)(end - text)));
        pmk_text_add_char(out, *end);
    }
    pmk_text_add_printable(out, text);
    if (quoted)
        pmk_text_close_quote(out, start);
}

void pmk_perf_add_text(struct pmk_perf_writer *writer, const char *key, const char *text)
{
    if (writer->is_json) {
        pmk_text_add(writer->out, key);
        pmk_text_add_json(writer->out, text);
    } else {
        add_csv_text(writer, text);
    }
    pmk_perf_end_field(writer);
}

void pmk_perf_end_line(struct pmk_perf_writer *writer)
{
    writer->out->length -= writer->separator_length;
    if (writer->is_json)
        pmk_text_add_char(writer->out, '}');
    pmk_text_add_char(writer->out, '\n');
}

void pmk_perf_begin_line(struct pmk_perf_writer *writer, const struct pmk_row *row)
{
    pmk_text_add_bytes(writer->out, pmk_text_string(&writer->opening), writer->opening.length);
    pmk_perf_add_place(writer, row);
}

void pmk_perf_add_place(struct pmk_perf_writer *writer, const struct pmk_row *row)
{
    struct pmk_text *out = writer->out;
    enum pmk_level asked = writer->style.aggregation.level;
    if (asked == PMK_LEVEL_MACHINE)
        return;
    const struct pmk_scope *scope = row->scope;
    /* The time that passed is as true of the first place as of any, and perf puts it there. */
    bool is_duration = row->event && row->event->clock == PMK_DURATION_TIME && writer->first_scope;
    if (is_duration)
        scope = writer->first_scope;
    const char *label = scope->label;
    if (writer->is_json) {
        pmk_text_add_char(out, '"');
        pmk_text_add(out, pmk_level_name(scope->level == PMK_LEVEL_MACHINE ? asked : scope->level));
        label += scope->level == PMK_LEVEL_CPU ? strlen("CPU") : 0;
    }
    pmk_perf_add_text(writer, "\" : ", label);
    if (pmk_level_groups_cpus(asked)) {
        if (writer->is_json)
            pmk_text_add(out, PMK_KEY("aggregate-number"));
        pmk_text_add_unsigned(out, is_duration ? 1 : row->cpus);
        pmk_perf_end_field(writer);
    }
}

struct pmk_perf_figure pmk_perf_figure_of(struct pmk_perf_writer *writer, const struct pmk_row *row,
                                          bool with_kind)
{
    if (row->metric) {
        struct pmk_text *unit = &writer->scratch;
        bool has_unit = *row->unit || row->metric->scale != 1;
        unit->length = 0;
        pmk_text_add(unit, row->unit);
        pmk_text_add(unit, *row->unit ? "  " : "");
        pmk_text_add(unit, row->name);
        if (with_kind && row->pmu)
            pmk_text_printf(unit, " [%s]", row->pmu);
        bool is_of_work = writer->result->region && !row->metric->def; /* often far below 1 */
        return (struct pmk_perf_figure){row->value, pmk_text_string(unit),
                                        is_of_work ? 9
                                        : has_unit ? 1
                                                   : 2};
    }
    struct pmk_perf_figure figure = {row->ratio, row->ratio_unit, 3};
    if (*figure.unit == '/')
        figure.unit = pmk_shorten_rate(&figure.value.number);
    else if (*figure.unit == '%')
        figure = (struct pmk_perf_figure){row->ratio, row->ratio_unit + 2, 2};
    else if (pmk_starts_with(figure.unit, "insn"))
        figure.decimals = 2;
    return figure;
}

static void add_comment(struct pmk_text *out, const char *comment)
{
    pmk_text_add(out, "# ");
    pmk_text_add_printable(out, comment);
    pmk_text_add_char(out, '\n');
}

static void flag_impossible(struct pmk_perf_writer *writer, const struct pmk_row *row,
                            const char *what, const struct pmk_value *value)
{
    if (value->quality != PMUKIT_IMPOSSIBLE)
        return;
    writer->scratch.length = 0;
    pmk_text_printf(&writer->scratch, "impossible: %s%s", what, row->name);
    if (row->scope->level != PMK_LEVEL_MACHINE)
        pmk_text_printf(&writer->scratch, " on %s", row->scope->label);
    pmk_text_printf(&writer->scratch, ": %s", value->reason);
    add_comment(writer->out, pmk_text_string(&writer->scratch));
}

static void comment_once(struct pmk_perf_writer *writer, const char *name, const char *sentence)
{
    bool is_new;
    writer->scratch.length = 0;
    pmk_text_printf(&writer->scratch, "%s: %s", name, sentence);
    (void)pmk_notes_number(&writer->notes, pmk_text_string(&writer->scratch), &is_new);
    if (is_new)
        add_comment(writer->out, pmk_text_string(&writer->scratch));
}

void pmk_perf_add_comments(struct pmk_perf_writer *writer, const struct pmk_row *row)
{
    if (writer->is_json)
        return;
    flag_impossible(writer, row, "", &row->value);
    if (row->ratio_unit && row->value.quality != PMUKIT_IMPOSSIBLE)
        flag_impossible(writer, row, "the ratio of ", &row->ratio);
    if (row->metric && row->value.quality == PMUKIT_UNAVAILABLE)
        comment_once(writer, row->name, row->value.reason);
    else if (row->caveat && row->shown)
        comment_once(writer, row->name, row->caveat);
}

void pmk_perf_add_news(struct pmk_perf_writer *writer)
{
    const struct pmk_query *query = writer->result->query;
    if (!writer->is_json || !query || query->resolver.notes.count <= writer->notes.said.count)
        return;
    const char *news = pmk_notes_news(&writer->notes, query->resolver.notes);
    if (news)
        pmk_perf_add_text(writer, PMK_KEY("notes"), news);
}

static void make_opening(struct pmk_perf_writer *writer)
{
    const struct pmk_result *result = writer->result;
    struct pmk_text *opening = writer->out = &writer->opening;
    opening->length = 0;
    pmk_text_add(opening, writer->is_json ? "{" : "");
    if (result->span == PMK_INTERVAL) {
        pmk_text_add(opening, writer->is_json ? PMK_KEY("interval") : "");
        pmk_text_add_seconds(opening, result->end);
        pmk_perf_end_field(writer);
    } else if (result->span == PMK_SUMMARY_OF_INTERVALS && !writer->is_json &&
               !writer->style.no_csv_summary) {
        pmk_perf_add_text(writer, "", "summary");
    }
    if (result->region && writer->is_json) {
        pmk_perf_add_text(writer, PMK_KEY("region"), result->region);
        pmk_text_printf(opening, PMK_KEY("calls") "%lu, " PMK_KEY("seconds") "%.9f, ",
                        result->calls, (double)result->duration / 1e9);
    }
}

static void add_result(struct pmk_renderer *renderer, const struct pmk_result *result,
                       struct pmk_text *out)
{
    struct pmk_perf_writer *writer = (struct pmk_perf_writer *)renderer;
    writer->result = result;
    make_opening(writer);
    writer->out = out;
    writer->first_scope = nullptr;
    PMK_EACH (row, result->rows) {
        writer->has_cgroups |= row->scope->cgroup != nullptr;
        if (!writer->first_scope && row->scope->level == writer->style.aggregation.level)
            writer->first_scope = row->scope;
    }
    if (result->region && !writer->is_json) {
        writer->scratch.length = 0;
        pmk_text_printf(&writer->scratch, "region %s: %lu calls, %.9f seconds", result->region,
                        result->calls, (double)result->duration / 1e9);
        add_comment(out, pmk_text_string(&writer->scratch));
    }
    if (writer->style.metric_only)
        pmk_perf_add_figures(writer);
    else
        pmk_perf_add_rows(writer);
}

static void add_notes(struct pmk_renderer *renderer, pmk_strings notes, struct pmk_text *out)
{
    struct pmk_perf_writer *writer = (struct pmk_perf_writer *)renderer;
    if (!writer->is_json) {
        PMK_EACH (note, notes)
            add_comment(out, *note);
        return;
    }
    const char *news = pmk_notes_news(&writer->notes, notes);
    if (news) {
        writer->out = out;
        pmk_perf_add_text(writer, "{" PMK_KEY("notes"), news);
        pmk_perf_end_line(writer);
    }
}

struct pmk_renderer *pmk_perf_renderer_new(struct pmk_arena *arena, const struct pmk_style *style)
{
    struct pmk_perf_writer *writer = pmk_new(arena, struct pmk_perf_writer);
    *writer = (struct pmk_perf_writer){
        .renderer = {add_result, add_notes},
        .style = *style,
        .is_json = style->format == PMK_FORMAT_PERF_JSON,
        .notes = {.said = {arena}},
        .scratch = {arena},
        .opening = {arena},
        .fixed = {arena},
        .figures = style->metric_only ? pmk_figures_new(arena) : nullptr,
    };
    if (writer->is_json)
        writer->style.separator = ", ";
    writer->separator_length = strlen(writer->style.separator);
    for (int byte = 0; byte < 256; byte++)
        writer->needs_care[byte] = byte < ' ' || byte > '~' || byte == '"';
    writer->needs_care[(unsigned char)*writer->style.separator] = true;
    return &writer->renderer;
}
