#include "record/writer.h"

#include "base/map.h"
#include "record/format.h"
#include "record/frames.h"
#include "vendor/excerpt.h"

#include <errno.h>

/* What is held back for a frame: enough to compress well, and little to lose. */
enum { LONGEST_WAIT = 800'000'000, MOST_BYTES_WAITING = 128 << 10 };

struct pmk_writer {
    struct pmk_arena *arena;
    struct pmk_frame_writer *file;
    const struct pmk_query *query;
    uint64_t interval;
    struct pmk_layout known;
    uint64_t layouts; /* changes to that so far */
    size_t notes;     /* of the query's, in the file */
    uint64_t frames;
    struct pmk_text frame; /* being filled; between calls, with samples if at all */
    struct pmk_text changes;
    struct pmk_sample last; /* in that frame */
    uint64_t waiting_since;
    bool has_samples;
};

static bool flush(struct pmk_writer *writer, struct pmk_error *error)
{
    bool written = !writer->frame.length || pmk_frames_write(writer->file, &writer->frame, error);
    writer->frame.length = 0;
    return written;
}

static struct pmk_codec begin_frame(struct pmk_writer *writer, enum pmk_frame_kind kind)
{
    struct pmk_codec codec = {&writer->frame, .arena = writer->arena};
    (void)pmk_code_number(&codec, writer->frames++);
    (void)pmk_code_number(&codec, kind);
    writer->last = (struct pmk_sample){.readings = writer->last.readings};
    writer->last.readings.count = 0;
    return codec;
}

/* Every definition is kept, so that any metric can be worked out later, but the long descriptions
 * only of what is in use. */
static struct pmk_excerpt excerpt_of(struct pmk_arena *arena, const struct pmk_query *query)
{
    struct pmk_definitions *definitions = query->resolver.definitions;
    struct pmk_map in_use = {arena};
    PMK_EACH (event, query->events)
        (void)pmk_map_put(&in_use, (const void *)&event->def, sizeof event->def, nullptr);
    PMK_EACH (metric, query->metrics)
        (void)pmk_map_put(&in_use, (const void *)&metric->def, sizeof metric->def, nullptr);
    struct pmk_excerpt excerpt = {pmk_definitions_events(definitions, nullptr),
                                  pmk_definitions_metrics(definitions, nullptr),
                                  pmk_definitions_records(definitions, nullptr, nullptr)};
    /* Those that are not hidden come twice, and the first hides the second. */
    pmk_metric_defs fallbacks = pmk_definitions_fallbacks(definitions);
    PMK_EACH (def, fallbacks)
        *pmk_push(query->resolver.arena, &excerpt.metrics) = *def;
    PMK_EACH (def, excerpt.events)
        if (!pmk_map_find(&in_use, (const void *)def, sizeof *def)) {
            struct pmk_event_def *copy = pmk_copy(arena, *def, sizeof **def);
            copy->description.id = 0;
            *def = copy;
        }
    PMK_EACH (def, excerpt.metrics)
        if (!pmk_map_find(&in_use, (const void *)def, sizeof *def)) {
            struct pmk_metric_def *copy = pmk_copy(arena, *def, sizeof **def);
            copy->description.id = 0;
            *def = copy;
        }
    return excerpt;
}

/* One definition can have made several metrics, one for each kind of core or each chip. */
static void list_metrics(struct pmk_arena *arena, struct pmk_recording *recording)
{
    const struct pmk_metric *previous = nullptr;
    PMK_EACH (metric, recording->query.metrics) {
        if (!previous || previous->def != metric->def ||
            (previous->core_pmu == metric->core_pmu && previous->name == metric->name))
            *pmk_push(arena, &recording->metrics) =
                (struct pmk_recorded_metric){*metric->def, metric->def->origin == &pmk_command_line,
                                             metric->heading, metric->shown};
        PMK_EACH (input, metric->inputs)
            *pmk_push(arena, &recording->metrics.items[recording->metrics.count - 1].inputs) =
                *input;
        previous = metric;
    }
}

static bool make_header(struct pmk_writer *writer, const struct pmk_occasion *occasion,
                        const struct pmk_layout *layout, struct pmk_error *error)
{
    PMK_SCRATCH(scratch, writer->arena);
    const struct pmk_plan *plan = layout->plan;
    struct pmk_recording recording = {
        .occasion = *occasion, .query = *plan->query, .plan = *plan, .cpus = layout->cpus};
    list_metrics(scratch, &recording);
    struct pmk_text machine = {scratch}, catalog = {scratch};
    pmk_machine_describe(plan->query->resolver.machine, &machine);
    struct pmk_excerpt excerpt = excerpt_of(scratch, plan->query);
    if (!pmk_definitions_sound(plan->query->resolver.definitions, error) ||
        !pmk_excerpt_write(&excerpt, &catalog, error))
        return false;
    struct pmk_codec codec = begin_frame(writer, PMK_FRAME_HEADER);
    pmk_code_preamble(
        &codec, &(struct pmk_preamble){pmk_text_string(&machine), catalog.bytes, catalog.length});
    pmk_code_recording(&codec, &recording);
    writer->notes = plan->query->resolver.notes.count;
    return !codec.is_bad || pmk_fail(error, EINVAL, "this measurement is too large to record");
}

