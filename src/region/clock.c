#include "region/clock.h"

#include "count/counters.h"

enum {
    LONGEST_ANSWER = 1000, /* cycles; a longer one was interrupted, and has no one moment */
    LONGEST_BASE = 16,     /* times the trusted while; a longer one may span a suspend */
};

void pmk_quick_clock_set(struct pmk_quick_clock *clock, uint64_t before, uint64_t nanoseconds,
                         uint64_t after)
{
    uint64_t cycles = before + (after - before) / 2, base = cycles - clock->cycles;
    clock->trusted = 0;
    /* Until there is a rate, an earlier answer is kept to measure it from. */
    if (after - before > LONGEST_ANSWER || (!clock->rate && base < PMK_TRUSTED_CYCLES))
        return;
    uint64_t passed = nanoseconds - clock->nanoseconds;
    if (base >= PMK_TRUSTED_CYCLES && base < LONGEST_BASE * PMK_TRUSTED_CYCLES && passed < 2 * base)
        clock->rate = (passed << 32) / base;
    *clock = (struct pmk_quick_clock){cycles, nanoseconds, clock->rate,
                                      clock->rate ? PMK_TRUSTED_CYCLES : 0};
}

uint64_t pmk_quick_clock_ask([[maybe_unused]] struct pmk_quick_clock *clock)
{
#ifdef __x86_64__
    uint64_t before = pmk_read_cycles(), now = pmk_now();
    pmk_quick_clock_set(clock, before, now, pmk_read_cycles());
    return now;
#else
    return pmk_now();
#endif
}
