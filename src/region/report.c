/* Regions to results: a total and each thread, with figures for each unit of work. */
#include "base/map.h"
#include "base/strings.h"
#include "region/region.h"
#include "result/mapping.h"
#include "result/repeats.h"

struct entry {
    struct pmk_repeats *total;
    PMK_LIST(struct pmk_repeats *) threads;
};

struct pmk_region_report {
    struct pmk_arena *arena;
    struct pmk_aggregation aggregation;
    bool per_thread;
    struct pmk_map entries_by_name, figures;
    PMK_LIST(struct entry *) entries;
    size_t next_entry, next_thread; /* the latter is 0 for the total */
};

struct pmk_region_report *pmk_region_report_new(struct pmk_arena *arena,
                                                const struct pmk_aggregation *aggregation)
{
    struct pmk_region_report *report = pmk_new(arena, struct pmk_region_report);
    *report = (struct pmk_region_report){
        arena, *aggregation, aggregation->level == PMK_LEVEL_THREAD, {arena}, {arena}};
    if (report->per_thread)
        report->aggregation.level = PMK_LEVEL_MACHINE;
    return report;
}

/* One result on its way. */
struct draft {
    struct pmk_region_report *report;
    struct pmk_arena *arena;
    const struct pmk_region *region;
    struct pmk_region_use use;
    const struct pmk_scope *scope;
    const char *time_caveat;
    struct pmk_result result;
};

/* Adds a row like `model`, of a metric that no formula defines. */
static void add_figure(struct draft *draft, struct pmk_row model)
{
    struct pmk_region_report *report = draft->report;
    const char *key =
        pmk_format(draft->arena, "%s\n%s\n%s", model.name, model.unit, model.pmu ? model.pmu : "");
    struct pmk_map_entry *known = pmk_map_put(&report->figures, key, strlen(key), nullptr);
    if (!known->pointer) {
        struct pmk_metric metric = {.name = pmk_string(report->arena, model.name),
                                    .unit = pmk_string(report->arena, model.unit),
                                    .scale = 1,
                                    .most = INFINITY,
                                    .shown = true};
        known->pointer = pmk_copy(report->arena, &metric, sizeof metric);
    }
    model.metric = known->pointer;
    model.unit = model.metric->unit;
    model.shown = true;
    *pmk_push(draft->arena, &draft->result.rows) = model;
}

static void add_work(struct draft *draft)
{
    struct pmk_arena *arena = draft->arena;
    const char *unit = draft->region->work_unit;
    double work = (double)draft->use.work, seconds = (double)draft->use.duration / 1e9;
    size_t rows = draft->result.rows.count;
    add_figure(draft, (struct pmk_row){"work", unit, draft->scope, .value = pmk_exact(work),
                                       .is_count = true, .count = draft->use.work});
    if (!draft->use.work)
        return;
    add_figure(draft, (struct pmk_row){"work_rate", pmk_format(arena, "%s/s", unit), draft->scope,
                                       .value = seconds > 0 ? pmk_exact(work / seconds)
                                                            : pmk_unavailable("no time passed"),
                                       .caveat = draft->time_caveat});
    add_figure(draft, (struct pmk_row){pmk_format(arena, "time per %s", unit), "ns", draft->scope,
                                       .value = pmk_exact(seconds * 1e9 / work),
                                       .caveat = draft->time_caveat});
    for (size_t i = 0; i < rows; i++) {
        struct pmk_row row = draft->result.rows.items[i];
        if (row.event && row.shown && !row.event->clock && !row.not_supported)
            add_figure(draft, (struct pmk_row){pmk_format(arena, "%s per %s", row.name, unit),
                                               row.unit, row.scope, row.pmu,
                                               .value = pmk_value_times(row.value, 1 / work),
                                               .caveat = row.caveat});
    }
}

static bool event_is_of(const struct pmk_event *event, enum pmk_pmu_kind kind)
{
    const struct pmk_pmu *pmu = pmk_event_pmu(event);
    return pmu && pmu->kind == kind;
}

static bool row_needs(const struct pmk_query *query, const struct pmk_row *row,
                      enum pmk_pmu_kind kind)
{
    if (row->event)
        return event_is_of(row->event, kind);
    PMK_EACH (input, row->metric->inputs)
        if (event_is_of(&query->events.items[*input], kind))
            return true;
    return false;
}

static bool row_needs_time(const struct pmk_query *query, const struct pmk_row *row)
{
    if (row->event)
        return row->event->clock;
    PMK_EACH (input, row->metric->inputs)
        if (query->events.items[*input].clock)
            return true;
    return false;
}

