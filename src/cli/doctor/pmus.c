#include "base/strings.h"
#include "cli/doctor/checks.h"
#include "cli/trial.h"
#include "count/capacity.h"
#include "count/diagnose.h"

static void check_core(struct pmk_checkup *checkup, struct pmk_resolver *known,
                       const struct pmk_pmu *pmu)
{
    PMK_SCRATCH(scratch, checkup->arena);
    const struct pmk_target self = {PMK_TARGET_SELF};
    const char *event = pmk_format(scratch, "%s/instructions/u", pmu->name);
    const char *obstacle = pmk_trial_events(scratch, known, event, &self);
    struct pmk_capacity found;
    unsigned free_counters;
    struct pmk_error error;
    if (obstacle || !pmk_capacity_probe(scratch, pmk_trial_query(scratch, known, &self), pmu,
                                        &found, &free_counters, &error)) {
        pmk_checkup_add(checkup, PMK_CANNOT, pmu->name, "%s", obstacle ? obstacle : error.message);
        return;
    }
    pmk_checkup_add(checkup, PMK_FINE, pmu->name, "%u of its %u general counters are free",
                    free_counters, found.counters);
    if (found.held)
        pmk_checkup_add(checkup, PMK_CANNOT, pmu->name,
                        "another program or the hypervisor holds %u of its counters, so more is "
                        "multiplexed; end any monitoring agent that pins events",
                        found.held);
    if (found.lacks_fixed)
        pmk_checkup_add(
            checkup, PMK_NOTE, pmu->name,
            "its fixed counters are missing or taken, so cycles and instructions use general ones");
}

static void check_cores(struct pmk_checkup *checkup, struct pmk_resolver *known, pmk_pmus cores)
{
    PMK_EACH (pmu, cores)
        check_core(checkup, known, *pmu);
    if (pmk_machine_watchdog_is_on(known->machine))
        pmk_checkup_add(
            checkup, PMK_NOTE, "watchdog",
            "the NMI watchdog holds a counter on each CPU, and pmukit plans around it; to "
            "free it, run 'sudo sysctl kernel.nmi_watchdog=0'");
}

static bool check_uncore(struct pmk_checkup *checkup, struct pmk_resolver *known)
{
    pmk_strings names = {};
    pmk_pmus families = pmk_machine_pmu_families(known->machine);
    PMK_EACH (pmu, families)
        if ((*pmu)->kind == PMK_PMU_UNCORE)
            *pmk_push(checkup->arena, &names) = (*pmu)->family;
    if (names.count)
        pmk_checkup_add(checkup, PMK_FINE, "uncore", "%s", pmk_join(checkup->arena, names, ", "));
    return names.count;
}

/* data/ names the module of each PMU that a chip should have. */
static void check_drivers(struct pmk_checkup *checkup, struct pmk_resolver *known, bool has_uncore)
{
    pmk_records expected = pmk_definitions_records(known->definitions, "pmu", nullptr);
    PMK_EACH (record, expected) {
        const char *module = pmk_attribute((*record)->attributes, "Module");
        if (module && !pmk_machine_match_pmus(known->machine, (*record)->name).count)
            pmk_checkup_add(
                checkup, PMK_CANNOT, (*record)->name,
                "no such PMU is registered; if this machine has one, run 'sudo modprobe -a %s'",
                module);
    }
    pmk_records hints = pmk_definitions_records(known->definitions, "system-hint", nullptr);
    PMK_EACH (hint, hints) {
        const char *title = pmk_attribute((*hint)->attributes, "Title");
        if (title && !has_uncore)
            pmk_checkup_add(checkup, PMK_CANNOT, "uncore", "no uncore PMU is registered; %s",
                            title);
    }
}

void pmk_check_pmus(struct pmk_checkup *checkup, struct pmk_resolver *known)
{
    pmk_pmus cores = pmk_machine_core_pmus(known->machine);
    if (cores.count)
        check_cores(checkup, known, cores);
    else
        pmk_checkup_add(checkup, PMK_CANNOT, "hardware events", "%s",
                        pmk_diagnosis_text(checkup->arena,
                                           pmk_diagnose_no_pmu(checkup->arena, known->machine)));
    bool has_uncore = check_uncore(checkup, known);
    /* No module gives a virtual machine what its hypervisor withholds. */
    if (cores.count || has_uncore)
        check_drivers(checkup, known, has_uncore);
}
