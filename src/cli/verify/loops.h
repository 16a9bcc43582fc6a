/* Work whose counts are known. Each loop takes a pmk_loop, so that it can be a trial's work. */
#pragma once

#include <stddef.h>
#include <stdint.h>

struct pmk_loop {
    uint64_t turns;
    char *memory;
    size_t size;
};

#if defined(__x86_64__) || defined(__aarch64__)
#define PMK_HAS_MACHINE_LOOPS 1
#else
#define PMK_HAS_MACHINE_LOOPS 0
#endif

/* In each turn of these two. They do nothing without PMK_HAS_MACHINE_LOOPS. */
enum { PMK_LOOP_INSTRUCTIONS = 10, PMK_LOOP_BRANCHES = 1, PMK_LOOP_FLOPS = 8 };
void pmk_loop_integers(void *loop);
void pmk_loop_doubles(void *loop);

/* Writes to each page of the memory. */
void pmk_loop_touch(void *loop);

/* Reads each cache line of the memory, once a turn. */
void pmk_loop_stream(void *loop);
