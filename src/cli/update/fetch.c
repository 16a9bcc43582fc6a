/* Sources that another program fetches. */
#include "cli/update/fetch.h"

#include "base/strings.h"
#include "cli/update/process.h"
#include "vendor/folder.h"

#include <errno.h>
#include <unistd.h>

#define GIT(...) ((const char *const[]){"git", "-C", folder, __VA_ARGS__, nullptr})

bool pmk_is_repository(struct pmk_arena *arena, const char *source)
{
    if (access(source, F_OK) != 0)
        return source[strcspn(source, ":/")] == ':';
    return pmk_is_file(pmk_path_join(arena, source, "HEAD")) &&
           pmk_is_folder(pmk_path_join(arena, source, "objects"));
}

/* A server knows names and whole commit numbers. The rest takes the history to work out. */
static bool needs_history(const char *revision)
{
    size_t digits = strspn(revision, "0123456789abcdef");
    return strpbrk(revision, "~^") || (!revision[digits] && digits >= 4 && digits < 40);
}

static bool fetch_commit(struct pmk_arena *arena, const char *revision, const char *folder,
                         struct pmk_text *commit, struct pmk_error *error)
{
    const char *progress = isatty(STDERR_FILENO) ? "--progress" : "--quiet";
    bool whole = needs_history(revision);
    if (!pmk_process_run(whole ? GIT("fetch", progress, "--filter=tree:0", "--update-head-ok",
                                     "origin", "+HEAD:refs/heads/origin-head",
                                     "+refs/heads/*:refs/heads/*", "+refs/tags/*:refs/tags/*")
                               : GIT("fetch", progress, "--filter=blob:none", "--depth=1",
                                     "--no-tags", "origin", revision),
                         nullptr, error))
        return false;
    const char *wanted = pmk_format(arena, "%s^{commit}", whole ? revision : "FETCH_HEAD");
    return pmk_process_run(GIT("rev-parse", "--verify", "--quiet", wanted), commit, error) ||
           pmk_fail(error, ENOENT, "there is no revision %s", revision);
}

bool pmk_fetch_repository(struct pmk_arena *arena, const char *url, const char *revision,
                          const char *folder, const char **commit, struct pmk_error *error)
{
    revision = revision ?: "HEAD";
    if (!*revision || strchr("-+", *revision) || strpbrk(revision, ":*"))
        return pmk_fail(error, EINVAL, "'%s' is not a revision", revision);
    if (pmk_is_folder(url))
        url = pmk_format(arena, "file://%s", pmk_real_path(arena, url));
    struct pmk_text id = {arena};
    if (!pmk_process_run(GIT("init", "--quiet", "--template=", "--initial-branch=origin-head"),
                         nullptr, error) ||
        !pmk_process_run(GIT("remote", "add", "--", "origin", url), nullptr, error) ||
        !pmk_process_run(GIT("sparse-checkout", "set", "--no-cone", "/Makefile", "*.[cC][sS][vV]",
                             "*.[jJ][sS][oO][nN]"),
                         nullptr, error) ||
        !fetch_commit(arena, revision, folder, &id, error))
        return false;
    *commit = pmk_text_string(&id);
    return pmk_process_run(GIT("checkout", "--quiet", "--detach", *commit), nullptr, error);
}

bool pmk_fetch_package(struct pmk_arena *arena, const char **tree, struct pmk_error *error)
{
    /* The build's own script, so that the one executable is enough. */
    static const char script[] = {
#embed "../../../scripts/kernel-tree"
        , 0};
    struct pmk_text path = {arena};
    const char *const words[] = {"bash", "-c", script, "kernel-tree", "--refresh", nullptr};
    if (!pmk_process_run(words, &path, error))
        return pmk_fail(error, error->code,
                        "cannot get the distribution's linux-source package; name a Linux tree, "
                        "an archive of one or a git URL instead");
    *tree = pmk_text_string(&path);
    return true;
}
