#include "cli/doctor/checks.h"
#include "cli/knowledge.h"

static bool run(struct pmk_cli *cli, struct pmk_error *error)
{
    struct pmk_checkup checkup = {.arena = cli->arena};
    struct pmk_knowledge_options knowledge = {};
    const struct pmk_option_set sets[] = {{"Output", pmk_checkup_options, &checkup},
                                          {"Definitions", pmk_definition_options, &knowledge},
                                          {}};
    struct pmk_resolver known = {};
    if (!pmk_options_parse(cli, sets, PMK_OPERANDS_ANYWHERE, error))
        return false;
    if (*cli->arguments)
        return pmk_fail_usage(cli, error, "doctor takes no operand, but '%s' was given",
                              *cli->arguments);
    if (!pmk_knowledge_load(cli, &knowledge, &known, error))
        return false;
    pmk_check_identity(&checkup, &known, knowledge.catalog);
    /* A bad catalog has been reported, and must not hide what else is so. */
    if (!pmk_definitions_sound(known.definitions, error))
        known.definitions = pmk_definitions_without_file(cli->arena, known.machine);
    if (pmk_check_permissions(&checkup, &known))
        pmk_check_pmus(&checkup, &known);
    else
        cli->status = PMK_EXIT_FAILURE;
    return pmk_checkup_print(&checkup, error);
}

const struct pmk_command pmk_command_doctor = {
    "doctor", "[OPTION]...", "Say what can be counted here, and how to count the rest", 120, run};
