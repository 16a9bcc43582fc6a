/* A query's events, and the sharing of those that count the same. */
#include "base/strings.h"
#include "metric/query_cache.h"

#include <linux/perf_event.h>

struct pmk_query_cache *pmk_query_cache(struct pmk_query *query)
{
    struct pmk_arena *arena = query->resolver.arena;
    if (!query->cache) {
        query->cache = pmk_new(arena, struct pmk_query_cache);
        query->cache->by_encoding.arena = arena;
        query->cache->added = (struct pmk_map){arena, .any_case = true};
    }
    return query->cache;
}

void pmk_query_restrict(const struct pmk_query *query, struct pmk_event *event)
{
    struct pmk_modifiers *modifiers = &event->modifiers;
    if (!(query->all_user || query->all_kernel) || modifiers->privilege_given ||
        !event->encodings.count)
        return;
    /* Other PMUs cannot tell the two apart, and refuse to be asked. */
    const struct pmk_encoding *encoding = &event->encodings.items[0];
    if (encoding->type >= PERF_TYPE_MAX && encoding->pmu->kind != PMK_PMU_CORE)
        return;
    modifiers->exclude_kernel = query->all_user;
    modifiers->exclude_user = query->all_kernel;
    modifiers->privilege_given = true;
}

static void note_ignored_privilege(struct pmk_event *event)
{
    const struct pmk_encoding *encoding = event->encodings.items;
    if (event->encodings.count && encoding->type == PERF_TYPE_SOFTWARE &&
        encoding->config[0] <= PERF_COUNT_SW_TASK_CLOCK &&
        (event->modifiers.exclude_user || event->modifiers.exclude_kernel))
        event->caveat = "the kernel's clocks run in both user space and the kernel, whichever is "
                        "asked for; user_time and system_time tell them apart";
}

bool pmk_query_add_events(struct pmk_query *query, const char *list, struct pmk_error *error)
{
    size_t first = query->events.count;
    if (!pmk_events_parse(&query->resolver, list, nullptr, &query->events, error))
        return false;
    for (size_t i = first; i < query->events.count; i++) {
        query->events.items[i].shown = true;
        pmk_query_restrict(query, &query->events.items[i]);
        note_ignored_privilege(&query->events.items[i]);
    }
    return true;
}

static uint64_t exclusions(const struct pmk_modifiers *modifiers)
{
    return (uint64_t)modifiers->exclude_user | (uint64_t)modifiers->exclude_kernel << 1 |
           (uint64_t)modifiers->exclude_hv << 2 | (uint64_t)modifiers->exclude_idle << 3 |
           (uint64_t)modifiers->exclude_host << 4 | (uint64_t)modifiers->exclude_guest << 5;
}

static bool same_encoding(const struct pmk_encoding *a, const struct pmk_encoding *b)
{
    return a->pmu == b->pmu && a->type == b->type && a->breakpoint_type == b->breakpoint_type &&
           !memcmp(a->config, b->config, sizeof a->config);
}

static bool counts_the_same(const struct pmk_event *a, const struct pmk_event *b)
{
    if (a->clock != b->clock || a->encodings.count != b->encodings.count ||
        exclusions(&a->modifiers) != exclusions(&b->modifiers) || a->per_core != b->per_core ||
        a->per_package != b->per_package || a->snapshot != b->snapshot ||
        !pmk_equal(a->cgroup, b->cgroup) || !pmk_equal(a->filter, b->filter))
        return false;
    for (size_t i = 0; i < a->encodings.count; i++)
        if (!same_encoding(&a->encodings.items[i], &b->encodings.items[i]))
            return false;
    return a->encodings.count || a->clock || pmk_equal(a->name, b->name);
}

/* The key leaves out what callers set after an event has been added, such as its cgroup. */
static struct pmk_map_entry *entry_of(struct pmk_query_cache *cache, const struct pmk_event *event)
{
    uint64_t key[7] = {event->clock};
    if (event->encodings.count) {
        const struct pmk_encoding *encoding = &event->encodings.items[0];
        key[1] = (uintptr_t)encoding->pmu;
        key[2] = encoding->type;
        memcpy(&key[3], encoding->config, sizeof encoding->config);
    }
    return pmk_map_put(&cache->by_encoding, key, sizeof key, nullptr);
}

/* A generic hardware event as the raw one that the kernel takes it for, where data/ knows that. */
static struct pmk_encoding as_raw(struct pmk_arena *arena, struct pmk_encoding encoding)
{
    if (encoding.type == PERF_TYPE_HARDWARE) {
        pmk_strings codes =
            pmk_split(arena, pmk_attribute(encoding.traits->records, "GenericEvents"), ",");
        uint64_t code, number = (uint32_t)encoding.config[0];
        if (number >= codes.count || !pmk_parse_unsigned(codes.items[number], &code) || !code)
            return encoding;
        encoding.config[0] = code;
    }
    if (encoding.type == PERF_TYPE_HARDWARE || encoding.type == PERF_TYPE_RAW)
        encoding.type = encoding.pmu->type;
    return encoding;
}

static struct pmk_event plainest(struct pmk_arena *arena, const struct pmk_event *event)
{
    struct pmk_event plain = *event;
    plain.encodings = (typeof(plain.encodings)){};
    PMK_EACH (encoding, event->encodings) {
        *pmk_push(arena, &plain.encodings) = as_raw(arena, *encoding);
        plain.per_package &= encoding->pmu->kind != PMK_PMU_UNCORE;
    }
    return plain;
}

static size_t find_twin(const struct pmk_query *query, const struct pmk_event *event)
{
    PMK_SCRATCH(scratch, query->resolver.arena);
    struct pmk_event wanted = plainest(scratch, event);
    PMK_EACH (other, query->events) {
        if (!other->encodings.count || !event->encodings.count ||
            other->encodings.items->pmu != event->encodings.items->pmu)
            continue;
        struct pmk_event plain = plainest(scratch, other);
        if (counts_the_same(&plain, &wanted))
            return (size_t)(other - query->events.items);
    }
    return SIZE_MAX;
}

size_t pmk_query_find_event(struct pmk_query *query, const struct pmk_event *event)
{
    struct pmk_query_cache *cache = pmk_query_cache(query);
    for (size_t i = cache->earlier.count; i < query->events.count; i++) {
        struct pmk_map_entry *entry = entry_of(cache, &query->events.items[i]);
        *pmk_push(query->resolver.arena, &cache->earlier) = entry->index;
        entry->index = i + 1;
    }
    for (size_t at = entry_of(cache, event)->index; at; at = cache->earlier.items[at - 1])
        if (counts_the_same(&query->events.items[at - 1], event))
            return at - 1;
    return query->takes_twins ? find_twin(query, event) : SIZE_MAX;
}

size_t pmk_query_need_event(struct pmk_query *query, const struct pmk_event *event)
{
    size_t index = pmk_query_find_event(query, event);
    if (index != SIZE_MAX)
        return index;
    struct pmk_event input = *event;
    input.shown = false;
    input.braces = 0;
    *pmk_push(query->resolver.arena, &query->events) = input;
    return query->events.count - 1;
}
