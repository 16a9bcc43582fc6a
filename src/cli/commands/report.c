#include "cli/report/report.h"

static bool show_recording(struct pmk_report *report, struct pmk_error *error)
{
    struct pmk_measure *measure = report->measure;
    struct pmk_arena *arena = report->cli->arena;
    struct pmk_report_source source;
    struct pmk_replay *replay;
    const struct pmk_result *result;
    if (!pmk_report_open(report, arena, report->paths.items[0], &source, error) ||
        !pmk_report_replay(report, arena, &source, &replay, error) ||
        !pmk_replay_next(replay, &result, error) ||
        !pmk_measure_show_begin(measure, source.query, error))
        return false;
    while (result)
        if (!pmk_report_show(measure, result, error) || !pmk_replay_next(replay, &result, error))
            return false;
    pmk_report_tell_flaws(measure, replay);
    return pmk_measure_show_end(measure, source.query, error);
}

static bool run(struct pmk_cli *cli, struct pmk_error *error)
{
    struct pmk_report *report = pmk_new(cli->arena, struct pmk_report);
    if (!pmk_report_parse(cli, report, error))
        return false;
    return report->paths.count > 1 ? pmk_report_merge(report, error)
                                   : show_recording(report, error);
}

const struct pmk_command pmk_command_report = {
    "report", "[OPTION]... FILE...",
    "Show a recording again, in any way, or merge those of several hosts or ranks", 80, run};
