/* Which events must stay together: the user's braces, and events that need a certain leader. */
#include "base/strings.h"
#include "plan/draft.h"

#include <errno.h>

static struct pmk_item *new_item(struct pmk_draft *draft, struct pmk_member member)
{
    struct pmk_item *item = pmk_new(draft->arena, struct pmk_item);
    item->member = member;
    /* The user's group is held only to what the driver enforces. */
    const struct pmk_event *event = pmk_item_event(draft, item);
    item->needs =
        pmk_bank_needs(&draft->bank, member.encoding, event->braces ? nullptr : event->def);
    return item;
}

struct pmk_item *pmk_draft_add_event(struct pmk_draft *draft, struct pmk_event event)
{
    struct pmk_query *query = draft->planner->query;
    event.shown = false;
    event.cgroup = draft->cgroup;
    *pmk_push(query->resolver.arena, &query->events) = event;
    return new_item(draft, (struct pmk_member){query->events.count - 1, event.encodings.items});
}

bool pmk_load_add_items(struct pmk_load *load, pmk_items items)
{
    if (items.count == 1)
        return pmk_load_add(load, &items.items[0]->needs.demand) == PMK_FITS;
    struct pmk_load trial = *load;
    PMK_EACH (item, items)
        if (pmk_load_add(&trial, &(*item)->needs.demand) != PMK_FITS)
            return false;
    *load = trial;
    return true;
}

static bool is_shared(struct pmk_draft *draft, const struct pmk_item *item, pmk_items *opened)
{
    if (!item->needs.open_once)
        return false;
    PMK_EACH (earlier, *opened)
        if ((*earlier)->needs.config == item->needs.config) {
            *pmk_push(draft->planner->arena, &draft->planner->plan->shares) =
                (struct pmk_share){item->member, (*earlier)->member.event};
            return true;
        }
    return false;
}

/* Puts the leader that some member needs at the front, and adds it if it is not there. */
static bool put_leader_first(struct pmk_draft *draft, struct pmk_unit *unit,
                             struct pmk_error *error)
{
    const struct pmk_item *follower = nullptr;
    size_t at = unit->items.count;
    for (size_t i = unit->items.count; i--;) {
        if (unit->items.items[i]->needs.leader)
            follower = unit->items.items[i];
        if (unit->items.items[i]->needs.leads)
            at = i;
    }
    if (!follower)
        return true;
    if (at == unit->items.count) {
        pmk_events found = {};
        const char *name =
            pmk_format(draft->arena, "%s/%s/", draft->bank.pmu->name, follower->needs.leader);
        if (!pmk_events_try(&draft->planner->query->resolver, name, nullptr, &found, error))
            return pmk_fail_at(error, "the leader of %s", pmk_item_event(draft, follower)->name);
        found.items[0].modifiers = pmk_item_event(draft, follower)->modifiers;
        struct pmk_item *added = pmk_draft_add_event(draft, found.items[0]);
        *pmk_push(draft->arena, &unit->items) = added;
    }
    struct pmk_item *leader = unit->items.items[at];
    for (; at; at--)
        unit->items.items[at] = unit->items.items[at - 1];
    unit->items.items[0] = leader;
    return true;
}

static bool explain_misfit(const struct pmk_draft *draft, const struct pmk_unit *unit,
                           const struct pmk_item *item, enum pmk_fit fit, struct pmk_error *error)
{
    const struct pmk_bank *bank = &draft->bank;
    const struct pmk_demand *demand = &item->needs.demand;
    const char *cause =
        fit == PMK_NO_REGISTER
            ? pmk_format(draft->arena, "earlier members need other values in the %s register of %s",
                         demand->side, bank->pmu->name)
        : (demand->counters & pmk_bank_general(bank)) != pmk_bank_general(bank)
            ? pmk_format(draft->arena, "the only counters of %s that can count it are taken",
                         bank->pmu->name)
            : pmk_format(draft->arena, "the %u general counters of %s are taken", bank->counters,
                         bank->pmu->name);
    bool fits_alone = pmk_load_add_items(&(struct pmk_load){}, unit->items);
    return pmk_fail(error, EINVAL,
                    "%s does not fit in the group led by %s: %s%s. Move it out of the braces, or "
                    "add :W after them to let the group be split",
                    pmk_item_event(draft, item)->name,
                    pmk_item_event(draft, unit->items.items[0])->name, cause,
                    !fits_alone  ? ""
                    : bank->held ? " (another program holds some)"
                                 : " (the NMI watchdog holds one)");
}

static bool check_fit(const struct pmk_draft *draft, const struct pmk_unit *unit,
                      struct pmk_error *error)
{
    struct pmk_load load = draft->bank.taken;
    PMK_EACH (item, unit->items) {
        enum pmk_fit fit = pmk_load_add(&load, &(*item)->needs.demand);
        if (fit != PMK_FITS)
            return explain_misfit(draft, unit, *item, fit, error);
    }
    return true;
}

