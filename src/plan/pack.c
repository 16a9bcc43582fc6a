/* Fills one bin at a time. Each starts with the unit that is hardest to place, and takes the unit
 * with the strongest claim until no more fit. */
#include "plan/draft.h"

struct candidate {
    unsigned freedom;  /* lower is harder to place */
    double pull;       /* towards the bin being filled, from the metrics that it shares with it */
    size_t refused_by; /* 1 + the last bin that had no room for it */
    bool placed;
};

struct packing {
    const struct pmk_draft *draft;
    pmk_units units;
    struct candidate *candidates;
    bool pull_first; /* shared metrics count for more than being hard to place */
};

static unsigned freedom_of(const struct pmk_unit *unit)
{
    if (unit->items.count > 1)
        return unit->items.count < PMK_MOST_COUNTERS
                   ? PMK_MOST_COUNTERS - (unsigned)unit->items.count
                   : 0;
    const struct pmk_demand *demand = &unit->items.items[0]->needs.demand;
    unsigned choices = (unsigned)__builtin_popcountg(demand->counters);
    if (demand->side && demand->copies < choices)
        choices = demand->copies;
    return PMK_MOST_COUNTERS + choices;
}

/* A ratio of two events gains most from being counted together; a long formula gains little. */
static void pull_partners(struct packing *packing, size_t event)
{
    const struct pmk_planner *planner = packing->draft->planner;
    if (event >= planner->user_count)
        return;
    PMK_EACH (user, planner->users[event]) {
        const struct pmk_metric *metric = &planner->query->metrics.items[*user];
        double size = (double)metric->inputs.count;
        PMK_EACH (input, metric->inputs)
            if (planner->place_of[*input])
                packing->candidates[planner->place_of[*input] - 1].pull += 1 / (size * size);
    }
}

static bool has_better_claim(const struct packing *packing, const struct candidate *a,
                             const struct candidate *b)
{
    if (a->freedom == b->freedom || (packing->pull_first && a->pull != b->pull))
        return a->pull > b->pull;
    return a->freedom < b->freedom;
}

static struct candidate *best_candidate(const struct packing *packing, size_t bin_number)
{
    struct candidate *best = nullptr;
    for (size_t i = 0; i < packing->units.count; i++) {
        struct candidate *next = &packing->candidates[i];
        if (!next->placed && next->refused_by != bin_number &&
            (!best || has_better_claim(packing, next, best)))
            best = next;
    }
    return best;
}

static void refuse_misfits(struct packing *packing, const struct pmk_load *load, size_t bin_number)
{
    struct pmk_load trial = *load;
    for (size_t i = 0; i < packing->units.count; i++) {
        struct candidate *next = &packing->candidates[i];
        if (next->placed || next->refused_by == bin_number)
            continue;
        if (pmk_load_add_items(&trial, packing->units.items[i].items))
            trial = *load;
        else
            next->refused_by = bin_number;
    }
}

static pmk_indices fill_bin(struct packing *packing, struct pmk_load load, size_t bin_number)
{
    pmk_indices bin = {};
    for (size_t i = 0; i < packing->units.count; i++)
        packing->candidates[i].pull = 0;
    for (struct candidate *next; (next = best_candidate(packing, bin_number));) {
        size_t index = (size_t)(next - packing->candidates);
        const struct pmk_unit *unit = &packing->units.items[index];
        bool fits = pmk_load_add_items(&load, unit->items);
        if (bin.count && (!fits || pmk_unit_wants_solitude(unit))) {
            next->refused_by = bin_number;
            refuse_misfits(packing, &load, bin_number);
            continue;
        }
        next->placed = true;
        *pmk_push(packing->draft->arena, &bin) = index;
        /* What fits nowhere goes by itself, and the kernel says why. */
        if (!fits || pmk_unit_wants_solitude(unit))
            break;
        PMK_EACH (item, unit->items)
            pull_partners(packing, (*item)->member.event);
    }
    return bin;
}

static pmk_bins fill_bins(struct packing *packing, const struct pmk_load *base)
{
    pmk_bins bins = {};
    for (size_t i = 0; i < packing->units.count; i++)
        packing->candidates[i] = (struct candidate){freedom_of(&packing->units.items[i])};
    for (size_t left = packing->units.count; left;) {
        pmk_indices bin = fill_bin(packing, *base, bins.count + 1);
        *pmk_push(packing->draft->arena, &bins) = bin;
        left -= bin.count;
    }
    return bins;
}

static void note_places(const struct pmk_planner *planner, pmk_units units, bool present)
{
    for (size_t i = 0; i < units.count; i++)
        PMK_EACH (item, units.items[i].items)
            if ((*item)->member.event < planner->user_count)
                planner->place_of[(*item)->member.event] = present ? i + 1 : 0;
}

pmk_bins pmk_pack(const struct pmk_draft *draft, pmk_units units, const struct pmk_load *base)
{
    struct packing packing = {draft, units, pmk_array(draft->arena, struct candidate, units.count)};
    note_places(draft->planner, units, true);
    pmk_bins bins = fill_bins(&packing, base);
    if (bins.count > 1) {
        packing.pull_first = true;
        pmk_bins related = fill_bins(&packing, base);
        bins = related.count <= bins.count ? related : bins;
        pmk_bins_mingle(draft, units, base, bins);
    }
    note_places(draft->planner, units, false);
    return bins;
}
