/* Sets the process and its threads up on first use, and sees them through fork and exit. */
#include "region/thread.h"

#include "base/strings.h"
#include "count/counters.h"
#include "region/alone.h"

#include <errno.h>
#include <pmukit/region.h>
#include <pthread.h>
#include <sys/prctl.h>
#include <unistd.h>

int pmukit_regions_off;
thread_local struct pmk_thread *pmk_this_thread;

/* A program's own malloc may mark regions. */
static thread_local bool is_setting_up;

static struct {
    pthread_once_t once;
    pthread_key_t key;
    atomic_int id; /* of the process that was set up, once it has been */
    struct pmk_arena *arena;
    struct pmk_ledger *ledger; /* null if no one is counting */
    struct pmk_alone *alone;
    struct pmk_meter uncore;
    bool has_uncore;
    struct pmk_thread *threads;
} process = {PTHREAD_ONCE_INIT};

static void switch_off(void)
{
    __atomic_store_n(&pmukit_regions_off, 1, __ATOMIC_RELAXED);
}

static void lock(void)
{
    pthread_mutex_lock(&pmk_fork_lock);
}

static void unlock(void)
{
    pthread_mutex_unlock(&pmk_fork_lock);
}

static void free_thread(struct pmk_thread *thread)
{
    lock();
    *thread->link = thread->next;
    if (thread->next)
        thread->next->link = thread->link;
    unlock();
    pmk_meter_close(&thread->meter, false);
    pmk_arena_free(thread->arena);
}

static void end_thread(void *thread)
{
    pmk_this_thread = nullptr;
    is_setting_up = true;
    pmk_marks_abandon(thread);
    free_thread(thread);
    is_setting_up = false;
}

/* The counters go on counting the parent's threads, so the child starts afresh. Those threads may
 * have been in the middle of allocating, so their memory stays. */
static void after_fork_in_child(void)
{
    int saved = errno;
    for (struct pmk_thread *thread = process.threads; thread; thread = thread->next)
        pmk_meter_close(&thread->meter, true);
    pmk_meter_close(&process.uncore, true);
    process.has_uncore = false;
    pmk_this_thread = nullptr;
    pthread_setspecific(process.key, nullptr);
    unlock();
    errno = saved;
}

static bool set_up_process(void *attached, struct pmk_error *)
{
    const char *address = secure_getenv(PMK_LEDGER_VARIABLE);
    struct pmk_ledger *ledger = address ? pmk_ledger_attach(address) : nullptr;
    *(struct pmk_ledger **)attached = ledger;
    process.arena = pmk_arena_new(nullptr);
    if (!ledger)
        process.alone = pmk_alone_begin(process.arena, &ledger);
    if (!ledger)
        return true;
    if (pthread_key_create(&process.key, end_thread) != 0) {
        ledger->faults |= PMK_NO_MEMORY;
        return true;
    }
    process.ledger = ledger;
    pthread_atfork(lock, unlock, after_fork_in_child);
    if (ledger->shared && !atomic_exchange(&ledger->uncore_taken, true)) {
        pmk_meter_open(&process.uncore, process.arena, ledger, &ledger->orders[ledger->own],
                       ledger->shared, pmk_ledger_at(ledger, ledger->shared_outcomes));
        process.has_uncore = true;
    }
    return true;
}

static void set_up_process_once(void)
{
    struct pmk_error error;
    struct pmk_ledger *attached = nullptr;
    if (pmk_guard(set_up_process, (void *)&attached, &error))
        process.id = getpid();
    else if (attached)
        attached->faults |= PMK_NO_MEMORY;
    if (!process.ledger)
        switch_off();
}

static bool write_report(void *alone, struct pmk_error *)
{
    pmk_alone_report(alone);
    return true;
}

/* At exit, or when a module with the static library in it is unloaded. Other threads may still be
 * marking regions, so nothing is freed. The low priority puts it after the program's own. */
[[gnu::destructor(101)]] static void end_process(void)
{
    int id = process.id;
    if (!id)
        return;
    is_setting_up = true;
    pmk_this_thread = nullptr;
    if (process.ledger) {
        pthread_key_delete(process.key);
        if (process.has_uncore)
            process.ledger->uncore_taken = false;
    }
    struct pmk_error error;
    if (process.alone && id == getpid())
        (void)pmk_guard(write_report, process.alone, &error);
}

static uint32_t add_to_ledger(struct pmk_ledger *ledger, const struct pmk_ledger_outcome *outcomes)
{
    size_t size = ledger->own * sizeof *outcomes;
    uint32_t offset = pmk_ledger_take(ledger, sizeof(struct pmk_ledger_thread) + size);
    if (offset) {
        struct pmk_ledger_thread *entry = pmk_ledger_at(ledger, offset);
        entry->id = gettid();
        prctl(PR_GET_NAME, entry->name);
        memcpy(entry->outcomes, outcomes, size);
    }
    return offset;
}

