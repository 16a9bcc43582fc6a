/* One thread's CLOCK_MONOTONIC. On x86, asking libc for it is a third of what a mark adds to its
 * read, so for a short while after each answer the time is carried forward by the time-stamp
 * counter. Nothing is assumed of that counter: if it jumps or drifts, the error is less than the
 * short while, about 0.1 ms, and is gone at the next answer. */
#pragma once

#include "region/direct.h"

/* Starts zeroed. */
struct pmk_quick_clock {
    uint64_t cycles, nanoseconds; /* at the last answer */
    uint64_t rate;                /* nanoseconds in 2^32 cycles; 0 until it is known */
    uint64_t trusted;             /* cycles for which that answer may be carried forward */
};

constexpr uint64_t PMK_TRUSTED_CYCLES = 1 << 18;

/* Takes an answer that came between two readings of the counter. */
void pmk_quick_clock_set(struct pmk_quick_clock *clock, uint64_t before, uint64_t nanoseconds,
                         uint64_t after);

/* False if it is time to ask again. */
static inline bool pmk_quick_clock_tell(const struct pmk_quick_clock *clock, uint64_t cycles,
                                        uint64_t *nanoseconds)
{
    *nanoseconds = clock->nanoseconds + ((cycles - clock->cycles) * clock->rate >> 32);
    return cycles - clock->cycles < clock->trusted;
}

uint64_t pmk_quick_clock_ask(struct pmk_quick_clock *clock);

static inline uint64_t pmk_quick_now(struct pmk_quick_clock *clock)
{
    uint64_t now;
    return clock->trusted && pmk_quick_clock_tell(clock, pmk_read_cycles(), &now)
               ? now
               : pmk_quick_clock_ask(clock);
}
