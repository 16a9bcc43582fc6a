/* The direct read, against a page and a register that are kept as the x86 kernel keeps them. */
#include "region/direct.h"
#include "support/unit.h"

static struct kernel {
    struct perf_event_mmap_page page;
    uint64_t count, cycles; /* the truth */
    uint64_t raw;           /* the register */
    uint64_t seed;
    int interruptions; /* to come, each between the reader's look at the page and its instruction */
    int instructions;
    bool takes_counter_away;
} kernel;

enum { MULTIPLIER = 0x5555'5555, SHIFT = 31 };

static uint64_t nanoseconds(void)
{
    return (uint64_t)((unsigned __int128)kernel.cycles * MULTIPLIER >> SHIFT);
}

static uint64_t register_mask(void)
{
    return UINT64_MAX >> (64 - kernel.page.pmc_width);
}

/* The register starts at minus a period, on whichever counter is free. */
static void schedule(void)
{
    struct perf_event_mmap_page *page = &kernel.page;
    int64_t start = -(int64_t)(next_random(&kernel.seed) % 100'000);
    page->lock += 2;
    page->index = kernel.takes_counter_away ? 0 : 1 + next_random(&kernel.seed) % 8;
    page->offset = (int64_t)kernel.count - start;
    page->time_enabled = nanoseconds() - 1000;
    page->time_running = nanoseconds() - 1700;
    page->time_offset = -nanoseconds();
    kernel.raw = (uint64_t)start & register_mask();
}

static void run_for(uint64_t events)
{
    kernel.count += events;
    kernel.cycles += 3 * events;
    kernel.raw = (kernel.raw + events) & register_mask();
}

static uint64_t read_counter(uint32_t number)
{
    kernel.instructions++;
    if (kernel.interruptions > 0) {
        kernel.interruptions--;
        run_for(777);
        schedule();
    }
    return number + 1 == kernel.page.index ? kernel.raw : next_random(&kernel.seed);
}

static uint64_t read_cycles(void)
{
    return kernel.cycles;
}

static void boot(uint16_t width)
{
    kernel = (struct kernel){
        .page = {.cap_user_rdpmc = 1,
                 .cap_user_time = 1,
                 .pmc_width = width,
                 .time_shift = SHIFT,
                 .time_mult = MULTIPLIER},
        .cycles = 1ULL << 55, /* times the multiplier, far more than 64 bits */
        .seed = width,
    };
    schedule();
}

static bool read_page(struct pmk_reading *reading)
{
    return pmk_user_page_read(&kernel.page, read_counter, read_cycles, reading);
}

static void follows_the_count_through_wraps_and_reschedules(void **)
{
    for (uint16_t width = 32; width <= 64; width += 8) {
        boot(width);
        for (int i = 0; i < 2000; i++) {
            run_for(next_random(&kernel.seed) % 50'000);
            kernel.interruptions = i % 7 ? 0 : i % 3;
            struct pmk_reading reading = {};
            assert_true(read_page(&reading));
            assert_int_equal(reading.count, kernel.count);
            assert_int_equal(reading.enabled, nanoseconds() - 1000);
            assert_int_equal(reading.running, nanoseconds() - 1700);
        }
    }
}

static void asks_the_kernel_if_the_counter_is_taken_away_during_the_read(void **)
{
    boot(48);
    kernel.takes_counter_away = true;
    kernel.interruptions = 1;
    assert_false(read_page(&(struct pmk_reading){}));
    assert_int_equal(kernel.instructions, 1);
}

static void runs_no_instruction_that_the_page_does_not_grant(void **)
{
    for (int flaw = 0; flaw < 6; flaw++) {
        boot(48);
        struct perf_event_mmap_page *page = &kernel.page;
        page->cap_user_rdpmc = flaw != 0;
        page->cap_user_time = flaw != 1;
        page->index = flaw == 2 ? 0 : flaw == 3 ? PMK_FRACTIONS_REGISTER + 1 : page->index;
        page->pmc_width = flaw == 4 ? 0 : page->pmc_width;
        page->lock += flaw == 5;
        assert_false(read_page(&(struct pmk_reading){}));
        assert_int_equal(kernel.instructions, 0);
    }
}

static void allows_for_a_short_clock_that_has_wrapped(void **)
{
    boot(32);
    kernel.page.cap_user_time_short = 1;
    kernel.page.time_mask = (1ULL << 56) - 1;
    kernel.cycles = kernel.page.time_cycles = kernel.page.time_mask - 10;
    schedule();
    run_for(1000);
    uint64_t enabled = nanoseconds() - 1000;
    kernel.cycles &= kernel.page.time_mask;
    struct pmk_reading reading = {};
    assert_true(read_page(&reading));
    assert_int_equal(reading.enabled, enabled);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(follows_the_count_through_wraps_and_reschedules),
        cmocka_unit_test(asks_the_kernel_if_the_counter_is_taken_away_during_the_read),
        cmocka_unit_test(runs_no_instruction_that_the_page_does_not_grant),
        cmocka_unit_test(allows_for_a_short_clock_that_has_wrapped),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
