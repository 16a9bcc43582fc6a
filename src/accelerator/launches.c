/* Opens the buffers of a kernel's launches, and sees that they belong together. */
#include "accelerator/state.h"
#include "base/strings.h"

#include <errno.h>

void pmk_launches_note(struct pmk_launches *launches, const char *format, ...)
{
    struct pmk_text text = {launches->arena};
    va_list arguments;
    va_start(arguments, format);
    pmk_text_vprintf(&text, format, arguments);
    va_end(arguments);
    pmk_add_once(launches->arena, &launches->query->resolver.notes, pmk_text_string(&text));
}

static bool check_alike(const struct pmk_buffer *first, const struct pmk_buffer *other,
                        struct pmk_error *error)
{
    bool same_harts = first->header->first_hart == other->header->first_hart &&
                      first->header->hart_count == other->header->hart_count;
    if (same_harts && first->header->names_checksum == other->header->names_checksum &&
        first->regions.count == other->regions.count)
        return true;
    return pmk_fail(error, EINVAL,
                    "%s and %s are not launches of one kernel: their %s differ; report each "
                    "alone, or use `pmukit compare`",
                    first->path, other->path, same_harts ? "regions" : "harts");
}

static void add_part(struct pmk_launches *launches, pmk_parts *parts, struct pmk_scope scope,
                     size_t first, size_t count)
{
    for (size_t hart = first * PMUKIT_ETSOC1_NEIGH_HARTS;
         hart < (first + count) * PMUKIT_ETSOC1_NEIGH_HARTS; hart++) {
        bool worked = false;
        PMK_EACH (buffer, launches->buffers)
            worked |=
                pmk_buffer_state(buffer, pmk_buffer_hart_area(buffer, hart)) != PMK_AREA_UNWRITTEN;
        if (worked)
            *pmk_push(launches->arena, &scope.cpus) = (int)hart;
    }
    if (scope.cpus.count)
        *pmk_push(launches->arena, parts) = (struct pmk_part){scope, first, count};
}

static void find_parts(struct pmk_launches *launches)
{
    struct pmk_arena *arena = launches->arena;
    add_part(launches, &launches->chip, (struct pmk_scope){PMK_LEVEL_MACHINE, "all"}, 0,
             PMK_NEIGHBOURHOODS);
    for (size_t i = 0; i < PMK_NEIGHBOURHOODS; i++) {
        const char *shire = pmk_format(arena, "shire%zu", i / PMK_SHIRE_NEIGHBOURHOODS);
        const char *label = pmk_format(arena, "%s-N%zu", shire, i % PMK_SHIRE_NEIGHBOURHOODS);
        if (i % PMK_SHIRE_NEIGHBOURHOODS == 0)
            add_part(launches, &launches->shires, (struct pmk_scope){PMK_LEVEL_SHIRE, shire}, i,
                     PMK_SHIRE_NEIGHBOURHOODS);
        add_part(launches, &launches->neighbourhoods,
                 (struct pmk_scope){PMK_LEVEL_NEIGHBOURHOOD, label}, i, 1);
    }
}

static bool was_completed(const struct pmk_launches *launches, size_t region)
{
    PMK_EACH (buffer, launches->buffers) {
        for (size_t area = 0; area < buffer->header->hart_count; area++) {
            const struct pmukit_etsoc1_slot *slot = pmk_buffer_slot(buffer, area, region);
            if (slot && slot->calls)
                return true;
        }
    }
    return false;
}

static bool find_regions(struct pmk_launches *launches, struct pmk_error *error)
{
    const struct pmk_buffer *first = &launches->buffers.items[0];
    for (size_t region = 0; region < first->regions.count; region++) {
        if (was_completed(launches, region))
            *pmk_push(launches->arena, &launches->regions) = region;
        else
            pmk_launches_note(launches, "no hart completed the region '%s'",
                              first->regions.items[region]);
    }
    if (launches->regions.count)
        return true;
    return pmk_fail(error, EINVAL, "%s: nothing was recorded: %s", first->path,
                    pmk_join(launches->arena, launches->query->resolver.notes, "; "));
}

