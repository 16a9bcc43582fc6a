/* perf's -x and -j layouts, with a line for each event. */
#include "base/strings.h"
#include "render/numbers.h"
#include "render/perf.h"

/* -j has some of its numbers in quotes. */
static void add_number(struct pmk_perf_writer *writer, const char *key, double number, int decimals,
                       const char *ending)
{
    if (writer->is_json)
        pmk_text_add(writer->out, key);
    pmk_text_add_fixed(writer->out, number, decimals);
    pmk_text_add(writer->out, ending);
    pmk_perf_end_field(writer);
}

static void add_empty_fields(struct pmk_perf_writer *writer, int count)
{
    while (!writer->is_json && count-- > 0)
        pmk_perf_end_field(writer);
}

static void add_count(struct pmk_perf_writer *writer, const struct pmk_row *row)
{
    double scale = row->event->scale;
    if (row->value.quality == PMUKIT_UNAVAILABLE) {
        pmk_perf_add_text(writer, PMK_KEY("counter-value"),
                          row->not_supported ? "<not supported>" : "<not counted>");
    } else if (row->is_count) {
        if (writer->is_json)
            pmk_text_add(writer->out, PMK_KEY("counter-value") "\"");
        pmk_text_add_unsigned(writer->out, row->count);
        if (writer->is_json)
            pmk_text_add(writer->out, ".000000\"");
        pmk_perf_end_field(writer);
    } else if (writer->is_json) {
        add_number(writer, PMK_KEY("counter-value") "\"", row->value.number, 6, "\"");
    } else {
        bool is_whole = scale >= 1 && scale < 1e18 && scale == (double)(uint64_t)scale;
        add_number(writer, "", row->value.number, is_whole ? 0 : 2, "");
    }
}

/* Where rows are split by PMU, perf puts the PMU into the name. */
static const char *name_of(struct pmk_perf_writer *writer, const struct pmk_row *row)
{
    const struct pmk_event *event = row->event;
    const struct pmk_pmu *pmu = event->encodings.count ? event->encodings.items[0].pmu : nullptr;
    if (!writer->style.aggregation.split_pmus || !pmu || pmu->kind == PMK_PMU_CORE)
        return row->name;
    const char *instance = row->pmu ? row->pmu : pmu->name;
    const char *terms = strchr(row->name, '/');
    bool is_renamed = !terms && event->base && !pmk_starts_with(row->name, event->base);
    if (!row->pmu &&
        (is_renamed || pmk_equal(instance, "tracepoint") || pmk_equal(instance, "breakpoint")))
        return row->name;
    struct pmk_text *name = &writer->scratch;
    name->length = 0;
    pmk_text_add(name, terms ? instance : row->name);
    pmk_text_add(name, terms ? terms : " [");
    if (!terms) {
        pmk_text_add(name, instance);
        pmk_text_add_char(name, ']');
    }
    return pmk_text_string(name);
}

static void add_cgroup(struct pmk_perf_writer *writer, const struct pmk_row *row)
{
    if (writer->has_cgroups)
        pmk_perf_add_text(writer, PMK_KEY("cgroup"), row->scope->cgroup ? row->scope->cgroup : "");
}

static void add_running(struct pmk_perf_writer *writer, const struct pmk_row *row)
{
    bool has_number = row->value.quality != PMUKIT_UNAVAILABLE;
    if (writer->is_json)
        pmk_text_add(writer->out, PMK_KEY("event-runtime"));
    pmk_text_add_unsigned(writer->out, has_number ? row->running : 0);
    pmk_perf_end_field(writer);
    double percent = has_number ? row->value.coverage * 100 : 100;
    if (percent < 100) { /* only an exact count may read as 100 */
        add_number(writer, PMK_KEY("pcnt-running"), percent > 99.99 ? 99.99 : percent, 2, "");
        return;
    }
    if (writer->is_json)
        pmk_text_add(writer->out, PMK_KEY("pcnt-running"));
    pmk_text_add(writer->out, "100.00");
    pmk_perf_end_field(writer);
}

