/* A call on another CPU's counter interrupts that CPU. With many, it is cheaper to go there. */
#include "count/state.h"

enum { GROUPS_WORTH_A_MOVE = 8, MANY_CPUS = 32, GROUPS_WORTH_A_MOVE_AMONG_MANY = 2 };
enum { MOST_CPUS_OF_A_KERNEL = 8192 };

/* On a busy CPU the reader waits its turn, which would spread one sample over many time slices. */
constexpr uint64_t SLOW_MOVE = PMK_MILLISECOND;
enum { TOURS_AT_HOME_AFTER_A_SLOW_MOVE = 16 };

void pmk_tour_plan(struct pmk_counters *counters)
{
    enum pmk_affinity affinity = counters->options.affinity;
    size_t groups =
        counters->stops.count < MANY_CPUS ? GROUPS_WORTH_A_MOVE : GROUPS_WORTH_A_MOVE_AMONG_MANY;
    size_t least = affinity == PMK_AFFINITY_ALWAYS ? 1 : groups * counters->layout.plan->pass_count;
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

/* If the move is refused, the calls work from here too. */
static void visit(struct pmk_counters *counters, struct pmk_stop *stop)
{
    uint64_t began = pmk_now();
    CPU_SET_S((size_t)stop->cpu, counters->mask_size, counters->away);
    stop->is_here = move(counters, counters->away);
    CPU_CLR_S((size_t)stop->cpu, counters->mask_size, counters->away);
    if (counters->options.affinity == PMK_AFFINITY_AUTO && pmk_now() - began > SLOW_MOVE)
        counters->tours_at_home = TOURS_AT_HOME_AFTER_A_SLOW_MOVE;
}

bool pmk_tour(struct pmk_counters *counters,
              bool (*work)(struct pmk_counters *, struct pmk_stop *, void *), void *context)
{
    bool moved = false, done = true;
    counters->tours_at_home -= counters->tours_at_home > 0;
    for (size_t i = 0; done && i < counters->stops.count; i++) {
        struct pmk_stop *stop = &counters->stops.items[i];
        stop->is_here = stop->cpu >= 0 && stop->cpu == sched_getcpu();
        if (stop->visit && !stop->offline && !stop->is_here && !counters->tours_at_home) {
            visit(counters, stop);
            moved = true;
        }
        done = work(counters, stop, context);
    }
    if (moved)
        (void)move(counters, counters->home);
    return done;
}
