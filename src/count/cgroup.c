#include "count/cgroup.h"

#include "base/directory.h"
#include "base/map.h"
#include "base/regex.h"
#include "base/strings.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/magic.h>
#include <mntent.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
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

/* Not with fts, whose glibc version crashes or leaves folders out when memory is short. */
static bool list_all(struct pmk_arena *arena, const char *root, pmk_strings *names,
                     struct pmk_error *error)
{
    struct stat top, status;
    if (stat(root, &top) != 0)
        return pmk_fail(error, errno, "cannot read %s: %m", root);
    *pmk_push(arena, names) = "/";
    for (size_t i = 0; i < names->count; i++) {
        PMK_SCRATCH(scratch, arena);
        const char *parent = i ? pmk_format(scratch, "%s/", names->items[i]) : "";
        const char *folder = pmk_format(scratch, "%s/%s", root, parent);
        pmk_strings entries = {};
        struct pmk_error why;
        if (!pmk_directory_read(scratch, folder, PMK_SUBDIRECTORIES, &entries, &why) &&
            why.code != ENOENT && why.code != EACCES)
            return pmk_fail(error, why.code, "%s", why.message);
        PMK_EACH (entry, entries)
            if (lstat(pmk_format(scratch, "%s%s", folder, *entry), &status) == 0 &&
                status.st_dev == top.st_dev)
                *pmk_push(arena, names) = pmk_format(arena, "%s%s", parent, *entry);
    }
    pmk_sort(*names, pmk_compare_names);
    return true;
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
    if (pmk_regex_compile(expression, pmk_format(scratch, "^(%s)", pattern), REG_NOSUB) != 0)
        return pmk_fail(error, EINVAL, "'%s' is neither a cgroup nor a regular expression",
                        pattern);
    pmk_arena_defer(scratch, free_expression, expression);
    size_t before = names->count;
    PMK_EACH (name, all) {
        int status = pmk_regex_search(expression, *name, nullptr);
        if (status == REG_ESPACE)
            pmk_out_of_memory();
        if (status == 0)
            *pmk_push(arena, names) = *name;
    }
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
        if (!all.count && !list_all(arena, root, &all, error))
            return false;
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
