#include "base/directory.h"

#include <dirent.h>
#include <errno.h>

static void close_directory(void *directory)
{
    closedir(directory);
}

bool pmk_directory_read(struct pmk_arena *arena, const char *path, enum pmk_entries wanted,
                        pmk_strings *names, struct pmk_error *error)
{
    PMK_SCRATCH(scratch, arena);
    DIR *directory = opendir(path);
    if (!directory && errno == ENOMEM)
        pmk_out_of_memory();
    if (!directory)
        return pmk_fail(error, errno, "cannot read %s: %m", path);
    pmk_arena_defer(scratch, close_directory, directory);
    for (const struct dirent *entry; errno = 0, (entry = readdir(directory));)
        if ((wanted == PMK_ALL_ENTRIES || entry->d_type == DT_DIR) &&
            !pmk_equal(entry->d_name, ".") && !pmk_equal(entry->d_name, ".."))
            *pmk_push(arena, names) = pmk_string(arena, entry->d_name);
    return !errno || pmk_fail(error, errno, "cannot read %s: %m", path);
}
