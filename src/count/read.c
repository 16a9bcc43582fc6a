/* Turns the kernel's running totals into differences. */
#include "base/file.h"
#include "base/strings.h"
#include "count/state.h"

#include <errno.h>
#include <unistd.h>

/* The kernel's layout for a group. */
struct totals {
    uint64_t members, enabled, running, counts[];
};

enum {
    TRIES_WHILE_A_CHILD_EXITS = 300, /* with a pause that grows: a second in all */
    TRIES_WHILE_ATTACHING = 40,
    CHILD_EXIT_MICROSECONDS = 20,
    CLOCK_SLACK_NANOSECONDS = 2'000'000,
};

struct sweep {
    bool keep;
    uint64_t elapsed;
};

static ssize_t read_once(struct pmk_counters *counters, const struct pmk_slot *leader,
                         struct totals *totals)
{
    counters->cost.system_calls++;
    return read(leader->fd, totals, sizeof *totals + leader->members * sizeof *totals->counts);
}

/* While an exiting child's copy of the group is being taken apart, the kernel answers ECHILD. */
static ssize_t read_patiently(struct pmk_counters *counters, const struct pmk_slot *leader,
                              struct totals *totals, unsigned tries)
{
    ssize_t got = read_once(counters, leader, totals);
    for (unsigned i = 1; got < 0 && errno == ECHILD && i < tries; i++) {
        usleep(i * CHILD_EXIT_MICROSECONDS);
        got = read_once(counters, leader, totals);
    }
    return got;
}

static bool read_group(struct pmk_counters *counters, const struct pmk_slot *leader,
                       struct totals *totals)
{
    return read_patiently(counters, leader, totals, TRIES_WHILE_A_CHILD_EXITS) > 0 &&
           totals->members == leader->members && !leader->off;
}

static struct totals *spare_totals(const struct pmk_counters *counters)
{
    return (struct totals *)(counters->buffer + counters->buffer_words);
}

/* A driver that reads a counter in two halves is rarely wrong twice running. */
static void correct_step_back(struct pmk_counters *counters, const struct pmk_slot *leader,
                              struct totals *totals)
{
    struct totals *again = spare_totals(counters);
    if (read_group(counters, leader, again))
        for (uint32_t i = 0; i < leader->members; i++)
            if (again->counts[i] > totals->counts[i])
                totals->counts[i] = again->counts[i];
}

/* A CPU's counters stop for good when it goes offline, and so does their clock. */
static bool clock_has_stopped(struct pmk_counters *counters, const struct pmk_slot *leader,
                              const struct totals *totals, uint64_t elapsed)
{
    uint64_t passed = totals->enabled - leader->enabled;
    if (passed + CLOCK_SLACK_NANOSECONDS >= elapsed && 2 * passed >= elapsed)
        return false;
    struct totals *again = spare_totals(counters);
    if (read_once(counters, leader, again) <= 0 || again->enabled != totals->enabled)
        return false;
    usleep(1); /* for a clock that ticks more slowly than a read */
    return read_once(counters, leader, again) > 0 && again->enabled == totals->enabled;
}

static void add_difference(struct pmk_reading *reading, const struct pmk_slot *slot, uint64_t count,
                           const struct totals *totals, const struct pmk_traits *traits)
{
    uint64_t enabled = totals->enabled - slot->enabled, running = totals->running - slot->running;
    reading->enabled += enabled;
    reading->running += running;
    reading->is_level = slot->snapshot;
    if (slot->snapshot)
        reading->count = count;
    else if (slot->stale)
        reading->trouble = PMK_READ_FAILED;
    else if (count < slot->count || count - slot->count > INT64_MAX ||
             (traits->restart_loses && running && running < enabled))
        reading->trouble = PMK_COUNT_LOST;
    else
        reading->count += count - slot->count;
}

/* Null totals mean that the read failed. */
static void take_group(struct pmk_counters *counters, uint32_t leader, const struct totals *totals,
                       bool keep)
{
    uint32_t members = counters->slots.items[leader].members;
    for (uint32_t i = leader, member = 0; member < members; i++) {
        struct pmk_slot *slot = &counters->slots.items[i];
        struct pmk_reading *reading = &counters->sample.readings.items[i];
        if (slot->fd < 0)
            continue;
        if (keep && totals)
            add_difference(reading, slot, totals->counts[member], totals,
                           counters->layout.counters.items[i].encoding->traits);
        else if (keep)
            reading->trouble = PMK_READ_FAILED;
        slot->stale = !totals;
        if (totals) {
            slot->count = totals->counts[member];
            slot->enabled = totals->enabled;
            slot->running = totals->running;
        }
        member++;
    }
}

/* Uncore drivers move their counters to another CPU, and a cgroup's clock runs only with it. */
static bool dies_with_its_cpu(const struct pmk_counters *counters, const struct pmk_batch *batch)
{
    const struct pmk_pmu *pmu = pmk_batch_group(counters, batch)->pmu;
    return !pmu || pmu->kind != PMK_PMU_UNCORE;
}

