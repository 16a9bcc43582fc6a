#include "base/escape.h"
#include "base/strings.h"
#include "cli/knowledge.h"
#include "vendor/convert/convert.h"

struct settings {
    pmk_strings models;
    bool keep_going;
};

static const struct pmk_option options[] = {
    {'m', "model", "NAME,...", "convert only these, such as broadwellx, BDX or neoverse-v2",
     PMK_OPTION_STRINGS, offsetof(struct settings, models)},
    {'k', "keep-going", nullptr, "write the tree even if an entry or a file has to be left out",
     PMK_OPTION_ON, offsetof(struct settings, keep_going)},
    {},
};

static void add_summary(const struct pmk_source *source, struct pmk_text *text)
{
    PMK_EACH (table, source->tables) {
        const char *name = basename((*table)->model);
        pmk_text_printf(text, "%s/%s: %zu events and %zu metrics (", (*table)->architecture,
                        (*table)->model, (*table)->events.count, (*table)->metrics.count);
        pmk_text_add_printable(text, pmk_attribute(source->details, name) ?: "");
        pmk_text_add(text, ")\n");
    }
}

static bool run(struct pmk_cli *cli, struct pmk_error *error)
{
    struct settings settings = {};
    const struct pmk_option_set sets[] = {{"Options", options, &settings}, {}};
    if (!pmk_options_parse(cli, sets, PMK_OPERANDS_ANYWHERE, error))
        return false;
    if (!cli->arguments[0] || !cli->arguments[1] || cli->arguments[2])
        return pmk_fail_usage(cli, error,
                              "name a source and a folder to write, as in: "
                              "pmukit catalog convert perfmon converted");
    const char *source = cli->arguments[0], *folder = cli->arguments[1];
    struct pmk_conversion conversion = {
        pmk_split(cli->arena, pmk_join(cli->arena, settings.models, ","), ",")};
    if (settings.models.count && !conversion.wanted.count)
        return pmk_fail_usage(cli, error, "--model needs a model's name");
    struct pmk_tree tree = {cli->arena};
    if (!pmk_convert(&tree, source, &conversion, error))
        return false;
    pmk_tree_compile(&tree); /* to find what perf's format cannot say */
    pmk_knowledge_tell_problems(cli, &tree, PMK_WARNING);
    bool complete = !pmk_tree_errors(&tree);
    if (!complete && !settings.keep_going)
        return pmk_fail(error, EINVAL, "nothing was written; --keep-going converts the rest");
    if (!pmk_convert_write(&tree, folder, error))
        return false;
    struct pmk_text text = {cli->arena};
    add_summary(tree.sources.items[0], &text);
    if (conversion.absent.count)
        pmk_text_printf(&text, "In the map, but not in the source: %s\n",
                        pmk_join(cli->arena, conversion.absent, ", "));
    return pmk_cli_print(&text, error) &&
           (complete || pmk_fail(error, EINVAL, "what had errors was left out"));
}

const struct pmk_command pmk_command_catalog_convert = {
    "catalog convert", "[OPTION]... SOURCE OUT",
    "Convert Intel's or Arm's own event files to the kernel's layout", 114, run};
