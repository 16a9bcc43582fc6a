/* The names in a directory. */
#pragma once

#include "base/error.h"
#include "base/strings.h"

/* Subdirectories are told by d_type, which /proc and cgroups have, but not every file system. */
enum pmk_entries { PMK_ALL_ENTRIES, PMK_SUBDIRECTORIES };

/* Appends all but "." and "..", in no order. A lack of memory leaves through the guard, so a caller
 * that passes over a directory which has gone never takes that for an empty one. */
[[nodiscard]] bool pmk_directory_read(struct pmk_arena *arena, const char *path,
                                      enum pmk_entries wanted, pmk_strings *names,
                                      struct pmk_error *error);
