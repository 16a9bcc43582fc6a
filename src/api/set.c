/* A public counter set: what it is asked for, and its counting. */
#include "api/set.h"

#include "base/strings.h"
#include "result/places.h"

#include <errno.h>
#include <unistd.h>

struct call {
    struct pmukit_set *set;
    pmk_api_work *work;
    const void *argument;
};

static bool make_call(void *context, struct pmk_error *error)
{
    const struct call *call = context;
    call->set->is_broken = true;
    bool done = call->work(call->set, call->argument, error);
    call->set->is_broken = false;
    return done;
}

int pmk_api_call(struct pmukit_set *set, pmk_api_work *work, const void *argument)
{
    if (!set || set->is_broken)
        return -ENOMEM;
    struct pmk_error error; /* not the set's, which a call that succeeds may also have written to */
    if (pmk_guard(make_call, &(struct call){set, work, argument}, &error))
        return 0;
    set->error = error;
    return error.code ? -error.code : -EINVAL;
}

static bool set_up(struct pmukit_set *set, const void *, struct pmk_error *)
{
    struct pmk_arena *arena = set->arena = pmk_arena_new(nullptr);
    struct pmk_machine *machine = pmk_machine_live(arena);
    set->counting = pmk_arena_new(arena);
    set->query.resolver =
        (struct pmk_resolver){arena, machine, pmk_definitions_new(arena, machine, nullptr)};
    /* The caller's thread is the program's own, so it is not moved from CPU to CPU. */
    set->options = (struct pmk_set_options){
        .count = {{PMK_TARGET_SELF, .no_inherit = true}, PMK_AFFINITY_NEVER},
        .aggregation.merge_hybrid = true,
    };
    return true;
}

struct pmukit_set *pmukit_set_new(void)
{
    struct pmukit_set *set = calloc(1, sizeof *set);
    if (pmk_api_call(set, set_up, nullptr) == 0)
        return set;
    pmukit_set_free(set);
    return nullptr;
}

void pmukit_set_free(struct pmukit_set *set)
{
    if (set)
        pmk_arena_free(set->arena);
    free(set);
}

const char *pmukit_set_error(const struct pmukit_set *set)
{
    return set ? set->error.message : "out of memory";
}

static bool may_change(const struct pmukit_set *set, const void *text, struct pmk_error *error)
{
    if (set->started)
        return pmk_fail(error, EBUSY, "a set cannot be changed once it has been started");
    return text || pmk_fail(error, EINVAL, "a name or a list is null");
}

static bool is_empty(const struct pmukit_set *set)
{
    return !set->query.events.count && !set->query.metrics.count;
}

static bool aim(struct pmukit_set *set, struct pmk_target target, struct pmk_error *error)
{
    if (!is_empty(set) || set->options.aggregation.level != PMK_LEVEL_MACHINE)
        return pmk_fail(error, EBUSY, "choose the target before the split, events and metrics");
    set->options.count.target = target;
    pmk_query_aim(&set->query, &target);
    return true;
}

static bool target_process(struct pmukit_set *set, const void *argument, struct pmk_error *error)
{
    int process = *(const int *)argument;
    if (process < 0)
        return pmk_fail(error, EINVAL, "%d is not a process id", process);
    struct pmk_target target = {PMK_TARGET_ATTACHED};
    *pmk_push(set->arena, &target.processes) = process ? process : getpid();
    return aim(set, target, error);
}

static bool target_cpus(struct pmukit_set *set, const void *list, struct pmk_error *error)
{
    struct pmk_target target = {PMK_TARGET_CPUS, .cgroups = set->options.count.target.cgroups};
    if (list && !pmk_cpus_parse(set->arena, list, &target.cpus, error))
        return false;
    if (list && !target.cpus.count)
        return pmk_fail(error, EINVAL, "the list of CPUs is empty; null stands for all of them");
    return aim(set, target, error);
}

static bool target_cgroup(struct pmukit_set *set, const void *name, struct pmk_error *error)
{
    if (!may_change(set, name, error))
        return false;
    struct pmk_target target = {PMK_TARGET_CPUS, set->options.count.target.cpus};
    *pmk_push(set->arena, &target.cgroups) = pmk_string(set->arena, name);
    return aim(set, target, error);
}

int pmukit_set_target_process(struct pmukit_set *set, int process)
{
    return pmk_api_call(set, target_process, &process);
}

int pmukit_set_target_cpus(struct pmukit_set *set, const char *cpus)
{
    return pmk_api_call(set, target_cpus, cpus);
}

int pmukit_set_target_cgroup(struct pmukit_set *set, const char *cgroup)
{
    return pmk_api_call(set, target_cgroup, cgroup);
}

