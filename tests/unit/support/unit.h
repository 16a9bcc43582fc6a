/* cmocka, and what every unit test wants besides. Tests run in the repository's root. */
#pragma once

#include "base/arena.h"

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdint.h>
#include <string.h>

#include <cmocka.h>

/* A test listed with this gets a fresh arena in *state. */
#define arena_test(test) cmocka_unit_test_setup_teardown(test, make_arena, free_arena)

static inline int make_arena(void **state)
{
    *state = pmk_arena_new(nullptr);
    return 0;
}

static inline int free_arena(void **state)
{
    pmk_arena_free(*state);
    return 0;
}

/* Unlike cmocka's own, these tell the analysers that a failed test goes no further. */
#define require(condition, ...)    \
    do {                           \
        if (!(condition)) {        \
            fail_msg(__VA_ARGS__); \
            __builtin_trap();      \
        }                          \
    } while (0)

#define assert_that(condition) require(condition, "%s", #condition)
#define assert_done(call, error) require(call, "%s", (error).message)

#define assert_contains(text, part) \
    require((text) && strstr(text, part), "'%s' is not in '%s'", part, (text) ? (text) : "(null)")

/* cmocka's assertion for doubles narrows them to float. */
#define assert_near(got, expected, tolerance)                                              \
    require(fabs((double)(got) - (double)(expected)) <= (tolerance), "%.17g is not %.17g", \
            (double)(got), (double)(expected))

/* For seeded property tests: splitmix64. */
static inline uint64_t next_random(uint64_t *seed)
{
    uint64_t bits = *seed += 0x9e3779b97f4a7c15;
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
    return bits ^ bits >> 31;
}
