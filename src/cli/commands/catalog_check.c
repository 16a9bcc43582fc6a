#include "base/strings.h"
#include "catalog/built_in.h"
#include "catalog/places.h"
#include "cli/catalog_common.h"
#include "vendor/sources.h"

struct settings {
    struct pmk_check_options check;
    const char *catalog;
    bool strict, json;
};

#define FIELD(name) offsetof(struct settings, name)

static const struct pmk_option options[] = {
    {0, "strict", nullptr, "fail on a warning too", PMK_OPTION_ON, FIELD(strict)},
    {0, "pedantic", nullptr, "also report what is usually meant, such as aliases", PMK_OPTION_ON,
     FIELD(check.pedantic)},
    {0, "corrected", nullptr, "check the definitions as pmukit uses them, with its corrections",
     PMK_OPTION_ON, FIELD(check.corrected)},
    {0, "catalog", "FILE", "where a folder with no mapfile.csv finds the names that it lacks",
     PMK_OPTION_STRING, FIELD(catalog)},
    {},
};

static bool stands_alone(const struct pmk_tree *tree)
{
    PMK_EACH (source, tree->sources)
        if (!(*source)->rows.count)
            return false;
    return true;
}

static bool read_background(struct pmk_tree *tree, const char *path, struct pmk_error *error)
{
    struct pmk_catalog *built_in, *file;
    return pmk_catalog_open(tree->arena, "built into pmukit", pmk_built_in_catalog,
                            pmk_built_in_catalog_size, &built_in, error) &&
           pmk_catalog_locate(tree->arena, path, &file, error) &&
           (!file || pmk_tree_add_catalog(tree, file, error)) &&
           pmk_tree_add_catalog(tree, built_in, error);
}

static void add_json(struct pmk_text *text, const struct pmk_finding *finding)
{
    const struct pmk_problem *problem = &finding->problem;
    pmk_text_printf(text, "{\"severity\":\"%s\"",
                    problem->severity == PMK_ERROR ? "error" : "warning");
    pmk_text_add_member(text, "kind", finding->kind);
    pmk_text_add_member(text, "file", problem->place.file);
    pmk_text_printf(text, ",\"line\":%u,\"column\":%u", problem->place.line, problem->place.column);
    pmk_text_add_member(text, "model", finding->model);
    pmk_text_add_member(text, "name", problem->name);
    pmk_text_add_member(text, "cause", problem->cause);
    pmk_text_add_member(text, "suggestion", finding->suggestion);
    pmk_text_printf(text, ",\"corrected\":%s}\n", finding->corrected ? "true" : "false");
}

static void add_totals(struct pmk_text *text, const struct pmk_tree *tree, pmk_findings findings)
{
    size_t events = 0, metrics = 0;
    PMK_EACH (source, tree->sources) {
        events += pmk_source_census(*source).events;
        metrics += pmk_source_census(*source).metrics;
    }
    pmk_text_add_line(
        text, "%s and %s in %s and %s",
        pmk_counted(text->arena, pmk_findings_count(findings, PMK_ERROR), "error"),
        pmk_counted(text->arena, pmk_findings_count(findings, PMK_WARNING), "warning"),
        pmk_counted(text->arena, events, "event"), pmk_counted(text->arena, metrics, "metric"));
}

static bool run(struct pmk_cli *cli, struct pmk_error *error)
{
    struct settings settings = {};
    const struct pmk_option_set sets[] = {{"Options", options, &settings},
                                          {"Options", pmk_catalog_format_options, &settings.json},
                                          {}};
    if (!pmk_options_parse(cli, sets, PMK_OPERANDS_ANYWHERE, error))
        return false;
    if (!cli->arguments[0])
        return pmk_fail_usage(cli, error, "name a folder or a file of definitions to check");
    struct pmk_tree tree = {cli->arena}, background = {cli->arena};
    if (!pmk_catalog_read_paths(&tree, cli->arguments, error) ||
        (!stands_alone(&tree) && !read_background(&background, settings.catalog, error)))
        return false;
    settings.check.background = &background;
    pmk_findings findings = pmk_tree_check(&tree, &settings.check);
    struct pmk_text text = {cli->arena};
    PMK_EACH (finding, findings)
        (settings.json ? add_json : pmk_text_add_finding)(&text, finding);
    if (!settings.json)
        add_totals(&text, &tree, findings);
    if (settings.strict ? findings.count : pmk_findings_count(findings, PMK_ERROR))
        cli->status = PMK_EXIT_FAILURE;
    return pmk_cli_print(&text, error);
}

const struct pmk_command pmk_command_catalog_check = {
    "catalog check", "[OPTION]... PATH...", "Find faults in files of events and metrics", 114, run};
