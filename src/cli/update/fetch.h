/* The places that `catalog update` takes definitions from. Each leaves a folder that can be read.
 */
#pragma once

#include "base/arena.h"

/* Whether only git can read this: a URL, HOST:PATH or a bare repository. */
bool pmk_is_repository(struct pmk_arena *arena, const char *source);

/* Checks out the files of definitions into the empty folder. A null revision means the newest. */
[[nodiscard]] bool pmk_fetch_repository(struct pmk_arena *arena, const char *url,
                                        const char *revision, const char *folder,
                                        const char **commit, struct pmk_error *error);

/* Unpacks the files of definitions into the empty folder, and nothing outside it. `top` is where
 * they begin, below any folders that only wrap them. */
[[nodiscard]] bool pmk_fetch_archive(struct pmk_arena *arena, const char *path, const char *folder,
                                     const char **top, struct pmk_error *error);

/* The tree of the newest linux-source package that apt offers, which is kept in the user's cache.
 */
[[nodiscard]] bool pmk_fetch_package(struct pmk_arena *arena, const char **tree,
                                     struct pmk_error *error);
