/* The events that have the same name on every machine. */
#pragma once

#include "event/event.h"

enum pmk_generic_kind : uint8_t {
    PMK_GENERIC_HARDWARE,
    PMK_GENERIC_SOFTWARE,
    PMK_GENERIC_CACHE,
    PMK_GENERIC_CLOCK,
};

struct pmk_generic {
    const char *name, *other_name; /* the other may be null */
    enum pmk_generic_kind kind;
    uint64_t config; /* for a clock, its pmk_clock */
    const char *description;
};
typedef PMK_LIST(struct pmk_generic) pmk_generics;

/* By any of its spellings, in any letter case. */
[[nodiscard]] bool pmk_generic_find(struct pmk_arena *arena, const char *name,
                                    struct pmk_generic *generic);

pmk_generics pmk_generic_all(struct pmk_arena *arena);
