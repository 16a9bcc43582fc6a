#include "cli/measure/times.h"

#include <errno.h>
#include <signal.h>

static bool read_times(const struct pmk_timekeeper *keeper, struct pmk_cpu_times *times)
{
    const struct pmk_target *target = keeper->target;
    const struct pmk_workload *workload = keeper->workload;
    struct pmk_arena *arena = workload->arena;
    if (target->kind == PMK_TARGET_COMMAND) {
        *times = workload->times;
        return !workload->id || workload->held ||
               pmk_family_add_times(arena, workload->id, (pmk_ids){}, times);
    }
    if (!keeper->wanted || target->cgroups.count)
        return false;
    if (!target->processes.count && !target->threads.count)
        return pmk_cpus_add_times(arena, target->cpus, times);
    bool known = true;
    PMK_EACH (process, target->processes)
        known &= pmk_family_add_times(arena, *process, keeper->strangers, times);
    PMK_EACH (stranger, keeper->strangers) /* once reaped, its whole life is in its parent's time */
        known &= kill(*stranger, 0) == 0 || errno == EPERM;
    PMK_EACH (thread, target->threads)
        known &= pmk_thread_add_times(arena, *thread, times);
    return known;
}

static void advance(uint64_t *last, uint64_t now, uint64_t *kept, bool counting)
{
    if (now <= *last)
        return;
    *kept += counting ? now - *last : 0;
    *last = now;
}

void pmk_timekeeper_mark(struct pmk_timekeeper *keeper, bool counting)
{
    struct pmk_cpu_times now = {};
    keeper->unknown |= !read_times(keeper, &now);
    advance(&keeper->last.user, now.user, &keeper->kept.user, counting);
    advance(&keeper->last.system, now.system, &keeper->kept.system, counting);
}

void pmk_timekeeper_start(struct pmk_timekeeper *keeper)
{
    if (keeper->wanted)
        PMK_EACH (process, keeper->target->processes)
            pmk_tasks_children(keeper->workload->arena, *process, &keeper->strangers);
    pmk_ids_sort(&keeper->strangers);
    pmk_timekeeper_mark(keeper, false);
}

void pmk_timekeeper_fill(struct pmk_timekeeper *keeper, bool counting, struct pmk_sample *sample)
{
    if (keeper->wanted || keeper->target->kind != PMK_TARGET_COMMAND || !keeper->workload->id)
        pmk_timekeeper_mark(keeper, counting);
    sample->has_cpu_times = !keeper->unknown;
    sample->user_time = keeper->kept.user;
    sample->system_time = keeper->kept.system;
    keeper->kept = (struct pmk_cpu_times){};
}
