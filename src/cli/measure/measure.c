/* The steps of a measuring command, and the checks on its options. */
#include "cli/measure/options.h"

struct pmk_measure *pmk_measure_new(struct pmk_cli *cli, struct pmk_view *view)
{
    struct pmk_measure *measure = pmk_new(cli->arena, struct pmk_measure);
    *measure = (struct pmk_measure){
        .cli = cli,
        .view = view ? view : pmk_new(cli->arena, struct pmk_view),
        .when.repeat = 1,
        .output.fd = -1,
        .set.count.may_raise_limit = true,
    };
    return measure;
}

static const char *find_conflict(const struct pmk_measure *measure)
{
    const struct pmk_when_options *when = &measure->when;
    const struct pmk_output_options *output = &measure->output;
    if (measure->what.all_user && measure->what.all_kernel)
        return "--all-user and --all-kernel exclude each other";
    if (output->path && output->fd >= 0)
        return "-o and --log-fd exclude each other";
    if (when->interval_count && !when->interval)
        return "--interval-count needs -I";
    if (measure->style.list_runs && when->repeat < 2)
        return "--table needs -r with two runs or more";
    if (measure->set.plan.passes && when->interval)
        return "--passes and -I exclude each other: the intervals of different runs do not line up";
    return nullptr;
}

bool pmk_measure_parse(struct pmk_measure *measure, unsigned sets, struct pmk_error *error)
{
    struct pmk_cli *cli = measure->cli;
    bool own_operands = sets & PMK_OWN_OPERANDS;
    if (!pmk_options_parse(cli, pmk_measure_option_sets(measure, sets),
                           own_operands ? PMK_OPERANDS_ANYWHERE : PMK_OPERANDS_ARE_A_COMMAND,
                           error))
        return false;
    if (!own_operands && *cli->arguments)
        measure->command = cli->arguments;
    if (measure->view->prepare && !measure->view->prepare(measure->view, measure, error))
        return false;
    const char *conflict = find_conflict(measure);
    return !conflict || pmk_fail_usage(cli, error, "%s", conflict);
}

bool pmk_measure_main(struct pmk_cli *cli, struct pmk_view *view, struct pmk_error *error)
{
    struct pmk_measure *measure = pmk_measure_new(cli, view);
    unsigned sets = PMK_ALL_OPTIONS & ~(measure->view->renderer ? PMK_LAYOUT_OPTIONS : 0U);
    struct pmk_query *query;
    return pmk_measure_parse(measure, sets, error) && pmk_measure_query(measure, &query, error) &&
           pmk_measure_run(measure, query, error);
}
