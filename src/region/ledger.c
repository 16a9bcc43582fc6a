#include "region/ledger.h"

#include "base/strings.h"
#include "base/text.h"
#include "count/counters.h"

#include <errno.h>
#include <limits.h>
#include <sys/mman.h>
#include <sys/shm.h>

static void detach(void *ledger)
{
    shmdt(ledger);
}

static void unmap(void *ledger)
{
    munmap(ledger, PMK_LEDGER_SIZE);
}

/* System V memory needs no descriptor, file or /proc. Linux lets a segment be attached after it has
 * been removed, so it goes with its last user however that ends. */
static void *make_attachable(struct pmk_arena *arena, uint64_t key, const char **address)
{
    int id = shmget(IPC_PRIVATE, PMK_LEDGER_SIZE, IPC_CREAT | SHM_NORESERVE | 0600);
    if (id < 0)
        return MAP_FAILED;
    void *memory = shmat(id, nullptr, 0);
    shmctl(id, IPC_RMID, nullptr);
    if (memory != MAP_FAILED) {
        pmk_arena_defer(arena, detach, memory);
        struct pmk_text text = {arena}; /* not printf, whose code costs stat three page faults */
        pmk_text_add_unsigned(&text, (uint64_t)id);
        pmk_text_add_char(&text, ':');
        pmk_text_add_unsigned(&text, key);
        *address = pmk_text_string(&text);
    }
    return memory;
}

static void *make_private(struct pmk_arena *arena)
{
    void *memory = mmap(nullptr, PMK_LEDGER_SIZE, PROT_READ | PROT_WRITE,
                        MAP_SHARED | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (memory != MAP_FAILED) {
        pmk_arena_defer(arena, unmap, memory);
        madvise(memory, PMK_LEDGER_SIZE, MADV_DONTDUMP);
    }
    return memory;
}

static size_t aligned(size_t size)
{
    return (size + PMK_LEDGER_ALIGNMENT - 1) / PMK_LEDGER_ALIGNMENT * PMK_LEDGER_ALIGNMENT;
}

bool pmk_ledger_new(struct pmk_arena *arena, size_t own, size_t shared, const char **address,
                    struct pmk_ledger **made, struct pmk_error *error)
{
    size_t head = aligned(sizeof **made + (own + shared) * sizeof(struct pmk_ledger_order));
    if (head > PMK_LEDGER_SIZE / 2)
        return pmk_fail(error, E2BIG, "%zu counters are too many", own + shared);
    uint64_t key = pmk_now(); /* tells this segment from a later one with the same id */
    struct pmk_ledger *ledger =
        address ? make_attachable(arena, key, address) : make_private(arena);
    if (ledger == MAP_FAILED)
        return pmk_fail(error, errno, "cannot make %d MiB of shared memory: %m",
                        PMK_LEDGER_SIZE >> 20);
    ledger->key = key;
    ledger->format = PMK_LEDGER_FORMAT;
    ledger->own = (uint32_t)own;
    ledger->shared = (uint32_t)shared;
    ledger->end = (uint32_t)head;
    ledger->shared_outcomes = pmk_ledger_take(ledger, shared * sizeof(struct pmk_ledger_outcome));
    ledger->buckets = pmk_ledger_take(ledger, PMK_LEDGER_BUCKETS * sizeof(uint32_t));
    *made = ledger;
    return true;
}

struct pmk_ledger *pmk_ledger_attach(const char *address)
{
    char *rest;
    long id = strtol(address, &rest, 10);
    uint64_t key;
    if (id < 0 || id > INT_MAX || *rest != ':' || !pmk_parse_unsigned(rest + 1, &key))
        return nullptr;
    struct pmk_ledger *ledger = shmat((int)id, nullptr, 0);
    if (ledger == MAP_FAILED)
        return nullptr;
    if (ledger->key == key) {
        ledger->is_used = true;
        if (ledger->format == PMK_LEDGER_FORMAT) {
            madvise(ledger, PMK_LEDGER_SIZE, MADV_DONTDUMP);
            return ledger;
        }
        ledger->faults |= PMK_OTHER_FORMAT;
    }
    shmdt(ledger);
    return nullptr;
}

uint32_t pmk_ledger_take(struct pmk_ledger *ledger, size_t size)
{
    size = aligned(size);
    uint32_t offset = ledger->end;
    do {
        if (offset + size > PMK_LEDGER_SIZE) {
            ledger->faults |= PMK_LEDGER_FULL;
            return 0;
        }
    } while (!atomic_compare_exchange_weak(&ledger->end, &offset, offset + (uint32_t)size));
    return offset;
}

uint32_t pmk_ledger_keep(struct pmk_ledger *ledger, const char *text)
{
    size_t size = strlen(text) + 1;
    uint32_t offset = pmk_ledger_take(ledger, size);
    if (offset)
        memcpy(pmk_ledger_at(ledger, offset), text, size);
    return offset;
}

/* Its pages are written to now, so that they do not fault in the middle of a region. */
static uint32_t take_touched(struct pmk_ledger *ledger, size_t size)
{
    uint32_t offset = pmk_ledger_take(ledger, size);
    if (offset)
        memset(pmk_ledger_at(ledger, offset), 0, size);
    return offset;
}

static struct pmk_ledger_region *find_in_chain(struct pmk_ledger *ledger, uint32_t offset,
                                               const char *name)
{
    while (offset) {
        struct pmk_ledger_region *region = pmk_ledger_at(ledger, offset);
        if (pmk_equal(pmk_ledger_at(ledger, region->name), name))
            return region;
        offset = region->next;
    }
    return nullptr;
}

/* FNV-1a. It is part of the format, which base/map.h's hash is not. */
static size_t bucket_of(const char *name)
{
    uint32_t hash = 2166136261;
    for (; *name; name++)
        hash = (hash ^ (unsigned char)*name) * 16777619;
    return hash % PMK_LEDGER_BUCKETS;
}

/* There is no lock, since a process may die holding one. */
struct pmk_ledger_region *pmk_ledger_region(struct pmk_ledger *ledger, const char *name)
{
    _Atomic uint32_t *buckets = pmk_ledger_at(ledger, ledger->buckets);
    _Atomic uint32_t *bucket = &buckets[bucket_of(name)];
    uint32_t first = *bucket;
    struct pmk_ledger_region *found = find_in_chain(ledger, first, name);
    if (found)
        return found;
    uint32_t text = pmk_ledger_keep(ledger, name);
    uint32_t offset =
        text ? take_touched(ledger, sizeof *found + ledger->shared * sizeof *found->shared) : 0;
    if (!offset)
        return find_in_chain(ledger, *bucket, name);
    struct pmk_ledger_region *region = pmk_ledger_at(ledger, offset);
    region->name = text;
    while (!found) {
        region->next = first;
        found = atomic_compare_exchange_strong(bucket, &first, offset)
                    ? region
                    : find_in_chain(ledger, first, name);
    }
    return found;
}

struct pmk_ledger_record *pmk_ledger_record(struct pmk_ledger *ledger,
                                            struct pmk_ledger_region *region, uint32_t thread)
{
    uint32_t offset = thread ? take_touched(ledger, pmk_record_size(ledger->own)) : 0;
    if (!offset)
        return nullptr;
    struct pmk_ledger_record *record = pmk_ledger_at(ledger, offset);
    record->thread = thread;
    uint32_t first = region->records;
    do
        record->next = first;
    while (!atomic_compare_exchange_weak(&region->records, &first, offset));
    return record;
}
