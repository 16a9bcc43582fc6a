#include "record/replay.h"

#include "base/strings.h"
#include "metric/query_cache.h"
#include "record/reader.h"
#include "result/repeats.h"

#include <errno.h>

/* Samples that are being added up. */
struct heap {
    struct pmk_sample sample;
    bool has_any;
};

struct pmk_replay {
    struct pmk_arena *arena;
    const struct pmk_recording *recording;
    struct pmk_query *query;
    struct pmk_replay_options options;
    struct pmk_reader *reader;
    struct pmk_evaluator *evaluator;
    struct pmk_region_report *regions;
    struct pmk_repeats *repeats; /* null once their mean has been given, or if none is wanted */
    struct pmk_item_read item;
    bool holds_item; /* it has been read, and waits for what came before it to be given */
    struct heap interval, run;
    uint64_t slot;         /* which of the new intervals that one is */
    uint64_t previous_end; /* of the sample before, in this run */
    uint64_t first, last;  /* the times that the samples taken cover */
    size_t taken, runs, given;
    bool run_was_cut; /* by an interruption */
    bool run_has_gap; /* the file lacks a part of it */
    uint32_t region_run;
};

struct pmk_replay_options pmk_replay_as_live(const struct pmk_recording *recording)
{
    const struct pmk_occasion *live = &recording->occasion;
    return (struct pmk_replay_options){live->aggregation, live->interval, .summary = live->summary};
}

static bool check_options(const struct pmk_recording *recording,
                          const struct pmk_replay_options *options, struct pmk_error *error)
{
    const struct pmk_occasion *live = &recording->occasion;
    enum pmk_level level = options->aggregation.level;
    if (!live->period && (options->interval || options->from || options->to))
        return pmk_fail(error, EINVAL, "%s has only totals; record with -I to keep intervals",
                        recording->path);
    if (options->interval && options->interval < live->period)
        return pmk_fail(error, EINVAL,
                        "%s has intervals of %lu ms, which cannot be made shorter; record with -I",
                        recording->path, live->period / 1'000'000);
    if (level == PMK_LEVEL_MACHINE || level == live->aggregation.level)
        return true;
    if (level == PMK_LEVEL_THREAD && live->workload.count) /* it may have marked regions */
        return true;
    if (level == PMK_LEVEL_THREAD)
        return pmk_fail(error, EINVAL, "%s has no counts by thread; record with --per-thread",
                        recording->path);
    return recording->cpus.count ||
           pmk_fail(error, EINVAL, "%s has no counts by CPU; record with -a or -C",
                    recording->path);
}

/* A view may have asked for events, as it does of a live query. They have no counters here. */
static void settle_added_events(const struct pmk_recording *recording, struct pmk_query *query)
{
    size_t recorded = recording->query.events.count;
    struct pmk_query originals = {query->resolver, .events = {query->events.items, recorded}};
    for (size_t i = recorded; i < query->events.count; i++) {
        struct pmk_event *event = &query->events.items[i];
        size_t original = pmk_query_find_event(&originals, event);
        if (original != SIZE_MAX) {
            query->events.items[original].shown |= event->shown;
            event->shown = false;
        }
        if (!event->clock && !event->unavailable)
            event->unavailable = "it was not recorded";
    }
}

bool pmk_replay_open(struct pmk_arena *arena, const struct pmk_recording *recording,
                     struct pmk_query *query, const struct pmk_replay_options *options,
                     struct pmk_replay **replay, struct pmk_error *error)
{
    struct pmk_replay *made = *replay = pmk_new(arena, struct pmk_replay);
    *made = (struct pmk_replay){arena, recording, query, *options};
    settle_added_events(recording, query);
    if (!check_options(recording, options, error) ||
        !pmk_reader_open(arena, recording, query, &made->reader, error))
        return false;
    const struct pmk_aggregation *aggregation = &options->aggregation;
    struct pmk_aggregation of_run = *aggregation;
    if (of_run.level == PMK_LEVEL_THREAD && recording->occasion.aggregation.level != of_run.level) {
        of_run.level = PMK_LEVEL_MACHINE;
        pmk_add_once(query->resolver.arena, &query->resolver.notes,
                     "Only marked regions can be split by thread here; for the whole run, record "
                     "with --per-thread.");
    }
    made->evaluator = pmk_evaluator_new(arena, pmk_reader_layout(made->reader), &of_run);
    made->regions = pmk_region_report_new(arena, aggregation);
    if (recording->occasion.repeated && !options->each_run)
        made->repeats = pmk_repeats_new(arena);
    return true;
}

pmk_strings pmk_replay_flaws(const struct pmk_replay *replay)
{
    return pmk_reader_flaws(replay->reader);
}

static void heap_add(struct pmk_replay *replay, struct heap *heap, const struct pmk_sample *sample)
{
    if (!heap->has_any) {
        heap->sample = (struct pmk_sample){.readings = heap->sample.readings};
        heap->sample.readings.count = 0;
    }
    heap->has_any = true;
    pmk_sample_add(replay->arena, &heap->sample, sample);
}

static struct pmk_result *evaluate(struct pmk_replay *replay, const struct pmk_sample *sample,
                                   enum pmk_span span)
{
    struct pmk_result *result = pmk_evaluate(replay->evaluator, sample);
    result->span = span;
    return result;
}

static struct pmk_result *end_interval(struct pmk_replay *replay)
{
    replay->interval.has_any = false;
    return evaluate(replay, &replay->interval.sample, PMK_INTERVAL);
}

static enum pmk_span span_of_totals(const struct pmk_replay *replay)
{
    return replay->options.interval ? PMK_SUMMARY_OF_INTERVALS : PMK_WHOLE_RUN;
}

