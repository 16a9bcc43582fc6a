#include "base/strings.h"
#include "catalog/places.h"
#include "cli/catalog_common.h"
#include "cli/knowledge.h"
#include "cli/update/source.h"
#include "vendor/diff/diff.h"
#include "vendor/sources.h"

#include <sys/auxv.h>

enum { MODELS_SHOWN = 8, FINDINGS_SHOWN = 5 };

struct settings {
    const char *revision, *folder, *rollback;
    bool add, force, dry_run;
};

#define FIELD(name) offsetof(struct settings, name)

static const struct pmk_option options[] = {
    {'r', "revision", "REV", "take this branch, tag or commit of a git repository",
     PMK_OPTION_STRING, FIELD(revision)},
    {0, "add", nullptr, "lay the source over the catalog in use, in place of replacing it",
     PMK_OPTION_ON, FIELD(add)},
    {'n', "dry-run", nullptr, "show what would change, and change nothing", PMK_OPTION_ON,
     FIELD(dry_run)},
    {'f', "force", nullptr, "go on although some entries cannot be read", PMK_OPTION_ON,
     FIELD(force)},
    {0, "rollback", "[=NUMBER]",
     "go back to the catalog before this one, or to one that 'pmukit catalog info' lists; 0 is the "
     "one that came with pmukit",
     PMK_OPTION_STRING, FIELD(rollback)},
    {0, "into", "DIR", "keep the catalogs here, and not in ~/.local/share/pmukit",
     PMK_OPTION_STRING, FIELD(folder)},
    {},
};

struct update {
    struct pmk_cli *cli;
    struct settings settings;
    struct pmk_store store;
    struct pmk_catalog *old_catalog; /* null if there is none that can be read */
    struct pmk_tree old, new;
};

static bool read_catalog(struct pmk_tree *tree, const char *path, struct pmk_catalog **catalog,
                         struct pmk_error *error)
{
    bool opened = path ? pmk_catalog_map(tree->arena, path, catalog, error)
                       : pmk_catalog_locate_installed(tree->arena, catalog, error);
    return opened && (!*catalog || pmk_tree_add_catalog(tree, *catalog, error));
}

/* A damaged one is the very thing that an update mends, unless the update is to build on it. */
static bool read_old(struct update *update, struct pmk_error *error)
{
    const struct pmk_stored *in_use = pmk_store_in_use(&update->store);
    if (read_catalog(&update->old, in_use ? update->store.current : nullptr, &update->old_catalog,
                     error))
        return true;
    update->old = (struct pmk_tree){update->cli->arena};
    update->old_catalog = nullptr;
    return !update->settings.add;
}

/* The name of the model that the tree has for this CPU; null if it has none. */
static const char *own_model(const struct pmk_tree *tree)
{
    const struct pmk_table *table = pmk_tree_table_for(tree, pmk_machine_live(tree->arena));
    return table ? pmk_table_name(tree->arena, table) : nullptr;
}

static bool show_changes(struct update *update, struct pmk_error *error)
{
    struct pmk_arena *arena = update->cli->arena;
    struct pmk_text text = {arena};
    pmk_model_diffs models = pmk_tree_diff(arena, &update->old, &update->new, (pmk_strings){});
    pmk_text_add_line(
        &text, "From %s to %s: %s",
        update->old.sources.count ? pmk_tree_title(arena, &update->old) : "nothing",
        update->new.sources.count ? pmk_tree_title(arena, &update->new) : "nothing",
        models.count ? pmk_format(arena, "%s changed", pmk_counted(arena, models.count, "model"))
                     : "no definition changed");
    const char *own = own_model(&update->new);
    size_t shown = 0;
    PMK_EACH (model, models)
        if (own && pmk_equal(model->name, own) && ++shown)
            pmk_text_add_model_summary(&text, model);
    PMK_EACH (model, models)
        if (!(own && pmk_equal(model->name, own)) && shown++ < MODELS_SHOWN)
            pmk_text_add_model_summary(&text, model);
    if (shown > MODELS_SHOWN)
        pmk_text_add_line(&text, "and %zu more; 'pmukit catalog diff' compares any two in full",
                          shown - MODELS_SHOWN);
    if (!own && own_model(&update->old))
        pmk_text_add_line(&text,
                          "This CPU's events, %s, are not among the new ones; --add keeps them",
                          own_model(&update->old));
    return pmk_cli_print(&text, error);
}

/* Vendors' files always have some faults, so only those that lose entries stop an update. */
static bool check_new(struct update *update, struct pmk_error *error)
{
    struct pmk_cli *cli = update->cli;
    pmk_knowledge_tell_problems(cli, &update->new, PMK_ERROR);
    if (pmk_tree_errors(&update->new) && !update->settings.force)
        return pmk_fail(error, EINVAL,
                        "the catalog was not changed; mend that, or give --force to do without it");
    size_t definitions = 0;
    PMK_EACH (source, update->new.sources)
        definitions += pmk_source_census(*source).events + pmk_source_census(*source).metrics;
    if (!definitions)
        return pmk_fail(error, EINVAL,
                        "there are no events or metrics, so the catalog was not changed");
    pmk_cli_tell(cli, "checking it");
    pmk_findings findings = pmk_tree_check(
        &update->new, &(struct pmk_check_options){.corrected = true, .background = &update->old});
    struct pmk_text text = {cli->arena};
    const char *own = own_model(&update->new);
    size_t errors = pmk_findings_count(findings, PMK_ERROR), shown = 0;
    pmk_text_add_line(&text, "The check finds %s and %s that pmukit does not correct%s",
                      pmk_counted(cli->arena, errors, "error"),
                      pmk_counted(cli->arena, findings.count - errors, "warning"),
                      findings.count ? ";" : "");
    pmk_text_add(&text, findings.count ? "'pmukit catalog check --corrected' lists them\n" : "");
    PMK_EACH (finding, findings)
        if (finding->problem.severity == PMK_ERROR &&
            !strstr("key duplicate ascii", finding->kind) &&
            (errors <= FINDINGS_SHOWN || (own && pmk_equal(finding->model, own))) &&
            shown++ < FINDINGS_SHOWN)
            pmk_text_add_finding(&text, finding);
    return pmk_cli_print(&text, error);
}