/* False if the batch shows that its CPU has been offline. `check` is cleared once that is known. */
static bool read_batch(struct pmk_counters *counters, const struct pmk_batch *batch,
                       const struct sweep *sweep, bool *check)
{
    struct totals *totals = (struct totals *)counters->buffer;
    for (uint32_t i = batch->first; i < batch->first + batch->count; i++) {
        const struct pmk_slot *leader = &counters->slots.items[i];
        if (!leader->members)
            continue;
        totals->members = 0;
        bool whole = read_group(counters, leader, totals);
        if (*check && totals->members && !leader->off && dies_with_its_cpu(counters, batch)) {
            *check = batch->cgroup_fd >= 0;
            if (!whole || (!*check && clock_has_stopped(counters, leader, totals, sweep->elapsed)))
                return false;
        }
        if (whole && counters->layout.counters.items[i].encoding->traits->may_step_back)
            correct_step_back(counters, leader, totals);
        take_group(counters, i, whole ? totals : nullptr, sweep->keep);
    }
    return true;
}

/* Gives up this sample of the CPU, and opens its counters anew if it is back. */
static void recover_cpu(struct pmk_counters *counters, struct pmk_stop *stop, bool keep)
{
    for (uint32_t b = stop->first; b < stop->first + stop->count; b++) {
        struct pmk_batch *batch = &counters->batches.items[b];
        if (!dies_with_its_cpu(counters, batch) ||
            pmk_batch_group(counters, batch)->pass != counters->pass)
            continue;
        pmk_batch_close(counters, batch);
        for (uint32_t i = batch->first; keep && i < batch->first + batch->count; i++)
            counters->sample.readings.items[i].trouble = PMK_CPU_WENT_OFFLINE;
    }
    struct pmk_error still_offline;
    stop->offline = !pmk_stop_open(counters, stop, &still_offline);
    if (!stop->offline)
        pmk_stop_enable(counters, stop);
}

/* A driver that moves its counters off a dying CPU restarts them, and nothing in a reading shows
 * that. Where a restart loses the count, only the PMU's new cpumask can tell. */
static void notice_move(struct pmk_counters *counters, struct pmk_batch *batch, bool keep)
{
    const struct pmk_encoding *encoding = counters->layout.counters.items[batch->first].encoding;
    const struct pmk_pmu *pmu = encoding->pmu;
    if (!(encoding->traits->restart_loses || encoding->traits->one_group) || !batch->open ||
        pmu->cpus.count != 1)
        return;
    PMK_SCRATCH(scratch, counters->arena);
    struct pmk_text mask = {scratch};
    struct pmk_error ignored; /* a PMU that has gone fails its read */
    pmk_cpus cpus;
    if (!pmk_file_read(pmk_format(scratch, "/sys/bus/event_source/devices/%s/cpumask", pmu->name),
                       PMK_MAX_CPUS, &mask, &ignored) ||
        !pmk_cpus_parse(scratch, pmk_text_string(&mask), &cpus, &ignored))
        return;
    uint32_t before = batch->home ?: (uint32_t)pmu->cpus.items[0] + 1;
    batch->home = cpus.count ? (uint32_t)cpus.items[0] + 1 : UINT32_MAX;
    if (keep && (batch->home != before || !cpus.count))
        for (uint32_t i = batch->first; i < batch->first + batch->count; i++)
            counters->sample.readings.items[i].trouble = PMK_CPU_WENT_OFFLINE;
}

static bool read_stop(struct pmk_counters *counters, struct pmk_stop *stop, void *context)
{
    const struct sweep *sweep = context;
    bool check = stop->cpu >= 0;
    size_t calls = counters->cost.system_calls;
    for (uint32_t b = stop->first; b < stop->first + stop->count; b++) {
        if (!read_batch(counters, &counters->batches.items[b], sweep, &check))
            stop->offline = true;
        notice_move(counters, &counters->batches.items[b], sweep->keep);
    }
    if (stop->cpu >= 0 && !stop->is_here)
        counters->cost.cross_cpu_reads += counters->cost.system_calls - calls;
    if (stop->offline)
        recover_cpu(counters, stop, sweep->keep);
    return true;
}

void pmk_stop_read(struct pmk_counters *counters, struct pmk_stop *task)
{
    (void)read_stop(counters, task, &(struct sweep){.keep = !counters->paused});
}

void pmk_sweep(struct pmk_counters *counters, bool keep)
{
    uint64_t now = pmk_now();
    struct sweep sweep = {keep, now - counters->swept};
    counters->swept = now;
    if (keep)
        counters->sample.duration += sweep.elapsed;
    pmk_tour(counters, read_stop, &sweep);
}

bool pmk_stop_is_torn(struct pmk_counters *counters, const struct pmk_stop *stop)
{
    for (uint32_t b = stop->first; b < stop->first + stop->count; b++) {
        const struct pmk_batch *batch = &counters->batches.items[b];
        for (uint32_t i = batch->first; i < batch->first + batch->count; i++)
            if (counters->slots.items[i].members > 1 &&
                read_patiently(counters, &counters->slots.items[i], spare_totals(counters),
                               TRIES_WHILE_ATTACHING) < 0 &&
                errno == ECHILD)
                return true;
    }
    return false;
}
