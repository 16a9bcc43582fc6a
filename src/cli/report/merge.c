/* `pmukit report` of several files. */
#include "base/map.h"
#include "base/strings.h"
#include "cli/report/report.h"
#include "render/merged.h"

struct merging {
    struct pmk_report *report;
    struct pmk_arena *arena;
    struct pmk_merge *merge;
    struct pmk_merge_part *parts;
    struct pmk_map labels, identities, noted;
    pmk_strings notes;
    struct pmk_report_source first;
    char **first_command;
    bool queries_differ;
};

static bool describe(struct merging *merging, const struct pmk_recording *recording,
                     struct pmk_merge_part *part, struct pmk_error *error)
{
    struct pmk_arena *arena = merging->arena;
    const struct pmk_occasion *live = &recording->occasion;
    *part = (struct pmk_merge_part){.path = pmk_string(arena, recording->path),
                                    .host = pmk_string(arena, live->host),
                                    .started = live->started};
    part->label =
        live->rank ? pmk_format(arena, "rank %s on %s", live->rank, live->host) : part->host;
    PMK_EACH (cpu, recording->cpus)
        *pmk_push(arena, &part->cpus) = *cpu;
    pmk_map_put(&merging->labels, part->label, strlen(part->label), nullptr)->index++;
    return pmk_recording_enrol(&merging->identities, recording, error);
}

static void add_note(struct merging *merging, const char *note)
{
    bool is_new;
    (void)pmk_map_put(&merging->noted, note, strlen(note), &is_new);
    if (is_new)
        *pmk_push(merging->arena, &merging->notes) = pmk_string(merging->arena, note);
}

/* Only a file that brings new rows stays in memory. */
static bool add_file(struct merging *merging, size_t index, struct pmk_error *error)
{
    struct pmk_report *report = merging->report;
    struct pmk_arena *arena = pmk_arena_new(merging->arena);
    struct pmk_report_source source;
    struct pmk_replay *replay;
    if (!pmk_report_open(report, arena, report->paths.items[index], &source, error) ||
        !describe(merging, source.recording, &merging->parts[index], error))
        return false;
    if (index == 0) {
        merging->first = source;
        merging->first_command = report->measure->command;
        report->aggregation = source.options.aggregation;
        report->has_aggregation = true;
    }
    source.options.interval = 0;
    source.options.aggregation.keeps_inputs = true;
    PMK_SCRATCH(walk, merging->arena);
    if (!pmk_report_replay(report, walk, &source, &replay, error))
        return false;
    bool stays = index == 0;
    for (const struct pmk_result *result;;) {
        if (!pmk_replay_next(replay, &result, error))
            return false;
        if (!result)
            break;
        stays |= pmk_merge_add(merging->merge, &merging->parts[index], result);
    }
    pmk_report_tell_flaws(report->measure, replay);
    PMK_EACH (note, source.query->resolver.notes)
        add_note(merging, *note);
    merging->queries_differ |= index && stays;
    if (!stays)
        pmk_arena_free(arena);
    return true;
}

/* Another command's view, and perf's layouts, have room only for the totals. */
static bool show_totals(struct merging *merging, pmk_merged_list all, struct pmk_error *error)
{
    struct pmk_measure *measure = merging->report->measure;
    struct pmk_query *query = merging->first.query;
    if (merging->queries_differ && measure->view != &merging->report->view)
        return pmk_fail(error, EINVAL,
                        "these recordings are not of the same events and machines, "
                        "so they can be merged only with --as stat");
    query->resolver.notes = merging->notes;
    measure->style.subject =
        pmk_format(merging->arena, "%zu recordings", merging->report->paths.count);
    measure->style.repeated = false;
    if (!pmk_measure_show_begin(measure, query, error))
        return false;
    PMK_EACH (merged, all)
        if (!pmk_report_show(measure, &merged->totals, error))
            return false;
    return pmk_measure_show_end(measure, query, error);
}

bool pmk_report_merge(struct pmk_report *report, struct pmk_error *error)
{
    struct pmk_measure *measure = report->measure;
    struct pmk_arena *arena = report->cli->arena;
    if (report->interval > 0)
        return pmk_fail_usage(report->cli, error,
                              "-I needs a single recording: several are merged "
                              "into totals, of which --start and --end take a part");
    struct merging merging = {report,
                              arena,
                              pmk_merge_new(arena),
                              pmk_array(arena, struct pmk_merge_part, report->paths.count),
                              {arena},
                              {arena},
                              {arena}};
    size_t added = 0;
    do
        if (!add_file(&merging, added, error))
            return false;
    while (++added < report->paths.count);
    /* Where a host and rank do not tell recordings apart, their files do. */
    for (struct pmk_merge_part *part = merging.parts; part < merging.parts + report->paths.count;
         part++)
        if (pmk_map_put(&merging.labels, part->label, strlen(part->label), nullptr)->index > 1)
            part->label = part->path;
    pmk_merged_list all = pmk_merge_finish(merging.merge);
    const char *verdict = pmk_merged_verdict(arena, all);
    if (verdict)
        add_note(&merging, verdict);
    measure->view = merging.first.view;
    measure->resolver = merging.first.query->resolver;
    measure->command = merging.first_command;
    measure->set.count.target = merging.first.recording->occasion.target;
    measure->where.cpus = merging.first.recording->occasion.cpu_list;
    measure->when.interval = 0;
    enum pmk_format format = measure->style.format;
    if (measure->view != &report->view || report->html || format == PMK_FORMAT_PERF_CSV ||
        format == PMK_FORMAT_PERF_JSON)
        return show_totals(&merging, all, error);
    struct pmk_text text = {arena};
    if (!pmk_measure_open_output(measure, error))
        return false;
    pmk_text_add_merged(&text, &measure->style, all, merging.notes);
    return pmk_measure_print(measure, &text, error);
}