static void add_naming(struct pmk_perf_writer *writer, const struct pmk_row *row)
{
    pmk_perf_add_text(writer, PMK_KEY("unit"), row->unit);
    pmk_perf_add_text(writer, PMK_KEY("event"), name_of(writer, row));
    add_cgroup(writer, row);
}

/* Most of a line is the same in every interval, so it is written once and then copied. */
static void cut_stencils(struct pmk_perf_writer *writer)
{
    const struct pmk_result *result = writer->result;
    if (result->shape && result->shape == writer->stencilled_shape &&
        result->rows.items == writer->stencilled_rows)
        return;
    writer->stencilled_shape = result->shape;
    writer->stencilled_rows = result->rows.items;
    struct pmk_text *out = writer->out, *fixed = writer->out = &writer->fixed;
    writer->stencils.count = fixed->length = 0;
    (void)pmk_text_string(fixed);
    PMK_EACH (row, result->rows) {
        struct pmk_perf_stencil *stencil = pmk_push(fixed->arena, &writer->stencils);
        stencil->place = fixed->length;
        if (row->event)
            pmk_perf_add_place(writer, row);
        stencil->naming = fixed->length;
        if (row->event)
            add_naming(writer, row);
        stencil->end = fixed->length;
    }
    writer->out = out;
}

static void add_event(struct pmk_perf_writer *writer, const struct pmk_row *row)
{
    const struct pmk_perf_stencil *stencil =
        &writer->stencils.items[row - writer->result->rows.items];
    const char *fixed = writer->fixed.bytes;
    pmk_text_add_bytes(writer->out, writer->opening.bytes, writer->opening.length);
    pmk_text_add_bytes(writer->out, fixed + stencil->place, stencil->naming - stencil->place);
    add_count(writer, row);
    pmk_text_add_bytes(writer->out, fixed + stencil->naming, stencil->end - stencil->naming);
    if (writer->style.repeated)
        add_number(writer, PMK_KEY("variance"), row->spread * 100, 2, writer->is_json ? "" : "%");
    add_running(writer, row);
}

static void begin_without_event(struct pmk_perf_writer *writer, const struct pmk_row *row)
{
    pmk_perf_begin_line(writer, row);
    add_empty_fields(writer, 3);
    add_cgroup(writer, row);
    add_empty_fields(writer, writer->style.repeated ? 3 : 2);
}

static void add_figure(struct pmk_perf_writer *writer, struct pmk_perf_figure figure)
{
    if (figure.value.quality == PMUKIT_UNAVAILABLE)
        add_empty_fields(writer, 1);
    else if (writer->is_json)
        add_number(writer, PMK_KEY("metric-value") "\"", figure.value.number, 6, "\"");
    else
        add_number(writer, "", figure.value.number, figure.decimals, "");
    pmk_perf_add_text(writer, PMK_KEY("metric-unit"), figure.unit);
}

/* `worst` is the worst of the values on the line. */
static void end_line(struct pmk_perf_writer *writer, struct pmk_value worst, const char *caveat)
{
    if (writer->is_json) {
        if (worst.quality != PMUKIT_EXACT)
            pmk_perf_add_text(writer, PMK_KEY("quality"), pmk_quality_name(worst.quality));
        if (worst.reason)
            pmk_perf_add_text(writer, PMK_KEY("reason"), worst.reason);
        if (caveat)
            pmk_perf_add_text(writer, PMK_KEY("caveat"), caveat);
        pmk_perf_add_news(writer);
    }
    pmk_perf_end_line(writer);
}

static bool has_ratio(const struct pmk_row *row)
{
    return row->ratio_unit && row->ratio.quality != PMUKIT_UNAVAILABLE;
}

