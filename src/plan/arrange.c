/* From units to groups: all at once if they fit, or else in turns or in passes. */
#include "base/strings.h"
#include "plan/anchors.h"
#include "plan/draft.h"

#include <linux/perf_event.h>

static void append_items(struct pmk_draft *draft, pmk_items *list, pmk_items more)
{
    PMK_EACH (item, more)
        *pmk_push(draft->arena, list) = *item;
}

static bool fit_at_once(pmk_units units, struct pmk_load load)
{
    PMK_EACH (unit, units)
        if ((pmk_unit_wants_solitude(unit) && units.count > 1) ||
            !pmk_load_add_items(&load, unit->items))
            return false;
    return true;
}

/* Takes the loose units out of the draft. */
static pmk_units take_loose(struct pmk_draft *draft)
{
    pmk_units loose = {pmk_array(draft->arena, struct pmk_unit, draft->units.count), 0,
                       draft->units.count};
    size_t kept = 0;
    PMK_EACH (unit, draft->units) {
        if (unit->loose)
            loose.items[loose.count++] = *unit;
        else
            draft->units.items[kept++] = *unit;
    }
    draft->units.count = kept;
    return loose;
}

static bool counts_the_same(const struct pmk_draft *draft, const struct pmk_unit *unit,
                            const struct pmk_event *event, const struct pmk_needs *needs)
{
    const struct pmk_item *item = unit->items.items[0];
    const struct pmk_modifiers *modifiers = &pmk_item_event(draft, item)->modifiers;
    return unit->loose && item->needs.config == needs->config &&
           modifiers->exclude_host == event->modifiers.exclude_host &&
           modifiers->exclude_guest == event->modifiers.exclude_guest &&
           modifiers->exclude_idle == event->modifiers.exclude_idle &&
           modifiers->exclude_user == event->modifiers.exclude_user &&
           modifiers->exclude_kernel == event->modifiers.exclude_kernel;
}

/* Adds the anchor to `base`, unless it would keep some unit off the counters. An input that counts
 * the same becomes the anchor, and leaves `units`. */
static void try_anchor(struct pmk_draft *draft, const struct pmk_anchor *anchor, pmk_units *units,
                       struct pmk_load *base)
{
    struct pmk_needs needs = pmk_bank_needs(&draft->bank, anchor->event.encodings.items, nullptr);
    struct pmk_load with = *base;
    if (pmk_load_add(&with, &needs.demand) != PMK_FITS)
        return;
    struct pmk_unit *same = nullptr;
    PMK_EACH (unit, *units) {
        struct pmk_load trial = with;
        if (!same && counts_the_same(draft, unit, &anchor->event, &needs))
            same = unit;
        else if (!pmk_load_add_items(&trial, unit->items))
            return;
    }
    struct pmk_item *item = same ? same->items.items[0] : pmk_draft_add_event(draft, anchor->event);
    if (same)
        *same = units->items[--units->count];
    item->member.anchor = true;
    item->member.pace = anchor->pace;
    *pmk_push(draft->arena, &draft->anchors) = item;
    *base = with;
}

static void set_paces(struct pmk_draft *draft, pmk_units units)
{
    pmk_pace_signs signs =
        pmk_pace_signs_load(draft->arena, draft->planner->query->resolver.definitions);
    PMK_EACH (unit, units) {
        struct pmk_item *item = unit->items.items[0];
        item->member.pace = pmk_pace_of(signs, pmk_item_event(draft, item));
    }
}

/* Makes one group of a bin's loose units and the anchors; its other units stay as they are. */
static void add_bin(struct pmk_draft *draft, pmk_units units, pmk_indices bin, size_t pass,
                    const char *why)
{
    struct pmk_unit merged = {.pass = pass, .why = why};
    PMK_EACH (index, bin) {
        struct pmk_unit unit = units.items[*index];
        unit.pass = pass;
        if (unit.loose)
            append_items(draft, &merged.items, unit.items);
        else
            *pmk_push(draft->arena, &draft->units) = unit;
    }
    append_items(draft, &merged.items, draft->anchors);
    if (merged.items.count)
        *pmk_push(draft->arena, &draft->units) = merged;
}

static bool has_room(const struct pmk_draft *draft, struct pmk_load load)
{
    struct pmk_demand any = {.counters = pmk_bank_general(&draft->bank)};
    return pmk_load_add(&load, &any) == PMK_FITS;
}

static size_t demand_for(const struct pmk_draft *draft, const struct pmk_unit *unit)
{
    size_t event = unit->items.items[0]->member.event;
    return event < draft->planner->user_count ? draft->planner->users[event].count : 0;
}

/* Groups with anchors are never on the counters together, so a counter that one leaves empty would
 * stand idle. It counts again the input that most metrics use. */
