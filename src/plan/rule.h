/* The "counters" and "register" records: what the events with certain codes need. */
#pragma once

#include "catalog/definitions.h"
#include "plan/load.h"

struct pmk_code_range {
    uint64_t first, last;
};

struct pmk_rule {
    PMK_LIST(struct pmk_code_range) codes;
    uint64_t mask;
    unsigned rank; /* the highest wins: by layer, and then by the bits in the mask */
    bool for_cache_events;
    struct pmk_demand demand; /* of a "register" record if it has a `side` */
    const char *leader;
    bool leads, open_once;
};

[[nodiscard]] bool pmk_rule_parse(struct pmk_arena *arena, const struct pmk_record *record,
                                  struct pmk_rule *rule, struct pmk_error *error);

bool pmk_rule_matches(const struct pmk_rule *rule, uint64_t config, bool is_cache_event);
