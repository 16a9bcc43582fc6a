/* --control: another program turns counting on and off, in perf's protocol. */
#pragma once

#include "base/arena.h"

struct pmk_control {
    int fd, ack_fd; /* -1 if there is none */
    char pending[64];
    size_t length;
};

enum pmk_order {
    PMK_NO_ORDER,
    PMK_ORDER_ENABLE,
    PMK_ORDER_DISABLE,
    PMK_ORDER_PING,
    PMK_ORDER_UNKNOWN
};

/* `channel` may be null. The descriptors that this opens belong to the arena. */
[[nodiscard]] bool pmk_control_open(struct pmk_arena *arena, const char *channel,
                                    struct pmk_control *control, struct pmk_error *error);

/* Reads once; call it when the descriptor is ready. At the end of the input, `fd` becomes -1. */
void pmk_control_receive(struct pmk_control *control);

enum pmk_order pmk_control_next(struct pmk_control *control);
void pmk_control_acknowledge(const struct pmk_control *control);
