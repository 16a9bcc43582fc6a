/* A call on another CPU's counter interrupts that CPU. With many, it is cheaper to go there. */
#include "count/state.h"

enum { GROUPS_WORTH_A_MOVE = 8, MOST_CPUS_OF_A_KERNEL = 8192 };

void pmk_tour_plan(struct pmk_counters *counters)
{
    enum pmk_affinity affinity = counters->options.affinity;
    size_t least = affinity == PMK_AFFINITY_ALWAYS
                       ? 1
                       : GROUPS_WORTH_A_MOVE * counters->layout.plan->pass_count;
    PMK_EACH (stop, counters->stops) {
        if (affinity == PMK_AFFINITY_NEVER || stop->cpu < 0 || stop->count < least)
            continue;
        if (!counters->home) {
            counters->mask_size = CPU_ALLOC_SIZE(MOST_CPUS_OF_A_KERNEL);
            counters->home = pmk_alloc(counters->arena, 1, counters->mask_size);
            counters->away = pmk_alloc(counters->arena, 1, counters->mask_size);
            if (sched_getaffinity(0, counters->mask_size, counters->home) != 0)
                return;
        }
        /* Unless told to, stay off the CPUs that pmukit was kept from, such as isolated ones. */
        stop->visit = affinity == PMK_AFFINITY_ALWAYS ||
                      CPU_ISSET_S((size_t)stop->cpu, counters->mask_size, counters->home);
    }
}

static bool move(struct pmk_counters *counters, const cpu_set_t *mask)
{
    counters->cost.system_calls++;
    return sched_setaffinity(0, counters->mask_size, mask) == 0;
}

bool pmk_tour(struct pmk_counters *counters,
              bool (*work)(struct pmk_counters *, struct pmk_stop *, void *), void *context)
{
    bool moved = false, done = true;
    for (size_t i = 0; done && i < counters->stops.count; i++) {
        struct pmk_stop *stop = &counters->stops.items[i];
        stop->is_here = stop->cpu >= 0 && stop->cpu == sched_getcpu();
        if (stop->visit && !stop->offline && !stop->is_here) {
            CPU_SET_S((size_t)stop->cpu, counters->mask_size, counters->away);
            stop->is_here =
                move(counters, counters->away); /* if not, the calls work from here too */
            CPU_CLR_S((size_t)stop->cpu, counters->mask_size, counters->away);
            moved = true;
        }
        done = work(counters, stop, context);
    }
    if (moved)
        (void)move(counters, counters->home);
    return done;
}
