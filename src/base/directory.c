#include "base/directory.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>

enum { BUFFER_SIZE = 8192 };

static bool is_wanted(const struct dirent64 *entry, enum pmk_entries wanted)
{
    if (wanted == PMK_VISIBLE_ENTRIES)
        return entry->d_name[0] != '.';
    return entry->d_type == DT_DIR && !pmk_equal(entry->d_name, ".") &&
           !pmk_equal(entry->d_name, "..");
}

/* getdents64 saves opendir's fstat and its 32 kB buffer. */
bool pmk_directory_read(struct pmk_arena *arena, const char *path, enum pmk_entries wanted,
                        pmk_strings *names, struct pmk_error *error)
{
    PMK_SCRATCH(scratch, arena);
    int fd = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (fd >= 0)
        pmk_arena_own_fd(scratch, fd);
    alignas(struct dirent64) char entries[BUFFER_SIZE];
    ssize_t got = -1;
    while (fd >= 0 && (got = getdents64(fd, entries, sizeof entries)) > 0) {
        for (ssize_t at = 0; at < got;) {
            const struct dirent64 *entry = (const struct dirent64 *)(entries + at);
            if (is_wanted(entry, wanted))
                *pmk_push(arena, names) = pmk_string(arena, entry->d_name);
            at += entry->d_reclen;
        }
    }
    if (got < 0 && errno == ENOMEM)
        pmk_out_of_memory();
    return got == 0 || pmk_fail(error, errno, "cannot read %s: %m", path);
}
