/* Finds what a misspelt name was meant to be: `struct pmk_suggester s = {.typed = name};`. */
#pragma once

#include "base/arena.h"

struct pmk_suggester {
    const char *typed;
    size_t count;
    struct pmk_suggestion {
        const char *name;
        size_t distance;
    } best[3];
};

/* Offers a name that exists. It must outlive the suggester. */
void pmk_suggester_offer(struct pmk_suggester *suggester, const char *name);

/* "; did you mean a, b or c?", or "" if nothing came near. */
const char *pmk_suggester_hint(struct pmk_arena *arena, const struct pmk_suggester *suggester);