static struct pmk_thread *new_thread(struct pmk_ledger *ledger)
{
    struct pmk_arena *arena = pmk_arena_new(nullptr);
    struct pmk_thread *thread = pmk_new(arena, struct pmk_thread);
    size_t own = ledger->own, shared = ledger->shared;
    *thread = (struct pmk_thread){
        .arena = arena,
        .ledger = ledger,
        .own = own,
        .shared = shared,
        .uncore = process.has_uncore ? &process.uncore : nullptr,
        .marks = {arena},
        .buffer = pmk_array(arena, uint64_t, pmk_meter_buffer_words(own + shared)),
        .now = pmk_array(arena, struct pmk_reading, own),
        .earlier = pmk_array(arena, struct pmk_reading, own),
        .uncore_now = pmk_array(arena, struct pmk_reading, shared),
    };
    struct pmk_ledger_outcome *outcomes = pmk_array(arena, struct pmk_ledger_outcome, own);
    pmk_meter_open(&thread->meter, arena, ledger, ledger->orders, own, outcomes);
    thread->entry = add_to_ledger(ledger, outcomes);
    lock();
    thread->link = &process.threads;
    if ((thread->next = process.threads))
        thread->next->link = &thread->next;
    process.threads = thread;
    unlock();
    pthread_setspecific(process.key, thread);
    return thread;
}

struct making {
    const char *name;
    struct pmk_thread *thread;
    struct pmk_ledger_region *region;
    struct pmk_mark *mark;
};

static bool make_mark(void *context, struct pmk_error *)
{
    struct making *making = context;
    struct pmk_ledger_region *region = making->region;
    if (!making->thread) {
        making->thread = new_thread(process.ledger);
        pmk_marks_rehearse(making->thread);
    }
    struct pmk_thread *thread = making->thread;
    struct pmk_mark *mark =
        pmk_alloc(thread->arena, 1, sizeof *mark + thread->own * sizeof *mark->start);
    memset(mark->start, 0, thread->own * sizeof *mark->start); /* brings its pages in */
    mark->name = pmk_string(thread->arena, making->name);
    mark->region = region;
    pmk_map_put(&thread->marks, mark->name, strlen(mark->name), nullptr)->pointer = mark;
    mark->record = pmk_ledger_record(thread->ledger, region, thread->entry);
    if (thread->shared && !thread->uncore)
        region->faults |= PMK_UNCORE_MISSED;
    making->mark = mark;
    return true;
}

static void find_room(struct making *making)
{
    struct pmk_ledger *ledger = process.ledger;
    const char *name = making->name;
    if (!name || !*name || strnlen(name, PMK_LONGEST_REGION_NAME + 1) > PMK_LONGEST_REGION_NAME) {
        ledger->faults |= PMK_BAD_NAME;
        return;
    }
    if (!(making->region = pmk_ledger_region(ledger, name)))
        return;
    struct pmk_error error;
    if (!pmk_guard(make_mark, making, &error))
        ledger->faults |= PMK_NO_MEMORY;
    if (!making->mark || !making->mark->record)
        making->region->faults |= PMK_CALLS_LOST;
}

/* Setting a region up is no part of the work of those that are open around it. */
static void find_room_unseen(struct making *making)
{
    struct pmk_thread *thread = making->thread;
    pmk_meter_read(&thread->meter, thread->buffer, thread->earlier);
    uint64_t began = pmk_now();
    find_room(making);
    uint64_t took = pmk_now() - began;
    pmk_meter_read(&thread->meter, thread->buffer, thread->now);
    for (struct pmk_mark *open = thread->innermost; open; open = open->outer) {
        open->began += took;
        for (size_t i = 0; i < thread->own; i++) {
            open->start[i].count += thread->now[i].count - thread->earlier[i].count;
            open->start[i].enabled += thread->now[i].enabled - thread->earlier[i].enabled;
            open->start[i].running += thread->now[i].running - thread->earlier[i].running;
        }
    }
}

struct pmk_mark *pmk_mark_make(const char *name)
{
    if (is_setting_up || !pmukit_wanted_())
        return nullptr;
    struct making making = {name, pmk_this_thread};
    int saved = errno, cancellation;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancellation);
    is_setting_up = true;
    pmk_this_thread = nullptr;
    pthread_once(&process.once, set_up_process_once);
    if (making.thread && making.thread->innermost)
        find_room_unseen(&making);
    else if (process.ledger)
        find_room(&making);
    pmk_this_thread = making.thread;
    is_setting_up = false;
    pthread_setcancelstate(cancellation, nullptr);
    errno = saved;
    return making.mark;
}
