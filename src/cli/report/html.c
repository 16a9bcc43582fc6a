/* --html. The totals come by the usual way, through an observer; each chart is one more walk
 * through the recording, with intervals as long as it takes to keep the page light. */
#include "base/escape.h"
#include "base/file.h"
#include "base/strings.h"
#include "cli/report/report.h"
#include "config.h"
#include "page/page.h"
#include "topdown/show.h"
#include "traffic/traffic.h"

#include <time.h>

enum { MOST_POINTS = 3600, MOST_HEAT_COLUMNS = 240 };

static const struct pmk_style as_json = {PMK_FORMAT_JSON};

struct collector {
    struct pmk_observer observer;
    struct pmk_arena *arena;
    struct pmk_page *page;
    const struct pmk_query *query;
    uint64_t duration;
    size_t shown_rows;
};

static bool collect(struct pmk_observer *self, const struct pmk_result *result, struct pmk_error *)
{
    struct collector *collector = (struct collector *)self;
    PMK_SCRATCH(scratch, collector->arena);
    pmk_page_add_rows(collector->page, PMK_PAGE_ROWS, pmk_renderer_new(scratch, &as_json), result);
    bool has_tree = false;
    PMK_EACH (row, result->rows) {
        has_tree |= pmk_row_is_topdown(row);
        collector->shown_rows += row->shown && !result->region;
    }
    if (has_tree)
        pmk_page_add_rows(
            collector->page, PMK_PAGE_TREES,
            pmk_topdown_sheet_new(scratch, pmk_guide_new(scratch, result->query), &as_json,
                                  &(struct pmk_topdown_style){.target = " -- COMMAND"}),
            result);
    collector->query = result->query;
    collector->duration = result->region ? collector->duration : result->duration;
    return true;
}

void pmk_report_begin_page(struct pmk_report *report)
{
    struct pmk_arena *arena = report->cli->arena;
    struct collector *collector = pmk_new(arena, struct collector);
    *collector = (struct collector){{.result = collect}, arena, pmk_page_new(arena)};
    report->page = collector->page;
    report->collector = &collector->observer;
    *pmk_push(arena, &report->measure->observers) = report->collector;
    report->measure->output.quiet = true;
    report->as = "stat";
}

static void add_facts(struct pmk_arena *arena, struct pmk_page *page,
                      const struct pmk_recording *recording, uint64_t duration)
{
    const struct pmk_occasion *live = &recording->occasion;
    struct pmk_machine *machine = recording->query.resolver.machine;
    struct pmk_text words = {arena};
    PMK_EACH (word, live->command_line) {
        pmk_text_add(&words, words.length ? " " : "");
        pmk_text_add_shell_word(&words, *word);
    }
    pmk_page_set_title(page, pmk_text_string(&words));
    const char *model = pmk_machine_cpu_info(machine, "model name");
    char when[40] = "";
    struct tm parts;
    if (gmtime_r(&(time_t){(time_t)(live->started / PMK_SECOND)}, &parts))
        (void)strftime(when, sizeof when, "%F %T UTC", &parts);
    pmk_page_add_fact(page, "host", live->host);
    pmk_page_add_fact(page, "rank", live->rank);
    pmk_page_add_fact(page, "CPUs",
                      pmk_format(arena, "%zu x %s", pmk_machine_online(machine).count,
                                 model ? model : pmk_machine_cpu_id(machine)));
    pmk_page_add_fact(page, "started", when);
    pmk_page_add_fact(page, "counted for", pmk_format(arena, "%.3f s", (double)duration / 1e9));
}

static bool add_traffic(struct pmk_report *report, const struct pmk_report_source *source,
                        struct pmk_error *error)
{
    PMK_SCRATCH(scratch, report->cli->arena);
    struct pmk_report_source own = *source;
    own.query = pmk_recording_query(scratch, source->recording);
    own.options.aggregation = (struct pmk_aggregation){PMK_LEVEL_SOCKET};
    struct pmk_traffic *traffic;
    bool was_counted = false;
    struct pmk_error unknown_system;
    if (pmk_traffic_ask(own.query, &(struct pmk_traffic_options){}, &traffic, &unknown_system))
        PMK_EACH (metric, own.query->metrics)
            was_counted |= metric->program != nullptr;
    struct pmk_replay *replay;
    const struct pmk_result *result;
    if (!was_counted || !source->recording->cpus.count) /* a map is by socket */
        return true;
    if (!pmk_report_replay(report, scratch, &own, &replay, error) ||
        !pmk_replay_next(replay, &result, error))
        return false;
    pmk_page_add_rows(report->page, PMK_PAGE_ROUTES,
                      pmk_traffic_renderer_new(scratch, traffic, &as_json), result);
    return true;
}

