/* From its first run on, pmukit takes signals only when it asks for them, so none loses a count. */
#pragma once

#include "base/arena.h"

#include <signal.h>
#include <sys/resource.h>

/* What pmukit was started with and has changed. Programs that it launches get this back. */
struct pmk_inheritance {
    sigset_t blocked;
    bool ignored_children;
    struct rlimit descriptors;
};

struct pmk_signals {
    int fd; /* readable while a signal is pending */
    struct pmk_inheritance inheritance;
};

struct pmk_signal {
    int number;         /* 0 for none */
    bool from_terminal; /* so the whole foreground process group has it */
};

[[nodiscard]] bool pmk_signals_hold(struct pmk_arena *arena, struct pmk_signals **made,
                                    struct pmk_error *error);

/* Does not wait. */
struct pmk_signal pmk_signals_next(const struct pmk_signals *signals);

/* Whether it would have ended pmukit, had it not been held. */
bool pmk_signal_is_fatal(int number);

/* Whether it asks a program to end, where others may mean anything to a workload. */
bool pmk_signal_asks_to_end(int number);