static void fill_spare_counters(struct pmk_draft *draft, pmk_units loose, pmk_bins bins,
                                const struct pmk_load *base)
{
    size_t *uses = pmk_array(draft->arena, size_t, loose.count);
    size_t *seen_by = pmk_array(draft->arena, size_t, loose.count);
    for (size_t number = 1; number <= bins.count; number++) {
        pmk_indices *bin = &bins.items[number - 1];
        struct pmk_load load = *base;
        PMK_EACH (index, *bin) {
            pmk_load_add_items(&load, loose.items[*index].items);
            seen_by[*index] = number;
        }
        while (!pmk_unit_wants_solitude(&loose.items[bin->items[0]]) && has_room(draft, load)) {
            size_t best = loose.count;
            for (size_t i = 0; i < loose.count; i++)
                if (seen_by[i] != number &&
                    (best == loose.count ||
                     demand_for(draft, &loose.items[i]) * (uses[best] + 1) >
                         demand_for(draft, &loose.items[best]) * (uses[i] + 1)))
                    best = i;
            if (best == loose.count)
                break;
            seen_by[best] = number;
            if (pmk_unit_wants_solitude(&loose.items[best]) ||
                !pmk_load_add_items(&load, loose.items[best].items))
                continue;
            uses[best]++;
            *pmk_push(draft->arena, bin) = best;
        }
    }
}

static void add_packed(struct pmk_draft *draft, pmk_units loose, const struct pmk_load *base,
                       const char *why)
{
    if (!loose.count)
        return;
    pmk_bins bins = pmk_pack(draft, loose, base);
    if (draft->anchors.count && !draft->planner->options->no_merge)
        fill_spare_counters(draft, loose, bins, base);
    PMK_EACH (bin, bins)
        add_bin(draft, loose, *bin, 0, why);
}

/* For --metric-no-merge: every metric has groups of its own. */
static void add_metric_by_metric(struct pmk_draft *draft, pmk_units loose,
                                 const struct pmk_load *base)
{
    struct pmk_map unit_of_event = {draft->arena};
    for (size_t i = 0; i < loose.count; i++)
        pmk_map_put(&unit_of_event, &loose.items[i].items.items[0]->member.event, sizeof(size_t),
                    nullptr)
            ->index = i;
    bool *used = pmk_array(draft->arena, bool, loose.count);
    PMK_EACH (metric, draft->planner->query->metrics) {
        pmk_units own = {};
        PMK_EACH (input, metric->inputs) {
            auto entry = pmk_map_find(&unit_of_event, input, sizeof *input);
            if (entry) {
                *pmk_push(draft->arena, &own) = loose.items[entry->index];
                used[entry->index] = true;
            }
        }
        add_packed(draft, own, base,
                   pmk_format(draft->planner->arena, "inputs of %s", metric->name));
    }
    pmk_units rest = {};
    for (size_t i = 0; i < loose.count; i++)
        if (!used[i])
            *pmk_push(draft->arena, &rest) = loose.items[i];
    add_packed(draft, rest, base, "inputs of thresholds");
}

/* A led group needs no general counter, but the kernel would still make it wait for its turn. */
static void pin_led_unit(struct pmk_draft *draft)
{
    struct pmk_unit *only = nullptr;
    PMK_EACH (unit, draft->units)
        PMK_EACH (item, unit->items)
            if ((*item)->needs.leads) {
                if (only)
                    return;
                only = unit;
            }
    if (!only)
        return;
    PMK_EACH (item, only->items)
        if (!pmk_event_is_loose(pmk_item_event(draft, *item)))
            return;
    only->pinned = true;
    only->why = "has a counter of its own, and is pinned so that it need not wait for a turn";
}

/* A `cycles` or `instructions` of the user's that counts the same as this input. */
static const struct pmk_item *find_twin(const struct pmk_draft *draft, const struct pmk_unit *input)
{
    PMK_EACH (unit, draft->units) {
        const struct pmk_item *item = unit->items.items[0];
        const struct pmk_encoding *encoding = item->member.encoding;
        if (!unit->loose && encoding->type == PERF_TYPE_HARDWARE &&
            (uint32_t)encoding->config[0] <= PERF_COUNT_HW_INSTRUCTIONS &&
            counts_the_same(draft, input, pmk_item_event(draft, item), &item->needs))
            return item;
    }
    return nullptr;
}

/* Lets inputs take their twins' counts if everything then fits at once. Otherwise they are better
 * off in a group with the other inputs. */
