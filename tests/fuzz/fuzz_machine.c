#include "base/strings.h"
#include "support.h"

bool try_input(struct input input, struct pmk_error *error)
{
    struct pmk_query query = {{input.arena}, .on_cpus = true};
    struct pmk_machine **machine = &query.resolver.machine;
    if (!pmk_machine_parse(input.arena, "input", input.bytes, machine, error))
        return false;
    query.resolver.definitions = pmk_definitions_without_file(input.arena, *machine);
    struct pmk_text text = {input.arena};
    pmk_machine_describe(*machine, &text);
    (void)pmk_machine_tsc_hertz(*machine);
    pmk_pmus pmus = pmk_machine_match_pmus(*machine, "*");
    PMK_EACH (pmu, pmus) {
        pmk_strings aliases = pmk_pmu_alias_names(*pmu);
        PMK_EACH (alias, aliases)
            (void)pmk_query_add_events(
                &query, pmk_format(input.arena, "%s/%s/", (*pmu)->name, *alias), error);
    }
    return pmk_query_add_defaults(&query, error) &&
           plan_and_render(&query, (enum pmk_level)(input.size % PMK_LEVEL_THREAD), error);
}
