/* Which events and metrics the words after `list` ask for. */
#pragma once

#include "base/list.h"

struct pmk_selection {
    unsigned whole_kinds; /* pmk_listed_kind bits: every name of these */
    pmk_strings globs;    /* and, of any kind, the names that match one of these */
};

[[nodiscard]] bool pmk_selection_read(struct pmk_arena *arena, char *const *words,
                                      struct pmk_selection *selection, struct pmk_error *error);

/* The kinds that have to be looked through. */
unsigned pmk_selection_kinds(const struct pmk_selection *selection);

/* Whether a glob matches the text, which may be null. */
bool pmk_selection_matches(const struct pmk_selection *selection, const char *text);
