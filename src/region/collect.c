/* From what the ledgers of a run hold to regions that can be evaluated, and notes on the rest. */
#include "base/map.h"
#include "base/strings.h"
#include "count/diagnose.h"
#include "region/extract.h"
#include "region/survey.h"

#include <errno.h>
#include <sys/auxv.h>

enum { MOST_NOTES = 100 };

/* One region's extract from each pass; null where it had no finished call. */
typedef const struct pmk_region_extract **passes_of_region;

struct collector {
    struct pmk_survey *survey;
    struct pmk_extract *extracts; /* by pass */
    struct pmk_map refusals;      /* an order and an errno to their explanation */
};

static void add_note(const struct pmk_survey *survey, const char *note)
{
    struct pmk_resolver *resolver = survey->resolver;
    if (resolver->notes.count >= MOST_NOTES)
        note = "There is more to say of the regions; mend what is above first";
    pmk_add_once(resolver->arena, &resolver->notes, pmk_string(resolver->arena, note));
}

#define NOTE(survey, ...) add_note(survey, pmk_format((survey)->arena, __VA_ARGS__))

static void note_ledger_faults(const struct pmk_survey *survey, const struct pmk_extract *extract)
{
    if (extract->is_damaged)
        NOTE(survey, "No regions are shown: the program wrote over the memory that holds them");
    if (extract->faults & PMK_OTHER_FORMAT)
        NOTE(survey, "A program's regions were not counted: its libpmukit is of another version "
                     "than this pmukit");
    if (extract->faults & PMK_LEDGER_FULL)
        NOTE(survey,
             "Some regions were not counted: there were too many names or threads for the "
             "%d MiB that holds them",
             PMK_LEDGER_SIZE >> 20);
    if (extract->faults & PMK_BAD_NAME)
        NOTE(survey, "A region was not counted: its name was null, empty or longer than %d bytes",
             PMK_LONGEST_REGION_NAME);
    if (extract->faults & PMK_NO_MEMORY)
        NOTE(survey, "Some regions were not counted: the program had run out of memory");
}

static void note_region_faults(const struct pmk_survey *survey,
                               const struct pmk_region_extract *region)
{
    if (region->faults & PMK_ENDED_UNBEGUN)
        NOTE(survey,
             "Region '%s' was ended in a thread that had not begun it; that end was ignored",
             region->name);
    if (region->crossed)
        NOTE(survey,
             "Regions '%s' and '%s' cross: the first was ended while the second, begun "
             "inside it, was still open. Each is counted from its begin to its end",
             region->name, region->crossed);
    if (region->left_open)
        NOTE(survey, "Region '%s' was still open when %s ended; %s left out", region->name,
             region->left_open > 1 ? "its threads" : "its thread or program",
             region->left_open > 1 ? "those calls are" : "that call is");
    if (region->faults & PMK_TIME_TAINTED)
        NOTE(
            survey,
            "Region '%s' had an unfinished call beside finished ones, so its total time may be too "
            "long and its rates too low; --per-thread gives each thread's own",
            region->name);
    if (region->inner_calls)
        NOTE(survey,
             "Region '%s' began %ju more times while it was open, as in recursion, and those "
             "calls are left out too; an end may be missing",
             region->name, (uintmax_t)region->inner_calls);
    if (region->faults & PMK_MIXED_UNITS)
        NOTE(survey, "Region '%s' was given work in more than one unit, so its work is not shown",
             region->name);
    if (region->faults & PMK_CALLS_LOST)
        NOTE(survey, "Region '%s' is not shown: some of its calls could not be kept", region->name);
}

static const char *explain(struct collector *collector, size_t order, int code)
{
    struct pmk_survey *survey = collector->survey;
    if (code == EMFILE)
        return "the program is short of descriptors: each thread needs one for each event, and "
               "the last quarter is left to the program; raise the hard limit (ulimit -n)";
    if (code == EACCES && getauxval(AT_SECURE))
        return "pmukit's own privilege is not passed to the program, which opens a region's "
               "counters; lower kernel.perf_event_paranoid, or give the program's user CAP_PERFMON";
    size_t key[] = {order, (size_t)code};
    struct pmk_map_entry *known = pmk_map_put(&collector->refusals, key, sizeof key, nullptr);
    if (!known->pointer) {
        const struct pmk_wanted *wanted = &survey->wanted.items[order];
        const struct pmk_encoding *encoding = wanted->counter.encoding;
        union pmk_attr whole =
            pmk_attr_of(&survey->plan->query->events.items[wanted->counter.event], encoding, true);
        struct pmk_refusal refusal = {code, &whole.attr, encoding->pmu, wanted->cpu < 0 ? 0 : -1,
                                      wanted->cpu};
        known->pointer = (char *)pmk_diagnosis_text(
            survey->arena, pmk_diagnose(survey->arena, survey->resolver->machine, &refusal));
    }
    return known->pointer;
}

static void add_counter(struct collector *collector, struct pmk_region *region, size_t order,
                        const char *refusal, struct pmk_ledger_outcome outcome,
                        struct pmk_reading reading)
{
    struct pmk_survey *survey = collector->survey;
    struct pmk_counter counter = survey->wanted.items[order].counter;
    counter.site = (uint32_t)region->layout.sites.count - 1;
    counter.user_only = outcome.user_only;
    if (!counter.refusal)
        counter.refusal = outcome.refusal ? explain(collector, order, outcome.refusal) : refusal;
    *pmk_push(survey->arena, &region->layout.counters) = counter;
    *pmk_push(survey->arena, &region->sample.readings) = reading;
}

