/* Plays the kernel's rotation. Pinned groups go on first; then the others in order until one does
 * not fit; and at each tick the order moves on by one. */
#include "plan/draft.h"

typedef PMK_LIST(struct pmk_unit *) queue;

/* How many groups get on the counters when the one at `head` is first. */
static size_t run_length(queue waiting, size_t head, struct pmk_load load, size_t most)
{
    size_t length = 0;
    for (; length < most; length++) {
        const struct pmk_unit *unit = waiting.items[(head + length) % waiting.count];
        if ((unit->exclusive && length) || !pmk_load_add_items(&load, unit->items))
            break;
        if (unit->exclusive)
            return 1;
    }
    return length;
}

static void share_time(queue waiting, const struct pmk_load *base)
{
    if (run_length(waiting, 0, *base, waiting.count) == waiting.count) {
        PMK_EACH (unit, waiting)
            (*unit)->coverage = 1;
        return;
    }
    for (size_t head = 0; head < waiting.count; head++)
        for (size_t i = run_length(waiting, head, *base, waiting.count); i--;)
            waiting.items[(head + i) % waiting.count]->coverage++;
    PMK_EACH (unit, waiting)
        (*unit)->coverage /= (double)waiting.count;

    size_t rotation = 0;
    for (size_t head = 0; head < waiting.count; rotation++) {
        size_t length = run_length(waiting, head, *base, waiting.count - head);
        for (size_t end = head + (length ? length : 1); head < end; head++)
            waiting.items[head]->rotation = rotation;
    }
}

void pmk_draft_rotate(struct pmk_draft *draft)
{
    struct pmk_load base = draft->bank.taken;
    queue waiting = {};
    PMK_EACH (unit, draft->units) {
        if (pmk_draft_is_in_passes(draft)) {
            unit->rotation = unit->pass;
            unit->coverage = 1;
        } else if (unit->pinned) {
            unit->coverage = pmk_load_add_items(&base, unit->items);
        } else {
            *pmk_push(draft->arena, &waiting) = unit;
        }
    }
    share_time(waiting, &base);
}
