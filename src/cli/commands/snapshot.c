#include "base/file.h"
#include "cli/options.h"
#include "machine/machine.h"

static const struct pmk_option options[] = {
    {'o', "output", "FILE", "write to FILE in place of standard output", PMK_OPTION_STRING},
    {},
};

static bool run(struct pmk_cli *cli, struct pmk_error *error)
{
    const char *path = nullptr;
    const struct pmk_option_set sets[] = {{"Options", options, &path}, {}};
    if (!pmk_options_parse(cli, sets, PMK_OPERANDS_ANYWHERE, error))
        return false;
    if (*cli->arguments)
        return pmk_fail_usage(cli, error, "snapshot takes no operand; to write a file, use -o %s",
                              *cli->arguments);
    struct pmk_text text = {cli->arena};
    pmk_text_add(&text, "# Written by `pmukit snapshot`. Each line is a path, a tab and the "
                        "content of that file.\n");
    pmk_machine_describe(pmk_machine_live(cli->arena), &text);
    return path ? pmk_file_replace(path, text.bytes, text.length, error)
                : pmk_cli_print(&text, error);
}

const struct pmk_command pmk_command_snapshot = {
    "snapshot", "[OPTION]...", "Describe this machine, for --machine and for bug reports", 140,
    run};