static struct pmk_result *end_run(struct pmk_replay *replay)
{
    replay->run.has_any = false;
    bool has_gap = replay->run_has_gap;
    replay->run_has_gap = false;
    /* Part of a run would drag the mean of the whole ones down, and compares with none. */
    if ((has_gap && replay->options.each_run) ||
        ((has_gap || replay->run_was_cut) && replay->runs && replay->recording->occasion.repeated))
        return nullptr;
    replay->runs++;
    struct pmk_result *result = evaluate(replay, &replay->run.sample, span_of_totals(replay));
    if (!replay->repeats)
        return result;
    pmk_repeats_add(replay->repeats, result);
    return nullptr;
}

static uint64_t start_of(const struct pmk_replay *replay, const struct pmk_item_read *item)
{
    const struct pmk_sample *sample = item->sample;
    if (replay->previous_end && replay->previous_end <= sample->end && !item->follows_gap)
        return replay->previous_end;
    return sample->end > sample->duration ? sample->end - sample->duration : 0;
}

/* Returns a result that is due before the sample, and keeps hold of that; or else takes it. */
static struct pmk_result *take_sample(struct pmk_replay *replay)
{
    const struct pmk_replay_options *options = &replay->options;
    const struct pmk_sample *sample = replay->item.sample;
    /* A sample goes where its middle is, as the times of reads are never quite on the mark. */
    uint64_t start = start_of(replay, &replay->item);
    uint64_t middle = start + ((sample->end - start) / 2);
    uint64_t slot = options->interval ? (middle - options->from) / options->interval : 0;
    if (replay->interval.has_any && (slot != replay->slot || replay->item.follows_gap ||
                                     sample->run != replay->interval.sample.run))
        return end_interval(replay);
    /* The gap may be at the end of one run, at the start of the next, or both. */
    replay->run_has_gap |= replay->item.follows_gap && replay->recording->occasion.period;
    if (replay->run.has_any && sample->run != replay->run.sample.run)
        return end_run(replay);
    replay->holds_item = false;
    replay->previous_end = sample->end;
    replay->run_was_cut = replay->item.cut_short && replay->recording->occasion.interval;
    if (middle < options->from || (options->to && middle >= options->to))
        return nullptr;
    if (!replay->taken++)
        replay->first = start;
    replay->last = sample->end;
    replay->slot = slot;
    if (!options->interval || options->summary)
        heap_add(replay, &replay->run, sample);
    if (options->interval && options->interval == replay->recording->occasion.period)
        return evaluate(replay, sample, PMK_INTERVAL);
    if (options->interval)
        heap_add(replay, &replay->interval, sample);
    return nullptr;
}

static bool has_range(const struct pmk_replay *replay)
{
    return replay->options.from || replay->options.to;
}

static const struct pmk_result *take_region(struct pmk_replay *replay)
{
    struct pmk_resolver *resolver = &replay->query->resolver;
    if (replay->options.each_run && replay->region_run != replay->item.region->sample.run) {
        const struct pmk_result *of_earlier_run = pmk_region_report_next(replay->regions);
        if (of_earlier_run)
            return of_earlier_run;
        replay->regions = pmk_region_report_new(replay->arena, &replay->options.aggregation);
        replay->region_run = replay->item.region->sample.run;
    }
    replay->holds_item = false;
    if (has_range(replay))
        pmk_add_once(resolver->arena, &resolver->notes,
                     "Regions are left out, as they were counted over the whole run.");
    else
        pmk_region_report_add(replay->regions, replay->item.region);
    return nullptr;
}

/* What is due at the end of the file, one result at a time. */
static const struct pmk_result *take_end(struct pmk_replay *replay)
{
    struct pmk_resolver *resolver = &replay->query->resolver;
    if (replay->interval.has_any)
        return end_interval(replay);
    if (has_range(replay) && replay->taken)
        pmk_add_once(resolver->arena, &resolver->notes,
                     pmk_format(resolver->arena, "This is the part from %.3f s to %.3f s.",
                                (double)replay->first / 1e9, (double)replay->last / 1e9));
    replay->run_has_gap |= replay->item.follows_gap && replay->recording->occasion.period;
    struct pmk_result *result = replay->run.has_any ? end_run(replay) : nullptr;
    if (replay->repeats && (result = pmk_repeats_mean(replay->repeats)))
        result->span = span_of_totals(replay);
    replay->repeats = nullptr;
    return result ? result : pmk_region_report_next(replay->regions);
}

static bool refuse_empty(const struct pmk_replay *replay, struct pmk_error *error)
{
    const char *path = replay->recording->path;
    pmk_strings flaws = pmk_replay_flaws(replay);
    if (has_range(replay) && replay->previous_end)
        return pmk_fail(error, ENODATA, "%s has no interval in that range; it ends at %.3f s", path,
                        (double)replay->previous_end / 1e9);
    if (flaws.count)
        return pmk_fail(error, ENODATA, "%s, so it holds no %s", flaws.items[0],
                        replay->taken ? "whole run" : "counts");
    return pmk_fail(error, ENODATA, "%s holds no counts", path);
}

bool pmk_replay_next(struct pmk_replay *replay, const struct pmk_result **result,
                     struct pmk_error *error)
{
    for (;;) {
        if (!replay->holds_item && !pmk_reader_next(replay->reader, &replay->item, error))
            return false;
        replay->holds_item = true;
        const struct pmk_item_read *item = &replay->item;
        *result = item->sample   ? take_sample(replay)
                  : item->region ? take_region(replay)
                                 : take_end(replay);
        replay->given += *result != nullptr;
        if (*result || !(item->sample || item->region))
            return replay->given || refuse_empty(replay, error);
    }
}
