/* Turns a definition into the query's metrics, and adds the events that they need. */
#include "base/strings.h"
#include "metric/query_cache.h"

enum { MOST_INSTANCES = 4096 };

struct pmk_binder *pmk_query_binder(struct pmk_query *query)
{
    struct pmk_query_cache *cache = pmk_query_cache(query);
    if (!cache->binder) {
        cache->binder = pmk_binder_new(query);
        cache->profiles = pmk_profiles_new(&query->resolver);
    }
    return cache->binder;
}

static void add_index_once(struct pmk_arena *arena, pmk_indices *list, size_t index)
{
    PMK_EACH (known, *list)
        if (*known == index)
            return;
    *pmk_push(arena, list) = index;
}

static const struct pmk_program *compile(struct pmk_query *query, pmk_nodes order, bool may_add,
                                         pmk_indices *inputs)
{
    size_t events[PMK_MOST_STEPS];
    *inputs = (pmk_indices){};
    for (size_t i = 0; i < order.count; i++) {
        const struct pmk_event *event = order.items[i]->event;
        events[i] = !event    ? SIZE_MAX
                    : may_add ? pmk_query_need_event(query, event)
                              : pmk_query_find_event(query, event);
        if (events[i] != SIZE_MAX)
            add_index_once(query->resolver.arena, inputs, events[i]);
    }
    return pmk_program_make(query->resolver.arena, order, events);
}

static const struct pmk_node *first_uncounted(struct pmk_query *query, pmk_nodes order)
{
    PMK_EACH (node, order)
        if ((*node)->event && pmk_query_find_event(query, (*node)->event) == SIZE_MAX)
            return *node;
    return nullptr;
}

struct findings {
    struct pmk_arena *arena;
    pmk_strings caveats, errata;
    pmk_corrections corrections;
};

static void note(struct findings *findings, const char *caveat, const char *errata)
{
    if (caveat)
        pmk_add_once(findings->arena, &findings->caveats, caveat);
    pmk_strings each = pmk_split(findings->arena, errata, ",");
    PMK_EACH (erratum, each)
        pmk_add_once(findings->arena, &findings->errata, *erratum);
}

static void note_correction(struct findings *findings, const struct pmk_correction *correction)
{
    PMK_EACH (known, findings->corrections)
        if (pmk_equal(known->name, correction->name) && pmk_equal(known->after, correction->after))
            return;
    *pmk_push(findings->arena, &findings->corrections) = *correction;
}

static void gather_remarks(struct pmk_arena *arena, pmk_nodes order, struct pmk_metric *metric)
{
    struct findings findings = {arena};
    for (size_t i = order.count; i--;) { /* the metric's own come first */
        const struct pmk_node *node = order.items[i];
        for (const struct pmk_remark *remark = node->remark; remark; remark = remark->next) {
            note(&findings, remark->caveat, remark->errata);
            if (remark->correction)
                note_correction(&findings, remark->correction);
        }
        if (node->event) {
            note(&findings, node->event->caveat,
                 node->event->def ? node->event->def->errata : nullptr);
            if (node->event->encodings.count)
                note(&findings, node->event->encodings.items[0].traits->caveat, nullptr);
            PMK_EACH (correction, node->event->corrections)
                note_correction(&findings, correction);
        }
    }
    metric->caveat = findings.caveats.count ? pmk_join(arena, findings.caveats, "; ") : nullptr;
    metric->errata = findings.errata.count ? pmk_join(arena, findings.errata, ", ") : nullptr;
    metric->corrections = findings.corrections;
}

static const struct pmk_gap *gap_of(struct pmk_query *query, const struct pmk_metric_def *def,
                                    struct pmk_node *node)
{
    struct pmk_arena *arena = query->resolver.arena;
    if (node->gap)
        return node->gap;
    pmk_nodes order = pmk_node_order(&query->cache->binder->graph, node);
    const struct pmk_node *uncounted = query->closed ? first_uncounted(query, order) : nullptr;
    struct pmk_gap gap = {.is_fault = !order.count};
    if (gap.is_fault)
        gap.reason =
            pmk_format(arena, "%s: with the metrics that it uses, it has more than %d terms",
                       def->name, PMK_MOST_STEPS);
    else if (uncounted)
        gap.reason = pmk_format(arena, "needs %s, which was not counted", uncounted->formula.name);
    return gap.reason ? pmk_copy(arena, &gap, sizeof gap) : nullptr;
}

