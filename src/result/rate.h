/* For views that set intervals of different lengths side by side. */
#pragma once

#include "result/result.h"

/* A metric or a level as it is, and any other event as so many a second. */
struct pmk_value pmk_row_rate(const struct pmk_row *row, const struct pmk_result *result);

/* The unit of that. */
const char *pmk_row_rate_unit(struct pmk_arena *arena, const struct pmk_row *row);

/* False for what only tells that time passes, such as the clock of a whole CPU. */
bool pmk_row_rate_can_vary(const struct pmk_row *row);
