#include "result/tallies.h"

/* Only such an event's counters have to be looked up to find their tally. */
static void find_repeats(struct pmk_estimator *estimator)
{
    const struct pmk_plan *plan = estimator->layout->plan;
    size_t events = plan->query->events.count;
    const struct pmk_pmu **last_pmu = pmk_array(estimator->arena, const struct pmk_pmu *, events);
    estimator->repeated = pmk_array(estimator->arena, bool, events);
    estimator->bare_group = pmk_array(estimator->arena, uint32_t, events);
    for (uint32_t index = 0; index < plan->groups.count; index++) {
        const struct pmk_group *group = &plan->groups.items[index];
        bool anchored = false;
        PMK_EACH (member, group->members)
            anchored |= member->anchor;
        PMK_EACH (member, group->members) {
            if (!last_pmu[member->event] && !anchored)
                estimator->bare_group[member->event] = index + 1;
            estimator->repeated[member->event] |= last_pmu[member->event] == group->pmu;
            last_pmu[member->event] = group->pmu;
        }
    }
}

struct pmk_estimator *pmk_estimator_new(struct pmk_arena *arena, const struct pmk_layout *layout)
{
    struct pmk_estimator *estimator = pmk_new(arena, struct pmk_estimator);
    *estimator = (struct pmk_estimator){arena, layout, .tally_of = {arena}, .rota_of = {arena},
                                        .kin_of = {arena}};
    estimator->strays = pmk_array(arena, double, layout->plan->groups.count);
    find_repeats(estimator);
    return estimator;
}

/* The index that the map has for a key, which is `fresh` if it had none. */
static uint32_t number_of(struct pmk_map *map, const void *thing, uint64_t a, uint64_t b,
                          size_t fresh)
{
    uint64_t key[] = {(uintptr_t)thing, a, b};
    bool is_new;
    struct pmk_map_entry *entry = pmk_map_put(map, key, sizeof key, &is_new);
    if (is_new)
        entry->index = fresh;
    return (uint32_t)entry->index;
}

static uint32_t find_rota(struct pmk_estimator *estimator, const struct pmk_group *group,
                          uint32_t site)
{
    if (!group->pmu || group->pmu->kind != PMK_PMU_CORE)
        return PMK_NONE;
    size_t fresh = estimator->rotas.count;
    uint32_t index = number_of(&estimator->rota_of, group->pmu, site, group->pass, fresh);
    if (index != fresh)
        return index;
    struct pmk_rota rota = {site, group->pass, .kin = index};
    const struct pmk_site *place = &estimator->layout->sites.items[site];
    if (place->cpu < 0) {
        estimator->core_kinds = pmk_machine_core_pmus(group->pmu->machine).count;
        rota.roams = estimator->core_kinds > 1;
    }
    if (rota.roams)
        rota.kin =
            number_of(&estimator->kin_of, nullptr, (uint64_t)place->thread, group->pass, index);
    *pmk_push(estimator->arena, &estimator->rotas) = rota;
    return index;
}

static void add_tally(struct pmk_estimator *estimator, const struct pmk_counter *counter,
                      size_t event, const struct pmk_encoding *encoding, uint32_t source)
{
    *pmk_push(estimator->arena, &estimator->tallies) = (struct pmk_tally){
        (uint32_t)event, counter->site, encoding, counter->user_only, counter->refusal != nullptr};
    *pmk_push(estimator->arena, &estimator->first_source) = source;
}

static void join_tally(struct pmk_estimator *estimator, uint32_t index)
{
    const struct pmk_counter *counter = &estimator->layout->counters.items[index];
    size_t fresh = estimator->tallies.count;
    size_t tally = estimator->repeated[counter->event]
                       ? number_of(&estimator->tally_of, counter->encoding->pmu, counter->event,
                                   counter->site, fresh)
                       : fresh;
    if (tally == fresh) {
        add_tally(estimator, counter, counter->event, counter->encoding, index);
    } else {
        estimator->sources.items[index].next = estimator->first_source.items[tally];
        estimator->first_source.items[tally] = index;
        estimator->tallies.items[tally].refused &= counter->refusal != nullptr;
    }
    PMK_EACH (share, estimator->layout->plan->shares)
        if (share->source == counter->event &&
            share->member.encoding->pmu == counter->encoding->pmu)
            add_tally(estimator, counter, share->member.event, share->member.encoding, index);
}

static void note_role(struct pmk_turn *turn, struct pmk_source *source, uint32_t index,
                      uint32_t event)
{
    PMK_EACH (member, turn->group->members) {
        if (member->event != event)
            continue;
        source->pace = member->pace;
        source->anchor = member->anchor;
        if (member->anchor && member->pace == PMK_PACE_WORK)
            turn->work = index;
        if (member->anchor && member->pace == PMK_PACE_CYCLES)
            turn->cycles = index;
    }
}

void pmk_estimator_catch_up(struct pmk_estimator *estimator)
{
    const struct pmk_layout *layout = estimator->layout;
    for (uint32_t index = (uint32_t)estimator->sources.count; index < layout->counters.count;
         index++) {
        const struct pmk_counter *counter = &layout->counters.items[index];
        if (!index || counter[-1].group != counter->group || counter[-1].site != counter->site) {
            const struct pmk_group *group = &layout->plan->groups.items[counter->group];
            uint32_t rota = find_rota(estimator, group, counter->site);
            *pmk_push(estimator->arena, &estimator->turns) =
                (struct pmk_turn){group, PMK_NONE, PMK_NONE, PMK_NONE, rota};
        }
        struct pmk_turn *turn = &estimator->turns.items[estimator->turns.count - 1];
        struct pmk_source source = {(uint32_t)estimator->turns.count - 1, PMK_NONE};
        if (!counter->refusal && turn->first == PMK_NONE)
            turn->first = index;
        if (!counter->refusal && turn->rota != PMK_NONE)
            note_role(turn, &source, index, counter->event);
        *pmk_push(estimator->arena, &estimator->sources) = source;
        join_tally(estimator, index);
    }
}
