/* What perf_event_open is asked for, whoever opens the counter. */
#pragma once

#include "event/event.h"

#include <errno.h>
#include <linux/perf_event.h>

/* The kernel's headers here may be older than the kernel, whose struct is then longer. */
union pmk_attr {
    uint64_t words[24];
    struct perf_event_attr attr;
};

/* A leader starts disabled. A read of it gives the whole group, with both times. */
union pmk_attr pmk_attr_of(const struct pmk_event *event, const struct pmk_encoding *encoding,
                           bool leads);

/* Whether a task's event may be counted in user space alone, if no more is allowed. */
bool pmk_may_fall_back(const struct pmk_event *event, const struct pmk_encoding *encoding);

/* Whether a counter that a group refused with this errno may still lead a group of its own. */
static inline bool pmk_may_lead_instead(int code)
{
    return code == EINVAL || code == ENOSPC || code == E2BIG || code == EACCES;
}