bool pmk_writer_create(struct pmk_arena *arena, const char *path,
                       const struct pmk_occasion *occasion, const struct pmk_layout *layout,
                       struct pmk_writer **writer, struct pmk_error *error)
{
    struct pmk_writer *made = *writer = pmk_new(arena, struct pmk_writer);
    *made = (struct pmk_writer){.arena = arena,
                                .query = layout->plan->query,
                                .interval = occasion->interval,
                                .frame = {arena},
                                .changes = {arena}};
    return make_header(made, occasion, layout, error) &&
           pmk_frames_create(arena, path, &made->file, error) && flush(made, error);
}

/* Written twice, since no later sample could be read without it. */
static bool write_layout(struct pmk_writer *writer, const struct pmk_layout *layout,
                         struct pmk_error *error)
{
    writer->changes.length = 0;
    writer->known.plan = layout->plan;
    struct pmk_codec codec = {&writer->changes, .arena = writer->arena};
    bool has_changed = pmk_code_layout(&codec, &writer->known, layout);
    if (codec.is_bad)
        return pmk_fail(error, ESTALE,
                        "cannot record this run: it has other counters than the "
                        "one before");
    for (int copy = 0; has_changed && copy < 2; copy++) {
        if (!flush(writer, error))
            return false;
        codec = begin_frame(writer, PMK_FRAME_LAYOUT);
        (void)pmk_code_number(&codec, writer->layouts);
        pmk_text_add_bytes(&writer->frame, writer->changes.bytes, writer->changes.length);
    }
    writer->layouts += has_changed;
    return !has_changed || flush(writer, error);
}

static bool write_notes(struct pmk_writer *writer, struct pmk_error *error)
{
    pmk_strings all = writer->query->resolver.notes;
    if (all.count <= writer->notes)
        return true;
    if (!flush(writer, error))
        return false;
    struct pmk_codec codec = begin_frame(writer, PMK_FRAME_NOTES);
    pmk_code_strings(&codec, &(pmk_strings){all.items + writer->notes, all.count - writer->notes});
    writer->notes = all.count;
    return flush(writer, error);
}

bool pmk_writer_add(struct pmk_writer *writer, const struct pmk_layout *layout,
                    const struct pmk_sample *sample, bool cut_short, struct pmk_error *error)
{
    if (!write_layout(writer, layout, error) || !write_notes(writer, error))
        return false;
    struct pmk_codec codec = {&writer->frame, .arena = writer->arena};
    if (!writer->frame.length) {
        codec = begin_frame(writer, PMK_FRAME_SAMPLES);
        (void)pmk_code_number(&codec, writer->layouts);
        writer->waiting_since = sample->end;
    }
    writer->has_samples = true;
    (void)pmk_code_number(&codec, cut_short);
    pmk_code_sample(&codec, layout, &writer->last, sample);
    /* What waits began an interval before the first end, and waits an interval beyond this one. */
    bool can_wait = writer->interval && sample->end >= writer->waiting_since &&
                    sample->end - writer->waiting_since + (2 * writer->interval) <= LONGEST_WAIT &&
                    writer->frame.length < MOST_BYTES_WAITING;
    return can_wait || flush(writer, error);
}

bool pmk_writer_add_region(struct pmk_writer *writer, const struct pmk_region *region, uint32_t run,
                           struct pmk_error *error)
{
    if (!write_notes(writer, error) || !flush(writer, error))
        return false;
    PMK_SCRATCH(scratch, writer->arena);
    struct pmk_codec codec = begin_frame(writer, PMK_FRAME_REGION);
    struct pmk_region copy = *region;
    copy.sample.run = run;
    codec.arena = scratch;
    pmk_code_region(&codec, &copy);
    return flush(writer, error);
}

bool pmk_writer_close(struct pmk_writer *writer, struct pmk_error *error)
{
    /* It would only be in the way of the next attempt. */
    if (!writer->has_samples)
        pmk_frames_discard(writer->file);
    if (!write_notes(writer, error) || !flush(writer, error))
        return false;
    (void)begin_frame(writer, PMK_FRAME_END);
    return flush(writer, error) && pmk_frames_close(writer->file, error);
}
