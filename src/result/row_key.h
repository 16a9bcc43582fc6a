/* What makes a row the same row in the results of other runs and other machines. */
#pragma once

#include "result/result.h"

/* Replaces the text. It has zero bytes in it. */
void pmk_row_key(struct pmk_text *key, const struct pmk_result *result, const struct pmk_row *row);

/* A copy that needs only the query of the original, and has no ratio and no inputs. */
struct pmk_row pmk_row_keep(struct pmk_arena *arena, const struct pmk_row *row);
