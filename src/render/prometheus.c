#include "render/prometheus.h"

#include "base/escape.h"
#include "base/map.h"
#include "base/strings.h"
#include "config.h"
#include "render/numbers.h"

/* The names of events and metrics are labels: vendors' names break Prometheus's naming rules. */
enum family {
    EVENTS,
    EVENT_SECONDS,
    EVENT_BYTES,
    EVENT_JOULES,
    EVENT_LEVEL,
    METRIC,
    METRIC_RATIO,
    METRIC_SECONDS,
    METRIC_HERTZ,
    METRIC_BANDWIDTH,
    METRIC_WATTS,
    COVERAGE,
    WITHHELD,
    LOST_SECONDS,
    COUNTED_SECONDS,
};

static const struct {
    char name[36], help[92];
} families[] = {
    [EVENTS] = {"pmukit_events_total", "Occurrences of an event."},
    [EVENT_SECONDS] = {"pmukit_event_seconds_total", "An event that counts time."},
    [EVENT_BYTES] = {"pmukit_event_bytes_total", "An event that counts data."},
    [EVENT_JOULES] = {"pmukit_event_joules_total", "An event that counts energy."},
    [EVENT_LEVEL] = {"pmukit_event_level", "An event that is a level and not a count."},
    [METRIC] = {"pmukit_metric", "A metric over the last interval, in the unit of its label."},
    [METRIC_RATIO] = {"pmukit_metric_ratio", "A share over the last interval."},
    [METRIC_SECONDS] = {"pmukit_metric_seconds", "A time or latency over the last interval."},
    [METRIC_HERTZ] = {"pmukit_metric_hertz", "A frequency over the last interval."},
    [METRIC_BANDWIDTH] = {"pmukit_metric_bytes_per_second", "A bandwidth over the last interval."},
    [METRIC_WATTS] = {"pmukit_metric_watts", "A power over the last interval."},
    [COVERAGE] =
        {"pmukit_coverage_ratio",
         "The share of the last interval that was counted. Below 1 a value is an estimate."},
    [WITHHELD] = {"pmukit_withheld",
                  "1 for a value that is left out as unavailable or impossible."},
    [LOST_SECONDS] = {"pmukit_event_lost_seconds_total",
                      "Time for which an event's total is missing its counts."},
    [COUNTED_SECONDS] = {"pmukit_counted_seconds_total", "The time that the totals cover."},
};

/* To Prometheus's base units. */
static const struct conversion {
    char unit[12];
    enum family family;
    double factor;
} conversions[] = {
    {"ns", EVENT_SECONDS, 1e-9},
    {"msec", EVENT_SECONDS, 1e-3},
    {"Bytes", EVENT_BYTES, 1},
    {"MB", EVENT_BYTES, 1e6},
    {"MiB", EVENT_BYTES, 0x1p20},
    {"Joules", EVENT_JOULES, 1},
    {"%", METRIC_RATIO, 0.01},
    {"ns", METRIC_SECONDS, 1e-9},
    {"s", METRIC_SECONDS, 1},
    {"GHz", METRIC_HERTZ, 1e9},
    {"MHz", METRIC_HERTZ, 1e6},
    {"B/s", METRIC_BANDWIDTH, 1},
    {"MB/s", METRIC_BANDWIDTH, 1e6},
    {"GB/s", METRIC_BANDWIDTH, 1e9},
    {"MiB/s", METRIC_BANDWIDTH, 0x1p20},
    {"Watts", METRIC_WATTS, 1},
    {"W", METRIC_WATTS, 1},
};

struct series {
    const char *labels; /* without the braces */
    enum family family;
    double factor;
    size_t row;
    double total, lost_seconds;
};

struct exporter {
    struct pmk_renderer renderer;
    struct pmk_arena *arena;
    struct pmk_map by_labels;
    PMK_LIST(struct series) series;
    size_t rows_seen;
    double seconds;
};

static void add_label(struct pmk_text *text, const char *name, const char *value)
{
    if (!value || !*value)
        return;
    struct pmk_text printable = {text->arena};
    pmk_text_add_printable(&printable, value);
    pmk_text_printf(text, "%s%s=\"", text->length ? "," : "", name);
    for (const char *at = pmk_text_string(&printable); *at; at++) {
        pmk_text_repeat(text, '\\', *at == '"' || *at == '\\');
        pmk_text_add_char(text, *at);
    }
    pmk_text_add_char(text, '"');
}

static void add_place(struct pmk_text *text, struct pmk_machine *machine,
                      const struct pmk_scope *scope)
{
    if (scope->level != PMK_LEVEL_MACHINE && scope->cpus.count) {
        const struct pmk_domain *socket =
            pmk_machine_domain_of(machine, PMK_LEVEL_SOCKET, 0, scope->cpus.items[0]);
        add_label(text, "socket", socket ? socket->label + strlen("S") : nullptr);
    }
    if (scope->level == PMK_LEVEL_CPU)
        add_label(text, "cpu", scope->label + strlen("CPU"));
    else if (scope->level != PMK_LEVEL_MACHINE && scope->level != PMK_LEVEL_SOCKET)
        add_label(text, "scope", scope->label);
    add_label(text, "cgroup", scope->cgroup);
}

static const char *pmu_of(const struct pmk_row *row)
{
    if (row->pmu)
        return row->pmu;
    if (row->metric)
        return row->metric->core_pmu;
    const struct pmk_encoding *first = row->event->encodings.items;
    if (!row->event->encodings.count)
        return nullptr;
    return row->event->encodings.count == 1 ? first->pmu->name : first->pmu->family;
}

