#include "topdown/guide.h"

#include "base/map.h"
#include "base/strings.h"
#include "metric/correction.h"
#include "metric/profile.h"
#include "topdown/outline.h"
#include "vendor/description.h"

struct pmk_guide {
    struct pmk_arena *arena;
    struct pmk_query query; /* its own, to look things up with */
    pmk_metrics outline;
    pmk_records records;
    struct pmk_map advice; /* by kind of core and name */
    struct pmk_text key;
    bool is_loaded;
};

struct pmk_guide *pmk_guide_new(struct pmk_arena *arena, const struct pmk_query *query)
{
    struct pmk_guide *guide = pmk_new(arena, struct pmk_guide);
    const struct pmk_resolver *resolver = &query->resolver;
    *guide = (struct pmk_guide){arena,
                                {{arena, resolver->machine, resolver->definitions}},
                                .advice = {arena},
                                .key = {arena}};
    return guide;
}

static void load(struct pmk_guide *guide)
{
    struct pmk_error error;
    /* A recording may hold nodes of a tree that is not known here. They get no next step. */
    if (!pmk_outline_load(&guide->query, &guide->outline, &error))
        guide->outline.count = 0;
    guide->records =
        pmk_definitions_records(guide->query.resolver.definitions, "topdown-advice", nullptr);
    guide->is_loaded = true;
}

static const char *advice_on(struct pmk_guide *guide, const struct pmk_metric *node,
                             const char *key)
{
    const char *name = pmk_modern_name(guide->arena, node->name);
    const char *value = pmk_attribute(node->def->extra, key);
    PMK_EACH (record, guide->records) {
        pmk_attributes attributes = (*record)->attributes;
        if (!value && pmk_attribute(attributes, key) &&
            pmk_name_matches(pmk_split(guide->arena, pmk_attribute(attributes, "Metrics"), ";"),
                             name))
            value = pmk_attribute(attributes, key);
    }
    return value;
}

/* As perf record takes it, or null if this machine lacks it. Intel's suffix _PS means precise. */
static const char *sampled_event(struct pmk_guide *guide, const char *name, const char *pmu)
{
    struct pmk_arena *arena = guide->arena;
    bool precise = pmk_ends_with(name, "_PS");
    name = pmk_lower_case(arena, pmk_substring(arena, name, strlen(name) - (precise ? 3 : 0)));
    pmk_events events = {};
    struct pmk_error error;
    if (!pmk_events_try(&guide->query.resolver, name, pmu, &events, &error) || !events.count ||
        events.items[0].unavailable)
        return nullptr;
    if (pmu)
        return pmk_format(arena, "%s/%s/%s", pmu, name, precise ? "pp" : "");
    return pmk_format(arena, "%s%s", name, precise ? ":pp" : "");
}

static pmk_strings sampled_events(struct pmk_guide *guide, const char *names, const char *pmu)
{
    pmk_strings events = {}, candidates = pmk_split(guide->arena, names, ";");
    PMK_EACH (name, candidates) {
        const char *event = sampled_event(guide, *name, pmu);
        if (event)
            pmk_add_once(guide->arena, &events, event);
    }
    return events;
}

/* Intel ends a description with "Sample with: A;B." */
static const char *vendors_events(struct pmk_guide *guide, const struct pmk_metric_def *def)
{
    static const char opening[] = "Sample with: ";
    struct pmk_description_text text;
    struct pmk_error error;
    if (!pmk_description_read(pmk_description_reader_new(guide->arena), def->description, &text,
                              &error))
        return nullptr;
    const char *list = text.full ? strstr(text.full, opening) : nullptr;
    if (!list)
        return nullptr;
    list += strlen(opening);
    size_t length = strcspn(list, " ");
    return pmk_substring(guide->arena, list, length - (length && list[length - 1] == '.'));
}

static const char *locating_events(struct pmk_guide *guide, const struct pmk_metric *node,
                                   const char *pmu)
{
    const char *stated = pmk_attribute(node->def->extra, "LocateWith");
    pmk_strings events =
        sampled_events(guide, stated ? stated : vendors_events(guide, node->def), pmu);
    if (events.count)
        return pmk_join(guide->arena, events, ",");
    events = sampled_events(guide, advice_on(guide, node, "LocateWithFirstOf"), pmu);
    return events.count ? events.items[0] : nullptr;
}

