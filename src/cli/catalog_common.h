/* What the `catalog` commands share. */
#pragma once

#include "cli/options.h"
#include "vendor/check/check.h"

/* --format table|json. The state is a bool, which is set for JSON. */
extern const struct pmk_option pmk_catalog_format_options[];

/* Reads the paths into a tree and compiles it. The list ends with null. */
[[nodiscard]] bool pmk_catalog_read_paths(struct pmk_tree *tree, char *const *paths,
                                          struct pmk_error *error);

/* Adds `,"KEY":VALUE` to a JSON object that has been begun. A null value is written as null. */
void pmk_text_add_member(struct pmk_text *text, const char *key, const char *value);

/* Adds a line in which nothing acts on a terminal. */
[[gnu::format(printf, 2, 3)]] void pmk_text_add_line(struct pmk_text *text, const char *format,
                                                     ...);

/* "1 error", "2 errors" */
const char *pmk_counted(struct pmk_arena *arena, size_t count, const char *noun);

void pmk_text_add_finding(struct pmk_text *text, const struct pmk_finding *finding);
