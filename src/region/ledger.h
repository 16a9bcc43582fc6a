/* The shared memory in which a program keeps its regions' counts.
 *
 * Whoever will report (the command, or the library when it runs alone) makes it, with orders that
 * say which counters to open. Every thread of every process then adds to records of its own, so
 * what has been finished outlives a crash. Room is taken from the end and never given back, and
 * the parts refer to each other by offset, with 0 for none. */
#pragma once

#include "count/attr.h"

#include <stdatomic.h>

/* Names the command's ledger to its workload. */
#define PMK_LEDGER_VARIABLE "PMUKIT_REGIONS"

enum {
    PMK_LEDGER_FORMAT = 1, /* changes with anything in this file */
    PMK_LEDGER_SIZE = 64 << 20,
    PMK_LEDGER_ALIGNMENT = 64, /* so that no two threads write to one cache line */
    PMK_LEDGER_BUCKETS = 16384,
    PMK_LONGEST_REGION_NAME = 1023,
};

/* One counter that is to be opened. */
struct pmk_ledger_order {
    union pmk_attr as_leader, as_member;
    int32_t cpu;     /* -1 for the thread's own */
    uint32_t filter; /* a string */
    bool begins_group, skipped, may_fall_back, may_read_directly;
};

/* What came of an order. */
struct pmk_ledger_outcome {
    int16_t refusal; /* an errno */
    bool user_only;
};

/* A pmk_reading that can be read while it is added to. */
struct pmk_ledger_sum {
    _Atomic uint64_t count, enabled, running, trouble;
};

struct pmk_ledger_thread {
    int32_t id;
    char name[16];
    struct pmk_ledger_outcome outcomes[];
};

/* One thread's finished calls of one region. */
struct pmk_ledger_bank {
    _Atomic uint64_t calls, duration, last_end;
    struct pmk_ledger_sum sums[];
};

/* Two banks follow it. A call is added into the spare one, which `version` then makes current, so
 * that a thread can die at any instruction and leave whole calls. */
struct pmk_ledger_record {
    uint32_t next, thread;
    _Atomic uint64_t version, work;
    _Atomic uint64_t unfinished; /* an open call, and those that have begun inside it */
    /* The times at which it was the last to leave, less those at which it was the first to enter.
     * Added up over the threads, this is the time in which any of them was inside. */
    _Atomic uint64_t balance, last_first;
};

enum pmk_region_fault : uint32_t {
    PMK_ENDED_UNBEGUN = 1 << 0,
    PMK_MIXED_UNITS = 1 << 1,
    PMK_CALLS_LOST = 1 << 2,     /* a thread had no room or memory for its record */
    PMK_UNCORE_MISSED = 1 << 3,  /* a process without the uncore's counters entered it */
    PMK_UNCORE_TAINTED = 1 << 4, /* they ran through a call that was never finished */
    PMK_TIME_TAINTED = 1 << 5,   /* the total's time may have part of such a call */
};

struct pmk_ledger_region {
    uint32_t next, name;
    _Atomic uint32_t records, unit, faults;
    _Atomic uint32_t crossed;       /* the name of a region that was begun in it and outlasted it */
    _Atomic uint32_t inside;        /* threads */
    struct pmk_ledger_sum shared[]; /* of the uncore, kept as a record's balance is */
};

enum pmk_ledger_fault : uint32_t {
    PMK_OTHER_FORMAT = 1 << 0,
    PMK_LEDGER_FULL = 1 << 1,
    PMK_BAD_NAME = 1 << 2,
    PMK_NO_MEMORY = 1 << 3,
};

struct pmk_ledger {
    /* These four stay as they are in every format. */
    uint64_t key;
    uint32_t format;
    _Atomic uint32_t faults;
    _Atomic uint32_t is_used;

    _Atomic uint32_t end;          /* of the room that is taken */
    _Atomic uint32_t uncore_taken; /* only one process at a time opens those counters */
    uint32_t own, shared;          /* orders: for each thread, and then for the uncore */
    uint32_t buckets;              /* each is the first of a chain of regions */
    uint32_t shared_outcomes;
    struct pmk_ledger_order orders[];
};

/* A ledger that is released with the arena, with room for so many orders. With `address`, other
 * programs can attach to it by that text; without, only forked children share it. */
[[nodiscard]] bool pmk_ledger_new(struct pmk_arena *arena, size_t own, size_t shared,
                                  const char **address, struct pmk_ledger **made,
                                  struct pmk_error *error);

/* Null if the address leads to no ledger of this format. */
struct pmk_ledger *pmk_ledger_attach(const char *address);

/* Each gives 0 if there is no room. What is taken is zeroed. */
uint32_t pmk_ledger_take(struct pmk_ledger *ledger, size_t size);
uint32_t pmk_ledger_keep(struct pmk_ledger *ledger, const char *text);

/* Finds the region or adds it. Null if there is no room. */
struct pmk_ledger_region *pmk_ledger_region(struct pmk_ledger *ledger, const char *name);

/* Adds a record for a thread to a region. Null if there is no room. */
struct pmk_ledger_record *pmk_ledger_record(struct pmk_ledger *ledger,
                                            struct pmk_ledger_region *region, uint32_t thread);

static inline void *pmk_ledger_at(struct pmk_ledger *ledger, uint32_t offset)
{
    return (char *)ledger + offset;
}

static inline size_t pmk_bank_size(size_t own)
{
    return sizeof(struct pmk_ledger_bank) + own * sizeof(struct pmk_ledger_sum);
}

static inline size_t pmk_record_size(size_t own)
{
    return sizeof(struct pmk_ledger_record) + 2 * pmk_bank_size(own);
}

static inline struct pmk_ledger_bank *pmk_record_bank(struct pmk_ledger_record *record, size_t own,
                                                      uint64_t version)
{
    return (struct pmk_ledger_bank *)((char *)(record + 1) + version % 2 * pmk_bank_size(own));
}

/* For what only one thread writes. */
#define pmk_get(field) atomic_load_explicit(&(field), memory_order_relaxed)
#define pmk_put(field, value) atomic_store_explicit(&(field), value, memory_order_relaxed)
