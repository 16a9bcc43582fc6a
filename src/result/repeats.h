/* The mean and spread of several runs. */
#pragma once

#include "result/result.h"

struct pmk_repeats;

[[gnu::returns_nonnull]] struct pmk_repeats *pmk_repeats_new(struct pmk_arena *arena);

/* Keeps what it needs, so the result's evaluator and layout may go; its query must stay. */
void pmk_repeats_add(struct pmk_repeats *repeats, const struct pmk_result *run);

/* Null before the first run. */
struct pmk_result *pmk_repeats_mean(struct pmk_repeats *repeats);
