/* What sysfs does not say about a PMU and its driver: the "pmu" records of data/. */
#pragma once

#include "catalog/definitions.h"
#include "machine/pmu.h"

struct pmk_traits {
    bool open_disabled; /* OpenDisabled: refuses any event, even a member, that starts enabled */
    bool restart_loses; /* RestartLosesCount: start once, never stop, reset or multiplex */
    bool one_group;     /* OneGroup: starting or stopping one event disturbs all the others */
    bool may_step_back; /* MayStepBack: a reading can be too low, and the next makes up for it */
    const char *caveat; /* Caveat: to be shown with its counts */
    pmk_attributes records; /* every key of every record that matches, the most specific first */
};

/* A "pmu" record's Name is a glob over PMU names. A PMU that none matches has no trait. */
[[gnu::returns_nonnull]] const struct pmk_traits *pmk_traits_of(struct pmk_arena *arena,
                                                                struct pmk_definitions *definitions,
                                                                const struct pmk_pmu *pmu);

/* The same keys for a PMU that need not exist. */
pmk_attributes pmk_traits_named(struct pmk_arena *arena, struct pmk_definitions *definitions,
                                const char *pmu_name);

/* Whether a key of a record is "1" or "true". */
bool pmk_is_set(pmk_attributes records, const char *key);
