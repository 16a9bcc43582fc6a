/* The user's catalog, and the last few before it.
 *
 * Each is a file history/NUMBER-after-NUMBER.catalog, named also for the one that it replaced. The
 * one in use has a second name, pmukit.catalog, which changes in a single rename. */
#pragma once

#include "base/list.h"
#include "base/text.h"

#include <time.h>

struct pmk_stored {
    unsigned number, replaced; /* from 1; 0 stands for the catalog that came with pmukit */
    const char *path;
    time_t made;
    bool in_use;
};

struct pmk_store {
    struct pmk_arena *arena;
    const char *folder, *current;
    PMK_LIST(struct pmk_stored) history; /* the oldest first */
};

/* Changes nothing. A folder that does not exist is an empty store. */
struct pmk_store pmk_store_look(struct pmk_arena *arena, const char *folder);

/* Makes the folder, and keeps other updates out until the arena is freed. */
[[nodiscard]] bool pmk_store_open(struct pmk_arena *arena, const char *folder,
                                  struct pmk_store *store, struct pmk_error *error);

/* An empty folder in an open store, which is removed with the arena or by the next update. */
[[nodiscard]] bool pmk_store_workspace(struct pmk_store *store, const char **path,
                                       struct pmk_error *error);

/* Null if there is none. */
const struct pmk_stored *pmk_store_in_use(const struct pmk_store *store);
const struct pmk_stored *pmk_store_find(const struct pmk_store *store, unsigned number);

/* Keeps the catalog as the last of the history, puts it in use, and lets the oldest go. */
[[nodiscard]] bool pmk_store_add(struct pmk_store *store, const struct pmk_text *catalog,
                                 unsigned *number, struct pmk_error *error);

/* With null, the store has no catalog in use afterwards. */
[[nodiscard]] bool pmk_store_use(struct pmk_store *store, const struct pmk_stored *stored,
                                 struct pmk_error *error);
