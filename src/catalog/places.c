#include "catalog/places.h"

#include "base/strings.h"

#include <dlfcn.h>
#include <errno.h>
#include <limits.h>
#include <link.h>
#include <unistd.h>

static const char *user_folder(struct pmk_arena *arena, const char *variable, const char *in_home)
{
    const char *folder = secure_getenv(variable), *home = secure_getenv("HOME");
    if (folder && folder[0] == '/')
        return pmk_concat(arena, folder, "/pmukit");
    return home && home[0] == '/' ? pmk_concat(arena, home, "/", in_home, "/pmukit") : nullptr;
}

const char *pmk_user_data_folder(struct pmk_arena *arena)
{
    return user_folder(arena, "XDG_DATA_HOME", ".local/share");
}

const char *pmk_user_config_folder(struct pmk_arena *arena)
{
    return user_folder(arena, "XDG_CONFIG_HOME", ".config");
}

/* Adds the folder of the executable or library that holds this code, and then the data folder of
 * the installation that it would be part of, wherever that has been moved to. */
static void add_own_folders(struct pmk_arena *arena, pmk_strings *folders)
{
    static const char in_this_file = 0;
    struct dl_find_object object;
    const char *file = "", *to_data = PMK_LIBRARY_TO_DATA;
    if (_dl_find_object((void *)&in_this_file, &object) == 0)
        file = object.dlfo_link_map->l_name;
    char executable[PATH_MAX] = {};
    if (!*file && readlink("/proc/self/exe", executable, sizeof executable - 1) > 0) {
        file = executable;
        to_data = PMK_COMMAND_TO_DATA;
    }
    const char *slash = strrchr(file, '/');
    if (slash) {
        const char *folder = pmk_substring(arena, file, (size_t)(slash - file));
        *pmk_push(arena, folders) = folder;
        *pmk_push(arena, folders) = pmk_format(arena, "%s/%s", folder, to_data);
    }
}

/* Null if the folder has none. */
static const char *catalog_in(struct pmk_arena *arena, const char *folder)
{
    const char *path = folder ? pmk_format(arena, "%s/" PMK_CATALOG_FILE, folder) : nullptr;
    return path && access(path, F_OK) == 0 ? path : nullptr;
}

bool pmk_catalog_locate_installed(struct pmk_arena *arena, struct pmk_catalog **catalog,
                                  struct pmk_error *error)
{
    *catalog = nullptr;
    pmk_strings folders = {};
    add_own_folders(arena, &folders);
    *pmk_push(arena, &folders) = PMK_INSTALLED_DATA;
    PMK_EACH (folder, folders) {
        const char *path = catalog_in(arena, *folder);
        if (path)
            return pmk_catalog_map(arena, path, catalog, error);
    }
    return true;
}

bool pmk_catalog_locate(struct pmk_arena *arena, const char *path, struct pmk_catalog **catalog,
                        struct pmk_error *error)
{
    *catalog = nullptr;
    if (path)
        return pmk_catalog_map(arena, path, catalog, error);
    path = secure_getenv("PMUKIT_CATALOG");
    if (path && *path)
        return pmk_catalog_map(arena, path, catalog, error) || pmk_fail_at(error, "PMUKIT_CATALOG");
    path = catalog_in(arena, pmk_user_data_folder(arena));
    return path ? pmk_catalog_map(arena, path, catalog, error)
                : pmk_catalog_locate_installed(arena, catalog, error);
}
