/* A plan's counters at a target: opened, read and closed.
 *
 * Once started, a counter is never stopped or reset, which some drivers do not survive. Samples
 * are differences between reads, and a pause leaves out the difference across it. */
#pragma once

#include "count/target.h"
#include "plan/layout.h"

/* Whether the reader moves to each CPU, which spares it an interrupt for each group. */
enum pmk_affinity { PMK_AFFINITY_AUTO, PMK_AFFINITY_ALWAYS, PMK_AFFINITY_NEVER };

struct pmk_count_options {
    struct pmk_target target;
    enum pmk_affinity affinity;
    bool only_software;   /* the hardware's counters are left to the workload's regions */
    bool may_raise_limit; /* of descriptors; a library leaves its host's limits alone */
};

/* What the last sample cost. */
struct pmk_read_cost {
    size_t system_calls, cross_cpu_reads;
};

struct pmk_counters;

/* Lays the counters out and opens nothing. They are closed with the arena. What the user should
 * know goes to the resolver's notes. */
[[nodiscard]] bool pmk_counters_new(struct pmk_arena *arena, const struct pmk_plan *plan,
                                    struct pmk_resolver *resolver,
                                    const struct pmk_count_options *options,
                                    struct pmk_counters **made, struct pmk_error *error);

/* Its address stays the same. Refusals, and an attached target's threads, are known once open. */
const struct pmk_layout *pmk_counters_layout(const struct pmk_counters *counters);

/* Whether a launched command must exist, and wait, before its counters can be opened. */
bool pmk_counters_need_command(const struct pmk_counters *counters);

/* Opens what a pass needs and is not open yet, and closes the other passes' counters. `command` is
 * the waiting command's id, or 0 for the next program that the calling thread launches. An event
 * that the kernel refuses is marked in the layout, and is an error only if nothing is permitted. */
[[nodiscard]] bool pmk_counters_open(struct pmk_counters *counters, size_t pass, int command,
                                     struct pmk_error *error);

/* Begins a run: the next sample is counted from now. A launched command's counters wait for it. */
void pmk_counters_start(struct pmk_counters *counters, bool paused);

/* Both do nothing if counting is already off, or on. */
void pmk_counters_pause(struct pmk_counters *counters);
void pmk_counters_resume(struct pmk_counters *counters);

/* What was counted since the last sample. It holds until the next call on the counters.
 * The caller fills in the CPU times and the run. */
[[gnu::returns_nonnull]] struct pmk_sample *pmk_counters_read(struct pmk_counters *counters);

/* Call before opening to have no counter inherited: the caller announces each new thread, while
 * it is held still. One that is no longer held by the time it has counters is `late`, and left out.
 * A thread that is known already, or has gone, is no error. */
void pmk_counters_follow(struct pmk_counters *counters);
[[nodiscard]] bool pmk_counters_add_thread(struct pmk_counters *counters, int thread,
                                           uint64_t held_until, bool *late,
                                           struct pmk_error *error);

/* Threads that have no name yet keep the one that they have now. Every read does this too. */
void pmk_counters_name_threads(struct pmk_counters *counters);

/* Keeps its last counts for the next sample, and closes its counters. */
void pmk_counters_end_thread(struct pmk_counters *counters, int thread, const char *name);

struct pmk_read_cost pmk_counters_cost(const struct pmk_counters *counters);

/* When the run began, on CLOCK_MONOTONIC, in nanoseconds. */
uint64_t pmk_counters_began(const struct pmk_counters *counters);

/* Ends a run: closes a launched command's counters, so that no other program inherits them. */
void pmk_counters_end_run(struct pmk_counters *counters);

constexpr uint64_t PMK_MILLISECOND = 1'000'000;
constexpr uint64_t PMK_SECOND = 1000 * PMK_MILLISECOND;

/* CLOCK_MONOTONIC, in nanoseconds. */
uint64_t pmk_now(void);
