/* Core events whose rates change as a command runs, so that it matters when each group has its
 * turn. FAKEPMU_STORY names a file of doubles, which bench/workloads.py writes:
 *
 *     the numbers of events, states, CPUs, slices, and slices in a tick of the rotation
 *     for each event, its config and then what it counts in one slice of each state
 *     for each CPU, the state of each slice
 *
 * Every command plays the whole story, in FAKEPMU_DURATION nanoseconds. A task is on CPU 0. */
#include "fakepmu.h"

#include <sys/stat.h>

struct story {
    double events, states, cpus, slices, slices_in_tick;
    double rest[];
};

static const struct story *story(void)
{
    static const struct story *mapped;
    static bool tried;
    const char *path = tried ? nullptr : getenv("FAKEPMU_STORY");
    tried = true;
    if (path) {
        struct stat file;
        int fd = open(path, O_RDONLY | O_CLOEXEC);
        if (fd < 0 || fstat(fd, &file))
            abort();
        mapped = mmap(nullptr, file.st_size, PROT_READ, MAP_PRIVATE, fd, 0);
        close(fd);
    }
    return mapped;
}

bool is_in_story(const struct event *e)
{
    return story() && is_core(e->pmu);
}

static bool has_turn(const struct event *leader, const struct rotation *rotation, size_t tick)
{
    if (!rotation || leader->attr.pinned)
        return !rotation || leader->turns;
    int round = (int)(tick % rotation->rounds);
    int behind_head = (leader->place - round + rotation->rounds) % rotation->rounds;
    return behind_head < rotation->groups[round % MAX_ROUNDS];
}

/* An event that the story does not have counts nothing. */
void play_story(struct event *e, const struct rotation *rotation)
{
    const struct story *told = story();
    size_t row = (size_t)told->states + 1, slices = (size_t)told->slices;
    const double *lines = told->rest + ((size_t)told->events * row), *counts = nullptr;
    for (const double *at = told->rest; at < lines; at += row)
        if ((u64)*at == e->config)
            counts = at + 1;
    const double *line = lines + ((e->cpu < 0 ? 0 : e->cpu % (size_t)told->cpus) * slices);
    double slice_time = (double)setting("FAKEPMU_DURATION") / told->slices;
    for (size_t slice = 0; slice < slices; slice++)
        if (has_turn(e->leader, rotation, slice / (size_t)told->slices_in_tick)) {
            e->running += slice_time;
            e->told += counts ? counts[(size_t)line[slice]] : 0;
        }
}
