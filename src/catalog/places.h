/* Where catalogs and users' definitions are kept. With raised privileges, the environment has no
 * say in any of these. */
#pragma once

#include "catalog/catalog.h"

#define PMK_CATALOG_FILE "pmukit.catalog"

/* $XDG_DATA_HOME/pmukit and $XDG_CONFIG_HOME/pmukit, or their defaults. Null without a home. */
const char *pmk_user_data_folder(struct pmk_arena *arena);
const char *pmk_user_config_folder(struct pmk_arena *arena);

/* Maps the catalog that is named, or else that of PMUKIT_CATALOG, or else the first in the usual
 * places. Only in the last case may there be none, and then `catalog` is left null. */
[[nodiscard]] bool pmk_catalog_locate(struct pmk_arena *arena, const char *path,
                                      struct pmk_catalog **catalog, struct pmk_error *error);

/* The same for the catalog that came with this build or installation, whatever the user has. */
[[nodiscard]] bool pmk_catalog_locate_installed(struct pmk_arena *arena,
                                                struct pmk_catalog **catalog,
                                                struct pmk_error *error);
