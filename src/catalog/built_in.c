#include "catalog/built_in.h"

const unsigned char pmk_built_in_catalog[] = {
/* NOLINTNEXTLINE(bugprone-string-literal-with-embedded-nul): it is no string */
#embed PMK_BUILT_IN_CATALOG
};

const size_t pmk_built_in_catalog_size = sizeof pmk_built_in_catalog;
