/* The planner's working state for one PMU, which its steps hand to each other. */
#pragma once

#include "base/map.h"
#include "plan/bank.h"

/* One event on the PMU. */
struct pmk_item {
    struct pmk_member member;
    struct pmk_needs needs;
};
typedef PMK_LIST(struct pmk_item *) pmk_items;

/* Events that stay together, and in the end a group. */
struct pmk_unit {
    pmk_items items;
    bool loose; /* one input of metrics, which may be grouped with others */
    bool binding, pinned, exclusive;
    size_t pass, rotation;
    double coverage;
    const char *why;
};
typedef PMK_LIST(struct pmk_unit) pmk_units;

/* Whether it is to share its group or its pass with no other unit. */
static inline bool pmk_unit_wants_solitude(const struct pmk_unit *unit)
{
    return unit->exclusive || unit->items.items[0]->needs.alone;
}

struct pmk_planner {
    struct pmk_arena *arena;
    struct pmk_query *query;
    const struct pmk_plan_options *options;
    struct pmk_plan *plan;
    pmk_indices *users; /* for each event that came with the query, the metrics that use it */
    size_t user_count;
    size_t *place_of; /* pack.c's: for each of those events, 1 + the index of its unit; else 0 */
    /* For each number of braces, the software events in them that go with the core's group. */
    pmk_members *riders;
};

/* The events that compete for one PMU's counters: those of one cgroup. */
struct pmk_draft {
    struct pmk_planner *planner;
    struct pmk_arena *arena;
    struct pmk_bank bank;
    const char *cgroup;
    pmk_members members;
    pmk_units units;
    pmk_items anchors;
};

static inline bool pmk_draft_is_in_passes(const struct pmk_draft *draft)
{
    return draft->planner->options->passes || draft->bank.always_passes ||
           pmk_bank_cannot_rotate(&draft->bank);
}

static inline struct pmk_event *pmk_item_event(const struct pmk_draft *draft,
                                               const struct pmk_item *item)
{
    return &draft->planner->query->events.items[item->member.event];
}

/* Whether the planner may group the event as it likes: it is only an input of metrics. */
static inline bool pmk_event_is_loose(const struct pmk_event *event)
{
    return !event->shown && !event->braces && !event->modifiers.pinned &&
           !event->modifiers.exclusive && !event->modifiers.keep_group;
}

/* units.c: makes the units of the members, from the user's braces and the driver's rules. */
[[nodiscard]] bool pmk_draft_make_units(struct pmk_draft *draft, struct pmk_error *error);

/* Adds an event that is not shown to the query, and gives its item. */
[[gnu::returns_nonnull]] struct pmk_item *pmk_draft_add_event(struct pmk_draft *draft,
                                                              struct pmk_event event);

/* Adds all of the items or none. */
bool pmk_load_add_items(struct pmk_load *load, pmk_items items);

/* pack.c: shares the units out among the fewest bins that each fit on top of `base`, keeping a
 * metric's inputs together where that takes no more bins. A bin lists indices into `units`. */
typedef PMK_LIST(pmk_indices) pmk_bins;
pmk_bins pmk_pack(const struct pmk_draft *draft, pmk_units units, const struct pmk_load *base);

/* affinity.c: improves the bins in place. */
void pmk_bins_mingle(const struct pmk_draft *draft, pmk_units units, const struct pmk_load *base,
                     pmk_bins bins);

/* arrange.c: merges the units into groups, and gives each its pass. */
void pmk_draft_arrange(struct pmk_draft *draft);

/* rotation.c: gives each unit its rotation and coverage. */
void pmk_draft_rotate(struct pmk_draft *draft);