static bool split(struct pmukit_set *set, const void *name, struct pmk_error *error)
{
    if (!may_change(set, name, error))
        return false;
    struct pmk_target *target = &set->options.count.target;
    for (enum pmk_level level = PMK_LEVEL_SOCKET; level <= PMK_LEVEL_THREAD; level++) {
        if (!pmk_equal_any_case(name, pmk_level_name(level)))
            continue;
        bool by_thread = level == PMK_LEVEL_THREAD;
        if (target->kind != (by_thread ? PMK_TARGET_ATTACHED : PMK_TARGET_CPUS))
            return pmk_fail(error, EINVAL, "to split by %s, first choose %s as the target",
                            pmk_level_name(level), by_thread ? "a process" : "CPUs or a cgroup");
        target->per_thread = by_thread;
        set->options.aggregation.level = level;
        return true;
    }
    return pmk_fail(error, EINVAL,
                    "'%.200s' is not thread, cpu, core, cluster, cache, node, die or socket",
                    (const char *)name);
}

int pmukit_set_split(struct pmukit_set *set, const char *level)
{
    return pmk_api_call(set, split, level);
}

static bool add_events(struct pmukit_set *set, const void *list, struct pmk_error *error)
{
    return may_change(set, list, error) &&
           pmk_query_add_events(&set->query, pmk_string(set->arena, list), error);
}

static bool add_metrics(struct pmukit_set *set, const void *list, struct pmk_error *error)
{
    return may_change(set, list, error) &&
           pmk_query_add_metrics(&set->query, pmk_string(set->arena, list), error);
}

static bool define(struct pmukit_set *set, const void *definition, struct pmk_error *error)
{
    return may_change(set, definition, error) &&
           pmk_query_define(&set->query, pmk_string(set->arena, definition), error);
}

int pmukit_set_add_events(struct pmukit_set *set, const char *events)
{
    return pmk_api_call(set, add_events, events);
}

int pmukit_set_add_metrics(struct pmukit_set *set, const char *metrics)
{
    return pmk_api_call(set, add_metrics, metrics);
}

int pmukit_set_define(struct pmukit_set *set, const char *definition)
{
    return pmk_api_call(set, define, definition);
}

/* Evaluating once now makes the rows, so that no read allocates while something is being counted.
 */
static bool open_counters(struct pmukit_set *set, struct pmk_error *error)
{
    if (is_empty(set))
        return pmk_fail(error, EINVAL, "the set is empty; add events or metrics first");
    struct pmk_set *made;
    if (!pmk_set_new(set->counting, &set->query, &set->options, &made, error) ||
        !pmk_counters_open(made->counters, 0, 0, error)) {
        pmk_arena_clear(set->counting);
        return false;
    }
    if (set->options.count.target.per_thread)
        pmk_add_once(set->arena, &set->query.resolver.notes,
                     "Each thread's value includes the threads that it starts later.");
    set->started = made;
    set->starter = gettid();
    pmk_counters_start(made->counters, false);
    pmk_sample_add(set->arena, &set->total, pmk_counters_read(made->counters));
    (void)pmk_set_evaluate(made, &set->total);
    return true;
}

static bool start(struct pmukit_set *set, const void *, struct pmk_error *error)
{
    if (set->started && set->options.count.target.kind == PMK_TARGET_SELF &&
        set->starter != gettid()) {
        pmk_arena_clear(set->counting);
        set->started = nullptr;
        set->values.count = set->total.readings.count = 0;
    }
    if (!set->started && !open_counters(set, error))
        return false;
    PMK_EACH (reading, set->total.readings)
        *reading = (struct pmk_reading){};
    set->total = (struct pmk_sample){.readings = set->total.readings};
    pmk_counters_start(set->started->counters, false);
    return true;
}

static bool is_started(const struct pmukit_set *set, struct pmk_error *error)
{
    return set->started || pmk_fail(error, EINVAL, "the set has not been started");
}

static bool set_paused(struct pmukit_set *set, const void *paused, struct pmk_error *error)
{
    if (!is_started(set, error))
        return false;
    (*(const bool *)paused ? pmk_counters_pause : pmk_counters_resume)(set->started->counters);
    return true;
}

static bool read_values(struct pmukit_set *set, const void *, struct pmk_error *error)
{
    if (!is_started(set, error))
        return false;
    set->values.count = 0;
    pmk_sample_add(set->arena, &set->total, pmk_counters_read(set->started->counters));
    const struct pmk_result *result = pmk_set_evaluate(set->started, &set->total);
    PMK_EACH (row, result->rows)
        if (row->shown)
            *pmk_push(set->arena, &set->values) = row;
    return true;
}

int pmukit_set_start(struct pmukit_set *set)
{
    return pmk_api_call(set, start, nullptr);
}

int pmukit_set_pause(struct pmukit_set *set)
{
    return pmk_api_call(set, set_paused, &(bool){true});
}

int pmukit_set_resume(struct pmukit_set *set)
{
    return pmk_api_call(set, set_paused, &(bool){false});
}

int pmukit_set_read(struct pmukit_set *set)
{
    return pmk_api_call(set, read_values, nullptr);
}
