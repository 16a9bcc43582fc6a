#include "result/rate.h"

#include "base/strings.h"
#include "result/mapping.h"

static bool is_count(const struct pmk_row *row)
{
    return row->event && !row->event->snapshot;
}

struct pmk_value pmk_row_rate(const struct pmk_row *row, const struct pmk_result *result)
{
    if (!is_count(row) || row->value.quality == PMUKIT_UNAVAILABLE)
        return row->value;
    /* Many CPUs take a while to read, so each has an interval of its own. */
    uint64_t time = row->watched ? row->watched : result->duration;
    return time ? pmk_value_times(row->value, 1e9 / (double)time)
                : pmk_unavailable("counting was off");
}

const char *pmk_row_rate_unit(struct pmk_arena *arena, const struct pmk_row *row)
{
    return is_count(row) ? pmk_format(arena, "%s/s", row->unit) : row->unit;
}

bool pmk_row_rate_can_vary(const struct pmk_row *row)
{
    if (!row->event)
        return true;
    bool is_task_time = pmk_equal(row->name, "cpu-clock") || pmk_equal(row->name, "task-clock");
    return row->event->clock != PMK_DURATION_TIME &&
           !(is_task_time && row->scope->cpus.count && !row->scope->cgroup);
}