static bool fits_by_sharing(struct pmk_draft *draft)
{
    if (draft->units.count > (size_t)2 * PMK_MOST_COUNTERS)
        return false;
    pmk_units rest = {};
    PMK_EACH (unit, draft->units)
        if (!find_twin(draft, unit))
            *pmk_push(draft->arena, &rest) = *unit;
    if (!fit_at_once(rest, draft->bank.taken))
        return false;
    PMK_EACH (unit, draft->units) {
        const struct pmk_item *twin = find_twin(draft, unit);
        if (twin)
            *pmk_push(draft->planner->arena, &draft->planner->plan->shares) =
                (struct pmk_share){unit->items.items[0]->member, twin->member.event};
    }
    draft->units = rest;
    return true;
}

static void arrange_in_turns(struct pmk_draft *draft)
{
    bool at_once = fit_at_once(draft->units, draft->bank.taken) || fits_by_sharing(draft);
    pmk_units loose = take_loose(draft);
    if (!at_once)
        pin_led_unit(draft);
    struct pmk_load base = draft->bank.taken;
    PMK_EACH (unit, draft->units)
        if (unit->pinned)
            pmk_load_add_items(&base, unit->items);

    if (!at_once && loose.count > 1 && !fit_at_once(loose, base)) {
        pmk_anchors anchors = pmk_anchors_worthwhile(draft->planner->query, &draft->bank);
        PMK_EACH (anchor, anchors)
            try_anchor(draft, anchor, &loose, &base);
        if (draft->anchors.count)
            set_paces(draft, loose);
    }
    if (draft->planner->options->no_merge)
        add_metric_by_metric(draft, loose, &base);
    else
        add_packed(draft, loose, &base,
                   at_once                ? "inputs of metrics, which all fit at once"
                   : draft->anchors.count ? "inputs of metrics, with anchors to scale them by"
                                          : "inputs of metrics");
}

static void arrange_in_passes(struct pmk_draft *draft)
{
    bool at_once = fit_at_once(draft->units, draft->bank.taken);
    pmk_units units = draft->units;
    struct pmk_load base = draft->bank.taken;
    bool has_inputs = false;
    PMK_EACH (unit, units)
        has_inputs |= unit->loose;
    if (has_inputs && !at_once) {
        /* Instructions in every pass show whether the passes did the same work. */
        pmk_anchors anchors = pmk_anchors_free(draft->planner->query, &draft->bank);
        PMK_EACH (anchor, anchors)
            if (anchor->pace == PMK_PACE_WORK)
                try_anchor(draft, anchor, &units, &base);
    }
    draft->units = (pmk_units){};
    pmk_bins bins = pmk_pack(draft, units, &base);
    for (size_t pass = 0; pass < bins.count; pass++)
        add_bin(draft, units, bins.items[pass], pass, "inputs of metrics");
}

static void give_up(struct pmk_draft *draft, pmk_items items)
{
    const char *reason = pmk_format(
        draft->planner->query->resolver.arena,
        "%s has %u counters and loses counts when events take turns: ask for fewer at once, or "
        "give a command that can be run again, without -I",
        draft->bank.pmu->family, draft->bank.counters);
    PMK_EACH (item, items)
        pmk_item_event(draft, *item)->unavailable = reason;
}

/* One group at a time, which the kernel then has no reason to stop. */
static void arrange_without_turns(struct pmk_draft *draft)
{
    const struct pmk_plan_options *options = draft->planner->options;
    struct pmk_resolver *resolver = &draft->planner->query->resolver;
    pmk_units units = draft->units;
    pmk_bins bins = pmk_pack(draft, units, &draft->bank.taken);
    draft->units = (pmk_units){};
    for (size_t pass = 0; pass < bins.count; pass++) {
        struct pmk_unit merged = {.binding = true,
                                  .pass = pass,
                                  .why = "this driver loses counts when events take turns"};
        PMK_EACH (index, bins.items[pass]) {
            append_items(draft, &merged.items, units.items[*index].items);
            merged.pinned |= units.items[*index].pinned;
        }
        if (pass == 0 || options->passes || options->can_rerun)
            *pmk_push(draft->arena, &draft->units) = merged;
        else
            give_up(draft, merged.items);
    }
    if (draft->units.count > 1 && !options->passes)
        pmk_add_once(resolver->arena, &resolver->notes,
                     pmk_format(resolver->arena,
                                "%s has %u counters and loses counts when events take turns, so "
                                "the command is run %zu times",
                                draft->bank.pmu->family, draft->bank.counters, bins.count));
}

void pmk_draft_arrange(struct pmk_draft *draft)
{
    if (pmk_bank_cannot_rotate(&draft->bank))
        arrange_without_turns(draft);
    else if (pmk_draft_is_in_passes(draft))
        arrange_in_passes(draft);
    else
        arrange_in_turns(draft);
}
