#include "support.h"

#include "base/map.h"
#include "render/render.h"

#include <stdio.h>

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);
uint32_t __wrap_pmk_chunk_checksum(size_t offset, const void *bytes, size_t size);

/* Gives whatever checksum stands before the chunk, so that changed chunks get read. */
uint32_t __wrap_pmk_chunk_checksum(size_t, const void *bytes, size_t size)
{
    const char *length = (const char *)bytes - 1;
    for (; size >= 128; size >>= 7)
        length--;
    uint32_t stored;
    memcpy(&stored, length - sizeof stored, sizeof stored);
    return stored;
}

static bool try_guarded(void *context, struct pmk_error *error)
{
    struct input *input = context;
    input->arena = pmk_arena_new(nullptr);
    return try_input(*input, error);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    struct input input = {.bytes = calloc(size + 1, 1), .size = size};
    if (!input.bytes)
        abort();
    memcpy(input.bytes, bytes, size);
    struct pmk_error error = {};
    if (!pmk_guard(try_guarded, &input, &error) && !*error.message)
        abort(); /* every refusal says why */
    pmk_arena_free(input.arena);
    free(input.bytes);
    return 0;
}

struct pmk_query *query_on(struct pmk_arena *arena, const char *machine)
{
    enum { USES = 2000 }; /* every look-up leaves a little behind */
    static struct pmk_map loaded;
    static unsigned uses;
    if (uses++ % USES == 0) {
        pmk_arena_free(loaded.arena);
        loaded = (struct pmk_map){pmk_arena_new(nullptr)};
    }
    struct pmk_map_entry *entry = pmk_map_put(&loaded, machine, strlen(machine), nullptr);
    if (!entry->pointer) {
        struct pmk_resolver *known = entry->pointer = pmk_new(loaded.arena, struct pmk_resolver);
        struct pmk_error error;
        if (!pmk_machine_load(loaded.arena, machine, &known->machine, &error)) {
            (void)fputs(error.message, stderr);
            abort();
        }
        known->definitions = pmk_definitions_new(loaded.arena, known->machine, nullptr);
    }
    struct pmk_query *query = pmk_new(arena, struct pmk_query);
    query->resolver = *(struct pmk_resolver *)entry->pointer;
    query->resolver.arena = arena;
    query->thresholds = query->on_cpus = true;
    return query;
}

void render_every_way(struct pmk_arena *arena, const struct pmk_result *result)
{
    PMK_SCRATCH(scratch, arena);
    for (enum pmk_format format = PMK_FORMAT_TABLE; format <= PMK_FORMAT_PERF_JSON; format++) {
        struct pmk_text text = {scratch};
        struct pmk_renderer *renderer =
            pmk_renderer_new(scratch, &(struct pmk_style){format, .separator = ",", .subject = ""});
        renderer->add(renderer, result, &text);
        if (renderer->finish)
            renderer->finish(renderer, result->query->resolver.notes, &text);
        if (format == PMK_FORMAT_TABLE && strchr(pmk_text_string(&text), '\33'))
            abort(); /* the input has reached the terminal */
    }
}

bool plan_and_render(struct pmk_query *query, enum pmk_level level, struct pmk_error *error)
{
    struct pmk_arena *arena = query->resolver.arena;
    struct pmk_plan plan;
    if (!pmk_plan_make(arena, query, &(struct pmk_plan_options){}, &plan, error))
        return false;
    struct pmk_layout layout = {&plan, .cpus = pmk_machine_online(query->resolver.machine)};
    struct pmk_sample sample = {.end = 1000, .duration = 1000};
    PMK_EACH (group, plan.groups) {
        pmk_cpus cpus = group->pmu && group->pmu->cpus.count ? group->pmu->cpus : layout.cpus;
        if (!cpus.count)
            continue;
        *pmk_push(arena, &layout.sites) = (struct pmk_site){cpus.items[0], -1};
        PMK_EACH (member, group->members) {
            *pmk_push(arena, &layout.counters) =
                (struct pmk_counter){(uint32_t)member->event, (uint32_t)(group - plan.groups.items),
                                     (uint32_t)layout.sites.count - 1, member->encoding};
            *pmk_push(arena, &sample.readings) =
                (struct pmk_reading){member->event * 977, 1000, 500};
        }
    }
    struct pmk_aggregation aggregation = {level};
    render_every_way(arena, pmk_evaluate(pmk_evaluator_new(arena, &layout, &aggregation), &sample));
    return true;
}
