/* What the library keeps for each thread that marks regions, and for the process. */
#pragma once

#include "base/map.h"
#include "region/clock.h"
#include "region/meter.h"

/* One region in one thread. */
struct pmk_mark {
    const char *name;
    struct pmk_ledger_region *region;
    struct pmk_ledger_record *record; /* null if there was no room, and the marks then do nothing */
    uint64_t depth;                   /* begins not yet ended: more than one in recursion */
    uint64_t calls, work;             /* since the outermost of them */
    uint64_t began;
    struct pmk_mark *outer; /* the open region that was begun before it */
    struct pmk_reading start[];
};

struct pmk_thread {
    struct pmk_arena *arena;
    struct pmk_ledger *ledger;
    size_t own, shared; /* numbers of counters */
    uint32_t entry;     /* in the ledger */
    struct pmk_meter meter;
    struct pmk_quick_clock clock;
    struct pmk_meter *uncore; /* the process's; null if it has none */
    struct pmk_map marks;
    struct pmk_mark *recent[64]; /* by the address of the name that found it */
    struct pmk_mark *innermost;
    uint64_t *buffer;
    struct pmk_reading *now, *earlier, *uncore_now;
    struct pmk_thread *next, **link;
};

/* Null before the thread's first mark. */
extern thread_local struct pmk_thread *pmk_this_thread;

/* The slow way to a mark, which sets up whatever of the process, the thread and the region is new.
 * Null if it is not to be counted. */
struct pmk_mark *pmk_mark_make(const char *name);

/* marks.c: takes a thread that is ending out of the regions that it has left open. */
void pmk_marks_abandon(struct pmk_thread *thread);

/* marks.c: runs the code of a call once, so that its pages do not fault in the first real one. */
void pmk_marks_rehearse(struct pmk_thread *thread);
