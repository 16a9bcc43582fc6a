#include "render/plan.h"
#include "accelerator/accelerator.h"
#include "base/file.h"
#include "cli/stat.h"

struct plan_view {
    struct pmk_stat_view stat;
    const char *header;
};

static const struct pmk_option options[] = {
    {0, "header", "FILE", "with --machine etsoc1, also write each launch's selection as C",
     PMK_OPTION_STRING, offsetof(struct plan_view, header)},
    {},
};

static bool write_header(struct pmk_cli *cli, const struct pmk_plan *plan, const char *path,
                         struct pmk_error *error)
{
    struct pmk_text text = {cli->arena};
    return pmk_text_add_selections(&text, plan, error) &&
           pmk_file_replace(path, text.bytes, text.length, error);
}

static bool run(struct pmk_cli *cli, struct pmk_error *error)
{
    struct plan_view self = {pmk_stat_view()};
    struct pmk_view *view = &self.stat.io.view;
    view->more_options = options;
    view->to_standard_output = true;
    struct pmk_measure *measure = pmk_measure_new(cli, view);
    struct pmk_query *query = nullptr;
    struct pmk_plan plan;
    if (!pmk_measure_parse(measure, PMK_ALL_OPTIONS | PMK_MACHINE_OPTION, error) ||
        !pmk_measure_query(measure, &query, error))
        return false;
    if (!pmk_set_plan(cli->arena, query, &measure->set, &plan, error)) {
        cli->status = PMK_EXIT_USAGE;
        return false;
    }
    if ((self.header && !write_header(cli, &plan, self.header, error)) ||
        !pmk_measure_open_output(measure, error))
        return false;
    struct pmk_text text = {cli->arena};
    pmk_text_add_plan(&text, &plan, &measure->style);
    return pmk_measure_print(measure, &text, error);
}

const struct pmk_command pmk_command_plan = {
    "plan", "[OPTION]... [-- COMMAND...]",
    "Show the groups that stat would open, and how much of the time each counts", 40, run};