static size_t pass_of(const struct pmk_survey *survey, size_t order)
{
    return survey->plan->groups.items[survey->wanted.items[order].counter.group].pass;
}

static const char not_in_pass[] = "the region had no finished call in this event's pass";

/* A thread lives in one pass. Its counters of the other passes stay at zero, so that adding up the
 * threads gives each event what its own pass counted. */
static void add_thread(struct collector *collector, struct pmk_region *region,
                       passes_of_region passes, const struct pmk_thread_extract *thread)
{
    struct pmk_survey *survey = collector->survey;
    *pmk_push(survey->arena, &region->layout.sites) =
        (struct pmk_site){-1, thread->id, thread->name};
    if (survey->plan->pass_count <= 1)
        *pmk_push(survey->arena, &region->threads) = thread->use;
    for (size_t i = 0; i < survey->own; i++)
        add_counter(collector, region, i, passes[pass_of(survey, i)] ? nullptr : not_in_pass,
                    thread->outcomes[i], thread->readings[i]);
}

static void add_uncore(struct collector *collector, struct pmk_region *region,
                       passes_of_region passes, size_t order)
{
    struct pmk_survey *survey = collector->survey;
    const struct pmk_wanted *wanted = &survey->wanted.items[order];
    if (order == survey->own || wanted[-1].cpu != wanted->cpu)
        *pmk_push(survey->arena, &region->layout.sites) = (struct pmk_site){wanted->cpu, -1};
    size_t pass = pass_of(survey, order), index = order - survey->own;
    const struct pmk_region_extract *extract = passes[pass];
    if (!extract) {
        add_counter(collector, region, order, not_in_pass, (struct pmk_ledger_outcome){},
                    (struct pmk_reading){});
        return;
    }
    const char *refusal = nullptr;
    if (extract->faults & PMK_UNCORE_TAINTED)
        refusal = "it counted through a call of the region that was never finished";
    if (extract->faults & PMK_UNCORE_MISSED)
        refusal = "it is shared by all processes, and only one at a time can count it for regions";
    struct pmk_reading reading = extract->shared[index];
    if (reading.count > INT64_MAX)
        reading = (struct pmk_reading){.trouble = PMK_COUNT_LOST};
    add_counter(collector, region, order, refusal, collector->extracts[pass].shared_outcomes[index],
                reading);
}

/* The mean of the passes. */
static void add_use(const struct pmk_survey *survey, struct pmk_region *region,
                    passes_of_region passes)
{
    struct pmk_region_use sum = {};
    size_t count = 0;
    for (size_t pass = 0; pass < survey->passes.count; pass++) {
        const struct pmk_region_extract *extract = passes[pass];
        if (!extract)
            continue;
        if (count && sum.calls != count * extract->use.calls)
            NOTE(survey,
                 "Region '%s' had different numbers of calls in different passes, so its "
                 "events are not all of the same work",
                 extract->name);
        count++;
        sum.calls += extract->use.calls;
        sum.duration += extract->use.duration;
        sum.work += extract->use.work;
        region->name = extract->name;
        region->has_doubtful_time |= (extract->faults & PMK_TIME_TAINTED) != 0;
        region->work_unit = extract->faults & PMK_MIXED_UNITS ? nullptr : extract->unit;
    }
    if (count)
        region->total =
            (struct pmk_region_use){sum.calls / count, sum.duration / count, sum.work / count};
}

static struct pmk_region make_region(struct collector *collector, passes_of_region passes)
{
    struct pmk_survey *survey = collector->survey;
    struct pmk_region region = {.layout.plan = survey->plan};
    add_use(survey, &region, passes);
    region.sample.end = region.sample.duration = region.total.duration;
    for (size_t pass = 0; pass < survey->passes.count; pass++)
        if (passes[pass])
            PMK_EACH (thread, passes[pass]->threads)
                add_thread(collector, &region, passes, thread);
    for (size_t order = survey->own; order < survey->wanted.count; order++)
        add_uncore(collector, &region, passes, order);
    return region;
}

pmk_regions pmk_survey_collect(struct pmk_survey *survey)
{
    struct pmk_arena *arena = survey->arena;
    size_t room = survey->plan->pass_count + survey->passes.count;
    struct collector collector = {survey, pmk_array(arena, struct pmk_extract, room), {arena}};
    struct pmk_map by_name = {arena};
    PMK_LIST(passes_of_region) found = {};
    for (size_t pass = 0; pass < survey->passes.count; pass++) {
        struct pmk_extract *extract = &collector.extracts[pass];
        *extract = pmk_ledger_extract(arena, survey->passes.items[pass], survey->own,
                                      survey->wanted.count - survey->own);
        note_ledger_faults(survey, extract);
        PMK_EACH (region, extract->regions) {
            note_region_faults(survey, region);
            if (!region->use.calls || region->faults & PMK_CALLS_LOST)
                continue;
            struct pmk_map_entry *entry =
                pmk_map_put(&by_name, region->name, strlen(region->name), nullptr);
            if (!entry->pointer)
                entry->pointer = *pmk_push(arena, &found) =
                    pmk_array(arena, const struct pmk_region_extract *, room);
            ((passes_of_region)entry->pointer)[pass] = region;
        }
    }
    pmk_regions regions = {};
    PMK_EACH (passes, found)
        *pmk_push(arena, &regions) = make_region(&collector, *passes);
    return regions;
}
