/* The names in a directory. */
#pragma once

#include "base/error.h"
#include "base/strings.h"

enum pmk_entries {
    PMK_VISIBLE_ENTRIES, /* those that do not begin with a dot */
    PMK_SUBDIRECTORIES,  /* hidden ones too; told by d_type, which /proc and cgroups have */
};

/* Appends the names, in no order. A lack of memory leaves through the guard, so a caller that
 * passes over a directory which has gone never takes that for an empty one. */
[[nodiscard]] bool pmk_directory_read(struct pmk_arena *arena, const char *path,
                                      enum pmk_entries wanted, pmk_strings *names,
                                      struct pmk_error *error);
