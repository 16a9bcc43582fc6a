#include "plan/plan.h"

#include "base/strings.h"
#include "plan/draft.h"
#include "plan/software.h"

#include <errno.h>

typedef PMK_LIST(struct pmk_draft *) drafts;

static drafts sort_by_pmu(struct pmk_planner *planner, struct pmk_arena *scratch)
{
    drafts all = {};
    struct pmk_map known = {scratch};
    struct pmk_text key = {scratch};
    for (size_t index = 0; index < planner->query->events.count; index++) {
        const struct pmk_event *event = &planner->query->events.items[index];
        PMK_EACH (encoding, event->encodings) {
            if (encoding->pmu->kind == PMK_PMU_SOFTWARE)
                continue;
            key.length = 0;
            pmk_text_add(&key, encoding->pmu->name);
            if (event->cgroup)
                pmk_text_printf(&key, "/%s", event->cgroup);
            struct pmk_map_entry *entry = pmk_map_put(&known, key.bytes, key.length, nullptr);
            if (!entry->pointer) {
                struct pmk_draft fresh = {planner, scratch, .cgroup = event->cgroup};
                entry->pointer = *pmk_push(scratch, &all) = pmk_copy(scratch, &fresh, sizeof fresh);
            }
            struct pmk_draft *draft = entry->pointer;
            *pmk_push(scratch, &draft->members) = (struct pmk_member){index, encoding};
        }
    }
    return all;
}

static void index_users(struct pmk_planner *planner, struct pmk_arena *scratch)
{
    const struct pmk_query *query = planner->query;
    planner->user_count = query->events.count;
    planner->place_of = pmk_array(scratch, size_t, query->events.count);
    planner->users = pmk_array(scratch, pmk_indices, query->events.count);
    for (size_t index = 0; index < query->metrics.count; index++)
        if (!query->metrics.items[index].apart)
            PMK_EACH (input, query->metrics.items[index].inputs)
                *pmk_push(scratch, &planner->users[*input]) = index;
}

/* The software events of the same braces, where the user wrote them, unless the lead is taken. */
static void add_riders(const struct pmk_draft *draft, const struct pmk_unit *unit, bool in_front,
                       struct pmk_group *group)
{
    const struct pmk_item *first = unit->items.items[0];
    size_t braces = 0;
    PMK_EACH (item, unit->items)
        if (!braces)
            braces = pmk_item_event(draft, *item)->braces;
    PMK_EACH (rider, draft->planner->riders[braces]) {
        bool precedes = !first->needs.leads && rider->event < first->member.event;
        if (precedes == in_front &&
            pmk_equal(draft->planner->query->events.items[rider->event].cgroup, draft->cgroup))
            *pmk_push(draft->planner->arena, &group->members) = *rider;
    }
}

static void add_groups(const struct pmk_draft *draft)
{
    struct pmk_planner *planner = draft->planner;
    const struct pmk_bank *bank = &draft->bank;
    struct pmk_supply supply = {bank->unlimited ? 0 : bank->counters, pmk_bank_room(bank),
                                !bank->known, bank->watchdog};
    PMK_EACH (unit, draft->units) {
        struct pmk_group group = {
            .pmu = draft->bank.pmu,
            .binding = unit->binding,
            .pinned = unit->pinned,
            .pass = unit->pass,
            .rotation = unit->rotation,
            .coverage = unit->coverage,
            .why = unit->why,
            .supply = supply,
        };
        add_riders(draft, unit, true, &group);
        PMK_EACH (item, unit->items)
            *pmk_push(planner->arena, &group.members) = (*item)->member;
        add_riders(draft, unit, false, &group);
        *pmk_push(planner->arena, &planner->plan->groups) = group;
        if (unit->pass >= planner->plan->pass_count)
            planner->plan->pass_count = unit->pass + 1;
    }
}

/* An event that one instance had no room for is counted on none, since a part is not the sum. */
static void drop_unavailable(struct pmk_query *query, struct pmk_plan *plan)
{
    size_t groups = 0;
    PMK_EACH (group, plan->groups) {
        size_t members = 0;
        PMK_EACH (member, group->members)
            if (!query->events.items[member->event].unavailable)
                group->members.items[members++] = *member;
        group->members.count = members;
        if (members)
            plan->groups.items[groups++] = *group;
    }
    plan->groups.count = groups;
    PMK_EACH (event, query->events)
        if (event->unavailable)
            event->encodings.count = 0;
}

/* Packing takes time that grows with the square of their number. */
static bool check_size(const struct pmk_draft *draft, struct pmk_error *error)
{
    enum { MOST_PACKED = 2048 };
    size_t packed = 0;
    PMK_EACH (unit, draft->units)
        packed += unit->loose || pmk_draft_is_in_passes(draft);
    return packed <= MOST_PACKED ||
           pmk_fail(error, E2BIG, "%zu events would have to be grouped on %s; the limit is %d",
                    packed, draft->bank.pmu->name, MOST_PACKED);
}

bool pmk_plan_make(struct pmk_arena *arena, struct pmk_query *query,
                   const struct pmk_plan_options *options, struct pmk_plan *plan,
                   struct pmk_error *error)
{
    PMK_SCRATCH(scratch, arena);
    struct pmk_planner planner = {arena, query, options, plan};
    *plan = (struct pmk_plan){.query = query, .pass_count = 1};
    pmk_plan_software(&planner, scratch);
    index_users(&planner, scratch);
    drafts all = sort_by_pmu(&planner, scratch);
    PMK_EACH (each, all) {
        struct pmk_draft *draft = *each;
        if (!pmk_bank_load(&query->resolver, draft->members.items[0].encoding, options->capacities,
                           &draft->bank, error) ||
            !pmk_draft_make_units(draft, error) || !check_size(draft, error))
            return false;
        pmk_draft_arrange(draft);
        pmk_draft_rotate(draft);
        add_groups(draft);
    }
    drop_unavailable(query, plan);
    return true;
}