static void add_unit(struct pmk_draft *draft, struct pmk_unit unit)
{
    PMK_EACH (item, unit.items) {
        unit.pinned |= pmk_item_event(draft, *item)->modifiers.pinned;
        unit.exclusive |= pmk_item_event(draft, *item)->modifiers.exclusive;
    }
    *pmk_push(draft->arena, &draft->units) = unit;
}

/* A weak group that does not fit goes to `singles`. */
static bool add_braces(struct pmk_draft *draft, pmk_items items, pmk_items *singles,
                       struct pmk_error *error)
{
    bool weak = false;
    PMK_EACH (item, items)
        weak |= pmk_item_event(draft, *item)->modifiers.weak;
    struct pmk_unit unit = {items, .binding = !weak, .why = "written in braces"};
    if (!put_leader_first(draft, &unit, error))
        return false;
    struct pmk_error misfit;
    if (unit.items.count > 1 && !check_fit(draft, &unit, &misfit)) {
        if (weak) {
            PMK_EACH (item, unit.items)
                *pmk_push(draft->arena, singles) = *item;
            return true;
        }
        /* Where the number of counters is a guess, the kernel has the last word. */
        if (draft->bank.known) {
            *error = misfit;
            return false;
        }
    }
    add_unit(draft, unit);
    return true;
}

/* The leader's counter does the counting for all, so they must agree on what is left out. */
static bool can_follow(const struct pmk_draft *draft, const struct pmk_unit *unit,
                       const struct pmk_item *item)
{
    const struct pmk_modifiers *own = &pmk_item_event(draft, item)->modifiers;
    PMK_EACH (other, unit->items) {
        const struct pmk_modifiers *theirs = &pmk_item_event(draft, *other)->modifiers;
        if ((*other)->needs.config == item->needs.config ||
            own->exclude_user != theirs->exclude_user ||
            own->exclude_kernel != theirs->exclude_kernel)
            return false;
    }
    return true;
}

static void join_led_unit(struct pmk_draft *draft, pmk_units *led, struct pmk_item *item)
{
    PMK_EACH (unit, *led)
        if (can_follow(draft, unit, item)) {
            *pmk_push(draft->arena, &unit->items) = item;
            return;
        }
    struct pmk_unit unit = {.why = "these can only be read through their leader"};
    *pmk_push(draft->arena, &unit.items) = item;
    *pmk_push(draft->arena, led) = unit;
}

static bool add_singles(struct pmk_draft *draft, pmk_items singles, struct pmk_error *error)
{
    pmk_units led = {};
    PMK_EACH (item, singles) {
        if ((*item)->needs.leader || (*item)->needs.leads) {
            join_led_unit(draft, &led, *item);
            continue;
        }
        const struct pmk_event *event = pmk_item_event(draft, *item);
        bool input = pmk_event_is_loose(event);
        /* These are opened on fewer CPUs than the rest of a core PMU's events. */
        bool sparse = event->per_package && draft->bank.pmu->kind == PMK_PMU_CORE;
        add_unit(draft,
                 (struct pmk_unit){
                     .items = {item, 1, 1},
                     .loose = input && !sparse &&
                              (!(*item)->needs.demand.is_free || draft->bank.always_passes) &&
                              !draft->planner->options->no_group,
                     .why = input ? "an input of metrics" : "asked for by itself",
                 });
    }
    PMK_EACH (unit, led) {
        if (!put_leader_first(draft, unit, error))
            return false;
        if (unit->items.count == 1)
            unit->why = "has a counter of its own";
        add_unit(draft, *unit);
    }
    return true;
}

bool pmk_draft_make_units(struct pmk_draft *draft, struct pmk_error *error)
{
    struct pmk_map place_of_braces = {draft->arena};
    PMK_LIST(pmk_items *) braced = {};
    pmk_items singles = {};
    pmk_items opened_once = {};
    PMK_EACH (member, draft->members) {
        struct pmk_item *item = new_item(draft, *member);
        if (is_shared(draft, item, &opened_once))
            continue;
        if (item->needs.open_once)
            *pmk_push(draft->arena, &opened_once) = item;
        size_t braces = pmk_item_event(draft, item)->braces;
        pmk_items *list = &singles;
        if (braces) {
            auto entry = pmk_map_put(&place_of_braces, &braces, sizeof braces, nullptr);
            list = entry->pointer;
            if (!list)
                entry->pointer = list = *pmk_push(draft->arena, &braced) =
                    pmk_new(draft->arena, pmk_items);
        }
        *pmk_push(draft->arena, list) = item;
    }
    PMK_EACH (items, braced)
        if (!add_braces(draft, **items, &singles, error))
            return false;
    return add_singles(draft, singles, error);
}
