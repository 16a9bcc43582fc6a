/* Swaps units between bins while that brings more of the metrics' inputs together. */
#include "plan/draft.h"

/* A long formula gains little from any one swap, and the work grows with the square of both. */
enum { MOST_INPUTS = 8, MOST_UNITS = 400, MOST_SWEEPS = 4 };

/* Whole numbers, so that a swap and its undoing cannot both seem a gain. */
enum { FULL_BOND = 840 };

struct mingling {
    pmk_units units;
    pmk_bins bins;
    const struct pmk_load *base;
    int *bond;   /* [unit][unit] */
    int *appeal; /* [unit][bin]: the sum of its bonds with the units there */
};

static void find_bonds(struct mingling *all, const struct pmk_draft *draft)
{
    PMK_EACH (metric, draft->planner->query->metrics) {
        if (metric->apart || metric->inputs.count > MOST_INPUTS)
            continue;
        size_t own[MOST_INPUTS];
        int count = 0;
        PMK_EACH (input, metric->inputs)
            if (draft->planner->place_of[*input])
                own[count++] = draft->planner->place_of[*input] - 1;
        for (int a = 0; a < count; a++)
            for (int b = 0; b < count; b++)
                if (own[a] != own[b])
                    all->bond[(own[a] * all->units.count) + own[b]] +=
                        FULL_BOND / (count * (count - 1));
    }
}

static void count_in(struct mingling *all, size_t unit, size_t bin, int sign)
{
    const int *bonds = &all->bond[unit * all->units.count];
    for (size_t other = 0; other < all->units.count; other++)
        all->appeal[(other * all->bins.count) + bin] += sign * bonds[other];
}

static bool holds(const struct mingling *all, size_t bin)
{
    struct pmk_load load = *all->base;
    PMK_EACH (index, all->bins.items[bin]) {
        const struct pmk_unit *unit = &all->units.items[*index];
        if (pmk_unit_wants_solitude(unit) || !pmk_load_add_items(&load, unit->items))
            return false;
    }
    return true;
}

static bool try_swap(struct mingling *all, size_t here, size_t *mine, size_t there, size_t *theirs)
{
    size_t a = *mine;
    size_t b = *theirs;
    const int *of_a = &all->appeal[a * all->bins.count];
    const int *of_b = &all->appeal[b * all->bins.count];
    if (of_a[there] - of_a[here] + of_b[here] - of_b[there] <=
        2 * all->bond[(a * all->units.count) + b])
        return false;
    *mine = b;
    *theirs = a;
    if (!holds(all, here) || !holds(all, there)) {
        *mine = a;
        *theirs = b;
        return false;
    }
    count_in(all, a, here, -1);
    count_in(all, a, there, 1);
    count_in(all, b, there, -1);
    count_in(all, b, here, 1);
    return true;
}

static bool sweep(struct mingling *all)
{
    bool changed = false;
    for (size_t here = 0; here < all->bins.count; here++)
        for (size_t there = here + 1; there < all->bins.count; there++)
            PMK_EACH (mine, all->bins.items[here])
                PMK_EACH (theirs, all->bins.items[there])
                    changed |= try_swap(all, here, mine, there, theirs);
    return changed;
}

void pmk_bins_mingle(const struct pmk_draft *draft, pmk_units units, const struct pmk_load *base,
                     pmk_bins bins)
{
    if (units.count > MOST_UNITS)
        return;
    struct mingling all = {units, bins, base,
                           pmk_array(draft->arena, int, units.count *units.count),
                           pmk_array(draft->arena, int, units.count *bins.count)};
    find_bonds(&all, draft);
    for (size_t bin = 0; bin < bins.count; bin++)
        PMK_EACH (unit, bins.items[bin])
            count_in(&all, *unit, bin, 1);
    for (int sweeps = 0; sweeps < MOST_SWEEPS && sweep(&all); sweeps++)
        ;
}
