#include "cli/knowledge.h"

#include "catalog/places.h"
#include "vendor/folder.h"

#define FIELD(name) offsetof(struct pmk_knowledge_options, name)

const struct pmk_option pmk_definition_options[] = {
    {0, "catalog", "FILE", "use this compiled catalog of vendors' events", PMK_OPTION_STRING,
     FIELD(catalog)},
    {0, "definitions", "DIR", "also use the events, metrics and groups in this folder",
     PMK_OPTION_STRINGS, FIELD(definitions)},
    {},
};

const struct pmk_option pmk_machine_options[] = {
    {0, "machine", "FILE", "use a described machine in place of this one", PMK_OPTION_STRING,
     FIELD(machine)},
    {},
};

void pmk_knowledge_tell_problems(struct pmk_cli *cli, const struct pmk_tree *tree,
                                 enum pmk_severity least)
{
    PMK_EACH (problem, tree->problems)
        if (problem->severity >= least)
            pmk_cli_tell(cli, pmk_problem_message(tree->arena, problem));
}

bool pmk_knowledge_add_users(struct pmk_cli *cli, pmk_strings paths,
                             struct pmk_definitions *definitions, struct pmk_error *error)
{
    const char *usual = pmk_user_config_folder(cli->arena);
    bool has_usual = usual && pmk_is_folder(usual);
    if (!has_usual && !paths.count)
        return true;
    PMK_SCRATCH(scratch, cli->arena);
    struct pmk_tree tree = {scratch};
    if (has_usual && !pmk_tree_read(&tree, usual, PMK_LAYER_USER, error))
        return false;
    PMK_EACH (path, paths) {
        size_t problems = tree.problems.count;
        if (!pmk_tree_read(&tree, *path, PMK_LAYER_USER, error))
            return pmk_fail_usage(cli, error, "--definitions: %s", error->message);
        if (!tree.sources.items[tree.sources.count - 1]->tables.count &&
            tree.problems.count == problems)
            return pmk_fail_usage(cli, error, "--definitions: %s holds no .json file", *path);
    }
    pmk_tree_compile(&tree);
    pmk_knowledge_tell_problems(cli, &tree, PMK_WARNING);
    struct pmk_text catalog = {cli->arena};
    return pmk_tree_write(&tree, &catalog, error) &&
           pmk_definitions_add(definitions, catalog.bytes, catalog.length, error);
}

bool pmk_knowledge_load(struct pmk_cli *cli, const struct pmk_knowledge_options *options,
                        struct pmk_resolver *resolver, struct pmk_error *error)
{
    resolver->arena = cli->arena;
    if (!resolver->machine && !options->machine)
        resolver->machine = pmk_machine_live(cli->arena);
    if (!resolver->machine &&
        !pmk_machine_load(cli->arena, options->machine, &resolver->machine, error))
        return false;
    resolver->definitions = pmk_definitions_new(cli->arena, resolver->machine, options->catalog);
    return pmk_knowledge_add_users(cli, options->definitions, resolver->definitions, error);
}
