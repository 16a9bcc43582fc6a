/* The catalog that the build compiles from data/. */
#pragma once

#include <stddef.h>

extern const unsigned char pmk_built_in_catalog[];
extern const size_t pmk_built_in_catalog_size;
