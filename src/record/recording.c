#include "record/recording.h"

#include "base/strings.h"
#include "metric/query_cache.h"
#include "record/format.h"
#include "record/frames.h"

#include <errno.h>

static bool read_header(struct pmk_codec *codec, struct pmk_recording *recording,
                        struct pmk_error *error)
{
    struct pmk_resolver *resolver = &recording->query.resolver;
    struct pmk_preamble preamble = {};
    pmk_code_preamble(codec, &preamble);
    if (!pmk_machine_parse(codec->arena, "its machine", preamble.machine, &resolver->machine,
                           error))
        return false;
    resolver->definitions = pmk_definitions_empty(codec->arena, resolver->machine);
    if (!pmk_definitions_add(resolver->definitions, preamble.catalog, preamble.catalog_size, error))
        return false;
    recording->excerpt = preamble.catalog;
    recording->excerpt_size = preamble.catalog_size;
    pmk_code_recording(codec, recording);
    return !codec->is_bad || pmk_fail(error, EILSEQ, "its header makes no sense");
}

bool pmk_recording_open(struct pmk_arena *arena, const char *path, struct pmk_recording **recording,
                        struct pmk_error *error)
{
    PMK_SCRATCH(scratch, arena);
    struct pmk_frame_reader *file;
    struct pmk_frame frame;
    if (!pmk_frames_open(scratch, path, &file, error) || !pmk_frames_read(file, &frame, error))
        return false;
    if (!frame.bytes)
        return pmk_fail(error, ENODATA,
                        "%s was cut or damaged in its header, before anything was counted", path);
    struct pmk_codec codec = {.at = frame.bytes, .end = frame.bytes + frame.size, .arena = arena};
    uint64_t number = pmk_code_number(&codec, 0);
    if (number != 0 || pmk_code_number(&codec, 0) != PMK_FRAME_HEADER)
        return pmk_fail(error, EILSEQ,
                        "%s is damaged in its header, without which its counts have no meaning",
                        path);
    *recording = pmk_new(arena, struct pmk_recording);
    (*recording)->path = pmk_string(arena, path);
    (*recording)->query.resolver.arena = arena;
    (*recording)->query.closed = true;
    (*recording)->plan.query = &(*recording)->query;
    return read_header(&codec, *recording, error) || pmk_fail_at(error, "%s is damaged", path);
}

bool pmk_recording_enrol(struct pmk_map *seen, const struct pmk_recording *recording,
                         struct pmk_error *error)
{
    const struct pmk_occasion *live = &recording->occasion;
    const char *identity = pmk_format(seen->arena, "%lu %s %s", live->started, live->host,
                                      live->rank ? live->rank : "");
    struct pmk_map_entry *same = pmk_map_put(seen, identity, strlen(identity), nullptr);
    if (same->pointer)
        return pmk_fail(error, EEXIST, "%s and %s are the same recording, which would count twice",
                        (const char *)same->pointer, recording->path);
    same->pointer = pmk_string(seen->arena, recording->path);
    return true;
}

bool pmk_recording_extend(struct pmk_recording *recording, const void *catalog, size_t size,
                          struct pmk_error *error)
{
    struct pmk_resolver *resolver = &recording->query.resolver;
    resolver->definitions = pmk_definitions_empty(resolver->arena, resolver->machine);
    return pmk_definitions_add(resolver->definitions, catalog, size, error) &&
           pmk_definitions_add(resolver->definitions, recording->excerpt, recording->excerpt_size,
                               error);
}

struct pmk_query *pmk_recording_query(struct pmk_arena *arena,
                                      const struct pmk_recording *recording)
{
    struct pmk_query *query = pmk_copy(arena, &recording->query, sizeof *query);
    query->resolver.arena = arena;
    query->takes_twins = true;
    query->resolver.notes = (pmk_strings){};
    PMK_EACH (note, recording->query.resolver.notes)
        *pmk_push(arena, &query->resolver.notes) = *note;
    query->events = (pmk_events){};
    PMK_EACH (event, recording->query.events)
        *pmk_push(arena, &query->events) = *event;
    return query;
}

/* A definition that a command made up for itself is in no catalog. */
static const struct pmk_metric_def *definition_of(struct pmk_query *query,
                                                  const struct pmk_metric_def *recorded)
{
    pmk_metric_defs defs = pmk_definitions_metrics(query->resolver.definitions, recorded->name);
    PMK_EACH (def, defs)
        if (pmk_equal((*def)->pmu, recorded->pmu) && pmk_equal((*def)->formula, recorded->formula))
            return *def;
    return recorded;
}

