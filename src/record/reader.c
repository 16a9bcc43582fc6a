#include "record/reader.h"

#include "base/strings.h"
#include "record/format.h"
#include "record/frames.h"

enum { MOST_GAPS_LISTED = 10, MOST_NOTES = 10'000 };

struct pmk_reader {
    struct pmk_arena *arena;
    const struct pmk_recording *recording;
    struct pmk_query *query;
    struct pmk_plan plan;
    struct pmk_frame_reader *file;
    struct pmk_layout layout;
    uint64_t layouts; /* changes to that so far */
    struct pmk_arena *region_arena;
    uint64_t next_frame;
    struct pmk_codec samples; /* what is left of a frame of them */
    struct pmk_sample last;
    uint64_t reached; /* the end of the last sound sample */
    bool has_levels, in_gap, is_complete, has_ended, lacks_end;
    pmk_strings flaws;
};

bool pmk_reader_open(struct pmk_arena *arena, const struct pmk_recording *recording,
                     struct pmk_query *query, struct pmk_reader **reader, struct pmk_error *error)
{
    struct pmk_reader *made = *reader = pmk_new(arena, struct pmk_reader);
    *made = (struct pmk_reader){arena, recording, query, recording->plan};
    made->plan.query = query;
    made->layout = (struct pmk_layout){&made->plan, .cpus = recording->cpus};
    PMK_EACH (event, query->events)
        made->has_levels |= event->snapshot;
    made->region_arena = pmk_arena_new(arena);
    return pmk_frames_open(arena, recording->path, &made->file, error);
}

const struct pmk_layout *pmk_reader_layout(const struct pmk_reader *reader)
{
    return &reader->layout;
}

pmk_strings pmk_reader_flaws(const struct pmk_reader *reader)
{
    return reader->flaws;
}

[[gnu::format(printf, 2, 3)]] static void add_flaw(struct pmk_reader *reader, const char *format,
                                                   ...)
{
    struct pmk_resolver *resolver = &reader->query->resolver;
    struct pmk_text text = {resolver->arena};
    pmk_text_printf(&text, "%s ", reader->recording->path);
    va_list arguments;
    va_start(arguments, format);
    pmk_text_vprintf(&text, format, arguments);
    va_end(arguments);
    pmk_add_once(reader->arena, &reader->flaws, pmk_text_string(&text));
    pmk_add_once(resolver->arena, &resolver->notes, pmk_text_string(&text));
}

/* `next` is the sample after the gap; null if there is none. */
static void report_gap(struct pmk_reader *reader, const struct pmk_sample *next)
{
    const struct pmk_occasion *occasion = &reader->recording->occasion;
    double from = (double)reader->reached / 1e9;
    if (reader->flaws.count >= MOST_GAPS_LISTED)
        add_flaw(reader, "is damaged in more places, which are left out too");
    else if (!occasion->period || occasion->repeated)
        add_flaw(reader, "is damaged; the runs or regions in the damaged part are left out");
    else if (next)
        add_flaw(reader, "is damaged between %.3f s and %.3f s; that part is left out", from,
                 ((double)next->end - (double)next->duration) / 1e9);
    else
        add_flaw(reader, "is damaged after %.3f s; that part is left out", from);
    reader->in_gap = false;
}

static void report_end(struct pmk_reader *reader)
{
    reader->lacks_end = reader->in_gap || !reader->is_complete;
    if (reader->in_gap)
        report_gap(reader, nullptr);
    if (reader->is_complete)
        return;
    if (reader->recording->occasion.period && reader->reached)
        add_flaw(reader, "was cut after %.3f s, or is still being written; the rest is missing",
                 (double)reader->reached / 1e9);
    else
        add_flaw(reader, "was cut, or is still being written; what had not ended is missing");
}

static void read_layout(struct pmk_reader *reader, struct pmk_codec *codec)
{
    if (pmk_code_number(codec, 0) != reader->layouts)
        return;
    (void)pmk_code_layout(codec, &reader->layout, nullptr);
    reader->layouts = codec->is_bad ? UINT64_MAX : reader->layouts + 1;
}

static void read_notes(struct pmk_reader *reader, struct pmk_codec *codec)
{
    struct pmk_resolver *resolver = &reader->query->resolver;
    pmk_strings notes = {};
    codec->arena = resolver->arena;
    pmk_code_strings(codec, &notes);
    PMK_EACH (note, notes)
        if (!codec->is_bad && resolver->notes.count < MOST_NOTES)
            pmk_add_once(resolver->arena, &resolver->notes, *note);
}

static void begin_samples(struct pmk_reader *reader, struct pmk_codec *codec)
{
    reader->last = (struct pmk_sample){.readings = reader->last.readings};
    reader->last.readings.count = 0;
    codec->is_bad |= pmk_code_number(codec, 0) != reader->layouts;
    if (!codec->is_bad)
        reader->samples = *codec;
}

static void read_region(struct pmk_reader *reader, struct pmk_codec *codec,
                        struct pmk_item_read *item)
{
    pmk_arena_clear(reader->region_arena);
    codec->arena = reader->region_arena;
    struct pmk_region *region = pmk_new(codec->arena, struct pmk_region);
    region->layout.plan = &reader->plan;
    pmk_code_region(codec, region);
    if (!codec->is_bad)
        item->region = region;
}

static void read_frame(struct pmk_reader *reader, const struct pmk_frame *frame,
                       struct pmk_item_read *item)
{
    struct pmk_codec codec = {
        .at = frame->bytes, .end = frame->bytes + frame->size, .arena = reader->arena};
    uint64_t number = pmk_code_number(&codec, 0);
    /* A frame out of turn is a stray copy, or belongs to another recording. */
    reader->in_gap |= number != reader->next_frame;
    if (number < reader->next_frame) {
        reader->has_ended = number == 0;
        return;
    }
    reader->next_frame = number + 1;
    switch (pmk_code_number(&codec, 0)) {
    case PMK_FRAME_LAYOUT:
        read_layout(reader, &codec);
        break;
    case PMK_FRAME_SAMPLES:
        begin_samples(reader, &codec);
        break;
    case PMK_FRAME_REGION:
        read_region(reader, &codec, item);
        break;
    case PMK_FRAME_NOTES:
        read_notes(reader, &codec);
        break;
    case PMK_FRAME_END:
        reader->is_complete = true;
        break;
    default: /* the header, and what later releases may add without harm */
        break;
    }
    reader->in_gap |= codec.is_bad;
}

static void read_sample(struct pmk_reader *reader, struct pmk_item_read *item)
{
    bool cut_short = pmk_code_below(&reader->samples, 0, 2);
    pmk_code_sample(&reader->samples, &reader->layout, &reader->last, nullptr);
    if (reader->samples.is_bad) {
        reader->samples = (struct pmk_codec){};
        reader->in_gap = true;
        return;
    }
    for (size_t i = 0; reader->has_levels && i < reader->last.readings.count; i++)
        reader->last.readings.items[i].is_level =
            reader->query->events.items[reader->layout.counters.items[i].event].snapshot;
    *item = (struct pmk_item_read){&reader->last, nullptr, reader->in_gap, cut_short};
    if (reader->in_gap)
        report_gap(reader, &reader->last);
    reader->reached = reader->last.end;
}

bool pmk_reader_next(struct pmk_reader *reader, struct pmk_item_read *item, struct pmk_error *error)
{
    *item = (struct pmk_item_read){};
    while (!item->sample && !item->region && !reader->has_ended) {
        struct pmk_frame frame;
        if (reader->samples.at != reader->samples.end) {
            read_sample(reader, item);
            continue;
        }
        if (!pmk_frames_read(reader->file, &frame, error))
            return false;
        if (reader->is_complete && (frame.bytes || frame.skipped))
            add_flaw(reader, "has more after its end, which is left out; to merge recordings, "
                             "name each file");
        reader->has_ended = reader->is_complete || !frame.bytes;
        if (!reader->has_ended)
            read_frame(reader, &frame, item);
        if (reader->has_ended)
            report_end(reader);
    }
    item->follows_gap |= reader->has_ended && reader->lacks_end;
    return true;
}
