/* What /proc says about running tasks. A task that has gone gives nothing, and is no error. */
#pragma once

#include "count/target.h"

/* Each appends to `ids`. */
void pmk_tasks_processes(struct pmk_arena *arena, pmk_ids *ids);
void pmk_tasks_threads(struct pmk_arena *arena, int process, pmk_ids *ids);
void pmk_tasks_children(struct pmk_arena *arena, int process, pmk_ids *ids);

/* Puts the ids in rising order, each once, as pmk_ids_has needs them. */
void pmk_ids_sort(pmk_ids *ids);
bool pmk_ids_has(pmk_ids ids, int id);

/* A process and its descendants, each after its parent; without `except` and their descendants. */
pmk_ids pmk_tasks_family(struct pmk_arena *arena, int head, pmk_ids except);

/* Null if the thread has gone. */
const char *pmk_task_name(struct pmk_arena *arena, int thread);

/* False for a zombie too. */
bool pmk_task_is_alive(struct pmk_arena *arena, int thread);

struct pmk_cpu_times {
    uint64_t user, system; /* nanoseconds, to the kernel's tick */
};

/* Each adds to `times`: those of such a family and of all whom it has reaped, of one thread,
 * or of some CPUs (all, if there are none). */
[[nodiscard]] bool pmk_family_add_times(struct pmk_arena *arena, int head, pmk_ids except,
                                        struct pmk_cpu_times *times);
[[nodiscard]] bool pmk_thread_add_times(struct pmk_arena *arena, int thread,
                                        struct pmk_cpu_times *times);
[[nodiscard]] bool pmk_cpus_add_times(struct pmk_arena *arena, pmk_cpus cpus,
                                      struct pmk_cpu_times *times);
