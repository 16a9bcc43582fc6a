/* Counters that a program opens on itself from a ledger's orders. They run until they are closed.
 */
#pragma once

#include "region/direct.h"
#include "region/ledger.h"

#include <pthread.h>
#include <unistd.h>

/* Held across fork. It guards the list of threads, and the limit on descriptors. */
extern pthread_mutex_t pmk_fork_lock;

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

/* The number of members, the two times, and the counts. */
static inline size_t pmk_meter_buffer_words(size_t counters)
{
    return 3 + counters;
}

[[nodiscard]] bool pmk_meter_read_directly(const struct pmk_meter_counter *counters, uint32_t span,
                                           struct pmk_reading *readings);

/* Gives the running totals. `buffer` has room for pmk_meter_buffer_words. Only the thread that
 * opened a thread's own counters may read them; any may read the uncore's, at the same time.
 * It is inlined because the CPU mispredicts every return that spans a system call. */
[[gnu::always_inline]] static inline void pmk_meter_read(struct pmk_meter *meter, uint64_t *buffer,
                                                         struct pmk_reading *all)
{
    PMK_EACH (group, meter->groups) {
        const struct pmk_meter_counter *counters = &meter->counters.items[group->first];
        struct pmk_reading *readings = &all[group->first];
        bool is_lost = pmk_get(group->is_lost);
        if (!is_lost && group->is_direct &&
            pmk_meter_read_directly(counters, group->span, readings))
            continue;
        size_t size = pmk_meter_buffer_words(group->members) * sizeof *buffer;
        int saved = errno;
        if (is_lost || read(counters->fd, buffer, size) != (ssize_t)size ||
            buffer[0] != group->members) {
            errno = saved;
            pmk_put(group->is_lost, true);
            for (uint32_t i = 0; i < group->span; i++)
                readings[i].trouble = PMK_READ_FAILED;
            continue;
        }
        const uint64_t *count = &buffer[pmk_meter_buffer_words(0)];
        for (uint32_t i = 0; i < group->span; i++)
            if (counters[i].fd >= 0)
                readings[i] = (struct pmk_reading){*count++, buffer[1], buffer[2]};
    }
}

/* A forked child has the descriptors but not the pages. */
void pmk_meter_close(struct pmk_meter *meter, bool after_fork);