/* Returns whether it is complete. */
static bool compile_threshold(struct pmk_query *query, struct pmk_open_threshold threshold,
                              bool may_add)
{
    struct pmk_metric *metric = &query->metrics.items[threshold.metric];
    pmk_nodes order = pmk_node_order(&query->cache->binder->graph, threshold.node);
    if (!order.count)
        return true;
    metric->threshold = compile(query, order, may_add, &metric->threshold_inputs);
    metric->uses_extent |= (threshold.node->depends & PMK_ON_EXTENT) != 0;
    return may_add || !first_uncounted(query, order);
}

static void add_threshold(struct pmk_query *query, struct pmk_setting setting,
                          struct pmk_admission admission)
{
    struct pmk_query_cache *cache = query->cache;
    size_t index = query->metrics.count - 1;
    const struct pmk_metric_def *def = query->metrics.items[index].def;
    struct pmk_open_threshold threshold = {index, pmk_bind_threshold(cache->binder, def, setting)};
    bool may_add =
        query->thresholds && !query->closed && !admission.no_thresholds && !threshold.node->gap &&
        !pmk_equal(pmk_attribute(def->extra, "MetricConstraint"), "NO_THRESHOLD_AND_NMI");
    if (!compile_threshold(query, threshold, may_add))
        *pmk_push(query->resolver.arena, &cache->open_thresholds) = threshold;
}

static void link_to_parents(struct pmk_query *query)
{
    struct pmk_query_cache *cache = query->cache;
    PMK_EACH (child, query->metrics) {
        if (!child->parent || !child->domain || child->may_overcount)
            continue;
        struct pmk_setting setting = {child->core_pmu};
        size_t place =
            pmk_binder_entry(cache->binder, &cache->added, child->parent, setting)->index;
        const struct pmk_metric *parent = place ? &query->metrics.items[place - 1] : nullptr;
        if (parent && parent->scale == child->scale && pmk_equal(parent->domain, child->domain))
            child->within = place;
    }
}

bool pmk_query_settle(struct pmk_query *query, struct pmk_error *error)
{
    struct pmk_query_cache *cache = pmk_query_cache(query);
    link_to_parents(query);
    size_t kept = 0;
    PMK_EACH (threshold, cache->open_thresholds)
        if (!compile_threshold(query, *threshold, false))
            cache->open_thresholds.items[kept++] = *threshold;
    cache->open_thresholds.count = kept;
    return pmk_definitions_sound(query->resolver.definitions, error);
}

static const struct pmk_gap *add_one(struct pmk_query *query, const struct pmk_metric_def *def,
                                     struct pmk_setting setting, struct pmk_admission admission)
{
    struct pmk_arena *arena = query->resolver.arena;
    struct pmk_query_cache *cache = query->cache;
    struct pmk_node *node = pmk_bind_metric(cache->binder, def, setting);
    const struct pmk_gap *gap = gap_of(query, def, node);
    if (gap && admission.only_available)
        return gap;
    struct pmk_map_entry *added =
        pmk_binder_entry(cache->binder, &cache->added, def->name, setting);
    if (added->index && !admission.again)
        return gap;
    added->index = query->metrics.count + 1;

    struct pmk_metric *metric = pmk_push(arena, &query->metrics);
    *metric = (struct pmk_metric){
        .name = setting.instance ? pmk_format(arena, "%s_%d", def->name, setting.instance - 1)
                                 : def->name,
        .core_pmu = setting.kind,
        .unavailable = gap ? gap->reason : nullptr,
        .heading =
            admission.as_default ? pmk_attribute(def->extra, "DefaultMetricgroupName") : nullptr,
        .shown = true,
        .uses_extent = (node->depends & PMK_ON_EXTENT) != 0,
        .def = def};
    pmk_profiles_describe(cache->profiles, metric);
    pmk_nodes order = pmk_node_order(&cache->binder->graph, node);
    gather_remarks(arena, order, metric);
    const char *advice =
        gap && gap->name ? pmk_definitions_advice(query->resolver.definitions) : nullptr;
    if (advice)
        pmk_add_once(arena, &query->resolver.notes, advice);
    if (gap)
        return gap;
    metric->program = compile(query, order, !query->closed, &metric->inputs);
    if (def->threshold && *def->threshold)
        add_threshold(query, setting, admission);
    return nullptr;
}

