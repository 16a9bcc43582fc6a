/* Counters that a program opens on itself from a ledger's orders. They run until they are closed.
 */
#pragma once

#include "region/direct.h"
#include "region/ledger.h"

/* One of the kernel's groups: the open counters among `span` adjacent ones. */
struct pmk_meter_group {
    uint32_t first, span, members;
    bool is_direct;
    atomic_bool is_lost; /* the program may have closed the descriptor, so it is left alone */
};

struct pmk_meter_counter {
    int fd; /* -1 unless open */
    pmk_user_page *page;
};

struct pmk_meter {
    PMK_LIST(struct pmk_meter_counter) counters; /* one for each order */
    PMK_LIST(struct pmk_meter_group) groups;
};

/* Opens what it can of `count` orders, and says in `outcomes` what it could not. */
void pmk_meter_open(struct pmk_meter *meter, struct pmk_arena *arena, struct pmk_ledger *ledger,
                    const struct pmk_ledger_order *orders, size_t count,
                    struct pmk_ledger_outcome *outcomes);

/* Gives the running totals. `buffer` has room for pmk_meter_buffer_words. Only the thread that
 * opened a thread's own counters may read them; any may read the uncore's, at the same time. */
void pmk_meter_read(struct pmk_meter *meter, uint64_t *buffer, struct pmk_reading *readings);

static inline size_t pmk_meter_buffer_words(size_t counters)
{
    return 3 + counters;
}

/* A forked child has the descriptors but not the pages. */
void pmk_meter_close(struct pmk_meter *meter, bool after_fork);
