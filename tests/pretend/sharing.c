/* How groups share the counters and take turns. */
#include "fakepmu.h"

struct queue queues[MAX_CPUS + 1];

static bool place(const struct load *load, int event, int holder[64], u64 *tried)
{
    for (u64 left; (left = load->events[event]->counters & ~*tried);) {
        int counter = __builtin_ctzll(left);
        *tried |= 1ULL << counter;
        if (!holder[counter] || place(load, holder[counter] - 1, holder, tried)) {
            holder[counter] = event + 1;
            return true;
        }
    }
    return false;
}

static bool fits(const struct load *load)
{
    int holder[64] = {}, offcore_values = 0;
    for (int i = 0; i < load->n; i++) {
        const struct event *e = load->events[i];
        bool new_value = e->reg == OFFCORE;
        for (int j = 0; j < i; j++) {
            const struct event *other = load->events[j];
            if (!e->reg || other->reg != e->reg)
                continue;
            bool differ = (e->config1 ^ other->config1) & e->side_bits & other->side_bits;
            if (differ && e->reg != OFFCORE)
                return false;
            new_value &= differ;
        }
        if ((offcore_values += new_value) > 2 || !place(load, i, holder, &(u64){}))
            return false;
    }
    return true;
}

/* Adds a group, and one more event if given, unless they do not fit. Like the kernel, this
 * overlooks members that are disabled. */
bool add_group(struct load *load, const struct event *leader, const struct event *extra)
{
    int before = load->n;
    for (const struct event *e = leader; e && load->n < MAX_LOAD - 1; e = e->sibling)
        if (e->counters && (e->on || e == leader))
            load->events[load->n++] = e;
    if (extra && extra->counters)
        load->events[load->n++] = extra;
    if (fits(load))
        return true;
    load->n = before;
    return false;
}

struct pmu *group_pmu(const struct event *leader)
{
    for (const struct event *e = leader; e; e = e->sibling)
        if (!is_software(e))
            return e->pmu;
    return nullptr;
}

/* Plays one full rotation on a PMU: the watchdog and the pinned groups go first, then the
 * others in order until one does not fit, and each is first once. Sets every group's turns
 * and returns the number of rounds. */
static int rotate(struct event *first, struct pmu *pmu, struct rotation *rotation)
{
    struct load pinned = {};
    struct event nmi = {.pmu = pmu, .config = is_core(pmu) ? legacy_events(pmu)[0] : 0};
    if (watchdog && is_core(pmu)) {
        nmi.counters = usable_counters(&nmi);
        add_group(&pinned, nullptr, &nmi);
    }
    struct event others = {.pmu = pmu, .counters = (1ULL << pmu->model.counters) - 1};
    for (u64 held = is_core(pmu) ? setting("FAKEPMU_HELD") : 0; held; held--)
        add_group(&pinned, nullptr, &others);
    int n = 0;
    for (struct event *e = first; e; e = e->next)
        n++;
    struct event *groups[n + 1];
    n = 0;
    for (struct event *e = first; e; e = e->next)
        if (e->leader == e && e->on && !e->attr.pinned && group_pmu(e) == pmu) {
            e->place = n;
            (groups[n++] = e)->turns = 0;
        }
    for (struct event *e = first; e; e = e->next)
        if (e->leader == e && e->on && e->attr.pinned && group_pmu(e) == pmu)
            e->turns = add_group(&pinned, e, nullptr) ? n ?: 1 : 0;
    for (int round = 0; round < n; round++) {
        struct load load = pinned;
        int i = round;
        for (; i < round + n && add_group(&load, groups[i % n], nullptr); i++)
            groups[i % n]->turns++;
        rotation->groups[round % MAX_ROUNDS] = (unsigned char)(i - round);
    }
    rotation->rounds = n ?: 1;
    return n ?: 1;
}

/* Brings the times of a CPU's events up to the present. Call it before changing any. */
void settle(int cpu)
{
    auto queue = &queues[cpu + 1];
    u64 present = now(), elapsed = present - queue->settled;
    queue->settled = present;
    if (!elapsed)
        return;
    int rounds[COUNT(pmus)] = {};
    struct rotation of_core, of_others;
    for (struct event *e = queue->first; e; e = e->next) {
        if (!e->on || !e->leader->on)
            continue;
        struct pmu *pmu = multiplex ? group_pmu(e->leader) : nullptr;
        if (pmu && !rounds[pmu - pmus])
            rounds[pmu - pmus] = rotate(queue->first, pmu, is_core(pmu) ? &of_core : &of_others);
        e->enabled += elapsed;
        if (is_in_story(e)) {
            play_story(e, pmu ? &of_core : nullptr);
            continue;
        }
        e->running += pmu ? (double)elapsed * e->leader->turns / rounds[pmu - pmus] : elapsed;
    }
}