/* A run without -I has samples too, but a few of those make no chart. */
static uint64_t step_of(const struct collector *collector, const struct pmk_recording *recording)
{
    const struct pmk_occasion *live = &recording->occasion;
    bool has_many = !live->repeated && collector->duration > 3 * live->period;
    return live->interval || has_many ? live->period : 0;
}

static bool add_chart(struct pmk_report *report, struct pmk_report_source source,
                      enum pmk_page_chart chart, size_t tracks, struct pmk_error *error)
{
    const struct collector *collector = (struct collector *)report->collector;
    uint64_t recorded = step_of(collector, source.recording);
    size_t most = chart == PMK_PAGE_HEAT ? MOST_HEAT_COLUMNS : MOST_POINTS;
    size_t columns = PMK_PAGE_VALUES / (tracks + 1) < most ? PMK_PAGE_VALUES / (tracks + 1) : most;
    if (recorded) {
        uint64_t joined = (collector->duration / recorded + columns) / (columns + 1);
        uint64_t asked = report->interval > 0 ? (uint64_t)report->interval * PMK_MILLISECOND : 0;
        source.options.interval = recorded * (joined ? joined : 1);
        source.options.interval = asked > source.options.interval ? asked : source.options.interval;
    }
    PMK_SCRATCH(scratch, report->cli->arena);
    struct pmk_replay *replay;
    if (!pmk_report_replay(report, scratch, &source, &replay, error))
        return false;
    for (const struct pmk_result *result;;) {
        if (!pmk_replay_next(replay, &result, error))
            return false;
        if (!result || result->region)
            return true;
        pmk_page_add_column(report->page, chart, result,
                            chart == PMK_PAGE_HEAT ? PMK_LEVEL_CPU : PMK_LEVEL_MACHINE);
    }
}

void pmk_report_aim_at_page(const struct pmk_report *report, struct pmk_report_source *source)
{
    enum pmk_level *level = &source->options.aggregation.level;
    source->options.interval = 0;
    source->options.summary = false;
    /* The heat map has each CPU. */
    if (!report->has_aggregation && *level != PMK_LEVEL_SOCKET && *level != PMK_LEVEL_THREAD)
        source->options.aggregation = (struct pmk_aggregation){};
}

bool pmk_report_add_charts(struct pmk_report *report, const struct pmk_report_source *source,
                           struct pmk_error *error)
{
    const struct collector *collector = (struct collector *)report->collector;
    const struct pmk_recording *recording = source->recording;
    add_facts(report->cli->arena, report->page, recording, collector->duration);
    size_t quantities = source->query->metrics.count;
    PMK_EACH (event, source->query->events)
        quantities += event->shown;
    struct pmk_report_source by_cpu = *source;
    by_cpu.options.aggregation = (struct pmk_aggregation){PMK_LEVEL_CPU, .merge_hybrid = true};
    size_t cgroups = recording->occasion.target.cgroups.count;
    return add_traffic(report, source, error) &&
           (!step_of(collector, recording) ||
            add_chart(report, *source, PMK_PAGE_SERIES, collector->shown_rows, error)) &&
           (recording->cpus.count < 2 ||
            add_chart(report, by_cpu, PMK_PAGE_HEAT,
                      quantities * recording->cpus.count * (cgroups ? cgroups : 1), error));
}

bool pmk_report_write_page(struct pmk_report *report, struct pmk_error *error)
{
    const struct collector *collector = (struct collector *)report->collector;
    struct pmk_text text = {report->cli->arena};
    if (collector->query)
        pmk_page_add_notes(report->page, collector->query->resolver.notes);
    pmk_page_add_fact(report->page, "from", pmk_join(text.arena, report->paths, ", "));
    pmk_page_add_fact(report->page, "by", "pmukit " PMK_VERSION);
    pmk_page_write(report->page, &text);
    return pmk_file_replace(report->html, text.bytes, text.length, error);
}
