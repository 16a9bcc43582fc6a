/* The command lines that follow from a bottleneck. */
#include "base/escape.h"
#include "topdown/show.h"

static const char *command_line(struct pmk_arena *arena, const char *start, const char *argument,
                                const char *target)
{
    struct pmk_text text = {arena};
    pmk_text_add(&text, start);
    pmk_text_add_shell_word(&text, argument);
    pmk_text_add(&text, target);
    return pmk_text_string(&text);
}

struct pmk_next_steps pmk_next_steps_from(struct pmk_arena *arena, struct pmk_guide *guide,
                                          const struct pmk_topdown_node *bottleneck,
                                          const char *target)
{
    const struct pmk_metric *metric = bottleneck->row->metric;
    const struct pmk_advice *advice = pmk_guide_advice(guide, metric);
    struct pmk_next_steps steps = {};
    if (advice->has_children && !bottleneck->first_child)
        steps.measure = command_line(arena, "pmukit topdown --node", metric->name, target);
    else if (advice->groups)
        steps.measure = command_line(arena, "pmukit stat -M", advice->groups, target);
    if (advice->events)
        steps.locate = command_line(arena, "perf record -e", advice->events, target);
    return steps;
}
