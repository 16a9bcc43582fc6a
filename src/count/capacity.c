#include "count/capacity.h"

#include "base/map.h"
#include "plan/anchors.h"
#include "plan/draft.h"

#include <errno.h>
#include <linux/perf_event.h>
#include <sched.h>
#include <sys/syscall.h>
#include <unistd.h>

/* What is asked of one PMU, which stands for its family. */
struct subject {
    pmk_members members;
    size_t grouped; /* how many of them will be in a group or a pass with others */
    struct pmk_bank bank;
    const struct pmk_encoding *filler; /* can use any general counter, and no other */
    int pid, cpu;
};

enum verdict { RUNS, TOO_LARGE, NEVER_RUNS, CANNOT_TELL };

struct trial {
    enum verdict verdict;
    unsigned opened;
};

/* The leader is pinned, so that the group runs at once or never, and enabled, because some drivers
 * leave disabled events out when they check a group's size. */
static int open_counter(const struct subject *subject, const struct pmk_encoding *encoding,
                        int leader)
{
    bool core = subject->bank.pmu->kind == PMK_PMU_CORE;
    struct perf_event_attr attr = {
        .size = sizeof attr,
        .type = encoding->type,
        .config = encoding->config[0],
        .config1 = encoding->config[1],
        .config2 = encoding->config[2],
        .read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING,
        .pinned = leader < 0,
        .exclude_kernel = core,
    };
    return (int)syscall(SYS_perf_event_open, &attr, subject->pid, subject->cpu, leader,
                        PERF_FLAG_FD_CLOEXEC);
}

/* A pinned group that finds no counters reads as the end of a file. */
static enum verdict watch(const struct subject *subject, int leader)
{
    struct {
        uint64_t count, enabled, running;
    } before, after;
    if (read(leader, &before, sizeof before) == 0)
        return NEVER_RUNS;
    ssize_t length = read(leader, &after, sizeof after);
    if (length != sizeof after)
        return length ? CANNOT_TELL : NEVER_RUNS;
    bool stood_still = after.enabled > before.enabled && after.running == before.running;
    /* This task may be on another kind of core. */
    bool was_there = subject->cpu >= 0 || pmk_cpus_has(subject->bank.pmu->cpus, sched_getcpu());
    return stood_still && was_there ? NEVER_RUNS : RUNS;
}

/* Tries a group of so many fillers and the anchors. */
static struct trial try_group(const struct subject *subject, unsigned fillers, pmk_anchors anchors)
{
    int fds[2 * PMK_MOST_COUNTERS];
    struct trial trial = {RUNS};
    for (; trial.opened < fillers + anchors.count; trial.opened++) {
        const struct pmk_encoding *encoding =
            trial.opened < fillers ? subject->filler
                                   : anchors.items[trial.opened - fillers].event.encodings.items;
        fds[trial.opened] = open_counter(subject, encoding, trial.opened ? fds[0] : -1);
        if (fds[trial.opened] < 0) {
            bool full = errno == EINVAL || errno == ENOSPC || trial.opened >= fillers;
            trial.verdict = trial.opened && full ? TOO_LARGE : CANNOT_TELL;
            break;
        }
    }
    if (trial.verdict == RUNS && trial.opened)
        trial.verdict = watch(subject, fds[0]);
    for (unsigned i = trial.opened; i--;)
        close(fds[i]);
    return trial;
}

static bool try_filler(struct subject *subject, const struct pmk_encoding *encoding,
                       const struct pmk_event_def *def)
{
    struct pmk_demand demand = pmk_bank_needs(&subject->bank, encoding, def).demand;
    if (demand.counters != pmk_bank_general(&subject->bank) || demand.is_free || demand.side ||
        demand.pair)
        return false;
    subject->filler = encoding;
    return true;
}

/* An event that every core PMU has. */
static const struct pmk_encoding *common_event(struct pmk_query *query, const struct pmk_pmu *core)
{
    pmk_events found = {};
    struct pmk_error ignored;
    if (core->kind != PMK_PMU_CORE ||
        !pmk_events_try(&query->resolver, "branch-misses", core->name, &found, &ignored) ||
        !found.count)
        return nullptr;
    return found.items[0].encodings.items;
}

static bool choose_filler(struct subject *subject, struct pmk_query *query)
{
    PMK_EACH (member, subject->members)
        if (try_filler(subject, member->encoding, query->events.items[member->event].def))
            return true;
    const struct pmk_encoding *common = common_event(query, subject->bank.pmu);
    return common && try_filler(subject, common, nullptr);
}

/* A trial on this task needs no privilege, but on a hybrid machine it may miss the PMU's cores. */
static void choose_place(struct subject *subject)
{
    const struct pmk_pmu *pmu = subject->bank.pmu;
    subject->pid = -1;
    subject->cpu = pmu->cpus.count ? pmu->cpus.items[0] : -1;
    if (pmu->kind == PMK_PMU_CORE &&
        (pmk_machine_core_pmus(pmu->machine).count == 1 ||
         try_group(subject, 1, (pmk_anchors){}).verdict == CANNOT_TELL)) {
        subject->pid = 0;
        subject->cpu = -1;
    }
}

