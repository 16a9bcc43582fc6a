/* `pmukit report` of the ET-SoC-1's buffers. */
#include "accelerator/accelerator.h"
#include "base/strings.h"
#include "cli/report/report.h"
#include "page/page.h"

bool pmk_report_open_buffers(struct pmk_measure *measure, pmk_strings paths, long clock_mhz,
                             struct pmk_query **query, struct pmk_launches **launches,
                             struct pmk_error *error)
{
    struct pmk_cli *cli = measure->cli;
    *query = pmk_new(cli->arena, struct pmk_query);
    measure->knowledge.machine = PMK_ACCELERATOR_MACHINE;
    measure->what.nothing = true; /* the buffers say what there is to show */
    return pmk_knowledge_load(cli, &measure->knowledge, &(*query)->resolver, error) &&
           pmk_measure_ask(measure, *query, error) &&
           pmk_launches_open(cli->arena, paths, (double)clock_mhz, *query, launches, error);
}

static bool check_options(const struct pmk_report *report, struct pmk_error *error)
{
    if (report->interval > 0 || report->from || report->to)
        return pmk_fail_usage(report->cli, error,
                              "a buffer has no intervals to join or choose from");
    if (report->has_aggregation && !report->per_machine)
        return pmk_fail_usage(report->cli, error,
                              "a buffer is split with --per-shire or --per-neighbourhood");
    if ((report->as && !pmk_equal(report->as, "stat")) || report->view_options.count)
        return pmk_fail_usage(report->cli, error, "a buffer can be shown only as stat");
    return true;
}

bool pmk_report_buffers(struct pmk_report *report, struct pmk_error *error)
{
    struct pmk_measure *measure = report->measure;
    struct pmk_arena *arena = report->cli->arena;
    PMK_EACH (list, report->events)
        *pmk_push(arena, &measure->what.requests) = (struct pmk_request){PMK_ASK_EVENTS, *list};
    PMK_EACH (request, report->metrics)
        *pmk_push(arena, &measure->what.requests) = *request;
    measure->knowledge = report->knowledge;
    struct pmk_query *query;
    struct pmk_launches *launches;
    if (!pmk_report_open_buffers(measure, report->paths, report->clock_mhz, &query, &launches,
                                 error) ||
        !check_options(report, error))
        return false;
    enum pmk_level level = report->per_neighbourhood ? PMK_LEVEL_NEIGHBOURHOOD
                           : report->per_shire       ? PMK_LEVEL_SHIRE
                                                     : PMK_LEVEL_MACHINE;
    measure->set.aggregation.level = level;
    measure->style.subject = "the ET-SoC-1";
    measure->style.part_title = "part";
    measure->style.members_title = "harts";
    if (!pmk_measure_show_begin(measure, query, error))
        return false;
    for (size_t region = 0; region < pmk_launches_region_count(launches); region++) {
        if (!pmk_measure_show(measure, pmk_launches_evaluate(launches, region, level), error))
            return false;
        if (report->page)
            pmk_page_add_column(report->page, PMK_PAGE_HEAT,
                                pmk_launches_evaluate(launches, region, PMK_LEVEL_SHIRE),
                                PMK_LEVEL_SHIRE);
    }
    if (report->page)
        pmk_page_set_title(report->page, "ET-SoC-1");
    return pmk_measure_show_end(measure, query, error);
}
