#include "accelerator/gains.h"

#include <math.h>

enum { MINIONS = PMUKIT_ETSOC1_NEIGH_HARTS / 2, CYCLES_CODE = 1 };

/* The harts of one parity that completed the region. The two parities have counters of their own,
 * which count alike from different starting values. */
struct viewers {
    const struct pmukit_etsoc1_slot *slots[MINIONS];
    size_t count;
    bool repeated;
};

struct window {
    int64_t begin, end; /* from the first viewer's begin */
};

static int by_begin(const void *a, const void *b)
{
    int64_t first = ((const struct window *)a)->begin, second = ((const struct window *)b)->begin;
    return (first > second) - (first < second);
}

static double signed_total(const struct pmukit_etsoc1_slot *slot, size_t counter)
{
    return (double)(int64_t)slot->total[counter];
}

/* What a counter gained inside at least one of the viewers' latest calls. */
static double union_of_windows(const struct viewers *viewers, size_t counter, unsigned *pieces)
{
    struct window windows[MINIONS];
    uint64_t origin = viewers->slots[0]->begin[counter];
    for (size_t i = 0; i < viewers->count; i++) {
        const struct pmukit_etsoc1_slot *slot = viewers->slots[i];
        uint64_t end = viewers->repeated ? slot->end : slot->begin[counter] + slot->total[counter];
        windows[i] =
            (struct window){(int64_t)(slot->begin[counter] - origin), (int64_t)(end - origin)};
    }
    qsort(windows, viewers->count, sizeof *windows, by_begin);
    double gained = 0, reached = -INFINITY;
    *pieces = 0;
    for (size_t i = 0; i < viewers->count; i++) {
        double begin = (double)windows[i].begin, end = (double)windows[i].end;
        *pieces += begin > reached;
        reached = begin > reached ? begin : reached;
        gained += end > reached ? end - reached : 0;
        reached = end > reached ? end : reached;
    }
    return gained;
}

static const struct pmukit_etsoc1_slot *longest_stay(const struct viewers *viewers)
{
    const struct pmukit_etsoc1_slot *longest = viewers->slots[0];
    for (size_t i = 1; i < viewers->count; i++)
        if (signed_total(viewers->slots[i], 0) > signed_total(longest, 0))
            longest = viewers->slots[i];
    return longest;
}

static struct pmk_gains gains_seen_by(const struct viewers *viewers)
{
    const struct pmukit_etsoc1_slot *longest = longest_stay(viewers);
    struct pmk_gains gains = {.entered = true, .calls = longest->calls};
    unsigned pieces = 0;
    for (size_t counter = 0; counter < PMUKIT_ETSOC1_COUNTERS; counter++) {
        bool moved = false;
        for (size_t i = 0; i < viewers->count; i++) {
            const struct pmukit_etsoc1_slot *slot = viewers->slots[i];
            moved |= slot->total[counter] != 0;
            gains.spoilt |= signed_total(slot, counter) < -PMK_LATE_CARRY * (double)slot->calls;
        }
        double count = viewers->repeated ? signed_total(longest, counter)
                                         : union_of_windows(viewers, counter, &pieces);
        double differences = viewers->repeated ? (double)longest->calls : pieces;
        gains.count[counter] = count > 0 ? count : 0;
        gains.error[counter] = moved ? PMK_LATE_CARRY * differences : 0;
    }
    if (viewers->repeated) {
        double latest = (double)(int64_t)(longest->end - longest->begin[0]);
        double all = union_of_windows(viewers, 0, &pieces);
        if (latest >= 0 && all > (1.1 * latest) + (2 * PMK_LATE_CARRY))
            gains.missed = 1 - (latest / all);
    }
    return gains;
}

/* Each Minion that selects cycles adds one a clock. */
static void count_cycles_once(const struct pmukit_etsoc1_header *header, struct pmk_gains *gains)
{
    for (size_t i = 0; i < PMUKIT_ETSOC1_MINION_COUNTERS; i++) {
        if (header->events[i] == CYCLES_CODE && header->selectors[i]) {
            gains->count[i] /= __builtin_popcount(header->selectors[i]);
            gains->error[i] /= __builtin_popcount(header->selectors[i]);
        }
    }
}

static unsigned measured_minions(const struct pmukit_etsoc1_header *header)
{
    for (size_t i = 0; i < PMUKIT_ETSOC1_MINION_COUNTERS; i++)
        if (header->events[i] != CYCLES_CODE)
            return header->selectors[i];
    return UINT8_MAX;
}

struct pmk_gains pmk_gains_of_neighbourhood(const struct pmk_buffer *buffer, size_t neighbourhood,
                                            size_t region)
{
    struct viewers parities[2] = {};
    unsigned working = 0, inside = 0;
    for (size_t i = 0; i < PMUKIT_ETSOC1_NEIGH_HARTS; i++) {
        size_t area = pmk_buffer_hart_area(buffer, (neighbourhood * PMUKIT_ETSOC1_NEIGH_HARTS) + i);
        const struct pmukit_etsoc1_slot *slot = pmk_buffer_slot(buffer, area, region);
        working |= slot ? 1U << (i / 2) : 0;
        if (slot && slot->calls) {
            inside |= 1U << (i / 2);
            struct viewers *viewers = &parities[i % 2];
            viewers->slots[viewers->count++] = slot;
            viewers->repeated |= slot->calls > 1 || slot->depth;
        }
    }
    struct pmk_gains best = {};
    for (size_t parity = 0; parity < 2; parity++) {
        if (!parities[parity].count)
            continue;
        struct pmk_gains gains = gains_seen_by(&parities[parity]);
        bool spoilt = best.spoilt || gains.spoilt;
        if (!best.entered || gains.count[0] > best.count[0])
            best = gains;
        best.spoilt = spoilt;
    }
    best.minions = (unsigned)__builtin_popcount(working & measured_minions(buffer->header));
    best.has_outsiders = working & ~inside & measured_minions(buffer->header);
    count_cycles_once(buffer->header, &best);
    return best;
}

static void add_block(struct pmk_gains *gains, const struct pmukit_etsoc1_slot *slot)
{
    if (!slot || !slot->calls)
        return;
    gains->entered = true;
    gains->spoilt |= slot->spoilt != 0;
    gains->calls = slot->calls;
    if ((double)slot->total[0] > gains->count[0])
        gains->count[0] = (double)slot->total[0];
    for (size_t i = 1; i < PMUKIT_ETSOC1_BLOCK_COUNTERS; i++)
        gains->count[i] += (double)slot->total[i];
}

struct pmk_gains pmk_gains_of_cache(const struct pmk_buffer *buffer, size_t shire, size_t region)
{
    struct pmk_gains gains = {};
    for (size_t bank = 0; bank < PMUKIT_ETSOC1_BANKS; bank++)
        add_block(&gains,
                  pmk_buffer_slot(buffer, pmk_buffer_bank_area(buffer, shire, bank), region));
    return gains;
}

struct pmk_gains pmk_gains_of_memory(const struct pmk_buffer *buffer, size_t region)
{
    struct pmk_gains gains = {};
    for (size_t i = 0; i < PMUKIT_ETSOC1_MEMORY_SHIRES; i++)
        add_block(&gains, pmk_buffer_slot(buffer, pmk_buffer_memory_area(buffer, i), region));
    return gains;
}