static bool has_every_input(const struct pmk_launches *launches, const struct pmk_metric *metric)
{
    PMK_EACH (input, metric->inputs)
        if (!pmk_launches_with(launches, *input))
            return false;
    return true;
}

/* Every event that a launch selected, and every metric that those give. */
static bool ask_for_all(struct pmk_launches *launches, struct pmk_error *error)
{
    struct pmk_query *query = launches->query;
    pmk_event_defs defs = pmk_definitions_events(query->resolver.definitions, nullptr);
    PMK_EACH (def, defs)
        if (!pmk_query_add_events(query, (*def)->name, error))
            return false;
    if (!pmk_query_add_metrics(query, PMK_ACCELERATOR_MACHINE, error))
        return false;
    for (size_t i = 0; i < query->events.count; i++)
        query->events.items[i].shown &= pmk_launches_with(launches, i) != 0;
    size_t hidden = 0;
    PMK_EACH (metric, query->metrics) {
        metric->shown = has_every_input(launches, metric);
        hidden += !metric->shown;
    }
    if (hidden)
        pmk_launches_note(launches,
                          "%zu more metrics need events that were not selected; -M etsoc1 names "
                          "them, and `pmukit plan --machine etsoc1` gives the selections",
                          hidden);
    return true;
}

static bool need_event(struct pmk_query *query, const char *name, size_t *index,
                       struct pmk_error *error)
{
    pmk_events events = {};
    if (!pmk_events_parse(&query->resolver, name, nullptr, &events, error))
        return false;
    *index = pmk_query_need_event(query, &events.items[0]);
    return true;
}

bool pmk_launches_new(struct pmk_arena *arena, const struct pmk_buffer *buffers, size_t count,
                      double clock_mhz, struct pmk_query *query,
                      struct pmk_launches **launches_made, struct pmk_error *error)
{
    struct pmk_launches *launches = *launches_made = pmk_new(arena, struct pmk_launches);
    *launches = (struct pmk_launches){arena, query, .clock_mhz = clock_mhz, .region = SIZE_MAX};
    for (size_t i = 0; i < count; i++) {
        if (!check_alike(&buffers[0], &buffers[i], error))
            return false;
        *pmk_push(arena, &launches->buffers) = buffers[i];
    }
    launches->gains = pmk_array(arena, struct pmk_launch_gains, count);
    find_parts(launches);
    pmk_launches_note_faults(launches);
    launches->faults = query->resolver.notes.count;
    return find_regions(launches, error) &&
           (query->events.count || query->metrics.count || ask_for_all(launches, error)) &&
           need_event(query, "duration_time", &launches->duration, error) &&
           need_event(query, "minion.cycles", &launches->cycles, error) &&
           pmk_launches_add_verdicts(launches, error);
}

bool pmk_launches_open(struct pmk_arena *arena, pmk_strings paths, double clock_mhz,
                       struct pmk_query *query, struct pmk_launches **launches,
                       struct pmk_error *error)
{
    if (paths.count > PMK_MOST_LAUNCHES)
        return pmk_fail(error, E2BIG, "%zu buffers were given, and at most %d can be merged",
                        paths.count, PMK_MOST_LAUNCHES);
    struct pmk_buffer *buffers = pmk_array(arena, struct pmk_buffer, paths.count);
    for (size_t i = 0; i < paths.count; i++)
        if (!pmk_buffer_read(arena, paths.items[i], &buffers[i], error))
            return false;
    return pmk_launches_new(arena, buffers, paths.count, clock_mhz, query, launches, error);
}

pmk_strings pmk_launches_faults(const struct pmk_launches *launches)
{
    return (pmk_strings){launches->query->resolver.notes.items, launches->faults};
}

size_t pmk_launches_region_count(const struct pmk_launches *launches)
{
    return launches->regions.count;
}
