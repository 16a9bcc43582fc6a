/* One pmk_measure_run: repeats of runs, each of one or more passes. */
#pragma once

#include "cli/measure.h"
#include "cli/measure/control.h"
#include "cli/measure/regions.h"
#include "cli/measure/workload.h"

struct pmk_session {
    struct pmk_arena *arena;
    struct pmk_measure *measure;
    struct pmk_set *set;
    struct pmk_control control;
    struct pmk_session_regions regions;
    struct pmk_workload workload; /* the program that runs now, or that ran last */
    int timer;                    /* -1 until it is needed */
    int tracer, tracer_fd;        /* the descriptor is -1 unless new threads are followed */
    size_t observers_begun;
    bool begun, has_counted;
    int passed_on; /* the last signal that was left to the workload to act on */

    uint32_t run;
    struct pmk_sample total; /* of this run */

    /* Of the last pass. */
    bool counted;   /* it has been added to the total */
    bool cut_short; /* by a signal to pmukit, or by a failure of pmukit's */
    int status;     /* the workload's; 0 if pmukit chose to end it */
};

[[gnu::format(printf, 2, 3)]] void pmk_session_note(struct pmk_session *session, const char *format,
                                                    ...);

/* Tells the observers that the counters are open, the first time. */
[[nodiscard]] bool pmk_session_begin(struct pmk_session *session, struct pmk_error *error);

/* Gives the sample to the observers and shows it as an interval. */
[[nodiscard]] bool pmk_session_show_interval(struct pmk_session *session,
                                             const struct pmk_sample *sample,
                                             struct pmk_error *error);

/* pass.c: opens the pass's counters, runs the workload, and counts until there is cause to end. */
[[nodiscard]] bool pmk_session_count(struct pmk_session *session, size_t number,
                                     struct pmk_error *error);

/* interruption.c. Acts on a signal that would have ended pmukit: true if the run must end. */
bool pmk_session_is_ended_by(struct pmk_session *session, struct pmk_signal signal);

/* Ends the program that runs, if any. With no signal, that is pmukit's own choice. */
void pmk_session_end_workload(struct pmk_session *session, struct pmk_signal signal);

/* Whether to stop, given the signals that have come while nothing ran. */
bool pmk_session_must_stop(struct pmk_session *session);

/* Runs --pre or --post to its end. The line may be null. */
[[nodiscard]] bool pmk_session_run_hook(struct pmk_session *session, const char *option,
                                        const char *line, struct pmk_error *error);

/* threads.c. Under --per-thread, begins to follow the target's new threads if that is allowed. */
void pmk_session_follow(struct pmk_session *session);
void pmk_session_unfollow(void *context);

/* Acts on what the tracer has announced. Does not wait. */
[[nodiscard]] bool pmk_session_take_news(struct pmk_session *session, struct pmk_error *error);
