/* What a program sees of the imitation ET-SoC-1 that ./emulate runs it on.
 *
 * QEMU has no Minion, so nothing is counted until the program says that it has happened. */
#pragma once

#include <pmukit/etsoc1.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The program defines this. It runs on every hart, as if in U-mode. */
void kernel(unsigned hart);

/* It may define this, which runs first, as if in M-mode, in place of stock firmware's set-up. */
void firmware(unsigned hart);

enum emulator_call {
    EMULATOR_HAPPEN = 0x1000,
    EMULATOR_CLOCK,
    EMULATOR_TRAFFIC,
    EMULATOR_LATE_CARRY,
    EMULATOR_BARRIER,
    EMULATOR_DUMP,
    EMULATOR_FAIL,
    EMULATOR_EVICTED,
    EMULATOR_LEAVE_FIRMWARE,
    EMULATOR_RETURN
};

/* Exit statuses. */
enum { EMULATOR_KERNEL_TRAPPED = 3, EMULATOR_FAILED = 4 };

static inline uint64_t emulator_ask(enum emulator_call call, uint64_t first, uint64_t second)
{
    register uint64_t a0 __asm__("a0") = call;
    register uint64_t a1 __asm__("a1") = first;
    register uint64_t a2 __asm__("a2") = second;
    __asm__ volatile("ecall" : "+r"(a0) : "r"(a1), "r"(a2) : "memory");
    return a0;
}

/* An event fires so many times in this hart's Minion, or in its neighbourhood. */
static inline void emulator_happen(unsigned event, uint64_t count)
{
    emulator_ask(EMULATOR_HAPPEN, event, count);
}

/* So many cycles pass for all of this hart's neighbourhood. */
static inline void emulator_clock(uint64_t cycles)
{
    emulator_ask(EMULATOR_CLOCK, cycles, 0);
}

enum { EMULATOR_BANKS = PMUKIT_ETSOC1_SHIRES * PMUKIT_ETSOC1_BANKS };

/* Adds to a counter of a bank or a memory shire; firmware's zeroing is a negative count. */
static inline void emulator_cache_traffic(unsigned shire, unsigned bank, unsigned counter,
                                          int64_t count)
{
    unsigned block = shire * PMUKIT_ETSOC1_BANKS + bank;
    emulator_ask(EMULATOR_TRAFFIC, block * PMUKIT_ETSOC1_BLOCK_COUNTERS + counter, count);
}

static inline void emulator_memory_traffic(unsigned memory_shire, unsigned counter, int64_t count)
{
    unsigned block = EMULATOR_BANKS + memory_shire;
    emulator_ask(EMULATOR_TRAFFIC, block * PMUKIT_ETSOC1_BLOCK_COUNTERS + counter, count);
}

/* This hart's next reading of each counter comes out 128 too low. */
static inline void emulator_late_carry(void)
{
    emulator_ask(EMULATOR_LATE_CARRY, 0, 0);
}

/* Waits for every hart that is still running. */
static inline void emulator_barrier(void)
{
    emulator_ask(EMULATOR_BARRIER, 0, 0);
}

/* These bytes become the output file when the last hart has ended. */
static inline void emulator_dump_at_exit(const void *buffer, size_t size)
{
    emulator_ask(EMULATOR_DUMP, (uintptr_t)buffer, size);
}

/* How many lines this hart has evicted to memory. */
static inline uint64_t emulator_evicted(void)
{
    return emulator_ask(EMULATOR_EVICTED, 0, 0);
}

/* If the condition is false, the run ends and the output file holds its text. */
#define emulator_require(condition) \
    ((condition) ? 0 : emulator_ask(EMULATOR_FAIL, (uintptr_t)#condition, sizeof #condition - 1))

#ifdef __cplusplus
}
#endif
