#include "cli/report/report.h"

#include "accelerator/accelerator.h"

static bool show_recording(struct pmk_report *report, struct pmk_error *error)
{
    struct pmk_measure *measure = report->measure;
    struct pmk_arena *arena = report->cli->arena;
    struct pmk_report_source source;
    struct pmk_replay *replay;
    const struct pmk_result *result;
    if (!pmk_report_open(report, arena, report->paths.items[0], &source, error))
        return false;
    if (report->page)
        pmk_report_aim_at_page(report, &source);
    if (!pmk_report_replay(report, arena, &source, &replay, error) ||
        !pmk_replay_next(replay, &result, error) ||
        !pmk_measure_show_begin(measure, source.query, error))
        return false;
    while (result)
        if (!pmk_report_show(measure, result, error) || !pmk_replay_next(replay, &result, error))
            return false;
    pmk_report_tell_flaws(measure, replay);
    return pmk_measure_show_end(measure, source.query, error) &&
           (!report->page || pmk_report_add_charts(report, &source, error));
}

static bool show_files(struct pmk_report *report, struct pmk_error *error)
{
    if (pmk_launches_recognise(report->paths.items[0]))
        return pmk_report_buffers(report, error);
    if (report->per_shire || report->per_neighbourhood || report->clock_mhz)
        return pmk_fail_usage(report->cli, error,
                              "--per-shire, --per-neighbourhood and --clock "
                              "are for ET-SoC-1 buffers, and %s is none",
                              report->paths.items[0]);
    return report->paths.count > 1 ? pmk_report_merge(report, error)
                                   : show_recording(report, error);
}

static bool run(struct pmk_cli *cli, struct pmk_error *error)
{
    struct pmk_report *report = pmk_new(cli->arena, struct pmk_report);
    if (!pmk_report_parse(cli, report, error))
        return false;
    if (report->html)
        pmk_report_begin_page(report);
    return show_files(report, error) && (!report->html || pmk_report_write_page(report, error));
}

const struct pmk_command pmk_command_report = {
    "report", "[OPTION]... FILE...",
    "Show a recording again, in any way, or merge those of several hosts or ranks", 80, run};
