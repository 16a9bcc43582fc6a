#include "cli/knowledge.h"
#include "cli/names/explanation.h"

#include <unistd.h>

struct settings {
    bool all_cpus;
    const char *format, *only_pmu;
    pmk_strings defines;
};

#define FIELD(name) offsetof(struct settings, name)

static const struct pmk_option options[] = {
    {'a', "all-cpus", nullptr, "expand formulas as `stat -a` would", PMK_OPTION_ON,
     FIELD(all_cpus)},
    {0, "cputype", "KIND", "leave out other kinds of core than this: core or atom",
     PMK_OPTION_STRING, FIELD(only_pmu)},
    {0, "define", "'NAME = FORMULA'", "explain a metric of your own", PMK_OPTION_STRINGS,
     FIELD(defines)},
    {0, "format", "FORMAT", "table, csv or json (one object a line)", PMK_OPTION_STRING,
     FIELD(format)},
    {},
};

static bool gather(struct pmk_describer *describer, pmk_strings defines, char **names,
                   pmk_cards *cards, struct pmk_error *error)
{
    PMK_EACH (definition, defines)
        if (!pmk_query_define(&describer->query, *definition, error))
            return false;
    if (!pmk_explain_metrics(describer, 0, cards, error))
        return false;
    size_t defined = cards->count;
    for (; *names; names++) {
        size_t same = 0;
        while (same < defined && strcasecmp(cards->items[same].name, *names) != 0)
            same++;
        if (same == defined && !pmk_explain(describer, *names, cards, error))
            return false;
    }
    return true;
}

static bool run(struct pmk_cli *cli, struct pmk_error *error)
{
    struct settings settings = {};
    struct pmk_knowledge_options knowledge = {};
    const struct pmk_option_set sets[] = {{"Options", options, &settings},
                                          {"Machine", pmk_machine_options, &knowledge},
                                          {"Definitions", pmk_definition_options, &knowledge},
                                          {}};
    struct pmk_sheet *sheet;
    if (!pmk_options_parse(cli, sets, PMK_OPERANDS_ANYWHERE, error) ||
        !pmk_card_sheet(cli, settings.format, &sheet, error))
        return false;
    if (!*cli->arguments && !settings.defines.count)
        return pmk_fail_usage(cli, error,
                              "name an event or a metric, as in: pmukit explain cycles");
    struct pmk_describer describer = {{.resolver.only_pmu = settings.only_pmu,
                                       .core_wide = settings.all_cpus,
                                       .on_cpus = settings.all_cpus},
                                      pmk_description_reader_new(cli->arena)};
    if (!pmk_knowledge_load(cli, &knowledge, &describer.query.resolver, error))
        return false;
    pmk_cards cards = {};
    if (!gather(&describer, settings.defines, cli->arguments, &cards, error))
        return cli->status = PMK_EXIT_USAGE, false;

    struct pmk_text out = {cli->arena};
    struct pmk_page page = {&out, pmk_cli_columns(STDOUT_FILENO),
                            pmk_cli_wants_colour(STDOUT_FILENO)};
    PMK_EACH (card, cards) {
        if (sheet) {
            pmk_sheet_add(sheet, &(struct pmk_line){.extra = card}, &out);
            continue;
        }
        pmk_text_add(&out, card > cards.items ? "\n" : "");
        pmk_page_add_card(&page, card);
    }
    PMK_EACH (note, describer.query.resolver.notes)
        pmk_cli_tell(cli, *note);
    return pmk_cli_print(&out, error);
}

const struct pmk_command pmk_command_explain = {
    "explain", "[OPTION]... NAME...",
    "Show what an event or a metric means here: encoding, formula, source", 30, run};
