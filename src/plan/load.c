#include "plan/load.h"

#include "base/strings.h"

/* Finds an augmenting path, so nothing moves unless it succeeds. */
// NOLINTNEXTLINE(misc-no-recursion): no deeper than there are counters
static bool seat(struct pmk_load *load, unsigned index, uint64_t *tried)
{
    uint64_t empty = load->choices[index] & ~load->occupied;
    if (empty) {
        int counter = __builtin_ctzg(empty);
        load->occupied |= UINT64_C(1) << counter;
        load->holder[counter] = (uint8_t)(index + 1);
        return true;
    }
    for (uint64_t left; (left = load->choices[index] & ~*tried);) {
        int counter = __builtin_ctzg(left);
        *tried |= UINT64_C(1) << counter;
        if (seat(load, load->holder[counter] - 1U, tried)) {
            load->holder[counter] = (uint8_t)(index + 1);
            return true;
        }
    }
    return false;
}

static bool take_counter(struct pmk_load *load, uint64_t choices)
{
    if (load->count == PMK_COUNT(load->choices))
        return false;
    load->choices[load->count] = choices;
    if (!seat(load, load->count, &(uint64_t){}))
        return false;
    load->count++;
    return true;
}

static bool take_pair(struct pmk_load *load, uint64_t choices)
{
    struct pmk_load trial = *load;
    if (!take_counter(&trial, choices) || !take_counter(&trial, choices << 1))
        return false;
    *load = trial;
    return true;
}

static bool clash(const struct pmk_demand *a, const struct pmk_demand *b)
{
    uint64_t differing = 0;
    for (size_t word = 0; word < PMK_COUNT(a->bits); word++)
        differing |= (a->value[word] ^ b->value[word]) & a->bits[word] & b->bits[word];
    return differing != 0;
}

/* A single register is shared field by field. One that has copies holds a whole value in each, and
 * `sides` lists each such value once. */
static bool register_is_free(const struct pmk_load *load, const struct pmk_demand *demand,
                             bool *is_new)
{
    unsigned clashes = 0;
    *is_new = true;
    for (unsigned i = 0; i < load->side_count; i++) {
        if (!pmk_equal(load->sides[i]->side, demand->side))
            continue;
        if (clash(load->sides[i], demand))
            clashes++;
        else if (demand->copies > 1)
            *is_new = false;
    }
    return !*is_new || (clashes < demand->copies && load->side_count < PMK_COUNT(load->sides));
}

enum pmk_fit pmk_load_add(struct pmk_load *load, const struct pmk_demand *demand)
{
    bool takes_register = false;
    if (demand->side && !register_is_free(load, demand, &takes_register))
        return PMK_NO_REGISTER;
    if (!demand->is_free &&
        !(demand->pair ? take_pair(load, demand->counters) : take_counter(load, demand->counters)))
        return PMK_NO_COUNTER;
    if (takes_register)
        load->sides[load->side_count++] = demand;
    return PMK_FITS;
}
