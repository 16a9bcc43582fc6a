/* Takes the runs to be compared from recordings. */
#include "accelerator/accelerator.h"
#include "base/strings.h"
#include "cli/compare/compare.h"
#include "cli/report/report.h"

/* Long stretches are nearer to independent than single intervals are. */
enum { STRETCHES = 10 };

struct reading {
    struct pmk_compare *compare;
    struct pmk_report report;
    const struct pmk_recording *first;
    struct pmk_map of_side; /* the recordings so far */
};

/* A comparison asks of each recording what a report would. */
static bool begin_report(struct reading *reading, struct pmk_error *error)
{
    struct pmk_cli *cli = reading->compare->cli;
    const struct pmk_measure *measure = reading->compare->measure;
    struct pmk_report *report = &reading->report;
    *report = (struct pmk_report){.cli = cli,
                                  .measure = pmk_measure_new(cli, &report->view),
                                  .knowledge = measure->knowledge,
                                  .as = "stat",
                                  .aggregation = measure->set.aggregation,
                                  .has_aggregation = true};
    PMK_EACH (request, measure->what.requests) {
        if (request->kind == PMK_ASK_EVENTS)
            *pmk_push(cli->arena, &report->events) = request->text;
        else
            *pmk_push(cli->arena, &report->metrics) = *request;
    }
    static const char usable[] =
        " event metrics define catalog definitions fail-above fail-below "
        "steady no-aggr no-merge percore-show-thread hybrid-merge no-scale "
        "scale format output append log-fd big-num no-big-num verbose quiet ";
    PMK_EACH (given, cli->given)
        if (!pmk_starts_with(given->option->name, "per-") &&
            !strstr(usable, pmk_format(cli->arena, " %s ", given->option->name)))
            return pmk_fail_usage(cli, error, "--%s is for commands, and these are recordings",
                                  given->option->name);
    return true;
}

static bool walk(struct reading *reading, struct pmk_report_source *source, size_t side,
                 uint64_t *end, struct pmk_error *error)
{
    struct pmk_compare *compare = reading->compare;
    PMK_SCRATCH(scratch, compare->cli->arena);
    struct pmk_replay *replay;
    if (!pmk_report_replay(&reading->report, scratch, source, &replay, error))
        return false;
    for (const struct pmk_result *result; pmk_replay_next(replay, &result, error);) {
        if (!result) {
            if (!end)
                pmk_report_tell_flaws(compare->measure, replay);
            return true;
        }
        if (end)
            *end = result->end > *end ? result->end : *end;
        else if (!compare->steady)
            pmk_comparison_add(compare->comparison, side, result);
        else if (result->span == PMK_INTERVAL && result->duration > source->options.interval / 2)
            pmk_comparison_add_stretch(compare->comparison, side, result);
    }
    return false;
}

/* Each stretch is a whole number of intervals; a short one at the end is left out. */
static bool cut_into_stretches(struct reading *reading, struct pmk_report_source *source,
                               struct pmk_error *error)
{
    const struct pmk_recording *recording = source->recording;
    uint64_t end = 0, interval = recording->occasion.period;
    if (!interval)
        return pmk_fail_usage(reading->compare->cli, error,
                              "--steady: %s has no intervals; record with -I", recording->path);
    if (!walk(reading, source, 0, &end, error))
        return false;
    uint64_t each = (end + (interval / 2)) / interval / STRETCHES;
    source->options.interval = interval * (each ? each : 1);
    return true;
}

static void note(struct reading *reading, const char *sentence)
{
    pmk_add_once(reading->compare->cli->arena, &reading->compare->notes, sentence);
}

static void note_conditions(struct reading *reading, const struct pmk_recording *recording)
{
    struct pmk_machine *machines[] = {reading->first->query.resolver.machine,
                                      recording->query.resolver.machine};
    if (!pmk_equal(pmk_machine_cpu_id(machines[0]), pmk_machine_cpu_id(machines[1])) ||
        pmk_machine_online(machines[0]).count != pmk_machine_online(machines[1]).count)
        note(reading, "These were recorded on different kinds of machine.");
    if (reading->first->cpus.count != recording->cpus.count)
        note(reading, "These recordings do not cover the same number of CPUs.");
    if (reading->compare->steady)
        note(reading, "Stretches of a run stand for runs here, so what differs from one run to the "
                      "next is not allowed for.");
}

static bool add_recording(struct reading *reading, size_t side, const char *path,
                          struct pmk_error *error)
{
    struct pmk_compare *compare = reading->compare;
    struct pmk_report_source source;
    if (!pmk_report_open(&reading->report, compare->cli->arena, path, &source, error)) {
        if (error->code == ENOENT && !source.recording)
            pmk_error_set(error, ENOENT,
                          "there is no recording %s; to compare commands, put -- "
                          "before them",
                          path);
        return false;
    }
    if (!pmk_recording_enrol(&reading->of_side, source.recording, error))
        return false;
    source.options.each_run = true;
    if (compare->steady && !cut_into_stretches(reading, &source, error))
        return false;
    source.options.summary = false;
    if (!walk(reading, &source, side, nullptr, error))
        return false;
    reading->first = reading->first ? reading->first : source.recording;
    note_conditions(reading, source.recording);
    PMK_EACH (sentence, source.query->resolver.notes)
        note(reading, *sentence);
    return true;
}

static bool add_buffers(struct reading *reading, size_t side, struct pmk_error *error)
{
    struct pmk_compare *compare = reading->compare;
    if (compare->steady || compare->measure->set.aggregation.level != PMK_LEVEL_MACHINE)
        return pmk_fail_usage(compare->cli, error, "buffers are compared whole, for each region");
    pmk_launch_runs runs = pmk_launches_into_runs(compare->cli->arena, compare->sides.items[side]);
    PMK_EACH (run, runs) {
        struct pmk_query *query;
        struct pmk_launches *launches;
        if (!pmk_report_open_buffers(compare->measure, *run, 0, &query, &launches, error))
            return false;
        for (size_t region = 0; region < pmk_launches_region_count(launches); region++)
            pmk_comparison_add(compare->comparison, side,
                               pmk_launches_evaluate(launches, region, PMK_LEVEL_MACHINE));
        pmk_strings faults = pmk_launches_faults(launches);
        PMK_EACH (fault, faults)
            note(reading, *fault);
    }
    return true;
}

static bool add_recordings(struct reading *reading, size_t side, struct pmk_error *error)
{
    reading->of_side = (struct pmk_map){reading->compare->cli->arena};
    PMK_EACH (path, reading->compare->sides.items[side])
        if (!add_recording(reading, side, *path, error))
            return false;
    return true;
}

bool pmk_compare_recordings(struct pmk_compare *compare, struct pmk_error *error)
{
    struct reading reading = {compare};
    if (!begin_report(&reading, error))
        return false;
    bool are_buffers = pmk_launches_recognise(compare->sides.items[0].items[0]);
    for (size_t side = 0; side < compare->sides.count; side++)
        if (!(are_buffers ? add_buffers : add_recordings)(&reading, side, error))
            return false;
    return true;
}