static void add_result(struct draft *draft, const struct pmk_layout *layout,
                       const struct pmk_sample *sample, struct pmk_repeats *repeats)
{
    const struct pmk_query *query = layout->plan->query;
    const struct pmk_result *result =
        pmk_evaluate(pmk_evaluator_new(draft->arena, layout, &draft->report->aggregation), sample);
    draft->result = (struct pmk_result){.query = query,
                                        .end = sample->duration,
                                        .duration = sample->duration,
                                        .runs = 1,
                                        .region = draft->region->name,
                                        .calls = draft->use.calls};
    bool is_thread = draft->scope->level == PMK_LEVEL_THREAD;
    bool for_whole_cores = query->core_wide && pmk_machine_smt_is_on(query->resolver.machine);
    PMK_EACH (original, result->rows) {
        if (is_thread && row_needs(query, original, PMK_PMU_UNCORE))
            continue;
        struct pmk_row *row = pmk_push(draft->arena, &draft->result.rows);
        *row = *original;
        if (is_thread || row->scope->level == PMK_LEVEL_MACHINE)
            row->scope = draft->scope;
        if (row_needs_time(query, row))
            row->caveat = pmk_join_caveats(draft->arena, row->caveat, draft->time_caveat);
        if (for_whole_cores && row->metric && row_needs(query, row, PMK_PMU_CORE))
            row->caveat = pmk_join_caveats(
                draft->arena, row->caveat,
                "its formula was chosen for whole cores, and a region is of threads; leave out -a");
    }
    if (draft->region->work_unit)
        add_work(draft);
    pmk_repeats_add(repeats, &draft->result);
}

/* `first` is the thread's first counter. Returns the one after its last. */
static size_t add_thread(struct pmk_region_report *report, const struct pmk_region *region,
                         size_t thread, size_t first, struct pmk_repeats *repeats)
{
    PMK_SCRATCH(scratch, report->arena);
    struct pmk_site site = region->layout.sites.items[thread];
    struct pmk_region_use use = region->threads.items[thread];
    struct pmk_layout layout = {region->layout.plan, {&site, 1, 1}};
    struct pmk_sample sample = {.end = use.duration, .duration = use.duration};
    size_t at = first;
    for (; at < region->layout.counters.count && region->layout.counters.items[at].site == thread;
         at++) {
        struct pmk_counter *counter = pmk_push(scratch, &layout.counters);
        *counter = region->layout.counters.items[at];
        counter->site = 0;
        *pmk_push(scratch, &sample.readings) = region->sample.readings.items[at];
    }
    struct pmk_scope scope = {PMK_LEVEL_THREAD,
                              pmk_format(scratch, "%s-%d", site.thread_name, site.thread)};
    add_result(&(struct draft){report, scratch, region, use, &scope}, &layout, &sample, repeats);
    return at;
}

void pmk_region_report_add(struct pmk_region_report *report, const struct pmk_region *region)
{
    struct pmk_arena *arena = report->arena;
    struct pmk_map_entry *known =
        pmk_map_put(&report->entries_by_name, region->name, strlen(region->name), nullptr);
    if (!known->pointer) {
        struct entry first = {pmk_repeats_new(arena)};
        known->pointer = *pmk_push(arena, &report->entries) = pmk_copy(arena, &first, sizeof first);
    }
    struct entry *entry = known->pointer;
    PMK_SCRATCH(scratch, arena);
    struct pmk_scope all = {PMK_LEVEL_MACHINE, "all"};
    const char *doubt =
        region->has_doubtful_time
            ? "the region's time may be too long, by part of a call that was never finished"
            : nullptr;
    add_result(&(struct draft){report, scratch, region, region->total, &all, doubt},
               &region->layout, &region->sample, entry->total);
    for (size_t i = 0, first = 0; report->per_thread && i < region->threads.count; i++) {
        struct pmk_repeats *repeats = pmk_repeats_new(arena);
        *pmk_push(arena, &entry->threads) = repeats;
        first = add_thread(report, region, i, first, repeats);
    }
}

const struct pmk_result *pmk_region_report_next(struct pmk_region_report *report)
{
    if (report->next_entry == report->entries.count)
        return nullptr;
    const struct entry *entry = report->entries.items[report->next_entry];
    size_t thread = report->next_thread++;
    if (thread == entry->threads.count) {
        report->next_entry++;
        report->next_thread = 0;
    }
    return pmk_repeats_mean(thread ? entry->threads.items[thread - 1] : entry->total);
}
