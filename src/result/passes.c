/* Whether the runs of a command were alike enough for their counts to be combined. */
#include "base/strings.h"
#include "result/estimate.h"

/* Instructions repeat closely from run to run. Times vary more, even for the same work. */
constexpr double WORK_TOLERANCE = 0.02;
constexpr double TIME_TOLERANCE = 0.2;

static const char *compare(struct pmk_arena *arena, const double *amounts, size_t count,
                           double tolerance, const char *what)
{
    size_t least = 0;
    size_t most = 0;
    for (size_t pass = 1; pass < count; pass++) {
        least = amounts[pass] < amounts[least] ? pass : least;
        most = amounts[pass] > amounts[most] ? pass : most;
    }
    if (amounts[most] <= amounts[least] * (1 + tolerance))
        return nullptr;
    return pmk_format(arena,
                      "The passes did different amounts of work: pass %zu took %.0f%% more %s "
                      "than pass %zu, so a metric that mixes passes can be off by as much.",
                      most + 1, 100 * ((amounts[most] / amounts[least]) - 1), what, least + 1);
}

static bool all_known(const double *amounts, size_t count)
{
    for (size_t pass = 0; pass < count; pass++)
        if (amounts[pass] <= 0)
            return false;
    return true;
}

static bool measures_work(const struct pmk_group *group, size_t event)
{
    PMK_EACH (member, group->members)
        if (member->event == event)
            return member->anchor && member->pace == PMK_PACE_WORK;
    return false;
}

const char *pmk_passes_differ(struct pmk_arena *arena, const struct pmk_layout *layout,
                              const struct pmk_sample *sample)
{
    const struct pmk_plan *plan = layout->plan;
    size_t count = sample->passes_done ? sample->passes_done : plan->pass_count;
    if (count < 2)
        return nullptr;
    double *work = pmk_array(arena, double, plan->pass_count);
    double *task_time = pmk_array(arena, double, plan->pass_count);
    double *wall_time = pmk_array(arena, double, plan->pass_count);
    const struct pmk_pmu *worker = nullptr;
    bool one_worker = true;
    for (size_t i = 0; i < sample->readings.count; i++) {
        const struct pmk_counter *counter = &layout->counters.items[i];
        const struct pmk_reading *reading = &sample->readings.items[i];
        const struct pmk_group *group = &plan->groups.items[counter->group];
        if (measures_work(group, counter->event)) {
            work[group->pass] += (double)reading->count;
            one_worker &= !worker || worker == group->pmu;
            worker = group->pmu;
        }
        double *times = layout->sites.items[counter->site].thread < 0 ? wall_time : task_time;
        if ((double)reading->enabled > times[group->pass])
            times[group->pass] = (double)reading->enabled;
    }
    /* Kinds of core need different numbers of passes, so their sums do not compare. */
    if (one_worker && all_known(work, count))
        return compare(arena, work, count, WORK_TOLERANCE, "instructions");
    if (all_known(task_time, count))
        return compare(arena, task_time, count, TIME_TOLERANCE, "CPU time");
    if (all_known(wall_time, count))
        return compare(arena, wall_time, count, TIME_TOLERANCE, "time");
    return nullptr;
}
