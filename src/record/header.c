/* The format of a recording's first frame. */
#include "base/map.h"
#include "base/strings.h"
#include "record/format.h"

enum { MOST_PASSES = 1 << 16, MOST_CACHE_LEVELS = 16 };
constexpr uint64_t ANY_32_BITS = 1ULL << 32;

static_assert(PMK_LEVEL_THREAD == 8 && PMK_PACE_BUSY == 4 && PMK_SYSTEM_TIME == 3 &&
                  PMK_TARGET_SELF == 3 && PMK_NOT_FOLLOWED == 5,
              "recordings hold these numbers, so new ones go at the end");

void pmk_code_preamble(struct pmk_codec *codec, struct pmk_preamble *preamble)
{
    pmk_code_string(codec, &preamble->machine);
    pmk_code_bytes(codec, &preamble->catalog, &preamble->catalog_size);
}

static void code_flags(struct pmk_codec *codec, bool *const flags[])
{
    for (; *flags; flags++)
        PMK_CODE_FLAG(codec, **flags);
}

static void code_ids(struct pmk_codec *codec, pmk_ids *ids)
{
    PMK_CODE_LIST(codec, *ids);
    PMK_EACH (id, *ids)
        PMK_CODE(codec, *id, 1U << 31);
}

static void code_occasion(struct pmk_codec *codec, struct pmk_occasion *occasion)
{
    pmk_code_string(codec, &occasion->version);
    pmk_code_string(codec, &occasion->host);
    pmk_code_optional(codec, &occasion->rank);
    PMK_CODE(codec, occasion->started, INT64_MAX);
    pmk_code_strings(codec, &occasion->command_line);
    pmk_code_string(codec, &occasion->command);
    pmk_code_strings(codec, &occasion->view_options);
    pmk_code_optional(codec, &occasion->subject);
    PMK_CODE(codec, occasion->target.kind, PMK_TARGET_SELF + 1);
    code_ids(codec, &occasion->target.processes);
    code_ids(codec, &occasion->target.threads);
    pmk_code_optional(codec, &occasion->cpu_list);
    pmk_code_strings(codec, &occasion->workload);
    PMK_CODE(codec, occasion->interval, INT64_MAX);
    PMK_CODE(codec, occasion->period, INT64_MAX);
    struct pmk_aggregation *aggregation = &occasion->aggregation;
    PMK_CODE(codec, aggregation->level, PMK_LEVEL_THREAD + 1);
    PMK_CODE(codec, aggregation->cache, MOST_CACHE_LEVELS);
    code_flags(codec,
               (bool *const[]){&aggregation->split_pmus, &aggregation->merge_hybrid,
                               &aggregation->no_scale, &aggregation->per_core_rows_for_each_cpu,
                               &occasion->summary, &occasion->repeated, &occasion->metric_only,
                               &occasion->hide_zeros, &occasion->list_runs, nullptr});
    PMK_CODE_LIST(codec, occasion->requests);
    PMK_EACH (request, occasion->requests) {
        PMK_CODE_FLAG(codec, request->is_define);
        pmk_code_string(codec, &request->text);
    }
}

static void code_pmu(struct pmk_codec *codec, struct pmk_machine *machine,
                     const struct pmk_pmu **pmu)
{
    const char *name = *pmu ? (*pmu)->name : "";
    pmk_code_string(codec, &name);
    if (codec->out)
        return;
    *pmu = *name ? pmk_machine_pmu(machine, name) : nullptr;
    codec->is_bad |= !*pmu;
}

struct header {
    struct pmk_codec *codec;
    struct pmk_query *query;
    struct pmk_map traits; /* by PMU */
};

static void code_encoding(struct header *header, struct pmk_encoding *encoding)
{
    struct pmk_codec *codec = header->codec;
    struct pmk_resolver *resolver = &header->query->resolver;
    code_pmu(codec, resolver->machine, &encoding->pmu);
    PMK_CODE(codec, encoding->type, ANY_32_BITS);
    PMK_CODE(codec, encoding->breakpoint_type, ANY_32_BITS);
    for (size_t word = 0; word < PMK_COUNT(encoding->config); word++)
        encoding->config[word] = pmk_code_number(codec, encoding->config[word]);
    if (codec->out || !encoding->pmu)
        return;
    struct pmk_map_entry *entry =
        pmk_map_put(&header->traits, (const void *)&encoding->pmu, sizeof encoding->pmu, nullptr);
    if (!entry->pointer)
        entry->pointer = (void *)pmk_traits_of(codec->arena, resolver->definitions, encoding->pmu);
    encoding->traits = entry->pointer;
}

static void code_definition(struct header *header, struct pmk_event *event)
{
    const char *name = event->def ? event->def->name : nullptr;
    const char *pmu = event->def ? event->def->pmu : nullptr;
    pmk_code_optional(header->codec, &name);
    pmk_code_optional(header->codec, &pmu);
    if (header->codec->out || !name)
        return;
    pmk_event_defs defs = pmk_definitions_events(header->query->resolver.definitions, name);
    PMK_EACH (def, defs)
        if (pmk_equal((*def)->pmu, pmu))
            event->def = *def;
}