static struct series series_for(struct pmk_text *labels, struct pmk_machine *machine,
                                const struct pmk_row *row)
{
    struct series series = {.family = row->metric ? METRIC : EVENTS, .factor = 1};
    bool converted = false;
    for (size_t i = 0; i < PMK_COUNT(conversions); i++) {
        const struct conversion *conversion = &conversions[i];
        if (pmk_equal(conversion->unit, row->unit) &&
            (conversion->family >= METRIC) == (row->metric != nullptr)) {
            series = (struct series){.family = conversion->family, .factor = conversion->factor};
            converted = true;
        }
    }
    if (row->event && row->event->snapshot) {
        series = (struct series){.family = EVENT_LEVEL, .factor = 1};
        converted = false;
    }
    add_label(labels, row->metric ? "metric" : "event", row->name);
    add_label(labels, "pmu", pmu_of(row));
    add_place(labels, machine, row->scope);
    add_label(labels, "unit", converted ? nullptr : row->unit);
    return series;
}

/* A series keeps its total when the rows change, as they do when a CPU comes online. An event that
 * is named twice makes one series, since Prometheus refuses a page with two alike. */
static void match_rows(struct exporter *exporter, const struct pmk_result *result)
{
    PMK_SCRATCH(scratch, exporter->arena);
    PMK_EACH (series, exporter->series)
        series->row = SIZE_MAX;
    PMK_EACH (row, result->rows) {
        if (!row->shown && !(row->event && row->event->clock == PMK_NO_CLOCK))
            continue;
        struct pmk_text labels = {scratch};
        struct series series = series_for(&labels, result->query->resolver.machine, row);
        bool is_new;
        struct pmk_map_entry *entry =
            pmk_map_put(&exporter->by_labels, labels.bytes, labels.length, &is_new);
        if (is_new) {
            entry->index = exporter->series.count;
            series.labels = entry->key;
            *pmk_push(exporter->arena, &exporter->series) = series;
        }
        exporter->series.items[entry->index].row = (size_t)(row - result->rows.items);
    }
    exporter->rows_seen = result->rows.count;
}

static bool is_counter(enum family family)
{
    return pmk_ends_with(families[family].name, "_total");
}

static bool is_sound(const struct pmk_row *row)
{
    return row->value.quality <= PMUKIT_SCALED;
}

/* What a series has to say in a family; NaN for nothing. */
static double number_in(enum family family, const struct series *series, const struct pmk_row *row)
{
    if (family == WITHHELD)
        return is_sound(row) ? NAN : 1;
    if (family == LOST_SECONDS)
        return series->lost_seconds > 0 && !row->not_supported ? series->lost_seconds : NAN;
    if (!is_sound(row) || (family != COVERAGE && family != series->family))
        return NAN;
    if (family == COVERAGE)
        return row->value.coverage;
    return series->factor * (series->family < EVENT_LEVEL ? series->total : row->value.number);
}

static void add_heading(struct pmk_text *out, enum family family)
{
    const char *name = families[family].name;
    pmk_text_printf(out, "# HELP %s %s\n# TYPE %s %s\n", name, families[family].help, name,
                    is_counter(family) ? "counter" : "gauge");
}

static void add_family(struct pmk_text *out, enum family family, const struct exporter *exporter,
                       const struct pmk_result *result)
{
    size_t start = out->length;
    PMK_EACH (series, exporter->series) {
        if (series->row == SIZE_MAX)
            continue;
        const struct pmk_row *row = &result->rows.items[series->row];
        double number = number_in(family, series, row);
        if (!isfinite(number))
            continue;
        if (out->length == start)
            add_heading(out, family);
        pmk_text_add(out, families[family].name);
        pmk_text_add_char(out, '{');
        pmk_text_add(out, series->labels);
        if (family == WITHHELD)
            pmk_text_printf(out, ",quality=\"%s\"", pmk_quality_name(row->value.quality));
        pmk_text_add(out, "} ");
        /* A total needs all of its digits: rates are small differences between large totals. */
        if (family <= EVENT_JOULES)
            pmk_text_add_fixed(out, number, family == EVENTS || family == EVENT_BYTES ? 0 : 6);
        else
            pmk_text_add_number(out, number);
        pmk_text_add_char(out, '\n');
    }
}

void pmk_prometheus_add_preamble(struct pmk_text *out)
{
    pmk_text_add(out, "# HELP pmukit_build_info The version of pmukit.\n"
                      "# TYPE pmukit_build_info gauge\n"
                      "pmukit_build_info{version=\"" PMK_VERSION "\"} 1\n");
}

static void add_page(struct pmk_renderer *self, const struct pmk_result *result,
                     struct pmk_text *out)
{
    struct exporter *exporter = (struct exporter *)self;
    if (result->rows.count != exporter->rows_seen)
        match_rows(exporter, result);
    double seconds = (double)result->duration / 1e9;
    exporter->seconds += seconds;
    PMK_EACH (series, exporter->series) {
        if (series->row == SIZE_MAX || series->family >= EVENT_LEVEL)
            continue;
        const struct pmk_row *row = &result->rows.items[series->row];
        if (is_sound(row))
            series->total += row->value.number;
        else
            series->lost_seconds += seconds;
    }

    pmk_prometheus_add_preamble(out);
    add_heading(out, COUNTED_SECONDS);
    pmk_text_printf(out, "%s %.6f\n", families[COUNTED_SECONDS].name, exporter->seconds);
    for (enum family family = EVENTS; family < COUNTED_SECONDS; family++)
        add_family(out, family, exporter, result);
}

struct pmk_renderer *pmk_prometheus_renderer_new(struct pmk_arena *arena)
{
    struct exporter *exporter = pmk_new(arena, struct exporter);
    *exporter = (struct exporter){{.add = add_page}, .arena = arena, .by_labels = {arena}};
    return &exporter->renderer;
}
