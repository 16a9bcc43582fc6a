#include "support.h"
#include "vendor/description.h"

bool try_input(struct input input, struct pmk_error *error)
{
    struct pmk_query *query =
        query_on(input.arena, "tests/machines/broadwell-ep-1s-smtoff.machine");
    struct pmk_definitions *definitions = query->resolver.definitions =
        pmk_definitions_empty(input.arena, query->resolver.machine);
    if (!pmk_definitions_add(definitions, input.bytes, input.size, error))
        return false;
    struct pmk_description_reader *reader = pmk_description_reader_new(input.arena);
    pmk_event_defs events = pmk_definitions_events(definitions, nullptr);
    PMK_EACH (event, events) {
        (void)pmk_description_read(reader, (*event)->description, &(struct pmk_description_text){},
                                   error);
        (void)pmk_query_add_events(query, (*event)->name, error);
    }
    pmk_metric_defs metrics = pmk_definitions_metrics(definitions, nullptr);
    PMK_EACH (metric, metrics)
        (void)pmk_query_add_metrics(query, (*metric)->name, error);
    (void)pmk_definitions_records(definitions, nullptr, nullptr);
    return pmk_definitions_sound(definitions, error) &&
           plan_and_render(query, PMK_LEVEL_MACHINE, error);
}
