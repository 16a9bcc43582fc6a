#include "cli/doctor/checks.h"
#include "cli/trial.h"
#include "count/diagnose.h"

#include <sys/resource.h>

/* About what all levels of a top-down tree open on each CPU. */
enum { LARGE_REQUEST = 256 };

static bool try(struct pmk_checkup *checkup, const struct pmk_resolver *known, const char *subject,
                const char *event, enum pmk_target_kind kind, const char *when_fine)
{
    pmk_cpus first = pmk_machine_online(known->machine);
    first.count = kind == PMK_TARGET_CPUS && first.count;
    const char *obstacle =
        pmk_trial_events(checkup->arena, known, event, &(struct pmk_target){kind, first});
    pmk_checkup_add(checkup, obstacle ? PMK_CANNOT : PMK_FINE, subject, "%s",
                    obstacle ? obstacle : when_fine);
    return !obstacle;
}

static void check_descriptors(struct pmk_checkup *checkup, struct pmk_machine *machine)
{
    struct rlimit limit = {};
    getrlimit(RLIMIT_NOFILE, &limit);
    size_t cpus = pmk_machine_online(machine).count;
    uintmax_t each = limit.rlim_max / (cpus ? cpus : 1);
    if (each >= LARGE_REQUEST)
        pmk_checkup_add(checkup, PMK_FINE, "descriptors", "enough for %ju events on every CPU",
                        each);
    else
        pmk_checkup_add(
            checkup, PMK_CANNOT, "descriptors",
            "the hard limit of %ju open files allows fewer than %ju events on every CPU; "
            "raise it to %zu (ulimit -n, or LimitNOFILE= for a service)",
            (uintmax_t)limit.rlim_max, each + 1, cpus * LARGE_REQUEST);
}

bool pmk_check_permissions(struct pmk_checkup *checkup, struct pmk_resolver *known)
{
    struct pmk_permissions permissions = pmk_permissions_read(known->machine);
    if (permissions.has_perf_events)
        pmk_checkup_add(checkup, PMK_FINE, "privileges",
                        "kernel.perf_event_paranoid is %d, and pmukit %s", permissions.paranoid,
                        permissions.capable ? "has the capability that overrides it"
                                            : "lacks CAP_PERFMON");
    if (!try(checkup, known, "your programs", "page-faults:u", PMK_TARGET_SELF,
             "can be counted in user space"))
        return false;
    try(checkup, known, "kernel", "page-faults:k", PMK_TARGET_SELF,
        "its work for a program can be counted");
    try(checkup, known, "whole CPUs", "page-faults:u", PMK_TARGET_CPUS,
        "-a, cgroups and uncore PMUs are allowed");
    try(checkup, known, "tracepoints", "sched:sched_switch", PMK_TARGET_SELF, "can be counted");
    check_descriptors(checkup, known->machine);
    return true;
}
