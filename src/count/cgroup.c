#include "count/cgroup.h"

#include "base/map.h"
#include "base/strings.h"

#include <errno.h>
#include <fcntl.h>
#include <fts.h>
#include <linux/magic.h>
#include <mntent.h>
#include <regex.h>
#include <stdio.h>
#include <string.h>
#include <sys/vfs.h>
#include <unistd.h>

/* The perf_event controller is on the unified hierarchy unless an old-style one has taken it. */
static bool find_root(struct pmk_arena *arena, const char **root, struct pmk_error *error)
{
    struct statfs filesystem;
    *root = "/sys/fs/cgroup";
    if (statfs(*root, &filesystem) == 0 && filesystem.f_type == CGROUP2_SUPER_MAGIC)
        return true;
    FILE *mounts = setmntent("/proc/self/mounts", "re");
    if (!mounts)
        return pmk_fail(error, errno, "cannot read /proc/self/mounts: %m");
    char line[4096], found[sizeof line] = "";
    for (struct mntent mount; getmntent_r(mounts, &mount, line, sizeof line);)
        if ((pmk_equal(mount.mnt_type, "cgroup") && hasmntopt(&mount, "perf_event")) ||
            (pmk_equal(mount.mnt_type, "cgroup2") && !*found))
            snprintf(found, sizeof found, "%s", mount.mnt_dir);
    endmntent(mounts);
    *root = pmk_string(arena, found);
    return *found || pmk_fail(error, ENOENT, "no cgroup file system is mounted");
}

bool pmk_cgroup_open(struct pmk_arena *arena, const char *name, int *fd, struct pmk_error *error)
{
    const char *root;
    if (!find_root(arena, &root, error))
        return false;
    *fd = open(pmk_format(arena, "%s/%s", root, name), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (*fd < 0 && errno == ENOENT)
        return pmk_fail(error, EINVAL, "there is no cgroup '%s' under %s", name, root);
    if (*fd < 0)
        return pmk_fail(error, errno, "cannot open the cgroup '%s' under %s: %m", name, root);
    pmk_arena_own_fd(arena, *fd);
    return true;
}

static void close_walk(void *walk)
{
    fts_close(walk);
}

static pmk_strings list_all(struct pmk_arena *arena, const char *root)
{
    PMK_SCRATCH(scratch, arena);
    pmk_strings names = {};
    char *roots[] = {pmk_string(scratch, root), nullptr};
    FTS *walk = fts_open(roots, FTS_PHYSICAL | FTS_NOCHDIR | FTS_NOSTAT | FTS_XDEV, nullptr);
    if (!walk)
        pmk_out_of_memory();
    pmk_arena_defer(scratch, close_walk, walk);
    for (const FTSENT *entry; (entry = fts_read(walk));)
        if (entry->fts_info == FTS_D)
            *pmk_push(arena, &names) =
                entry->fts_level ? pmk_string(arena, entry->fts_path + strlen(root) + 1) : "/";
    pmk_sort(names, pmk_compare_names);
    return names;
}

static void free_expression(void *expression)
{
    regfree(expression);
}

static bool add_matches(struct pmk_arena *arena, const char *pattern, pmk_strings all,
                        pmk_strings *names, struct pmk_error *error)
{
    PMK_SCRATCH(scratch, arena);
    regex_t *expression = pmk_new(scratch, regex_t);
    if (regcomp(expression, pmk_format(scratch, "^(%s)", pattern), REG_EXTENDED | REG_NOSUB) != 0)
        return pmk_fail(error, EINVAL, "'%s' is neither a cgroup nor a regular expression",
                        pattern);
    pmk_arena_defer(scratch, free_expression, expression);
    size_t before = names->count;
    PMK_EACH (name, all)
        if (regexec(expression, *name, 0, nullptr, 0) == 0)
            *pmk_push(arena, names) = *name;
    return names->count > before || pmk_fail(error, EINVAL, "no cgroup matches '%s'", pattern);
}

bool pmk_cgroups_match(struct pmk_arena *arena, const char *list, pmk_strings *names,
                       struct pmk_error *error)
{
    const char *root;
    if (!find_root(arena, &root, error))
        return false;
    pmk_strings patterns = pmk_split(arena, list, ","), all = {}, found = {};
    PMK_EACH (pattern, patterns) {
        if (!strpbrk(*pattern, "{}[]()|*+?^$") ||
            access(pmk_format(arena, "%s/%s", root, *pattern), F_OK) == 0) {
            *pmk_push(arena, &found) = *pattern;
            continue;
        }
        if (!all.count)
            all = list_all(arena, root);
        if (!add_matches(arena, *pattern, all, &found, error))
            return false;
    }
    struct pmk_map seen = {arena};
    *names = (pmk_strings){};
    PMK_EACH (name, found) {
        bool is_new;
        pmk_map_put(&seen, *name, strlen(*name), &is_new);
        if (is_new)
            *pmk_push(arena, names) = *name;
    }
    return names->count || pmk_fail(error, EINVAL, "the list of cgroups is empty");
}