static const char *known_groups(struct pmk_guide *guide, const char *names)
{
    pmk_strings known = {}, all = pmk_split(guide->arena, names, ";");
    PMK_EACH (name, all)
        if (pmk_definitions_group(guide->query.resolver.definitions, *name).count)
            *pmk_push(guide->arena, &known) = *name;
    return known.count ? pmk_join(guide->arena, known, ",") : nullptr;
}

static const struct pmk_metric *parent_of(const struct pmk_guide *guide,
                                          const struct pmk_metric *node)
{
    PMK_EACH (parent, guide->outline)
        if (pmk_outline_is_child(node, parent))
            return parent;
    return nullptr;
}

static struct pmk_advice work_out(struct pmk_guide *guide, const struct pmk_metric *node)
{
    if (!guide->is_loaded)
        load(guide);
    struct pmk_advice advice = {};
    PMK_EACH (child, guide->outline)
        advice.has_children |= pmk_outline_is_child(child, node);
    const char *pmu = node->core_pmu;
    for (; node; node = parent_of(guide, node)) {
        if (!advice.meaning)
            advice.meaning = advice_on(guide, node, "Meaning");
        if (!advice.remedy)
            advice.remedy = advice_on(guide, node, "Remedy");
        if (!advice.groups)
            advice.groups = known_groups(guide, advice_on(guide, node, "NextGroups"));
        if (!advice.events)
            advice.events = locating_events(guide, node, pmu);
    }
    if (!advice.events)
        advice.events = sampled_event(guide, "cycles", pmu);
    return advice;
}

const struct pmk_advice *pmk_guide_advice(struct pmk_guide *guide, const struct pmk_metric *node)
{
    guide->key.length = 0;
    pmk_text_printf(&guide->key, "%s/%s", node->core_pmu ? node->core_pmu : "", node->name);
    struct pmk_map_entry *entry =
        pmk_map_put(&guide->advice, guide->key.bytes, guide->key.length, nullptr);
    if (!entry->pointer) {
        struct pmk_advice advice = work_out(guide, node);
        entry->pointer = pmk_copy(guide->arena, &advice, sizeof advice);
    }
    return entry->pointer;
}

static void add_doubt(struct pmk_text *text, const struct pmk_verdict *verdict)
{
    const struct pmk_row *row = verdict->culprit->row;
    pmk_text_add(text, verdict->bottleneck ? " Nothing below it can be named: "
                                           : "No bottleneck can be named: ");
    if (verdict->stop == PMK_STOP_UNCERTAIN || verdict->stop == PMK_STOP_WILD)
        pmk_text_printf(text, "%s %s. Measure for longer, or with --passes.", row->name,
                        verdict->stop == PMK_STOP_WILD ? "is too uncertain"
                                                       : "leads by less than its error");
    else
        pmk_text_printf(text, "%s %s (%s).", row->name,
                        verdict->stop == PMK_STOP_IMPOSSIBLE ? "is impossible" : "has no value",
                        row->value.reason ? row->value.reason : "cause unknown");
}

void pmk_text_add_verdict(struct pmk_text *text, struct pmk_guide *guide,
                          const struct pmk_topdown_tree *tree)
{
    const struct pmk_verdict *verdict = &tree->verdict;
    const struct pmk_topdown_node *node = verdict->bottleneck;
    if (node) {
        const char *meaning = pmk_guide_advice(guide, node->row->metric)->meaning;
        pmk_text_printf(text, "The %s is %s, at %.1f%%%s%s.",
                        node->row->metric->is_work ? "largest share" : "bottleneck",
                        node->row->name, node->percent, meaning ? ": " : "",
                        meaning ? meaning : "");
    }
    if (verdict->culprit)
        add_doubt(text, verdict);
    else if (verdict->stop == PMK_STOP_NONE_OVER)
        pmk_text_add(text, node ? " Nothing below it is over its threshold."
                                : "No bottleneck stands out: nothing is over its threshold.");
    else if (!node)
        pmk_text_add(text,
                     "No bottleneck can be named: the top of the tree was not measured here.");
}
