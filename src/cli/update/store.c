#include "cli/update/store.h"

#include "base/file.h"
#include "base/strings.h"
#include "catalog/places.h"
#include "vendor/folder.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

enum { KEPT = 5, LARGEST_NUMBER = 999'999'999 };

static const char *in(const struct pmk_store *store, const char *name)
{
    return pmk_path_join(store->arena, store->folder, name);
}

static const char *history_path(const struct pmk_store *store, unsigned number, unsigned replaced)
{
    return in(store, pmk_format(store->arena, "history/%u-after-%u.catalog", number, replaced));
}

static int compare_numbers(const void *left, const void *right)
{
    const struct pmk_stored *a = left, *b = right;
    return (a->number > b->number) - (a->number < b->number);
}

struct pmk_store pmk_store_look(struct pmk_arena *arena, const char *folder)
{
    struct pmk_store store = {arena, folder, pmk_path_join(arena, folder, PMK_CATALOG_FILE)};
    struct stat current, status;
    bool has_current = stat(store.current, &current) == 0;
    pmk_strings names;
    struct pmk_error error;
    if (!pmk_folder_list(arena, in(&store, "history"), &names, &error))
        return store;
    PMK_EACH (name, names) {
        pmk_strings parts = pmk_split(arena, *name, "-.");
        uint64_t number, replaced;
        if (parts.count < 3 || !pmk_parse_unsigned(parts.items[0], &number) ||
            !pmk_parse_unsigned(parts.items[2], &replaced) || number > LARGEST_NUMBER)
            continue;
        const char *path = history_path(&store, (unsigned)number, (unsigned)replaced);
        if (pmk_equal(basename(path), *name) && stat(path, &status) == 0)
            *pmk_push(arena, &store.history) = (struct pmk_stored){
                (unsigned)number, (unsigned)replaced, path, status.st_mtime,
                has_current && status.st_dev == current.st_dev && status.st_ino == current.st_ino};
    }
    pmk_sort(store.history, compare_numbers);
    return store;
}

const struct pmk_stored *pmk_store_in_use(const struct pmk_store *store)
{
    PMK_EACH (stored, store->history)
        if (stored->in_use)
            return stored;
    return nullptr;
}

const struct pmk_stored *pmk_store_find(const struct pmk_store *store, unsigned number)
{
    PMK_EACH (stored, store->history)
        if (stored->number == number)
            return stored;
    return nullptr;
}

static bool add_to_history(struct pmk_store *store, const char *file, struct pmk_stored *added,
                           struct pmk_error *error)
{
    *added = (struct pmk_stored){.number = 1};
    PMK_EACH (stored, store->history) {
        added->number = stored->number + 1;
        added->replaced = stored->in_use ? stored->number : added->replaced;
    }
    added->path = history_path(store, added->number, added->replaced);
    if (linkat(AT_FDCWD, file, AT_FDCWD, added->path, AT_SYMLINK_FOLLOW) != 0)
        return pmk_fail(error, errno, "cannot write %s: %m", added->path);
    *store = pmk_store_look(store->arena, store->folder);
    return true;
}

static int remove_one(const char *path, const struct stat *, int, struct FTW *)
{
    remove(path);
    return 0;
}

static void remove_folder(void *path)
{
    nftw(path, remove_one, 16, FTW_DEPTH | FTW_PHYS | FTW_MOUNT);
}

bool pmk_store_open(struct pmk_arena *arena, const char *folder, struct pmk_store *store,
                    struct pmk_error *error)
{
    if (!pmk_folder_make(arena, pmk_path_join(arena, folder, "history"), error))
        return false;
    const char *lock = pmk_path_join(arena, folder, "update.lock");
    int fd = open(lock, O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
    if (fd < 0)
        return pmk_fail(error, errno, "cannot write %s: %m", lock);
    pmk_arena_own_fd(arena, fd);
    if (flock(fd, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK)
        return pmk_fail(error, EBUSY, "another update of %s is running; try again when it ends",
                        folder);
    *store = pmk_store_look(arena, folder);
    char *drafts = pmk_string(arena, in(store, "update.part"));
    remove_folder(drafts);
    pmk_arena_defer(arena, remove_folder, drafts);
    /* One that the user put there by other means is kept like the rest. */
    return pmk_folder_make(arena, drafts, error) &&
           (pmk_store_in_use(store) || !pmk_is_file(store->current) ||
            add_to_history(store, store->current, &(struct pmk_stored){}, error));
}

bool pmk_store_workspace(struct pmk_store *store, const char **path, struct pmk_error *error)
{
    *path = mkdtemp(pmk_string(store->arena, in(store, "update.part/XXXXXX")));
    return *path || pmk_fail(error, errno, "cannot write in %s: %m", store->folder);
}

bool pmk_store_use(struct pmk_store *store, const struct pmk_stored *stored,
                   struct pmk_error *error)
{
    const char *draft = in(store, "update.part/next");
    bool done = stored ? link(stored->path, draft) == 0 && rename(draft, store->current) == 0
                       : unlink(store->current) == 0 || errno == ENOENT;
    if (!done)
        return pmk_fail(error, errno, "cannot replace %s: %m", store->current);
    *store = pmk_store_look(store->arena, store->folder);
    return true;
}

/* On the disk before it has a name that counts, so that a power cut cannot leave half of it. */
static bool write_durably(struct pmk_store *store, const char *path, const struct pmk_text *catalog,
                          struct pmk_error *error)
{
    int fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0444);
    if (fd < 0)
        return pmk_fail(error, errno, "cannot write %s: %m", path);
    pmk_arena_own_fd(store->arena, fd);
    return pmk_file_write(fd, path, catalog->bytes, catalog->length, error) &&
           (fsync(fd) == 0 || pmk_fail(error, errno, "cannot write %s: %m", path));
}

bool pmk_store_add(struct pmk_store *store, const struct pmk_text *catalog, unsigned *number,
                   struct pmk_error *error)
{
    const char *draft = in(store, "update.part/new");
    struct pmk_stored added;
    if (!write_durably(store, draft, catalog, error) ||
        !add_to_history(store, draft, &added, error) || !pmk_store_use(store, &added, error))
        return false;
    PMK_EACH (stored, store->history)
        if (stored->number + KEPT <= added.number && stored->number != added.replaced)
            unlink(stored->path);
    *number = added.number;
    return true;
}
