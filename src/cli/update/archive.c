/* Unpacks an archive. Only plain files and folders are ever made, under names with no "..", so no
 * entry can lead another out of the folder; a link becomes a second name of a file inside. */
#include "base/file.h"
#include "base/strings.h"
#include "cli/library.h"
#include "cli/update/fetch.h"
#include "vendor/folder.h"
#include "vendor/json_file.h"

#include <archive.h>
#include <archive_entry.h>
#include <errno.h>
#include <unistd.h>

enum { MOST_FILES = 100'000, MOST_BYTES = 1 << 30, MOST_LINKS_IN_A_ROW = 8, BLOCK = 1 << 16 };

// clang-format off
#define CALLS(X)                                                                                   \
    X(archive_read_new) X(archive_read_free) X(archive_read_support_filter_all)                    \
    X(archive_read_support_format_tar) X(archive_read_support_format_zip)                          \
    X(archive_read_open_filename) X(archive_read_next_header) X(archive_read_data)                 \
    X(archive_error_string) X(archive_entry_pathname) X(archive_entry_filetype)                    \
    X(archive_entry_symlink) X(archive_entry_hardlink) X(archive_entry_size)
// clang-format on
PMK_LIBRARY(library, CALLS);

struct link {
    const char *path, *target;
};

struct unpacking {
    struct pmk_arena *arena;
    struct archive *archive;
    const char *folder;
    struct pmk_text content;
    PMK_LIST(struct link) links;
    size_t files, bytes;
};

static void release(void *archive)
{
    library.calls.archive_read_free(archive);
}

static bool fail_to_read(struct unpacking *unpacking, struct pmk_error *error)
{
    return pmk_fail(error, EBADMSG, "not a sound tar or zip archive: %s",
                    library.calls.archive_error_string(unpacking->archive) ?: "it is cut short");
}

/* Without "." and "..". Null if it leads outside. */
static const char *inside(struct pmk_arena *arena, const char *path)
{
    pmk_strings parts = {};
    char *rest = pmk_string(arena, path);
    for (const char *part; (part = strsep(&rest, "/"));) {
        if (pmk_equal(part, "..") && !parts.count--)
            return nullptr;
        if (*part && !pmk_equal(part, ".") && !pmk_equal(part, ".."))
            *pmk_push(arena, &parts) = part;
    }
    return path[0] == '/' ? nullptr : pmk_join(arena, parts, "/");
}

/* A Linux tree has its version in its topmost Makefile. */
static bool is_wanted(const char *name)
{
    const char *extension = strrchr(name, '.');
    return pmk_equal_any_case(extension, ".json") || pmk_equal_any_case(extension, ".csv") ||
           (pmk_equal(basename(name), "Makefile") && strchr(name, '/') == strrchr(name, '/'));
}

static bool within_limits(const struct unpacking *unpacking, size_t size, struct pmk_error *error)
{
    if (size > PMK_MAX_DEFINITION_FILE || unpacking->bytes + size > MOST_BYTES)
        return pmk_fail(error, EFBIG, "it passes the limit of %d MiB a file, or %d MiB in all",
                        PMK_MAX_DEFINITION_FILE >> 20, MOST_BYTES >> 20);
    return true;
}

/* An entry need not state its size, nor truly. */
static bool read_content(struct unpacking *unpacking, size_t stated_size, struct pmk_error *error)
{
    struct pmk_text *content = &unpacking->content;
    content->length = 0;
    for (size_t size = stated_size; within_limits(unpacking, size, error); size = content->length) {
        la_ssize_t got = library.calls.archive_read_data(unpacking->archive,
                                                         pmk_text_room(content, BLOCK), BLOCK);
        if (got <= 0) {
            unpacking->bytes += content->length;
            return got == 0 || fail_to_read(unpacking, error);
        }
        content->length += (size_t)got;
    }
    return false;
}

static bool add_link(struct unpacking *unpacking, const char *name, const char *target,
                     struct pmk_error *error)
{
    struct pmk_arena *arena = unpacking->arena;
    const char *within = inside(arena, target);
    if (!within)
        return pmk_fail(error, EINVAL, "it is a link that leads out of the archive");
    *pmk_push(arena, &unpacking->links) =
        (struct link){pmk_path_join(arena, unpacking->folder, name),
                      pmk_path_join(arena, unpacking->folder, within)};
    return true;
}

static bool unpack_entry(struct unpacking *unpacking, struct archive_entry *entry,
                         const char *given, struct pmk_error *error)
{
    PMK_SCRATCH(scratch, unpacking->arena);
    const char *name = inside(scratch, given);
    if (!name)
        return pmk_fail(error, EINVAL, "this name leads out of the archive's folder");
    const char *hard = library.calls.archive_entry_hardlink(entry);
    const char *soft = library.calls.archive_entry_symlink(entry);
    if (!is_wanted(name) ||
        (!hard && !soft && library.calls.archive_entry_filetype(entry) != AE_IFREG))
        return true;
    if (++unpacking->files > MOST_FILES)
        return pmk_fail(error, EFBIG, "it passes the limit of %d files", MOST_FILES);
    char *path = pmk_format(scratch, "%s/%s", unpacking->folder, name);
    if (!pmk_folder_make(scratch, pmk_substring(scratch, path, (size_t)(basename(path) - path)),
                         error))
        return false;
    if (soft && soft[0] != '/')
        soft = pmk_format(scratch, "%s/../%s", name, soft);
    if (hard || soft)
        return add_link(unpacking, name, hard ?: soft, error);
    return read_content(unpacking, (size_t)library.calls.archive_entry_size(entry), error) &&
           pmk_file_replace(path, unpacking->content.bytes, unpacking->content.length, error);
}

static bool make_links(struct unpacking *unpacking, struct pmk_error *error)
{
    for (int round = 0; round < MOST_LINKS_IN_A_ROW; round++)
        PMK_EACH (entry, unpacking->links)
            if (entry->target && link(entry->target, entry->path) == 0)
                entry->target = nullptr;
    PMK_EACH (entry, unpacking->links)
        if (entry->target)
            return pmk_fail(error, ENOENT, "%s is a link to nothing in the archive",
                            entry->path + strlen(unpacking->folder) + 1);
    return true;
}

static bool unpack_all(struct unpacking *unpacking, const char *path, struct pmk_error *error)
{
    library.calls.archive_read_support_filter_all(unpacking->archive);
    library.calls.archive_read_support_format_tar(unpacking->archive);
    library.calls.archive_read_support_format_zip(unpacking->archive);
    if (library.calls.archive_read_open_filename(unpacking->archive, path, BLOCK) != ARCHIVE_OK)
        return fail_to_read(unpacking, error);
    for (;;) {
        struct archive_entry *entry;
        int status = library.calls.archive_read_next_header(unpacking->archive, &entry);
        if (status == ARCHIVE_EOF)
            return make_links(unpacking, error);
        if (status != ARCHIVE_OK && status != ARCHIVE_WARN)
            return fail_to_read(unpacking, error);
        const char *name = library.calls.archive_entry_pathname(entry) ?: "";
        if (!unpack_entry(unpacking, entry, name, error))
            return pmk_fail_at(error, "%s", name);
    }
}

bool pmk_fetch_archive(struct pmk_arena *arena, const char *path, const char *folder,
                       const char **top, struct pmk_error *error)
{
    if (!pmk_library_load(&library, "libarchive.so.13", "libarchive13", error))
        return false;
    PMK_SCRATCH(scratch, arena);
    struct unpacking unpacking = {scratch, library.calls.archive_read_new(), folder, {scratch}};
    if (!unpacking.archive)
        pmk_out_of_memory();
    pmk_arena_defer(scratch, release, unpacking.archive);
    if (!unpack_all(&unpacking, path, error))
        return pmk_fail_at(error, "%s", path);
    pmk_strings names;
    for (*top = folder; pmk_folder_list(scratch, *top, &names, error);) {
        if (names.count != 1 || !pmk_is_folder(pmk_path_join(scratch, *top, names.items[0])))
            return true;
        *top = pmk_path_join(arena, *top, names.items[0]);
    }
    return false;
}
