/* The life of a set of counters, from laying them out to the end of each run. */
#include "base/strings.h"
#include "count/limit.h"
#include "count/state.h"

#include <errno.h>
#include <time.h>

enum { WORDS_BEFORE_COUNTS = 3 };

uint64_t pmk_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * PMK_SECOND + (uint64_t)now.tv_nsec;
}

static bool close_stop(struct pmk_counters *counters, struct pmk_stop *stop, void *)
{
    pmk_stop_close(counters, stop);
    return true;
}

static void close_all(void *counters)
{
    pmk_tour(counters, close_stop, nullptr);
}

static void make_room(const struct pmk_counters *counters, size_t descriptors)
{
    if (counters->options.may_raise_limit && descriptors)
        pmk_limit_make_room(descriptors);
}

bool pmk_counters_new(struct pmk_arena *arena, const struct pmk_plan *plan,
                      struct pmk_resolver *resolver, const struct pmk_count_options *options,
                      struct pmk_counters **made, struct pmk_error *error)
{
    struct pmk_counters *counters = *made = pmk_new(arena, struct pmk_counters);
    *counters = (struct pmk_counters){
        .arena = arena,
        .resolver = resolver,
        .options = *options,
        .layout.plan = plan,
        .cgroups = {arena},
        .threads = {arena},
        .refusals = pmk_array(arena, struct pmk_known_refusal, plan->query->events.count),
    };
    PMK_EACH (group, plan->groups)
        if (group->members.count > counters->buffer_words)
            counters->buffer_words = group->members.count;
    counters->buffer_words += WORDS_BEFORE_COUNTS;
    counters->buffer = pmk_array(arena, uint64_t, 2 * counters->buffer_words);
    pmk_arena_defer(arena, close_all, counters);

    make_room(counters, options->target.cgroups.count);
    if (!pmk_place_on_cpus(counters, error))
        return false;
    counters->launched = counters->stops.count;
    if (options->target.kind == PMK_TARGET_COMMAND || options->target.kind == PMK_TARGET_SELF)
        pmk_place_on_task(counters, 0, nullptr);
    make_room(counters, counters->slots.count + options->target.cgroups.count);
    pmk_tour_plan(counters);
    return true;
}

const struct pmk_layout *pmk_counters_layout(const struct pmk_counters *counters)
{
    return &counters->layout;
}

bool pmk_counters_need_command(const struct pmk_counters *counters)
{
    const struct pmk_target *target = &counters->options.target;
    return target->kind == PMK_TARGET_COMMAND && (target->no_inherit || target->per_thread);
}

static bool open_stop(struct pmk_counters *counters, struct pmk_stop *stop, void *error)
{
    return stop->offline || stop->ended || pmk_stop_open(counters, stop, error);
}

static bool check_something_is_permitted(const struct pmk_counters *counters,
                                         struct pmk_error *error)
{
    if (!counters->forbidden)
        return true;
    PMK_EACH (slot, counters->slots)
        if (slot->fd >= 0)
            return true;
    return pmk_fail(error, EACCES, "%s", counters->forbidden);
}

void pmk_counters_fit_sample(struct pmk_counters *counters)
{
    while (counters->sample.readings.count < counters->slots.count)
        (void)pmk_push(counters->arena, &counters->sample.readings);
}

bool pmk_counters_open(struct pmk_counters *counters, size_t pass, int command,
                       struct pmk_error *error)
{
    if (pass != counters->pass)
        close_all(counters);
    counters->pass = pass;
    counters->command = command;
    if (command && counters->options.target.per_thread) {
        struct pmk_stop *stop = &counters->stops.items[counters->launched];
        counters->layout.sites.items[stop->site].thread = command;
        stop->unnamed = true;
    }
    if (!pmk_tour(counters, open_stop, error))
        return false;
    if (counters->options.target.kind == PMK_TARGET_ATTACHED && !counters->attached) {
        counters->attached = true;
        if (!pmk_attach(counters, error))
            return false;
    }
    pmk_counters_fit_sample(counters);
    return check_something_is_permitted(counters, error);
}

void pmk_counters_clear_sample(struct pmk_counters *counters)
{
    if (!counters->sample_taken)
        return;
    PMK_EACH (reading, counters->sample.readings)
        *reading = (struct pmk_reading){};
    counters->sample = (struct pmk_sample){.readings = counters->sample.readings};
    counters->cost = (struct pmk_read_cost){};
    counters->sample_taken = false;
}

static bool enable_stop(struct pmk_counters *counters, struct pmk_stop *stop, void *)
{
    pmk_stop_enable(counters, stop);
    return true;
}

/* Counters are enabled one after another, and enabling one can restart the others. Reading them all
 * afterwards, in the order of every later sweep, gives each a window of the same length. */
void pmk_counters_start(struct pmk_counters *counters, bool paused)
{
    bool all_wait_for_exec =
        counters->options.target.kind == PMK_TARGET_COMMAND && counters->stops.count == 1;
    pmk_tour(counters, enable_stop, nullptr);
    counters->swept = pmk_now();
    if (!all_wait_for_exec)
        pmk_sweep(counters, false);
    counters->began = counters->swept;
    counters->paused = paused;
    counters->sample_taken = true;
}

static void set_paused(struct pmk_counters *counters, bool paused)
{
    if (counters->paused == paused)
        return;
    pmk_counters_clear_sample(counters);
    pmk_sweep(counters, paused);
    counters->paused = paused;
}

void pmk_counters_pause(struct pmk_counters *counters)
{
    set_paused(counters, true);
}

void pmk_counters_resume(struct pmk_counters *counters)
{
    set_paused(counters, false);
}

struct pmk_sample *pmk_counters_read(struct pmk_counters *counters)
{
    pmk_counters_clear_sample(counters);
    if (!counters->paused)
        pmk_sweep(counters, true);
    else if (!counters->sample.duration)
        PMK_EACH (reading, counters->sample.readings)
            reading->trouble = PMK_NOT_COUNTING;
    pmk_counters_name_threads(counters);
    counters->sample.end = (counters->paused ? pmk_now() : counters->swept) - counters->began;
    counters->sample_taken = true;
    return &counters->sample;
}

struct pmk_read_cost pmk_counters_cost(const struct pmk_counters *counters)
{
    return counters->cost;
}

uint64_t pmk_counters_began(const struct pmk_counters *counters)
{
    return counters->began;
}

void pmk_counters_end_run(struct pmk_counters *counters)
{
    if (counters->options.target.kind == PMK_TARGET_COMMAND)
        PMK_EACH (stop, counters->stops)
            if (stop->cpu < 0)
                pmk_stop_close(counters, stop);
}
