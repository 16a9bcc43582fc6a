#include "cli/update/source.h"

#include "base/strings.h"
#include "cli/update/fetch.h"
#include "vendor/folder.h"
#include "vendor/sources.h"

struct fetched {
    const char *path;      /* to read */
    const char *workspace; /* null if it is read where it lies */
    const char *from, *commit;
};

/* A URL can hold a password, and the catalog is no place for one. */
static const char *without_credentials(struct pmk_arena *arena, const char *url)
{
    const char *scheme = strstr(url, "://"), *host = scheme ? scheme + strlen("://") : nullptr;
    const char *at = host ? memrchr(host, '@', strcspn(host, "/")) : nullptr;
    return at ? pmk_format(arena, "%.*s%s", (int)(host - url), url, at + 1) : url;
}

static bool is_archive(const char *path)
{
    PMK_SCRATCH(scratch, nullptr);
    struct pmk_catalog *catalog;
    struct pmk_error error;
    return pmk_is_file(path) && !pmk_equal_any_case(strrchr(path, '.'), ".json") &&
           !pmk_ends_with(path, ".catalog") && !pmk_catalog_map(scratch, path, &catalog, &error);
}

static bool fetch(struct pmk_cli *cli, struct pmk_store *store, const char *source,
                  const char *revision, struct fetched *fetched, struct pmk_error *error)
{
    struct pmk_arena *arena = cli->arena;
    if (!source) {
        pmk_cli_tell(cli, "asking apt for the newest linux-source package");
        fetched->from = "the distribution's linux-source package";
        return pmk_fetch_package(arena, &fetched->path, error);
    }
    fetched->path = source;
    fetched->from = without_credentials(arena, pmk_real_path(arena, source));
    bool is_git = revision || pmk_is_repository(arena, source);
    if (!is_git && !is_archive(source))
        return true;
    if (!pmk_store_workspace(store, &fetched->workspace, error))
        return false;
    fetched->path = fetched->workspace;
    pmk_cli_tell(cli, pmk_format(arena, "%s %s", is_git ? "fetching" : "unpacking", fetched->from));
    if (!is_git)
        return pmk_fetch_archive(arena, source, fetched->workspace, &fetched->path, error);
    return pmk_fetch_repository(arena, source, revision, fetched->workspace, &fetched->commit,
                                error) ||
           pmk_fail_at(error, "cannot fetch %s", fetched->from);
}

/* The workspace is gone by the time that anyone reads a message. */
static void rename_place(const struct fetched *fetched, struct pmk_place *place)
{
    if (fetched->workspace && pmk_starts_with(place->file, fetched->workspace))
        place->file +=
            strlen(fetched->workspace) + (place->file[strlen(fetched->workspace)] == '/');
}

static void note_origin(struct pmk_arena *arena, const struct fetched *fetched,
                        struct pmk_source *source)
{
    if (pmk_starts_with(source->name, fetched->path))
        source->name = fetched->from;
    if (fetched->commit) {
        source->name = pmk_format(arena, "%s at %.12s", source->name, fetched->commit);
        pmk_attributes_add(arena, &source->details, "Commit", fetched->commit);
    }
    if (!pmk_attribute(source->details, "From"))
        pmk_attributes_add(arena, &source->details, "From", fetched->from);
    PMK_EACH (row, source->rows)
        rename_place(fetched, &row->place);
    PMK_EACH (table, source->tables)
        PMK_EACH (entry, (*table)->entries)
            rename_place(fetched, &entry->place);
}

bool pmk_update_read(struct pmk_cli *cli, struct pmk_store *store, const char *source,
                     const char *revision, struct pmk_tree *tree, struct pmk_error *error)
{
    struct fetched fetched = {};
    if (!fetch(cli, store, source, revision, &fetched, error))
        return false;
    pmk_cli_tell(cli, "building the catalog");
    if (!pmk_tree_add_path(tree, fetched.path, error))
        return fetched.workspace && error->code == ENOENT
                   ? pmk_fail(error, ENOENT, "%s holds no JSON files of events or metrics",
                              fetched.from)
                   : false;
    PMK_EACH (added, tree->sources)
        note_origin(cli->arena, &fetched, *added);
    PMK_EACH (problem, tree->problems)
        rename_place(&fetched, &problem->place);
    return true;
}
