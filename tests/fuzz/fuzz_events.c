#include "support.h"

bool try_input(struct input input, struct pmk_error *error)
{
    static const char *const machines[] = {"tests/machines/broadwell-ep-1s-smtoff.machine",
                                           "tests/machines/alderlake.machine",
                                           "tests/machines/grace-superchip.machine"};
    struct pmk_query *query = query_on(input.arena, machines[input.size % PMK_COUNT(machines)]);
    pmk_events events = {};
    /* Suggestions for an unknown name take a thousand times as long as the rest. */
    if (!pmk_events_try(&query->resolver, input.bytes, nullptr, &events, error) && input.size != 7)
        return false;
    return pmk_query_add_events(query, input.bytes, error) &&
           plan_and_render(query, PMK_LEVEL_SOCKET, error);
}
