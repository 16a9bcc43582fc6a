#include "cli/stat.h"
#include "traffic/show.h"

static bool run(struct pmk_cli *cli, struct pmk_error *error)
{
    struct pmk_stat_view self = pmk_stat_view();
    struct pmk_measure *measure = pmk_measure_new(cli, &self.io.view);
    struct pmk_query *query;
    if (!pmk_measure_parse(measure, PMK_ALL_OPTIONS, error) ||
        !pmk_measure_query(measure, &query, error))
        return false;
    if (!self.list_ports)
        return pmk_measure_run(measure, query, error);
    struct pmk_text text = {cli->arena};
    pmk_iostat_list(self.io.traffic, &text);
    return pmk_measure_print(measure, &text, error);
}

const struct pmk_command pmk_command_stat = {"stat", "[OPTION]... [[--] COMMAND [ARGUMENT]...]",
                                             "Count events and compute metrics, as perf stat does",
                                             10, run};
