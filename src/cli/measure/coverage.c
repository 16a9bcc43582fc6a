#include "cli/measure/coverage.h"

#include "count/counters.h"

/* Counters that are taken away at once have run for a few microseconds: less than any program
 * does, and a small part of what starting one costs. */
constexpr uint64_t SHORTEST_PROGRAM = 50'000;
enum { START_TO_STUB = 16 };

/* User time is split off from the CPU time by sampling, at the kernel's tick. */
constexpr uint64_t USER_TIME_SLACK = 50 * PMK_MILLISECOND;
enum { NOTABLE_PART = 8 };

static bool follows_task(const struct pmk_layout *layout, size_t pass,
                         const struct pmk_counter *counter)
{
    return layout->sites.items[counter->site].cpu < 0 && !counter->refusal &&
           layout->plan->groups.items[counter->group].pass == pass;
}

static bool is_lost(const struct pmk_coverage *coverage)
{
    return coverage->counted_time < SHORTEST_PROGRAM &&
           coverage->counted_time * START_TO_STUB < coverage->user_time + coverage->system_time;
}

void pmk_coverage_check(struct pmk_coverage *coverage, const struct pmk_layout *layout, size_t pass,
                        struct pmk_sample *sample)
{
    coverage->user_time += sample->user_time;
    coverage->system_time += sample->system_time;
    uint32_t last_site = UINT32_MAX;
    for (size_t i = 0; i < sample->readings.count; i++) {
        const struct pmk_counter *counter = &layout->counters.items[i];
        const struct pmk_reading *reading = &sample->readings.items[i];
        if (counter->site != last_site && !reading->trouble &&
            follows_task(layout, pass, counter)) {
            last_site = counter->site;
            coverage->counted_time += reading->enabled;
            coverage->has_counters = true;
        }
    }
    for (size_t i = 0; is_lost(coverage) && i < sample->readings.count; i++)
        if (!sample->readings.items[i].trouble &&
            follows_task(layout, pass, &layout->counters.items[i]))
            sample->readings.items[i].trouble = PMK_NOT_FOLLOWED;
}

bool pmk_coverage_has_gaps(const struct pmk_coverage *coverage)
{
    uint64_t counted = coverage->counted_time;
    return coverage->has_counters && !is_lost(coverage) &&
           coverage->user_time > counted + counted / NOTABLE_PART + USER_TIME_SLACK;
}
