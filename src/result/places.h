/* The scopes that one evaluator's rows can have. Each exists once, so addresses can be compared. */
#pragma once

#include "base/map.h"
#include "result/result.h"

struct pmk_row_place {
    struct pmk_scope scope;
    const struct pmk_domain *domain; /* null for the whole machine and for a thread */
    size_t order;                    /* among the places of the level that was asked for */
    size_t cgroup_order;
};

typedef PMK_LIST(const struct pmk_row_place *) pmk_place_list;

struct pmk_places {
    struct pmk_arena *arena;
    const struct pmk_layout *layout;
    struct pmk_machine *machine;
    struct pmk_aggregation aggregation;
    struct pmk_map by_key, cgroups, nestings, threads;
    const struct pmk_row_place *whole; /* with no cgroup */
    bool has_cgroups;
};

void pmk_places_init(struct pmk_places *places, struct pmk_arena *arena,
                     const struct pmk_layout *layout, const struct pmk_aggregation *aggregation);

const struct pmk_row_place *pmk_place_whole(struct pmk_places *places, const char *cgroup);

/* Where a counter's count belongs at a level. `reach` is what the counter sees if that is more
 * than its site, and otherwise null. A reach too wide for the level is a place of its own. */
const struct pmk_row_place *pmk_place_of(struct pmk_places *places, const struct pmk_site *site,
                                         const struct pmk_domain *reach, enum pmk_level level);

/* Every place that was measured, at the level asked for: for what has no counter of its own.
 * `cgroup`, if not null, keeps to that cgroup. */
pmk_place_list pmk_places_measured(struct pmk_places *places, const char *cgroup);

/* Whether the counter of this reach sees nothing but what was asked to be measured. */
bool pmk_places_cover(struct pmk_places *places, const struct pmk_domain *reach);

/* "socket", "core" and so on. */
const char *pmk_level_name(enum pmk_level level);
