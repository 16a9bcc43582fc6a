#include "cli/traffic.h"

#include "traffic/show.h"

static bool ask(struct pmk_view *view, struct pmk_measure *measure, struct pmk_query *query,
                struct pmk_error *error)
{
    struct pmk_traffic_view *self = (struct pmk_traffic_view *)view;
    if (pmk_traffic_ask(query, &self->options, &self->traffic, error))
        return true;
    measure->cli->status = error->code == ENODEV ? PMK_EXIT_FAILURE : PMK_EXIT_USAGE;
    return false;
}

static struct pmk_renderer *renderer(struct pmk_view *view, struct pmk_arena *arena,
                                     const struct pmk_query *, const struct pmk_style *style)
{
    const struct pmk_traffic_view *self = (struct pmk_traffic_view *)view;
    return self->options.iostat ? pmk_iostat_renderer_new(arena, self->traffic, style)
                                : pmk_traffic_renderer_new(arena, self->traffic, style);
}

void pmk_traffic_view_prepare(struct pmk_traffic_view *self, struct pmk_measure *measure)
{
    self->view.ask = ask;
    self->view.renderer = renderer;
    const struct pmk_target *target = &measure->set.count.target;
    measure->where.all_cpus |=
        !measure->where.cpus && !target->processes.count && !target->threads.count;
    if (measure->set.aggregation.level == PMK_LEVEL_MACHINE)
        measure->set.aggregation.level = PMK_LEVEL_SOCKET;
}
