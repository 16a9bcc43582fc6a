/* What the fuzz targets share. */
#pragma once

#include "result/result.h"

struct input {
    struct pmk_arena *arena; /* freed after each input */
    char *bytes;             /* a copy of its own size, and a terminator */
    size_t size;
};

/* Each target defines this. Refusing an input is fine; crashing, leaking or hanging is not. */
bool try_input(struct input input, struct pmk_error *error);

/* On a machine that is loaded once, with the catalog of PMUKIT_CATALOG. */
struct pmk_query *query_on(struct pmk_arena *arena, const char *machine);

void render_every_way(struct pmk_arena *arena, const struct pmk_result *result);

/* Plans the query, and renders what it would give if each counter read some number. */
bool plan_and_render(struct pmk_query *query, enum pmk_level level, struct pmk_error *error);
