#include "cli/verify/verify.h"
#include "cli/doctor/checks.h"
#include "cli/knowledge.h"

static const struct pmk_option options[] = {
    {0, "all", nullptr, "also open every event, metric and metric group once", PMK_OPTION_ON},
    {},
};

static bool run(struct pmk_cli *cli, struct pmk_error *error)
{
    bool all = false;
    struct pmk_checkup checkup = {.arena = cli->arena};
    struct pmk_knowledge_options knowledge = {};
    const struct pmk_option_set sets[] = {{"Checks", options, &all},
                                          {"Output", pmk_checkup_options, &checkup},
                                          {"Definitions", pmk_definition_options, &knowledge},
                                          {}};
    struct pmk_resolver known = {};
    if (!pmk_options_parse(cli, sets, PMK_OPERANDS_ANYWHERE, error))
        return false;
    if (*cli->arguments)
        return pmk_fail_usage(cli, error, "verify takes no operand, but '%s' was given",
                              *cli->arguments);
    if (!pmk_knowledge_load(cli, &knowledge, &known, error))
        return false;
    pmk_check_identity(&checkup, &known, knowledge.catalog);
    if (!pmk_definitions_sound(known.definitions, error))
        return false;
    size_t first_answer = checkup.all.count, agreed = 0, wrong = 0;
    pmk_verify_known_answers(&checkup, &known);
    for (size_t i = first_answer; i < checkup.all.count; i++) {
        agreed += checkup.all.items[i].outcome == PMK_FINE;
        wrong += checkup.all.items[i].outcome == PMK_WRONG;
    }
    if (all)
        pmk_verify_everything_opens(&checkup, &known);
    cli->status = wrong || !agreed ? PMK_EXIT_FAILURE : 0;
    return pmk_checkup_print(&checkup, error);
}

const struct pmk_command pmk_command_verify = {
    "verify", "[OPTION]...", "Check this machine's counters against work with known answers", 130,
    run};
