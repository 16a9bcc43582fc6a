/* Whether a folder or an entry is meant for this machine. docs/definitions.md lists the keys. */
#pragma once

#include "base/map.h"
#include "base/text.h"
#include "catalog/definitions.h"

/* `struct pmk_conditions conditions = {machine, {arena}};` */
struct pmk_conditions {
    struct pmk_machine *machine;
    struct pmk_map answers;
    struct pmk_text question; /* room that each key of those uses again */
};

/* Attributes that are not conditions are passed over. Compat is tried on the PMUs that `pmu`
 * names, or on all if it is null. */
bool pmk_conditions_hold(struct pmk_conditions *conditions, pmk_attributes attributes,
                         const char *pmu);

/* Whether any of them is a condition that says more than the architecture. */
bool pmk_conditions_are_specific(pmk_attributes attributes);

bool pmk_is_condition(const char *key);
