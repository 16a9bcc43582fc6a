/* The public marks. After a region's first use in a thread, nothing here allocates or waits. */
#include "region/thread.h"

#include <pmukit/region.h>

#undef pmukit_region_begin
#undef pmukit_region_end

static struct pmk_mark **recent_mark(struct pmk_thread *thread, const char *name)
{
    return &thread->recent[((uintptr_t)name * 0x9e3779b97f4a7c15ULL >> 32) %
                           PMK_COUNT(thread->recent)];
}

[[gnu::noinline]] static struct pmk_mark *look_up(const char *name)
{
    struct pmk_thread *thread = pmk_this_thread;
    struct pmk_map_entry *entry =
        thread && name ? pmk_map_find(&thread->marks, name, strlen(name)) : nullptr;
    struct pmk_mark *mark = entry ? entry->pointer : pmk_mark_make(name);
    if (!mark || !mark->record)
        return nullptr;
    return *recent_mark(pmk_this_thread, name) = mark;
}

static struct pmk_mark *find_mark(const char *name)
{
    struct pmk_mark *mark = pmk_this_thread && name ? *recent_mark(pmk_this_thread, name) : nullptr;
    return mark && strcmp(mark->name, name) == 0 ? mark : look_up(name);
}

/* The uncore is blind to threads, so it is read by the first to enter and the last to leave. */
[[gnu::noinline]] static void add_uncore(struct pmk_thread *thread,
                                         struct pmk_ledger_region *region, uint64_t sign)
{
    pmk_meter_read(thread->uncore, thread->buffer, thread->uncore_now);
    for (size_t i = 0; i < thread->shared; i++) {
        const struct pmk_reading *now = &thread->uncore_now[i];
        struct pmk_ledger_sum *sum = &region->shared[i];
        sum->count += sign * now->count;
        sum->enabled += sign * now->enabled;
        sum->running += sign * now->running;
        if (now->trouble)
            sum->trouble = now->trouble;
    }
}

static void enter(struct pmk_thread *thread, struct pmk_mark *mark)
{
    struct pmk_ledger_record *record = mark->record;
    mark->outer = thread->innermost;
    thread->innermost = mark;
    bool is_first = atomic_fetch_add_explicit(&mark->region->inside, 1, memory_order_relaxed) == 0;
    mark->began = pmk_quick_now(&thread->clock);
    if (is_first) {
        pmk_put(record->balance, pmk_get(record->balance) - mark->began);
        pmk_put(record->last_first, mark->began);
        if (thread->uncore)
            add_uncore(thread, mark->region, UINT64_MAX);
    }
    pmk_meter_read(&thread->meter, thread->buffer, mark->start);
}

static void leave(struct pmk_thread *thread, struct pmk_mark *mark, uint64_t now)
{
    if (atomic_fetch_sub_explicit(&mark->region->inside, 1, memory_order_relaxed) != 1)
        return;
    pmk_put(mark->record->balance, pmk_get(mark->record->balance) + now);
    if (thread->uncore)
        add_uncore(thread, mark->region, 1);
}

/* A direct read and the kernel's can round a time differently, so it may seem to step back. */
static uint64_t since(uint64_t start, uint64_t now)
{
    return (int64_t)(now - start) > 0 ? now - start : 0;
}

static void add_difference(struct pmk_ledger_sum *to, struct pmk_ledger_sum *from,
                           const struct pmk_reading *start, const struct pmk_reading *now)
{
    uint64_t enabled = since(start->enabled, now->enabled);
    uint64_t idle = since(start->enabled - start->running, now->enabled - now->running);
    uint64_t trouble = now->trouble;
    if (!trouble)
        trouble =
            (int64_t)(now->count - start->count) < 0 ? PMK_COUNT_LOST : pmk_get(from->trouble);
    pmk_put(to->count, pmk_get(from->count) + since(start->count, now->count));
    pmk_put(to->enabled, pmk_get(from->enabled) + enabled);
    pmk_put(to->running, pmk_get(from->running) + since(idle, enabled));
    pmk_put(to->trouble, trouble);
}

