#include "base/strings.h"
#include "cli/measure/session.h"

static bool are_shown(const struct pmk_measure *measure)
{
    return !measure->view->renderer || measure->view->shows_regions;
}

const char *pmk_regions_offer(struct pmk_session *session, size_t pass)
{
    const struct pmk_measure *measure = session->measure;
    struct pmk_session_regions *regions = &session->regions;
    if (!measure->command || measure->output.no_regions ||
        !(are_shown(measure) || measure->output.record))
        return nullptr;
    if (pass == 0) {
        pmk_arena_free(regions->run);
        regions->run = pmk_arena_new(session->arena);
        regions->survey =
            pmk_survey_new(regions->run, &session->set->plan, &session->set->query->resolver,
                           !measure->set.count.only_software);
    }
    const char *address;
    struct pmk_error error;
    if (!regions->survey)
        return nullptr;
    if (pmk_survey_add_pass(regions->survey, &address, &error))
        return pmk_concat(regions->run, PMK_LEDGER_VARIABLE "=", address);
    regions->survey = nullptr;
    pmk_session_note(session, "If the program marks regions, they were not counted: %s.",
                     error.message);
    return nullptr;
}

/* On one kind of core, a group that was planned to run all of the time and did not. */
static bool took_turns(const struct pmk_region *region)
{
    const struct pmk_layout *layout = &region->layout;
    for (size_t i = 0; i < layout->counters.count; i++) {
        const struct pmk_group *group =
            &layout->plan->groups.items[layout->counters.items[i].group];
        const struct pmk_reading *reading = &region->sample.readings.items[i];
        if (reading->running < reading->enabled && group->coverage >= 1 && group->pmu &&
            pmk_machine_core_pmus(group->pmu->machine).count <= 1)
            return true;
    }
    return false;
}

bool pmk_regions_gather(struct pmk_session *session, size_t passes, struct pmk_error *error)
{
    struct pmk_measure *measure = session->measure;
    struct pmk_session_regions *regions = &session->regions;
    if (!regions->survey)
        return true;
    regions->survey->passes.count = passes;
    pmk_regions found = pmk_survey_collect(regions->survey);
    if (found.count && !regions->report && are_shown(measure))
        regions->report = pmk_region_report_new(session->arena, &measure->set.aggregation);
    PMK_EACH (region, found) {
        region->sample.run = session->run;
        if (regions->report)
            pmk_region_report_add(regions->report, region);
        if (!measure->set.count.only_software && took_turns(region))
            pmk_session_note(session, "The regions and the whole run took turns on the counters; "
                                      "--regions only gives them all to the regions.");
        PMK_EACH (observer, measure->observers)
            if ((*observer)->region && !(*observer)->region(*observer, region, error))
                return false;
    }
    return true;
}

bool pmk_regions_show(struct pmk_session *session, struct pmk_error *error)
{
    struct pmk_region_report *report = session->regions.report;
    session->regions.report = nullptr;
    for (const struct pmk_result *result; report && (result = pmk_region_report_next(report));)
        if (!pmk_measure_show(session->measure, result, error))
            return false;
    return true;
}
