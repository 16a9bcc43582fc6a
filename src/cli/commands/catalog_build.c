#include "base/file.h"
#include "base/strings.h"
#include "cli/knowledge.h"
#include "vendor/sources.h"

struct settings {
    const char *output;
    bool strict;
};

static const struct pmk_option options[] = {
    {'o', "output", "FILE", "write the catalog here", PMK_OPTION_STRING,
     offsetof(struct settings, output)},
    {0, "strict", nullptr, "write nothing if any entry has to be left out", PMK_OPTION_ON,
     offsetof(struct settings, strict)},
    {},
};

static void warn_of_unused_records(struct pmk_tree *tree, const struct pmk_source *source)
{
    PMK_EACH (table, source->tables)
        PMK_EACH (record, (*table)->records)
            if (record->entry && !pmk_record_is_vendors(record->record.kind))
                pmk_tree_report(tree, PMK_WARNING, record->entry->place, record->record.name,
                                "a '%s' record takes effect only through --definitions",
                                record->record.kind);
}

static bool run(struct pmk_cli *cli, struct pmk_error *error)
{
    struct settings settings = {};
    const struct pmk_option_set sets[] = {{"Options", options, &settings}, {}};
    if (!pmk_options_parse(cli, sets, PMK_OPERANDS_ANYWHERE, error))
        return false;
    if (!cli->arguments[0] || !settings.output)
        return pmk_fail_usage(cli, error,
                              "name a source and an output, as in: "
                              "pmukit catalog build LINUX_TREE -o pmukit.catalog");
    struct pmk_tree tree = {cli->arena};
    for (char **path = cli->arguments; *path; path++)
        if (!pmk_tree_add_path(&tree, *path, error))
            return false;
    pmk_tree_compile(&tree);
    size_t events = 0, metrics = 0, errors = pmk_tree_errors(&tree);
    PMK_EACH (source, tree.sources) {
        warn_of_unused_records(&tree, *source);
        events += pmk_source_census(*source).events;
        metrics += pmk_source_census(*source).metrics;
    }
    pmk_knowledge_tell_problems(cli, &tree, PMK_WARNING);
    if (events + metrics == 0 || (errors && settings.strict))
        return pmk_fail(error, EINVAL, "%s, so %s was not written",
                        errors ? "there were errors" : "there are no events or metrics",
                        settings.output);
    struct pmk_text catalog = {cli->arena};
    if (!pmk_tree_write(&tree, &catalog, error) ||
        !pmk_file_replace(settings.output, catalog.bytes, catalog.length, error))
        return false;
    pmk_cli_tell(cli, pmk_format(cli->arena, "wrote %zu events and %zu metrics to %s (%zu bytes)%s",
                                 events, metrics, settings.output, catalog.length,
                                 errors ? ", without what had errors" : ""));
    return true;
}

const struct pmk_command pmk_command_catalog_build = {
    "catalog build", "SOURCE... -o FILE", "Compile vendors' event files into a catalog", 112, run};
