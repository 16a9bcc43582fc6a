/* Plain copies of what a ledger holds. A ledger is the program's to scribble on, so every offset is
 * checked here, and nothing after this step looks at one. */
#pragma once

#include "region/ledger.h"
#include "region/region.h"

struct pmk_thread_extract {
    uint32_t position;
    int id;
    const char *name;
    struct pmk_region_use use;
    const struct pmk_ledger_outcome *outcomes;
    const struct pmk_reading *readings;
};

struct pmk_region_extract {
    uint32_t position;
    const char *name, *unit, *crossed;
    uint32_t faults;
    size_t left_open;     /* calls */
    uint64_t inner_calls; /* that began inside those, and are left out with them */
    struct pmk_region_use use;
    PMK_LIST(struct pmk_thread_extract) threads; /* those that finished a call */
    const struct pmk_reading *shared;
};

struct pmk_extract {
    uint32_t faults;
    bool is_damaged; /* there are then no regions */
    const struct pmk_ledger_outcome *shared_outcomes;
    PMK_LIST(struct pmk_region_extract) regions;
};

/* `own` and `shared` are the numbers of orders that it was made with. */
struct pmk_extract pmk_ledger_extract(struct pmk_arena *arena, struct pmk_ledger *ledger,
                                      size_t own, size_t shared);