static void add_event_line(struct pmk_perf_writer *writer, const struct pmk_row *row)
{
    add_event(writer, row);
    if (has_ratio(row))
        add_figure(writer, pmk_perf_figure_of(writer, row, false));
    else
        add_empty_fields(writer, 2);
    bool ratio_is_worse = has_ratio(row) && row->ratio.quality > row->value.quality;
    end_line(writer, ratio_is_worse ? row->ratio : row->value, row->caveat);
    if (row->has_stalls && row->stalls_per_instruction.quality != PMUKIT_UNAVAILABLE) {
        begin_without_event(writer, row);
        add_figure(writer, (struct pmk_perf_figure){row->stalls_per_instruction,
                                                    "stalled cycles per insn", 2});
        end_line(writer, row->stalls_per_instruction, nullptr);
    }
    if (row->caveat || row->ratio_unit || row->value.quality != PMUKIT_EXACT)
        pmk_perf_add_comments(writer, row);
}

/* Whether a metric goes on the line of the event before it. */
static bool shares_line(const struct pmk_perf_writer *writer, const struct pmk_row *event,
                        const struct pmk_row *metric)
{
    if (!metric->shown || metric->scope != event->scope || has_ratio(event) ||
        metric->value.quality == PMUKIT_UNAVAILABLE || !pmk_equal(metric->pmu, event->pmu))
        return false;
    PMK_EACH (input, metric->metric->inputs)
        if (&writer->result->query->events.items[*input] == event->event)
            return true;
    return false;
}

static void end_with_metric(struct pmk_perf_writer *writer, const struct pmk_row *row,
                            bool with_kind)
{
    add_figure(writer, pmk_perf_figure_of(writer, row, with_kind));
    end_line(writer, row->value, row->caveat);
    pmk_perf_add_comments(writer, row);
}

static void add_heading(struct pmk_perf_writer *writer, const struct pmk_row *row)
{
    pmk_perf_begin_line(writer, row);
    add_empty_fields(writer, 3);
    add_cgroup(writer, row);
    add_empty_fields(writer, writer->style.repeated);
    add_running(writer, row);
    add_empty_fields(writer, 1);
    writer->scratch.length = 0;
    pmk_text_add(&writer->scratch, row->metric->heading);
    if (row->pmu)
        pmk_text_printf(&writer->scratch, " (%s)", row->pmu);
    pmk_perf_add_text(writer, PMK_KEY("metricgroup"), pmk_text_string(&writer->scratch));
    pmk_perf_end_line(writer);
}

/* perf shows the inputs of the metrics that were asked for, but not those of its default ones. */
static bool shows_inputs(const struct pmk_query *query)
{
    if (query)
        PMK_EACH (metric, query->metrics)
            if (metric->shown && !metric->heading)
                return true;
    return false;
}

void pmk_perf_add_rows(struct pmk_perf_writer *writer)
{
    const struct pmk_result *result = writer->result;
    const struct pmk_row *end = result->rows.items + result->rows.count, *heading = nullptr;
    cut_stencils(writer);
    bool with_inputs = shows_inputs(result->query);
    const char *kind = nullptr; /* of core, as the lines above tell it */
    for (const struct pmk_row *row = result->rows.items; row != end; row++) {
        if (pmk_row_is_idle(row))
            continue;
        if (row->event && (row->shown || with_inputs) &&
            !(writer->style.hide_zeros && pmk_is_zero_event(row))) {
            kind = row->pmu;
            if (row + 1 != end && row[1].metric && shares_line(writer, row, row + 1)) {
                add_event(writer, row);
                end_with_metric(writer, row + 1, false);
                pmk_perf_add_comments(writer, row++);
            } else {
                add_event_line(writer, row);
            }
        } else if (row->metric && row->shown) {
            if (row->metric->heading && !pmk_same_heading(heading, row)) {
                add_heading(writer, heading = row);
                kind = row->pmu;
            }
            begin_without_event(writer, row);
            end_with_metric(writer, row, !pmk_equal(kind, row->pmu));
        }
    }
}
