/* What makes a row the same row in the results of other runs and other machines. */
#pragma once

#include "result/result.h"

/* Replaces the text. It has zero bytes in it. */
void pmk_row_key(struct pmk_text *key, const struct pmk_result *result, const struct pmk_row *row);

/* Rows with one key are still of different things if one of these differs. */
const char *pmk_row_privilege(const struct pmk_result *result, const struct pmk_row *row);
const char *pmk_row_formula(struct pmk_arena *arena, const struct pmk_row *row);

#define PMK_PRIVILEGES_DIFFER "these runs differ in --all-user or --all-kernel"

/* A copy that needs only the query of the original, and has no ratio and no inputs. */
struct pmk_row pmk_row_keep(struct pmk_arena *arena, const struct pmk_row *row);