/* What came from the same place before is replaced. */
static void lay_over_old(struct update *update)
{
    typeof(update->new.sources) added = update->new.sources;
    const char *from = pmk_attribute(added.items[0]->details, "From");
    update->new.sources = (typeof(added)){};
    PMK_EACH (source, update->old.sources)
        if (!pmk_equal(pmk_attribute((*source)->details, "From"), from))
            *pmk_push(update->cli->arena, &update->new.sources) = *source;
    PMK_EACH (source, added)
        *pmk_push(update->cli->arena, &update->new.sources) = *source;
}

static bool tell_outcome(struct update *update, const char *outcome, struct pmk_error *error)
{
    struct pmk_text text = {update->cli->arena};
    pmk_text_add_line(&text, "%s", outcome);
    const char *chosen = secure_getenv("PMUKIT_CATALOG");
    if (chosen && *chosen)
        pmk_text_add_line(&text, "While PMUKIT_CATALOG is set, %s is used instead", chosen);
    return pmk_cli_print(&text, error);
}

static bool renew(struct update *update, const char *source, struct pmk_error *error)
{
    struct pmk_arena *arena = update->cli->arena;
    if (!pmk_update_read(update->cli, &update->store, source, update->settings.revision,
                         &update->new, error))
        return false;
    pmk_tree_compile(&update->new);
    if (!check_new(update, error))
        return false;
    if (update->settings.add)
        lay_over_old(update);
    struct pmk_text catalog = {arena};
    if (!pmk_tree_write(&update->new, &catalog, error) || !show_changes(update, error))
        return false;
    const struct pmk_catalog *old = update->old_catalog;
    if (old && old->size == catalog.length && memcmp(old->bytes, catalog.bytes, old->size) == 0)
        return tell_outcome(update, "The catalog is up to date", error);
    if (update->settings.dry_run)
        return true;
    unsigned number;
    if (!pmk_store_add(&update->store, &catalog, &number, error))
        return false;
    return tell_outcome(
        update,
        pmk_format(arena, "Catalog %u is now %s; 'pmukit catalog update --rollback' undoes this",
                   number, update->store.current),
        error);
}

static bool roll_back(struct update *update, struct pmk_error *error)
{
    const struct pmk_stored *in_use = pmk_store_in_use(&update->store);
    const char *given = update->settings.rollback;
    uint64_t number = in_use ? in_use->replaced : 0;
    if (!*given && !in_use)
        return pmk_fail(error, ENOENT, "there is no update to undo");
    if (*given && (!pmk_parse_unsigned(given, &number) || number > UINT32_MAX))
        return pmk_fail_usage(update->cli, error, "--rollback: '%s' is not a catalog's number",
                              given);
    const struct pmk_stored *wanted = pmk_store_find(&update->store, (unsigned)number);
    if (number && !wanted)
        return pmk_fail(error, ENOENT,
                        "catalog %u is not kept; 'pmukit catalog info' lists those that are",
                        (unsigned)number);
    struct pmk_catalog *catalog;
    if (!read_catalog(&update->new, wanted ? wanted->path : nullptr, &catalog, error) ||
        !show_changes(update, error))
        return false;
    if (update->settings.dry_run)
        return true;
    return pmk_store_use(&update->store, wanted, error) &&
           tell_outcome(update,
                        wanted ? pmk_format(update->cli->arena, "Catalog %u is in use again",
                                            (unsigned)number)
                               : "No updated catalog is in use now",
                        error);
}

static bool run(struct pmk_cli *cli, struct pmk_error *error)
{
    struct update update = {cli, .old = {cli->arena}, .new = {cli->arena}};
    const struct settings *settings = &update.settings;
    const struct pmk_option_set sets[] = {{"Options", options, &update.settings}, {}};
    if (!pmk_options_parse(cli, sets, PMK_OPERANDS_ANYWHERE, error))
        return false;
    const char *source = cli->arguments[0];
    if (source && cli->arguments[1])
        return pmk_fail_usage(cli, error, "name one source; --add lays another over it afterwards");
    if (settings->rollback && (source || settings->revision || settings->add))
        return pmk_fail_usage(cli, error,
                              "--rollback takes no source; write a number as --rollback=NUMBER");
    if (settings->revision && !source)
        return pmk_fail_usage(cli, error, "--revision needs a git repository to take it from");
    if (getauxval(AT_SECURE))
        return pmk_fail(
            error, EPERM,
            "this pmukit has raised privileges, which are for counting; update with a plain "
            "copy of it, and --into the folder of its catalog");
    const char *folder = settings->folder ?: pmk_user_data_folder(cli->arena);
    if (!folder)
        return pmk_fail(error, ENOENT, "HOME is not set; give --into DIR");
    return pmk_store_open(cli->arena, folder, &update.store, error) && read_old(&update, error) &&
           (settings->rollback ? roll_back(&update, error) : renew(&update, source, error));
}

const struct pmk_command pmk_command_catalog_update = {
    "catalog update", "[OPTION]... [FOLDER|ARCHIVE|GIT_URL]",
    "Replace the catalog with newer event definitions, or go back", 111, run};
