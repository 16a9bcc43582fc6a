/* Reads whatever `catalog update` was given, and notes where it came from. */
#pragma once

#include "cli/cli.h"
#include "cli/update/store.h"
#include "vendor/tree.h"

/* A null source means the distribution's package. The tree is left to be compiled. */
[[nodiscard]] bool pmk_update_read(struct pmk_cli *cli, struct pmk_store *store, const char *source,
                                   const char *revision, struct pmk_tree *tree,
                                   struct pmk_error *error);
