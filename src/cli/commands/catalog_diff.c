#include "base/strings.h"
#include "cli/catalog_common.h"
#include "cli/knowledge.h"
#include "vendor/diff/diff.h"

struct settings {
    pmk_strings models;
    bool summary, wording, exit_code, json;
};

#define FIELD(name) offsetof(struct settings, name)

static const struct pmk_option options[] = {
    {0, "model", "GLOB", "compare only these models, such as broadwellx or 'arm64/*'",
     PMK_OPTION_STRINGS, FIELD(models)},
    {'s', "summary", nullptr, "print only the summary, which suits a commit message", PMK_OPTION_ON,
     FIELD(summary)},
    {0, "wording", nullptr, "also list what changed only in its words", PMK_OPTION_ON,
     FIELD(wording)},
    {0, "exit-code", nullptr, "exit with 1 if more than words changed", PMK_OPTION_ON,
     FIELD(exit_code)},
    {},
};

static bool has_model(struct pmk_arena *arena, const struct pmk_tree *tree, const char *glob)
{
    PMK_EACH (source, tree->sources)
        PMK_EACH (table, (*source)->tables)
            if (pmk_model_matches((pmk_strings){&glob, 1}, pmk_table_name(arena, *table)))
                return true;
    return false;
}

static void add_json(struct pmk_text *text, const struct pmk_model_diff *model, const char *subject,
                     const struct pmk_change *change)
{
    pmk_text_printf(text, "{\"subject\":\"%s\"", subject);
    pmk_text_add_member(text, "change", pmk_change_kind_name(change->kind));
    pmk_text_add_member(text, "model", model->name ?: model->old_name);
    pmk_text_add_member(text, "name", change->name);
    pmk_text_add_member(text, "pmu", change->pmu);
    pmk_text_add_member(text, "what", change->what);
    pmk_text_add_member(text, "before", change->before);
    pmk_text_add_member(text, "after", change->after);
    pmk_text_add(text, "}\n");
}

static void add_model_json(struct pmk_text *text, const struct pmk_model_diff *model)
{
    if (!model->name || !model->old_name)
        add_json(text, model, "model",
                 &(struct pmk_change){.kind = model->name ? PMK_ADDED : PMK_REMOVED,
                                      .name = model->name ?: model->old_name});
    PMK_EACH (change, model->changes)
        add_json(text, model, pmk_change_subject_name(change->subject), change);
}

static void add_details(struct pmk_text *text, const struct pmk_model_diff *model, bool wording)
{
    size_t listed = 0;
    PMK_EACH (change, model->changes) {
        if (change->kind == PMK_REWORDED && !wording)
            continue;
        if (!listed++) {
            pmk_text_add_char(text, '\n');
            pmk_text_add_line(text, "Changes in %s:", model->name);
        }
        pmk_text_add_difference(text, change);
    }
}

static bool differ_in_meaning(pmk_model_diffs models)
{
    PMK_EACH (model, models) {
        if (!model->name || !model->old_name)
            return true;
        PMK_EACH (change, model->changes)
            if (change->kind != PMK_REWORDED)
                return true;
    }
    return false;
}

static void add_report(struct pmk_text *text, const struct pmk_tree trees[static 2],
                       pmk_model_diffs models, const struct settings *settings)
{
    pmk_text_add_line(
        text, models.count ? "Update definitions from %s to %s" : "No change from %s to %s",
        pmk_tree_title(text->arena, &trees[0]), pmk_tree_title(text->arena, &trees[1]));
    pmk_text_add(text, models.count ? "\n" : "");
    PMK_EACH (model, models)
        pmk_text_add_model_summary(text, model);
    PMK_EACH (model, models)
        if (!settings->summary)
            add_details(text, model, settings->wording);
}

static bool run(struct pmk_cli *cli, struct pmk_error *error)
{
    struct settings settings = {};
    const struct pmk_option_set sets[] = {{"Options", options, &settings},
                                          {"Options", pmk_catalog_format_options, &settings.json},
                                          {}};
    if (!pmk_options_parse(cli, sets, PMK_OPERANDS_ANYWHERE, error))
        return false;
    if (!cli->arguments[0] || !cli->arguments[1] || cli->arguments[2])
        return pmk_fail_usage(cli, error, "name two trees or catalogs: the old, then the new");
    struct pmk_tree trees[2] = {{cli->arena}, {cli->arena}};
    for (size_t i = 0; i < PMK_COUNT(trees); i++) {
        if (!pmk_catalog_read_paths(&trees[i], (char *[]){cli->arguments[i], nullptr}, error))
            return false;
        pmk_knowledge_tell_problems(cli, &trees[i], PMK_ERROR);
    }
    PMK_EACH (glob, settings.models)
        if (!has_model(cli->arena, &trees[0], *glob) && !has_model(cli->arena, &trees[1], *glob))
            return pmk_fail_usage(cli, error, "--model: neither side has a model %s", *glob);
    pmk_model_diffs models = pmk_tree_diff(cli->arena, &trees[0], &trees[1], settings.models);
    struct pmk_text text = {cli->arena};
    if (!settings.json)
        add_report(&text, trees, models, &settings);
    PMK_EACH (model, models)
        if (settings.json)
            add_model_json(&text, model);
    if (settings.exit_code && differ_in_meaning(models))
        cli->status = PMK_EXIT_FAILURE;
    if (!pmk_cli_print(&text, error))
        return false;
    return !(pmk_tree_errors(&trees[0]) + pmk_tree_errors(&trees[1])) ||
           pmk_fail(error, EINVAL,
                    "entries that could not be read were left out of the comparison");
}

const struct pmk_command pmk_command_catalog_diff = {
    "catalog diff", "[OPTION]... OLD NEW", "Compare two trees or catalogs by meaning", 115, run};
