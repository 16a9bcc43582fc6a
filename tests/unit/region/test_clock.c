#include "region/clock.h"
#include "support/unit.h"

/* A counter of 2.5 GHz. */
struct world {
    struct pmk_quick_clock clock;
    uint64_t cycles, nanoseconds, answers;
};

static void pass(struct world *world, uint64_t nanoseconds)
{
    world->nanoseconds += nanoseconds / 2 * 2;
    world->cycles += nanoseconds / 2 * 5;
}

static double error_of_a_look(struct world *world, uint64_t interruption)
{
    uint64_t told, before = world->cycles;
    if (pmk_quick_clock_tell(&world->clock, world->cycles, &told))
        return (double)(int64_t)(told - world->nanoseconds);
    pass(world, 10);
    uint64_t answer = world->nanoseconds;
    pass(world, 20 + interruption);
    pmk_quick_clock_set(&world->clock, before, answer, world->cycles);
    world->answers++;
    return 0;
}

static void stays_with_the_real_clock_and_seldom_asks_it(void **)
{
    struct world world = {.cycles = 1ULL << 60, .nanoseconds = 1ULL << 50};
    uint64_t seed = 1;
    for (int i = 1; i <= 200'000; i++) {
        pass(&world, next_random(&seed) % 4000);
        if (i % 20'000 == 0) /* a suspend: the counter runs on, or starts again */
            world.cycles = i % 40'000 ? world.cycles + (1ULL << 40) : 0;
        assert_near(error_of_a_look(&world, next_random(&seed) % 5 ? 0 : 50'000), 0, 10);
    }
    assert_in_range(world.answers, 1000, 10'000);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(stays_with_the_real_clock_and_seldom_asks_it)};
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
