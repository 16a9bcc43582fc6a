#include "cli/top/top.h"

#include <unistd.h>

enum { DEFAULT_INTERVAL_MS = 1000 };

static bool run(struct pmk_cli *cli, struct pmk_error *error)
{
    struct pmk_top *top = pmk_new(cli->arena, struct pmk_top);
    *top = (struct pmk_top){
        .view = {.renderer = pmk_view_prints_nothing},
        .levels = {[PMK_TOP_CPUS] = PMK_LEVEL_CPU, [PMK_TOP_TRAFFIC] = PMK_LEVEL_SOCKET},
        .arena = pmk_arena_new(cli->arena),
    };
    struct pmk_measure *measure = top->measure = pmk_measure_new(cli, &top->view);
    if (!pmk_measure_parse(measure,
                           PMK_WHAT_OPTIONS | PMK_WHERE_OPTIONS | PMK_INTERVAL_OPTIONS |
                               PMK_RECORD_OPTION | PMK_OWN_OPERANDS,
                           error))
        return false;
    const char *path = cli->arguments[0];
    if (path && (cli->arguments[1] || measure->output.record))
        return pmk_fail_usage(cli, error,
                              "top plays one recording, and runs no command; to watch "
                              "a program, use -p PID");
    if (!isatty(STDIN_FILENO) || !isatty(STDOUT_FILENO))
        return pmk_fail(error, ENOTTY,
                        "top needs a terminal; for a log, use `pmukit stat -I 1000`");
    pmk_top_turn_page(top);
    if (path)
        return pmk_top_replay(top, path, error);
    if (!measure->when.interval)
        measure->when.interval = DEFAULT_INTERVAL_MS;
    measure->when.summary = false;
    return pmk_top_live(top, error);
}

const struct pmk_command pmk_command_top = {"top", "[OPTION]... [RECORDING]",
                                            "Watch the machine live, or play a recording", 70, run};
