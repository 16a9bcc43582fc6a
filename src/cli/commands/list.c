#include "base/file.h"
#include "base/strings.h"
#include "cli/knowledge.h"
#include "cli/names/listing.h"
#include "event/inventory.h"

#include <unistd.h>

struct settings {
    bool descriptions, long_descriptions, details, deprecated, perf_json, names_only;
    int debug;
    const char *output, *format, *unit, *core_kind;
};

#define FIELD(name) offsetof(struct settings, name)

static const struct pmk_option options[] = {
    {'d', "desc", nullptr, "show descriptions (the default)", PMK_OPTION_ON, FIELD(descriptions)},
    {0, "no-desc", nullptr, "show only the names", PMK_OPTION_OFF, FIELD(descriptions)},
    {'v', "long-desc", nullptr, "show the long descriptions", PMK_OPTION_ON,
     FIELD(long_descriptions)},
    {0, "details", nullptr, "show encodings, formulas and errata", PMK_OPTION_ON, FIELD(details)},
    {0, "deprecated", nullptr, "also list deprecated names", PMK_OPTION_ON, FIELD(deprecated)},
    {0, "unit", "PMU", "list only what this PMU counts", PMK_OPTION_STRING, FIELD(unit)},
    {0, "cputype", "KIND", "leave out other kinds of core than this: core or atom",
     PMK_OPTION_STRING, FIELD(core_kind)},
    {'j', "json", nullptr, "write one JSON array, as perf list does", PMK_OPTION_ON,
     FIELD(perf_json)},
    {0, "format", "FORMAT", "table, csv or json (one object a line)", PMK_OPTION_STRING,
     FIELD(format)},
    {0, "raw-dump", nullptr, "write the names on one line, for shell completion", PMK_OPTION_ON,
     FIELD(names_only)},
    {'o', "output", "FILE", "write to FILE in place of standard output", PMK_OPTION_STRING,
     FIELD(output)},
    {0, "debug", nullptr, "say how the CPU was identified", PMK_OPTION_REPEATED, FIELD(debug)},
    {0, "tui", nullptr, "pipe the list into a pager, and use pmukit explain NAME",
     PMK_OPTION_REFUSED},
    {},
};

static bool choose_layout(struct pmk_cli *cli, const struct settings *settings,
                          struct pmk_lister *lister, struct pmk_error *error)
{
    if (settings->perf_json + settings->names_only + (settings->format != nullptr) > 1)
        return pmk_fail_usage(cli, error, "give only one of --json, --raw-dump and --format");
    if (!pmk_card_sheet(cli, settings->format, &lister->sheet, error))
        return false;
    lister->layout = lister->sheet          ? PMK_LIST_SHEET
                     : settings->perf_json  ? PMK_LIST_PERF_JSON
                     : settings->names_only ? PMK_LIST_NAMES
                                            : PMK_LIST_TEXT;
    lister->long_descriptions = settings->long_descriptions;
    lister->details = settings->details;
    if (!settings->output) {
        lister->page.columns = pmk_cli_columns(STDOUT_FILENO);
        lister->page.colour = pmk_cli_wants_colour(STDOUT_FILENO);
    }
    return true;
}

static bool choose_pmus(struct pmk_cli *cli, const struct settings *settings,
                        struct pmk_list_job *job, struct pmk_error *error)
{
    struct pmk_resolver *resolver = &job->describer.query.resolver;
    job->unit = settings->unit;
    resolver->only_pmu = settings->unit ?: settings->core_kind;
    const char *name = resolver->only_pmu;
    if (!name || pmk_machine_match_pmus(resolver->machine, name).count)
        return true;
    const char *core = pmk_format(cli->arena, "cpu_%s", name);
    job->unit = settings->unit ? core : nullptr;
    return pmk_machine_pmu(resolver->machine, core) ||
           pmk_fail_usage(cli, error, "this machine has no PMU '%.200s'%s", name,
                          pmk_resolver_pmu_hint(resolver, name));
}

static void tell_notes(struct pmk_cli *cli, const struct settings *settings,
                       struct pmk_list_job *job)
{
    struct pmk_resolver *resolver = &job->describer.query.resolver;
    bool has_core = pmk_machine_core_pmus(resolver->machine).count;
    if (settings->debug)
        pmk_cli_tell(cli, pmk_format(cli->arena, "the architecture is '%s' and the CPU '%s'",
                                     pmk_machine_architecture(resolver->machine),
                                     pmk_machine_cpu_id(resolver->machine)));
    if (settings->names_only)
        return;
    PMK_EACH (note, resolver->notes)
        pmk_cli_tell(cli, *note);
    if (!job->lister.count && !resolver->notes.count)
        pmk_cli_tell(cli, has_core ? "nothing matches" : "nothing matches; " PMK_NO_HARDWARE_PMU);
    else if (!has_core && job->selection.whole_kinds & (PMK_LISTED_HARDWARE | PMK_LISTED_METRIC) &&
             pmk_machine_is_live(resolver->machine))
        pmk_cli_tell(cli, PMK_NO_HARDWARE_PMU ", so its events and their metrics are not listed");
    bool asks_vendor = pmk_selection_kinds(&job->selection) & (PMK_LISTED_PMU | PMK_LISTED_METRIC);
    if (has_core && asks_vendor && pmk_definitions_advice(resolver->definitions))
        pmk_cli_tell(cli, pmk_definitions_advice(resolver->definitions));
}

static bool run(struct pmk_cli *cli, struct pmk_error *error)
{
    struct settings settings = {.descriptions = true};
    struct pmk_knowledge_options knowledge = {};
    const struct pmk_option_set sets[] = {{"Options", options, &settings},
                                          {"Machine", pmk_machine_options, &knowledge},
                                          {"Definitions", pmk_definition_options, &knowledge},
                                          {}};
    if (!pmk_options_parse(cli, sets, PMK_OPERANDS_ANYWHERE, error))
        return false;
    struct pmk_text out = {cli->arena};
    struct pmk_list_job job = {
        .lister.page.out = &out, .deprecated = settings.deprecated, .streams = !settings.output};
    if (!pmk_selection_read(cli->arena, cli->arguments, &job.selection, error))
        return cli->status = PMK_EXIT_USAGE, false;
    if (!settings.names_only && (settings.descriptions || settings.long_descriptions))
        job.describer.reader = pmk_description_reader_new(cli->arena);
    job.describer.query.on_cpus = true; /* so that no metric is unavailable for want of -a */
    if (!choose_layout(cli, &settings, &job.lister, error) ||
        !pmk_knowledge_load(cli, &knowledge, &job.describer.query.resolver, error) ||
        !choose_pmus(cli, &settings, &job, error) || !pmk_list_events(&job, error) ||
        !pmk_list_metrics(&job, error))
        return false;
    pmk_lister_finish(&job.lister);
    if (settings.output ? !pmk_file_replace(settings.output, out.bytes, out.length, error)
                        : !pmk_cli_print(&out, error))
        return false;
    tell_notes(cli, &settings, &job);
    return true;
}

const struct pmk_command pmk_command_list = {
    "list", "[OPTION]... [hw|sw|cache|pmu|tracepoint|metrics|metricgroups|WORD|GLOB]...",
    "List the events and metrics that this machine can count", 20, run};
