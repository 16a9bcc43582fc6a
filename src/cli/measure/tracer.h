/* A helper process that follows a target's new threads with ptrace, and holds each one at birth
 * until it has counters.
 *
 * Inherited counters cannot do this: the kernel reads them only as one sum, and most kernels from
 * 5.13 on no longer report a child's share when it exits. The helper is a process of its own so
 * that a target never waits long for a pmukit that is stopped, or blocked on its output. */
#pragma once

#include "count/target.h"

enum pmk_news_kind : uint8_t { PMK_TRACER_READY, PMK_THREAD_BORN, PMK_THREAD_ENDED };

struct pmk_news {
    enum pmk_news_kind kind;
    int code; /* when ready: why the target cannot be traced, or 0 */
    int thread;
    uint64_t held_until; /* a thread that is born runs on at this moment, answered or not */
    bool some_were_lost; /* earlier news found no room */
    char name[16];       /* of a thread that has ended */
};

/* Runs in the helper, until the socket closes. pmukit answers each birth with the thread's id. */
void pmk_trace(struct pmk_arena *arena, const struct pmk_target *target, int socket, int signals);
