/* Opens counters on threads that already run, each exactly once.
 *
 * A thread that is born meanwhile may or may not have inherited its creator's counters. So an
 * attempt stands only if no such thread is left shortly after it. */
#include "base/strings.h"
#include "count/state.h"
#include "count/tasks.h"

#include <errno.h>
#include <unistd.h>

enum { LOOKS = 10, MICROSECONDS_BETWEEN_LOOKS = 2000, LEAST_ATTEMPTS = 5 };
constexpr uint64_t PATIENCE = PMK_SECOND;

static bool is_everything(const struct pmk_target *target)
{
    return !target->processes.count && !target->threads.count;
}

static pmk_ids list_threads(struct pmk_arena *arena, const struct pmk_target *target)
{
    pmk_ids processes = target->processes, threads = {};
    if (is_everything(target))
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
    const struct pmk_target *target = &counters->options.target;
    const char *name = target->per_thread ? pmk_task_name(counters->arena, thread) : nullptr;
    const struct pmk_stop *stop = pmk_place_on_task(counters, thread, name ? name : "");
    counters->layout.sites.items[stop->site].transient = is_everything(target);
    if (pmk_stop_open(counters, stop, error))
        return true;
    pmk_unplace_task(counters);
    return error->code == ESRCH;
}

/* Counting has not begun, so a doubtful thread that ends soon does no harm. */
static bool doubtful_threads_end(struct pmk_arena *arena, pmk_ids before, pmk_ids after)
{
    int looks = 0;
    PMK_EACH (thread, after)
        while (!pmk_ids_has(before, *thread) && pmk_task_is_alive(arena, *thread)) {
            if (++looks == LOOKS)
                return false;
            usleep(MICROSECONDS_BETWEEN_LOOKS);
        }
    return true;
}

static bool is_settled(struct pmk_counters *counters, struct pmk_arena *scratch, pmk_ids before)
{
    if (!doubtful_threads_end(scratch, before, list_threads(scratch, &counters->options.target)))
        return false;
    PMK_EACH (stop, counters->stops)
        if (stop->cpu < 0 && pmk_stop_is_torn(counters, stop))
            return false;
    return true;
}

bool pmk_attach(struct pmk_counters *counters, struct pmk_error *error)
{
    const struct pmk_target *target = &counters->options.target;
    if (!check_exist(counters->arena, target->processes, "process", error) ||
        !check_exist(counters->arena, target->threads, "thread", error))
        return false;
    size_t stops = counters->stops.count;
    uint64_t began = pmk_now();
    for (int attempt = 1;; attempt++) {
        PMK_SCRATCH(scratch, counters->arena);
        pmk_ids threads = list_threads(scratch, target);
        PMK_EACH (thread, threads)
            if (!open_thread(counters, *thread, error))
                return false;
        if (counters->stops.count == stops && attempt == LEAST_ATTEMPTS)
            return pmk_fail(error, ESRCH, "the target has ended");
        if (counters->stops.count > stops &&
            (target->no_inherit || is_everything(target) || is_settled(counters, scratch, threads)))
            return true;
        if (attempt >= LEAST_ATTEMPTS && pmk_now() - began > PATIENCE) {
            pmk_counters_note(counters,
                              "The target kept starting threads while pmukit attached, so "
                              "some may be left out. --per-thread follows every one.");
            return true;
        }
        while (counters->stops.count > stops)
            pmk_unplace_task(counters);
    }
}
