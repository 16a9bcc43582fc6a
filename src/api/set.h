/* What the files of the counter-set API share. A pmukit_value is a pmk_row. */
#pragma once

#include "set/set.h"

#include <pmukit/set.h>

struct pmukit_set {
    struct pmk_arena *arena;
    struct pmk_query query;
    struct pmk_set_options options;
    struct pmk_arena *counting; /* of `started`, so that a start that fails leaves nothing open */
    struct pmk_set *started;
    int starter; /* the thread that opened its counters */
    struct pmk_sample total;
    PMK_LIST(const struct pmk_row *) values;
    bool is_broken; /* memory ran out in the middle of a change */
    struct pmk_error error;
};

typedef bool pmk_api_work(struct pmukit_set *set, const void *argument, struct pmk_error *error);

/* The way into the library's code: gives what a public call returns. */
int pmk_api_call(struct pmukit_set *set, pmk_api_work *work, const void *argument);
