#include "region/extract.h"

#include "base/strings.h"

enum { TRIES_FOR_A_BUSY_RECORD = 1000 };

struct reader {
    struct pmk_arena *arena;
    struct pmk_ledger *ledger;
    size_t own, shared;
    size_t budget; /* bytes of chained parts; chains that use it up must loop */
    bool is_damaged;
};

/* Null for no offset, and for a bad one. */
static void *part_at(struct reader *reader, uint32_t offset, size_t size)
{
    reader->is_damaged |= offset % PMK_LEDGER_ALIGNMENT || offset + size > PMK_LEDGER_SIZE;
    return offset && !reader->is_damaged ? pmk_ledger_at(reader->ledger, offset) : nullptr;
}

static void *needed_at(struct reader *reader, uint32_t offset, size_t size)
{
    reader->is_damaged |= !offset;
    return part_at(reader, offset, size);
}

static void *link_at(struct reader *reader, uint32_t offset, size_t size)
{
    if (!offset)
        return nullptr;
    reader->is_damaged |= reader->budget < size;
    reader->budget -= size;
    return part_at(reader, offset, size);
}

static const char *text_at(struct reader *reader, uint32_t offset)
{
    const char *text = part_at(reader, offset, 1);
    if (!text)
        return nullptr;
    size_t room = PMK_LEDGER_SIZE - offset;
    size_t length = strnlen(text, room < PMK_LONGEST_REGION_NAME ? room : PMK_LONGEST_REGION_NAME);
    return pmk_substring(reader->arena, text, length);
}

static void copy_sums(struct pmk_reading *readings, struct pmk_ledger_sum *sums, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        uint64_t trouble = sums[i].trouble;
        readings[i] = (struct pmk_reading){sums[i].count, sums[i].enabled, sums[i].running,
                                           trouble == PMK_COUNT_LOST ? PMK_COUNT_LOST
                                           : trouble                 ? PMK_READ_FAILED
                                                                     : PMK_NO_TROUBLE};
    }
}

/* Field by field, since a bool that has been written over may hold any byte. */
static const struct pmk_ledger_outcome *
copy_outcomes(struct reader *reader, const struct pmk_ledger_outcome *outcomes, size_t count)
{
    struct pmk_ledger_outcome *copy = pmk_array(reader->arena, struct pmk_ledger_outcome, count);
    for (size_t i = 0; outcomes && i < count; i++)
        copy[i] = (struct pmk_ledger_outcome){outcomes[i].refusal,
                                              *(const unsigned char *)&outcomes[i].user_only != 0};
    return copy;
}

static uint64_t later(uint64_t a, uint64_t b)
{
    return a > b ? a : b;
}

/* What the threads' records say of the time in which any was inside. */
struct timeline {
    uint64_t balance, latest, longest, sum;
};

static void extract_record(struct reader *reader, struct pmk_ledger_record *record,
                           struct pmk_region_extract *region, struct timeline *timeline)
{
    const struct pmk_ledger_thread *thread =
        needed_at(reader, record->thread, sizeof *thread + reader->own * sizeof *thread->outcomes);
    if (!thread)
        return;
    struct pmk_reading *readings = pmk_array(reader->arena, struct pmk_reading, reader->own);
    struct pmk_region_use use;
    uint64_t version;
    int tries = 0;
    do {
        version = record->version;
        struct pmk_ledger_bank *bank = pmk_record_bank(record, reader->own, version);
        use = (struct pmk_region_use){bank->calls, bank->duration, record->work};
        timeline->latest = later(timeline->latest, later(bank->last_end, record->last_first));
        copy_sums(readings, bank->sums, reader->own);
    } while (version != record->version && ++tries < TRIES_FOR_A_BUSY_RECORD);

    timeline->balance += record->balance;
    timeline->longest = later(timeline->longest, use.duration);
    timeline->sum += use.duration;
    uint64_t unfinished = record->unfinished;
    region->left_open += unfinished != 0;
    region->inner_calls += unfinished ? unfinished - 1 : 0;
    region->use.calls += use.calls;
    region->use.work += use.work;
    if (use.calls)
        *pmk_push(reader->arena, &region->threads) = (struct pmk_thread_extract){
            record->thread,
            thread->id,
            pmk_substring(reader->arena, thread->name, strnlen(thread->name, sizeof thread->name)),
            use,
            copy_outcomes(reader, thread->outcomes, reader->own),
            readings,
        };
}

/* Both kinds of extract begin with their position. */
static int compare_positions(const void *left, const void *right)
{
    uint32_t a = *(const uint32_t *)left, b = *(const uint32_t *)right;
    return (a > b) - (a < b);
}

static struct pmk_region_extract extract_region(struct reader *reader, uint32_t position,
                                                struct pmk_ledger_region *region)
{
    struct pmk_reading *shared = pmk_array(reader->arena, struct pmk_reading, reader->shared);
    struct pmk_region_extract extract = {position,
                                         text_at(reader, region->name),
                                         text_at(reader, region->unit),
                                         text_at(reader, region->crossed),
                                         region->faults,
                                         .shared = shared};
    reader->is_damaged |= !extract.name;
    copy_sums(shared, region->shared, reader->shared);
    struct timeline timeline = {};
    struct pmk_ledger_record *record;
    for (uint32_t at = region->records;
         (record = link_at(reader, at, pmk_record_size(reader->own))); at = record->next)
        extract_record(reader, record, &extract, &timeline);
    pmk_sort(extract.threads, compare_positions);

    if (region->inside) { /* that stretch ends with the last call that did */
        timeline.balance += timeline.latest;
        extract.faults |= PMK_UNCORE_TAINTED;
    }
    extract.use.duration =
        timeline.balance > timeline.sum ? timeline.sum : later(timeline.balance, timeline.longest);
    if (extract.left_open && extract.use.duration > timeline.longest)
        extract.faults |= PMK_TIME_TAINTED;
    return extract;
}

struct pmk_extract pmk_ledger_extract(struct pmk_arena *arena, struct pmk_ledger *ledger,
                                      size_t own, size_t shared)
{
    struct pmk_extract extract = {ledger->faults};
    if (!ledger->is_used)
        return extract;
    struct reader reader = {
        arena,  ledger,          own,
        shared, PMK_LEDGER_SIZE, ledger->own != own || ledger->shared != shared};
    extract.shared_outcomes = copy_outcomes(
        &reader,
        needed_at(&reader, ledger->shared_outcomes, shared * sizeof(struct pmk_ledger_outcome)),
        shared);
    _Atomic uint32_t *buckets =
        needed_at(&reader, ledger->buckets, PMK_LEDGER_BUCKETS * sizeof *buckets);
    struct pmk_ledger_region *region;
    size_t size = sizeof *region + shared * sizeof *region->shared;
    for (size_t i = 0; buckets && i < PMK_LEDGER_BUCKETS; i++)
        for (uint32_t at = buckets[i]; (region = link_at(&reader, at, size)); at = region->next) {
            struct pmk_region_extract copy = extract_region(&reader, at, region);
            *pmk_push(arena, &extract.regions) = copy;
        }
    if (reader.is_damaged)
        return (struct pmk_extract){.is_damaged = true};
    pmk_sort(extract.regions, compare_positions);
    return extract;
}