static bool bind_again(struct pmk_query *query, const struct pmk_recorded_metric *metric,
                       struct pmk_error *error)
{
    const struct pmk_metric_def *def = &metric->def;
    if (metric->is_define)
        return pmk_query_define(
            query, pmk_format(query->resolver.arena, "%s = %s", def->name, def->formula), error);
    (void)pmk_query_admit(query, definition_of(query, def),
                          (struct pmk_admission){.again = true,
                                                 .only_available = metric->is_default,
                                                 .as_default = metric->is_default});
    return true;
}

/* A metric must find the very events that it had. Of several equal ones it takes the latest, so it
 * is shown none beyond its last input; and those were given their cgroups and filters afterwards.
 */
bool pmk_recording_ask(const struct pmk_recording *recording, struct pmk_query *query,
                       struct pmk_error *error)
{
    pmk_events *events = &query->events;
    size_t all = events->count;
    bool bound = true;
    events->count = 0;
    query->takes_twins = false;
    PMK_EACH (metric, recording->metrics) {
        PMK_EACH (input, metric->inputs) {
            events->count = *input >= events->count ? *input + 1 : events->count;
            events->items[*input].cgroup = events->items[*input].filter = nullptr;
        }
        size_t first = query->metrics.count;
        bound = bound && bind_again(query, metric, error);
        for (size_t i = first; i < query->metrics.count; i++)
            query->metrics.items[i].shown = metric->shown;
        PMK_EACH (input, metric->inputs) {
            events->items[*input].cgroup = recording->query.events.items[*input].cgroup;
            events->items[*input].filter = recording->query.events.items[*input].filter;
        }
    }
    events->count = all;
    bound = bound && pmk_query_settle(query, error);
    query->takes_twins = true;
    return bound;
}

/* Those that the live run showed come first: an input or an anchor may have the same name. */
static bool show_by_name(const struct pmk_recording *recording, struct pmk_query *query,
                         const char *name)
{
    bool found = false;
    for (int attempt = 0; attempt < 4 && !found; attempt++) {
        bool was_shown = attempt < 2, by_base = attempt % 2;
        PMK_EACH (event, recording->query.events)
            if (event->shown == was_shown && (!found || was_shown || by_base) &&
                pmk_equal_any_case(by_base ? event->base : event->name, name))
                found = query->events.items[event - recording->query.events.items].shown = true;
    }
    return found;
}

static bool show_by_encoding(struct pmk_query *query, const char *name)
{
    pmk_events events = {};
    if (!pmk_events_try(&query->resolver, name, nullptr, &events, &(struct pmk_error){}))
        return false;
    PMK_EACH (event, events) {
        pmk_query_restrict(query, event);
        size_t index = pmk_query_find_event(query, event);
        if (index == SIZE_MAX)
            return false;
        query->events.items[index].shown = true;
    }
    return true;
}

static bool refuse_event(const struct pmk_recording *recording, struct pmk_arena *arena,
                         const char *name, struct pmk_error *error)
{
    enum { MOST_LISTED = 8 };
    struct pmk_suggester suggester = {.typed = name};
    pmk_strings names = {};
    PMK_EACH (event, recording->query.events) {
        pmk_suggester_offer(&suggester, event->name);
        if (names.count <= MOST_LISTED)
            pmk_add_once(arena, &names, names.count < MOST_LISTED ? event->name : "...");
    }
    return pmk_fail(error, ENOENT, "'%.200s' was not recorded in %s%s", name, recording->path,
                    suggester.count || !names.count
                        ? pmk_suggester_hint(arena, &suggester)
                        : pmk_format(arena, ", which has %s", pmk_join(arena, names, ", ")));
}

/* To the next comma that is not among a PMU's terms. */
static size_t name_length(const char *list)
{
    size_t length = 0;
    for (bool in_terms = false; list[length] && (in_terms || list[length] != ','); length++)
        in_terms ^= list[length] == '/' && (in_terms || strchr(list + length + 1, '/'));
    return length;
}

bool pmk_recording_show_events(const struct pmk_recording *recording, struct pmk_query *query,
                               const char *list, struct pmk_error *error)
{
    struct pmk_arena *arena = query->resolver.arena;
    if (strchr(list, '{') && show_by_encoding(query, list))
        return true;
    do {
        size_t length = name_length(list);
        const char *name = pmk_substring(arena, list, length);
        if (!show_by_name(recording, query, name) && !show_by_encoding(query, name))
            return refuse_event(recording, arena, name, error);
        list += length;
    } while (*list++);
    return true;
}
