/* Reads one of the calling thread's counters without a system call, by the protocol in
 * linux/perf_event.h. The two instructions are arguments, so that tests can stand in for them. */
#pragma once

#include "plan/layout.h"

#include <linux/perf_event.h>
#include <stdatomic.h>

typedef const volatile struct perf_event_mmap_page pmk_user_page;

/* Intel's top-down events share a register of fractions, which only the kernel turns into counts.
 */
constexpr uint32_t PMK_FRACTIONS_REGISTER = 1U << 29;

/* Nanoseconds since the kernel wrote the page's times. */
static inline uint64_t pmk_user_page_age(pmk_user_page *page, uint64_t cycles)
{
    if (page->cap_user_time_short)
        cycles = page->time_cycles + ((cycles - page->time_cycles) & page->time_mask);
    return page->time_offset +
           (uint64_t)((unsigned __int128)cycles * page->time_mult >> (page->time_shift & 63));
}

/* False if the kernel has to be asked. That includes an index of zero: the counter is then either
 * off the hardware, or on it with access switched off, and the page's count and times are stale.
 * With a null `read_cycles`, the reading's times are left alone. */
[[gnu::always_inline]] static inline bool pmk_user_page_read(pmk_user_page *page,
                                                             uint64_t (*read_counter)(uint32_t),
                                                             uint64_t (*read_cycles)(void),
                                                             struct pmk_reading *reading)
{
    uint32_t sequence;
    do {
        sequence = page->lock;
        atomic_signal_fence(memory_order_seq_cst);
        uint32_t index = page->index;
        unsigned unused_bits = 64U - page->pmc_width;
        if (sequence % 2 || !page->cap_user_rdpmc || !page->cap_user_time || !index ||
            (index - 1) & PMK_FRACTIONS_REGISTER || unused_bits > 63)
            return false;
        if (read_cycles) {
            uint64_t age = pmk_user_page_age(page, read_cycles());
            reading->enabled = page->time_enabled + age;
            reading->running = page->time_running + age;
        }
        int64_t value = (int64_t)(read_counter(index - 1) << unused_bits) >> unused_bits;
        reading->count = (uint64_t)page->offset + (uint64_t)value;
        atomic_signal_fence(memory_order_seq_cst);
    } while (page->lock != sequence);
    return true;
}

#ifdef __x86_64__

constexpr bool PMK_HAS_DIRECT_READ = true;

/* The fence keeps the region's own instructions on their side of the read. */
static inline uint64_t pmk_read_counter(uint32_t number)
{
    __builtin_ia32_lfence();
    return __builtin_ia32_rdpmc((int)number);
}

static inline uint64_t pmk_read_cycles(void)
{
    return __builtin_ia32_rdtsc();
}

#elifdef __aarch64__

constexpr bool PMK_HAS_DIRECT_READ = true;

/* A register's name is part of the instruction. */
static inline uint64_t pmk_read_counter(uint32_t number)
{
    uint64_t value = 0;
    /* clang-format off */
#define PMK_READ(n, name) case n: __asm__ volatile("isb; mrs %0, " name : "=r"(value)); break;
#define PMK_ONE(n) PMK_READ(n, "pmevcntr" #n "_el0")
    switch (number) {
    PMK_ONE(0) PMK_ONE(1) PMK_ONE(2) PMK_ONE(3) PMK_ONE(4) PMK_ONE(5) PMK_ONE(6) PMK_ONE(7)
    PMK_ONE(8) PMK_ONE(9) PMK_ONE(10) PMK_ONE(11) PMK_ONE(12) PMK_ONE(13) PMK_ONE(14) PMK_ONE(15)
    PMK_ONE(16) PMK_ONE(17) PMK_ONE(18) PMK_ONE(19) PMK_ONE(20) PMK_ONE(21) PMK_ONE(22) PMK_ONE(23)
    PMK_ONE(24) PMK_ONE(25) PMK_ONE(26) PMK_ONE(27) PMK_ONE(28) PMK_ONE(29) PMK_ONE(30)
    PMK_READ(31, "pmccntr_el0")
    PMK_READ(32, "s3_3_c9_c4_0") /* PMICNTR_EL0, which older assemblers do not know */
    default: break;
    }
    /* clang-format on */
    return value;
}

static inline uint64_t pmk_read_cycles(void)
{
    uint64_t value;
    __asm__ volatile("isb; mrs %0, cntvct_el0" : "=r"(value));
    return value;
}

#else

constexpr bool PMK_HAS_DIRECT_READ = false;

static inline uint64_t pmk_read_counter(uint32_t)
{
    return 0;
}

static inline uint64_t pmk_read_cycles(void)
{
    return 0;
}

#endif