static void commit(const struct pmk_thread *thread, struct pmk_mark *mark, uint64_t now)
{
    struct pmk_ledger_record *record = mark->record;
    uint64_t version = pmk_get(record->version);
    struct pmk_ledger_bank *from = pmk_record_bank(record, thread->own, version);
    struct pmk_ledger_bank *to = pmk_record_bank(record, thread->own, version + 1);
    pmk_put(to->calls, pmk_get(from->calls) + mark->calls);
    pmk_put(to->duration, pmk_get(from->duration) + since(mark->began, now));
    pmk_put(to->last_end, now);
    for (size_t i = 0; i < thread->own; i++)
        add_difference(&to->sums[i], &from->sums[i], &mark->start[i], &thread->now[i]);
    atomic_store_explicit(&record->version, version + 1, memory_order_release);
    pmk_put(record->work, pmk_get(record->work) + mark->work);
    pmk_put(record->unfinished, 0);
    mark->calls = mark->work = 0;
}

static void finish(struct pmk_thread *thread, struct pmk_mark *mark)
{
    pmk_meter_read(&thread->meter, thread->buffer, thread->now);
    uint64_t now = pmk_quick_now(&thread->clock);
    leave(thread, mark, now);
    commit(thread, mark, now);
    struct pmk_mark **link = &thread->innermost;
    for (; *link != mark; link = &(*link)->outer)
        mark->region->crossed = (*link)->region->name;
    *link = mark->outer;
}

[[gnu::flatten]] void pmukit_region_begin(const char *name)
{
    struct pmk_mark *mark = find_mark(name);
    if (!mark)
        return;
    pmk_put(mark->record->unfinished, ++mark->calls);
    if (mark->depth++ == 0)
        enter(pmk_this_thread, mark);
}

[[gnu::flatten]] void pmukit_region_end(const char *name)
{
    struct pmk_mark *mark = find_mark(name);
    if (!mark)
        return;
    if (!mark->depth)
        mark->region->faults |= PMK_ENDED_UNBEGUN;
    else if (--mark->depth == 0)
        finish(pmk_this_thread, mark);
}

static bool has_unit(struct pmk_ledger *ledger, struct pmk_ledger_region *region, const char *unit)
{
    uint32_t known = region->unit;
    if (!known) {
        uint32_t kept = pmk_ledger_keep(ledger, unit);
        if (atomic_compare_exchange_strong(&region->unit, &known, kept))
            return true;
    }
    return strcmp(pmk_ledger_at(ledger, known), unit) == 0;
}

void pmukit_region_work(const char *name, uint64_t amount, const char *unit)
{
    struct pmk_mark *mark = find_mark(name);
    if (!mark)
        return;
    if (!has_unit(pmk_this_thread->ledger, mark->region, unit && *unit ? unit : "item"))
        mark->region->faults |= PMK_MIXED_UNITS;
    else if (mark->depth) /* the work of a call that is never finished is left out with it */
        mark->work += amount;
    else
        pmk_put(mark->record->work, pmk_get(mark->record->work) + amount);
}

void pmk_marks_abandon(struct pmk_thread *thread)
{
    for (struct pmk_mark *mark = thread->innermost; mark; mark = mark->outer) {
        mark->region->faults |= PMK_UNCORE_TAINTED;
        leave(thread, mark, pmk_quick_now(&thread->clock));
    }
}

void pmk_marks_rehearse(struct pmk_thread *thread)
{
    struct pmk_mark *mark =
        pmk_alloc(thread->arena, 1, sizeof *mark + thread->own * sizeof *mark->start);
    mark->region = pmk_new(thread->arena, struct pmk_ledger_region);
    mark->record = pmk_alloc(thread->arena, 1, pmk_record_size(thread->own));
    mark->region->inside = 1; /* so that the uncore is left alone */
    mark->name = "";
    *recent_mark(thread, mark->name) = mark;
    pmk_this_thread = thread;
    pmukit_region_begin(mark->name);
    pmukit_region_end(mark->name);
    pmk_this_thread = nullptr;
    *recent_mark(thread, mark->name) = nullptr;
}
