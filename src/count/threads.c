/* Threads that get counters of their own as they come and go. */
#include "base/strings.h"
#include "count/state.h"
#include "count/tasks.h"

#include <errno.h>

static struct pmk_site *site_of(struct pmk_counters *counters, const struct pmk_stop *stop)
{
    return &counters->layout.sites.items[stop->site];
}

/* Holds 1 + the index of the thread's stop while the thread lives, and otherwise 0. */
static size_t *entry_of(struct pmk_counters *counters, int thread)
{
    for (size_t *i = &counters->stops_indexed; *i < counters->stops.count; ++*i) {
        const struct pmk_stop *stop = &counters->stops.items[*i];
        if (stop->cpu < 0)
            pmk_map_put(&counters->threads, &site_of(counters, stop)->thread, sizeof thread,
                        nullptr)
                ->index = *i + 1;
    }
    return &pmk_map_put(&counters->threads, &thread, sizeof thread, nullptr)->index;
}

void pmk_counters_follow(struct pmk_counters *counters)
{
    counters->options.target.no_inherit = true;
}

bool pmk_counters_add_thread(struct pmk_counters *counters, int thread, uint64_t held_until,
                             bool *late, struct pmk_error *error)
{
    *late = false;
    if (*entry_of(counters, thread))
        return true;
    struct pmk_stop *stop = pmk_place_on_task(counters, thread, "");
    stop->unnamed = site_of(counters, stop)->transient = true;
    bool opened = pmk_stop_open(counters, stop, error);
    if (opened)
        pmk_stop_enable(counters, stop);
    *late = pmk_now() > held_until;
    if (opened && !*late) {
        pmk_counters_fit_sample(counters);
        return true;
    }
    pmk_unplace_task(counters);
    return opened || error->code == ESRCH;
}

static void name_stop(struct pmk_counters *counters, struct pmk_stop *stop, const char *name)
{
    if (stop->unnamed && name)
        site_of(counters, stop)->thread_name = pmk_string(counters->arena, name);
    stop->unnamed = false;
}

void pmk_counters_end_thread(struct pmk_counters *counters, int thread, const char *name)
{
    size_t *entry = entry_of(counters, thread);
    if (!*entry)
        return;
    struct pmk_stop *stop = &counters->stops.items[*entry - 1];
    *entry = 0;
    name_stop(counters, stop, name);
    pmk_counters_clear_sample(counters);
    pmk_stop_read(counters, stop);
    pmk_stop_close(counters, stop);
    stop->ended = true;
}

void pmk_counters_name_threads(struct pmk_counters *counters)
{
    for (size_t *i = &counters->stops_named; *i < counters->stops.count; ++*i) {
        struct pmk_stop *stop = &counters->stops.items[*i];
        if (stop->unnamed) {
            PMK_SCRATCH(scratch, counters->arena);
            name_stop(counters, stop, pmk_task_name(scratch, site_of(counters, stop)->thread));
        }
    }
}