/* How many chips or cores the PMU of an event with a '?' says that there are. */
static uint64_t count_instances(struct pmk_resolver *resolver, const struct pmk_metric_def *def,
                                const char *event)
{
    static const char files[][26] = {"interface/sockets", "interface/chipspersocket",
                                     "interface/coresperchip"};
    const struct pmk_pmu *pmu = pmk_machine_pmu(
        resolver->machine, pmk_substring(resolver->arena, event, strcspn(event, "/")));
    bool per_core = pmk_equal(pmk_attribute(def->extra, "AggregationMode"), "PerCore");
    uint64_t count = pmu != nullptr;
    for (size_t i = 0; count && i < (per_core ? 3U : 2U); i++) {
        uint64_t factor;
        if (!pmk_parse_unsigned(pmk_pmu_read(pmu, files[i]), &factor) || factor > MOST_INSTANCES)
            return 0;
        count *= factor;
    }
    return count <= MOST_INSTANCES ? count : 0;
}

/* A formula of core events alone means something for each kind of core. One that mixes them with
 * others, such as joules an instruction, does so only for all kinds together. */
static bool is_for_each_kind(const struct pmk_query *query, const struct pmk_metric_def *def,
                             const struct pmk_node *node)
{
    bool is_vendors = def->origin && def->origin->layer == PMK_LAYER_VENDOR;
    return node->depends & PMK_ON_KIND ||
           (!is_vendors && !query->merge_hybrid &&
            (node->depends & (PMK_ON_EVERY_KIND | PMK_ON_FIXED_PMU)) == PMK_ON_EVERY_KIND);
}

static bool has_own_definition(struct pmk_query *query, const struct pmk_metric_def *general,
                               const char *kind)
{
    pmk_metric_defs defs = pmk_definitions_metrics(query->resolver.definitions, general->name);
    PMK_EACH (def, defs)
        if (general->origin != &pmk_command_line && pmk_equal((*def)->pmu, kind))
            return true;
    return false;
}

typedef PMK_LIST(struct pmk_setting) settings;

static settings settings_of(struct pmk_query *query, const struct pmk_metric_def *def)
{
    struct pmk_arena *arena = query->resolver.arena;
    struct pmk_binder *binder = pmk_query_binder(query);
    struct pmk_setting plain = {.kind = pmk_binder_kind_of(binder, def)};
    const struct pmk_node *node = pmk_bind_metric(binder, def, plain);
    settings all = {};
    if (node->depends & PMK_ON_INSTANCE && node->gap->name) {
        uint64_t count = count_instances(&query->resolver, def, node->gap->name);
        for (int instance = 1; instance <= (int)count; instance++)
            *pmk_push(arena, &all) = (struct pmk_setting){plain.kind, instance};
    } else if (!plain.kind && is_for_each_kind(query, def, node)) {
        PMK_EACH (kind, binder->kinds)
            if (!has_own_definition(query, def, *kind))
                *pmk_push(arena, &all) = (struct pmk_setting){*kind};
    }
    if (!all.count)
        *pmk_push(arena, &all) = plain;
    return all;
}

const struct pmk_gap *pmk_query_admit(struct pmk_query *query, const struct pmk_metric_def *def,
                                      struct pmk_admission admission)
{
    settings all = settings_of(query, def);
    const struct pmk_gap *first = nullptr;
    bool any_available = false;
    PMK_EACH (setting, all) {
        const struct pmk_gap *gap = add_one(query, def, *setting, admission);
        any_available |= !gap;
        first = first ? first : gap;
    }
    return any_available ? nullptr : first;
}
