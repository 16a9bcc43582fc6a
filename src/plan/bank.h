/* One PMU's counters, and what each event needs of them: the records of data/ applied to a
 * machine. docs/planner.md describes the records. */
#pragma once

#include "plan/load.h"
#include "plan/plan.h"

struct pmk_rule;

struct pmk_bank {
    const struct pmk_pmu *pmu;
    const struct pmk_traits *traits;
    unsigned counters;  /* general ones */
    unsigned usual;     /* as many as vendors' counter lists assume */
    bool known;         /* `counters` is no mere guess */
    bool always_passes; /* nothing rotates its events, so more than fit need another run */
    bool unlimited, lacks_fixed, watchdog, without_smt;
    unsigned held;
    struct pmk_load taken; /* by the watchdog and other pinned users */
    uint64_t generic[10];  /* the raw event behind each generic hardware event; 0 if unknown */
    PMK_LIST(struct pmk_rule) rules;
};

struct pmk_needs {
    struct pmk_demand demand;
    uint64_t config;    /* the same for a generic event and its raw spelling */
    const char *leader; /* the event that must lead its group, if any */
    bool leads;         /* it is such a leader */
    bool open_once;
    bool alone; /* its vendor says to use no other general counter beside it */
};

/* `encoding` is of any event on the PMU. Fails on a faulty record. */
[[nodiscard]] bool pmk_bank_load(struct pmk_resolver *resolver, const struct pmk_encoding *encoding,
                                 pmk_capacities capacities, struct pmk_bank *bank,
                                 struct pmk_error *error);

/* With a null `def` it gives only what the driver enforces, without the vendor's counter list. */
struct pmk_needs pmk_bank_needs(const struct pmk_bank *bank, const struct pmk_encoding *encoding,
                                const struct pmk_event_def *def);

uint64_t pmk_bank_general(const struct pmk_bank *bank);

/* How many events that can use any general counter can count at once. */
unsigned pmk_bank_room(const struct pmk_bank *bank);

/* Whether the kernel must never make this PMU's events take turns. */
static inline bool pmk_bank_cannot_rotate(const struct pmk_bank *bank)
{
    return bank->traits->restart_loses || bank->traits->one_group;
}
