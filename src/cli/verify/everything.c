#include "base/map.h"
#include "base/strings.h"
#include "cli/trial.h"
#include "cli/verify/verify.h"

struct survey {
    struct pmk_checkup *checkup;
    struct pmk_resolver *known;
    struct pmk_target target;
    struct pmk_map seen;
    size_t tried, failed;
};

typedef bool add_names(struct pmk_query *query, const char *names, struct pmk_error *error);

static void try(struct survey *survey, const char *name, add_names *add)
{
    bool is_new;
    (void)pmk_map_put(&survey->seen, name, strlen(name), &is_new);
    if (!is_new)
        return;
    PMK_SCRATCH(scratch, survey->checkup->arena);
    struct pmk_query *query = pmk_trial_query(scratch, survey->known, &survey->target);
    struct pmk_error error;
    bool added = add(query, name, &error);
    /* The catalog has events of PMUs that only some machines of a model have. */
    if (!added && error.code == ENOENT && add == pmk_query_add_events)
        return;
    const char *obstacle =
        added ? pmk_trial_obstacle(scratch, query, &survey->target) : error.message;
    survey->tried++;
    survey->failed += obstacle != nullptr;
    if (obstacle)
        pmk_checkup_add(survey->checkup, PMK_CANNOT, name, "%s", obstacle);
}

static void conclude(struct survey *survey, const char *kind)
{
    pmk_checkup_add(survey->checkup, survey->failed ? PMK_NOTE : PMK_FINE, kind, "%zu of %zu open",
                    survey->tried - survey->failed, survey->tried);
    survey->tried = survey->failed = 0;
    survey->seen = (struct pmk_map){survey->checkup->arena, .any_case = true};
}

static void try_events(struct survey *survey)
{
    pmk_pmus pmus = pmk_machine_pmu_families(survey->known->machine);
    PMK_EACH (pmu, pmus) {
        pmk_strings aliases = pmk_pmu_alias_names(*pmu);
        PMK_EACH (alias, aliases)
            if (!strchr(pmk_pmu_alias(*pmu, *alias)->terms,
                        '?')) /* it needs a value from the user */
                try(survey, pmk_format(survey->checkup->arena, "%s/%s/", (*pmu)->name, *alias),
                    pmk_query_add_events);
    }
    pmk_event_defs events = pmk_definitions_events(survey->known->definitions, nullptr);
    PMK_EACH (event, events)
        try(survey, (*event)->name, pmk_query_add_events);
    conclude(survey, "events");
}

static void try_metrics(struct survey *survey)
{
    pmk_metric_defs metrics = pmk_definitions_metrics(survey->known->definitions, nullptr);
    PMK_EACH (metric, metrics)
        try(survey, (*metric)->name, pmk_query_add_metrics);
    conclude(survey, "metrics");
    PMK_EACH (metric, metrics) {
        pmk_strings groups = pmk_split(survey->checkup->arena, (*metric)->groups, ";");
        PMK_EACH (group, groups)
            try(survey, *group, pmk_query_add_metrics);
    }
    conclude(survey, "metric groups");
}

/* One CPU of each kind of core, if whole CPUs may be counted. */
static struct pmk_target widest_target(struct pmk_arena *arena, struct pmk_resolver *known)
{
    struct pmk_target target = {PMK_TARGET_CPUS};
    pmk_pmus cores = pmk_machine_core_pmus(known->machine);
    pmk_cpus online = pmk_machine_online(known->machine);
    PMK_EACH (cpu, online) {
        bool leads = cpu == online.items;
        PMK_EACH (pmu, cores)
            leads |= (*pmu)->cpus.count && (*pmu)->cpus.items[0] == *cpu;
        if (leads)
            *pmk_push(arena, &target.cpus) = *cpu;
    }
    return pmk_trial_events(arena, known, "page-faults:u", &target)
               ? (struct pmk_target){PMK_TARGET_SELF}
               : target;
}

void pmk_verify_everything_opens(struct pmk_checkup *checkup, struct pmk_resolver *known)
{
    struct survey survey = {
        checkup, known, widest_target(checkup->arena, known), {checkup->arena, .any_case = true}};
    try_events(&survey);
    try_metrics(&survey);
}