static void code_event(struct header *header, struct pmk_event *event)
{
    struct pmk_codec *codec = header->codec;
    pmk_code_string(codec, &event->name);
    pmk_code_string(codec, &event->base);
    pmk_code_string(codec, &event->unit);
    pmk_code_double(codec, &event->scale);
    codec->is_bad |= !isfinite(event->scale);
    PMK_CODE(codec, event->clock, PMK_SYSTEM_TIME + 1);
    PMK_CODE(codec, event->braces, ANY_32_BITS);
    struct pmk_modifiers *is = &event->modifiers;
    PMK_CODE(codec, is->precise, UINT8_MAX + 1);
    code_flags(codec,
               (bool *const[]){&is->exclude_user, &is->exclude_kernel, &is->exclude_hv,
                               &is->exclude_idle, &is->exclude_host, &is->exclude_guest,
                               &is->privilege_given, &is->pinned, &is->exclusive, &event->per_core,
                               &event->per_package, &event->snapshot, &event->shown, nullptr});
    pmk_code_optional(codec, &event->cgroup);
    pmk_code_optional(codec, &event->filter);
    pmk_code_optional(codec, &event->unavailable);
    pmk_code_optional(codec, &event->caveat);
    code_definition(header, event);
    PMK_CODE_LIST(codec, event->encodings);
    PMK_EACH (encoding, event->encodings)
        code_encoding(header, encoding);
}

static void code_metric(struct header *header, struct pmk_recorded_metric *metric)
{
    struct pmk_codec *codec = header->codec;
    pmk_code_string(codec, &metric->def.name);
    pmk_code_optional(codec, &metric->def.pmu);
    pmk_code_string(codec, &metric->def.formula);
    pmk_code_optional(codec, &metric->def.unit);
    pmk_code_double(codec, &metric->def.scale);
    code_flags(codec,
               (bool *const[]){&metric->is_define, &metric->is_default, &metric->shown, nullptr});
    PMK_CODE_LIST(codec, metric->inputs);
    PMK_EACH (input, metric->inputs)
        PMK_CODE(codec, *input, header->query->events.count);
}

const struct pmk_encoding *pmk_code_encoding_of(struct pmk_codec *codec, pmk_events events,
                                                size_t event, const struct pmk_encoding *encoding)
{
    if (codec->is_bad)
        return nullptr;
    const struct pmk_encoding *all = events.items[event].encodings.items;
    size_t count = events.items[event].encodings.count, index = 0;
    while (codec->out && index < count && all[index].pmu != encoding->pmu)
        index++;
    index = pmk_code_below(codec, index, count);
    return codec->is_bad ? nullptr : &all[index];
}

static void code_member(struct header *header, struct pmk_member *member)
{
    struct pmk_codec *codec = header->codec;
    pmk_events events = header->query->events;
    PMK_CODE(codec, member->event, events.count);
    const struct pmk_encoding *encoding =
        pmk_code_encoding_of(codec, events, member->event, member->encoding);
    if (!codec->out)
        member->encoding = encoding;
    PMK_CODE(codec, member->pace, PMK_PACE_BUSY + 1);
    PMK_CODE_FLAG(codec, member->anchor);
}

static void code_plan(struct header *header, struct pmk_plan *plan)
{
    struct pmk_codec *codec = header->codec;
    PMK_CODE(codec, plan->pass_count, MOST_PASSES);
    PMK_CODE_LIST(codec, plan->groups);
    PMK_EACH (group, plan->groups) {
        code_pmu(codec, header->query->resolver.machine, &group->pmu);
        code_flags(codec,
                   (bool *const[]){&group->binding, &group->pinned, &group->software, nullptr});
        PMK_CODE(codec, group->pass, plan->pass_count);
        PMK_CODE(codec, group->rotation, ANY_32_BITS);
        pmk_code_double(codec, &group->coverage);
        PMK_CODE_LIST(codec, group->members);
        PMK_EACH (member, group->members)
            code_member(header, member);
    }
    PMK_CODE_LIST(codec, plan->shares);
    PMK_EACH (share, plan->shares) {
        code_member(header, &share->member);
        PMK_CODE(codec, share->source, header->query->events.count);
    }
}

void pmk_code_recording(struct pmk_codec *codec, struct pmk_recording *recording)
{
    struct pmk_query *query = &recording->query;
    struct header header = {codec, query, {codec->arena}};
    code_occasion(codec, &recording->occasion);
    code_flags(codec, (bool *const[]){&query->core_wide, &query->on_cpus, &query->merge_hybrid,
                                      &query->all_user, &query->all_kernel, nullptr});
    pmk_code_optional(codec, &query->resolver.only_pmu);
    pmk_code_strings(codec, &query->resolver.notes);
    PMK_CODE_LIST(codec, query->events);
    PMK_EACH (event, query->events)
        code_event(&header, event);
    PMK_CODE_LIST(codec, recording->metrics);
    PMK_EACH (metric, recording->metrics)
        code_metric(&header, metric);
    code_plan(&header, &recording->plan);
    PMK_CODE_LIST(codec, recording->cpus);
    PMK_EACH (cpu, recording->cpus) {
        PMK_CODE(codec, *cpu, PMK_MAX_CPUS);
        codec->is_bad |= cpu != recording->cpus.items && *cpu <= cpu[-1];
    }
}