static bool reload(struct subject *subject, struct pmk_query *query, struct pmk_capacity *found,
                   struct pmk_error *error)
{
    return pmk_bank_load(&query->resolver, subject->filler, (pmk_capacities){found, 1},
                         &subject->bank, error);
}

static bool measure(struct pmk_arena *arena, struct subject *subject, struct pmk_query *query,
                    pmk_capacities *capacities, struct pmk_error *error)
{
    const pmk_anchors none = {};
    if (subject->members.count && subject->members.count <= pmk_bank_room(&subject->bank)) {
        enum verdict verdict = try_group(subject, (unsigned)subject->members.count, none).verdict;
        if (verdict == RUNS || verdict == CANNOT_TELL)
            return true;
    }
    struct trial largest = try_group(subject, PMK_MOST_COUNTERS + 1, none);
    if (largest.verdict == CANNOT_TELL)
        return true;
    /* Some drivers accept a group of any size. */
    struct pmk_capacity found = {
        subject->bank.pmu, largest.verdict == TOO_LARGE ? largest.opened : subject->bank.counters};
    if (!reload(subject, query, &found, error))
        return false;
    unsigned room = pmk_bank_room(&subject->bank);
    pmk_anchors anchors = pmk_anchors_free(query, &subject->bank);
    if (try_group(subject, room, anchors).verdict != RUNS) {
        for (; room > 1 && try_group(subject, room, none).verdict == NEVER_RUNS; room--)
            found.held++;
        found.lacks_fixed = anchors.count && try_group(subject, room, anchors).verdict != RUNS;
    }
    *pmk_push(arena, capacities) = found;
    return true;
}

typedef PMK_LIST(struct subject *) subjects;

static subjects find_subjects(struct pmk_arena *arena, const struct pmk_query *query,
                              const struct pmk_plan_options *options)
{
    subjects all = {};
    struct pmk_map by_family = {arena};
    for (size_t index = 0; index < query->events.count; index++) {
        const struct pmk_event *event = &query->events.items[index];
        PMK_EACH (encoding, event->encodings) {
            const struct pmk_pmu *pmu = encoding->pmu;
            if (pmu->kind == PMK_PMU_SOFTWARE)
                continue;
            const char *key = pmu->kind == PMK_PMU_CORE ? pmu->name : pmu->family;
            struct pmk_map_entry *entry = pmk_map_put(&by_family, key, strlen(key), nullptr);
            struct subject *subject = entry->pointer;
            if (!subject) {
                entry->pointer = subject = *pmk_push(arena, &all) = pmk_new(arena, struct subject);
                subject->bank.pmu = pmu;
            }
            if (subject->bank.pmu != pmu)
                continue;
            *pmk_push(arena, &subject->members) = (struct pmk_member){index, encoding};
            subject->grouped += options->passes || event->braces ||
                                (pmk_event_is_loose(event) && !options->no_group);
        }
    }
    return all;
}

bool pmk_capacity_plan(struct pmk_arena *arena, struct pmk_query *query,
                       const struct pmk_plan_options *options, struct pmk_plan *plan,
                       struct pmk_error *error)
{
    struct pmk_plan_options informed = *options;
    informed.capacities = (pmk_capacities){};
    subjects all = find_subjects(arena, query, options);
    PMK_EACH (each, all) {
        struct subject *subject = *each;
        if (subject->grouped < 2)
            continue;
        if (!pmk_bank_load(&query->resolver, subject->members.items[0].encoding, (pmk_capacities){},
                           &subject->bank, error))
            return false;
        /* A trial would spoil the counts of whoever else is using such a PMU. */
        if (pmk_bank_cannot_rotate(&subject->bank) || !choose_filler(subject, query))
            continue;
        choose_place(subject);
        if (!measure(arena, subject, query, &informed.capacities, error))
            return false;
    }
    return pmk_plan_make(arena, query, &informed, plan, error);
}

bool pmk_capacity_probe(struct pmk_arena *arena, struct pmk_query *query,
                        const struct pmk_pmu *core, struct pmk_capacity *found,
                        unsigned *free_counters, struct pmk_error *error)
{
    struct subject subject = {.filler = common_event(query, core)};
    pmk_capacities capacities = {};
    if (subject.filler) {
        if (!pmk_bank_load(&query->resolver, subject.filler, capacities, &subject.bank, error))
            return false;
        choose_place(&subject);
        if (!measure(arena, &subject, query, &capacities, error))
            return false;
    }
    if (!capacities.count)
        return pmk_fail(error, ENODATA, "no trial counter could be opened on %s", core->name);
    *found = capacities.items[0];
    if (!reload(&subject, query, found, error))
        return false;
    *free_counters = pmk_bank_room(&subject.bank);
    return true;
}
