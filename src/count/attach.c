/* Opens counters on threads that already run, each exactly once.
 *
 * A thread that is born meanwhile may or may not have inherited its creator's counters. So an
 * attempt stands only if no such thread is left at its end. */
#include "base/strings.h"
#include "count/state.h"
#include "count/tasks.h"

#include <errno.h>
#include <unistd.h>

enum { MOST_ATTEMPTS = 20 };

static pmk_ids list_threads(struct pmk_arena *arena, const struct pmk_target *target)
{
    pmk_ids processes = target->processes, threads = {};
    if (!processes.count && !target->threads.count)
        pmk_tasks_processes(arena, &processes);
    PMK_EACH (process, processes)
        pmk_tasks_threads(arena, *process, &threads);
    PMK_EACH (thread, target->threads)
        *pmk_push(arena, &threads) = *thread;
    pmk_ids_sort(&threads);
    return threads;
}

static bool check_exist(struct pmk_arena *arena, pmk_ids ids, const char *kind,
                        struct pmk_error *error)
{
    PMK_EACH (id, ids)
        if (!pmk_task_name(arena, *id))
            return pmk_fail(error, ESRCH, "there is no %s %d", kind, *id);
    return true;
}

static bool open_thread(struct pmk_counters *counters, int thread, struct pmk_error *error)
{
    const char *name = counters->options.target.per_thread
                           ? pmk_task_name(counters->resolver->arena, thread)
                           : nullptr;
    if (pmk_stop_open(counters, pmk_place_on_task(counters, thread, name ? name : ""), error))
        return true;
    pmk_unplace_task(counters);
    return error->code == ESRCH;
}

static bool is_settled(struct pmk_counters *counters, struct pmk_arena *scratch, pmk_ids before)
{
    PMK_EACH (stop, counters->stops)
        if (stop->cpu < 0 && pmk_stop_is_torn(counters, stop))
            return false;
    pmk_ids after = list_threads(scratch, &counters->options.target);
    PMK_EACH (thread, after)
        if (!pmk_ids_has(before, *thread))
            return false;
    return true;
}

bool pmk_attach(struct pmk_counters *counters, struct pmk_error *error)
{
    const struct pmk_target *target = &counters->options.target;
    PMK_SCRATCH(scratch, counters->arena);
    if (!check_exist(scratch, target->processes, "process", error) ||
        !check_exist(scratch, target->threads, "thread", error))
        return false;
    size_t stops = counters->stops.count;
    for (int attempt = 1;; attempt++) {
        pmk_ids threads = list_threads(scratch, target);
        PMK_EACH (thread, threads)
            if (!open_thread(counters, *thread, error))
                return false;
        if (target->no_inherit || attempt == MOST_ATTEMPTS ||
            is_settled(counters, scratch, threads))
            return true;
        while (counters->stops.count > stops)
            pmk_unplace_task(counters);
    }
}
