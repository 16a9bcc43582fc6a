/* Metrics by name, by group and by top-down level. */
#include "base/strings.h"
#include "base/suggest.h"
#include "metric/query_cache.h"

#include <errno.h>

/* Not for a kind of core that is absent, or that --cputype has left out. */
static bool applies(struct pmk_query *query, const struct pmk_metric_def *def)
{
    const struct pmk_binder *binder = pmk_query_binder(query);
    if (!def->pmu || !pmk_starts_with(def->pmu, "cpu_") || pmk_binder_kind_of(binder, def))
        return true;
    return !binder->kinds.count && (pmk_machine_pmu(query->resolver.machine, def->pmu) ||
                                    pmk_machine_core_pmus(query->resolver.machine).count < 2);
}

static size_t add_all(struct pmk_query *query, pmk_metric_defs defs, struct pmk_admission admission)
{
    size_t count = 0;
    PMK_EACH (def, defs)
        if (applies(query, *def)) {
            pmk_query_admit(query, *def, admission);
            count++;
        }
    return count;
}

void pmk_metrics_offer_names(struct pmk_resolver *resolver, struct pmk_suggester *suggester)
{
    pmk_metric_defs defs = pmk_definitions_metrics(resolver->definitions, nullptr);
    PMK_EACH (def, defs) {
        pmk_suggester_offer(suggester, (*def)->name);
        pmk_strings groups = pmk_split(resolver->arena, (*def)->groups, ";");
        PMK_EACH (group, groups)
            pmk_suggester_offer(suggester, *group);
    }
}

static bool refuse_unknown(struct pmk_query *query, const char *name, struct pmk_error *error)
{
    struct pmk_resolver *resolver = &query->resolver;
    if (!pmk_definitions_sound(resolver->definitions, error))
        return false;
    pmk_events events = {};
    if (pmk_events_try(resolver, name, nullptr, &events, error))
        return pmk_fail(error, ENOENT, "'%s' is an event, not a metric: count it with -e", name);
    struct pmk_suggester suggester = {.typed = name};
    pmk_metrics_offer_names(resolver, &suggester);
    const char *advice = pmk_definitions_advice(resolver->definitions);
    return pmk_fail(error, ENOENT, "no metric or group '%.200s' on this machine%s%s %s", name,
                    pmk_suggester_hint(resolver->arena, &suggester), suggester.count ? "" : ".",
                    advice ? advice : "'pmukit list metrics' shows those that there are.");
}

static bool add_named(struct pmk_query *query, const char *name, struct pmk_error *error)
{
    struct pmk_definitions *definitions = query->resolver.definitions;
    if (pmk_binder_define_number(pmk_query_binder(query), name))
        return true;
    pmk_metric_defs named = pmk_definitions_metrics(definitions, name);
    size_t found = 0;
    PMK_EACH (def, named) {
        if (!applies(query, *def))
            continue;
        found++;
        const struct pmk_gap *gap = pmk_query_admit(query, *def, (struct pmk_admission){});
        if (gap && gap->is_fault)
            return pmk_fail(error, EINVAL, "the metric %s", gap->reason);
    }
    pmk_metric_defs members = pmk_equal_any_case(name, "all")
                                  ? pmk_definitions_metrics(definitions, nullptr)
                                  : pmk_definitions_group(definitions, name);
    found += add_all(query, members, (struct pmk_admission){});
    const struct pmk_metric_def **passed_over = named.items ? named.items : members.items;
    if (!found && passed_over)
        return pmk_fail(error, ENOENT, "'%s' is defined only for %s, which is not being counted",
                        name, (*passed_over)->pmu);
    return found || refuse_unknown(query, name, error);
}

bool pmk_query_add_metrics(struct pmk_query *query, const char *list, struct pmk_error *error)
{
    pmk_strings names = pmk_split(query->resolver.arena, list, ",");
    if (!names.count)
        return pmk_fail(error, EINVAL, "the list of metrics is empty");
    PMK_EACH (name, names)
        if (!add_named(query, *name, error))
            return false;
    return pmk_query_settle(query, error);
}

bool pmk_query_add_metric(struct pmk_query *query, const struct pmk_metric_def *def,
                          struct pmk_error *error)
{
    pmk_query_admit(query, def, (struct pmk_admission){.again = true});
    return pmk_definitions_sound(query->resolver.definitions, error);
}

static void add_node(struct pmk_query *query, pmk_metric_defs *nodes,
                     const struct pmk_metric_def *def)
{
    PMK_EACH (node, *nodes)
        if (pmk_equal((*node)->name, def->name) && pmk_equal((*node)->pmu, def->pmu))
            return;
    if (applies(query, def) && !pmk_attribute(def->extra, "Deprecated"))
        *pmk_push(query->resolver.arena, nodes) = def;
}

static pmk_metric_defs level_group(struct pmk_resolver *resolver, size_t form, int level)
{
    return pmk_definitions_group(
        resolver->definitions,
        pmk_format(resolver->arena, "%s%d", pmk_topdown_prefix(form), level));
}

static bool has_own_tree(struct pmk_resolver *resolver, size_t form)
{
    pmk_metric_defs roots = level_group(resolver, form, 1);
    PMK_EACH (def, roots)
        if (!pmk_attribute((*def)->extra, "Fallback"))
            return true;
    return false;
}

/* Today's files keep some groups of 2022, with other members. */
static bool is_of_2022(struct pmk_resolver *resolver)
{
    for (size_t form = 0; form < PMK_OLDEST_FORM; form++)
        if (has_own_tree(resolver, form))
            return false;
    return has_own_tree(resolver, PMK_OLDEST_FORM);
}

pmk_metric_defs pmk_query_topdown_level(struct pmk_query *query, int level)
{
    struct pmk_resolver *resolver = &query->resolver;
    pmk_metric_defs nodes = {};
    (void)pmk_query_binder(query);
    bool is_old = is_of_2022(resolver);
    for (size_t form = 0; form < PMK_TOPDOWN_FORMS; form++) {
        if (is_old != (form == PMK_OLDEST_FORM))
            continue;
        pmk_metric_defs members = level_group(resolver, form, level);
        PMK_EACH (def, members)
            if (!is_old || pmk_is_percentage((*def)->unit))
                add_node(query, &nodes, *def);
    }
    if (level == 1 && nodes.count)
        return nodes;
    pmk_strings names = pmk_profiles_at_level(query->cache->profiles, level);
    PMK_EACH (name, names) {
        pmk_metric_defs defs = pmk_definitions_metrics(resolver->definitions, *name);
        PMK_EACH (def, defs)
            add_node(query, &nodes, *def);
    }
    return nodes;
}

static bool any_can_be_counted(struct pmk_query *query, pmk_metric_defs defs)
{
    PMK_EACH (def, defs)
        if (!pmk_bind_metric(pmk_query_binder(query), *def, (struct pmk_setting){})->gap)
            return true;
    return false;
}

bool pmk_query_check_topdown(struct pmk_query *query, struct pmk_error *error)
{
    struct pmk_resolver *resolver = &query->resolver;
    pmk_metric_defs roots = pmk_query_topdown_level(query, 1);
    if (!pmk_definitions_sound(resolver->definitions, error))
        return false;
    if (!pmk_machine_core_pmus(resolver->machine).count && !any_can_be_counted(query, roots))
        return pmk_fail(error, ENOENT,
                        "top-down analysis needs the core's counters, and " PMK_NO_HARDWARE_PMU
                        "; 'pmukit doctor' says why");
    if (!roots.count) {
        const char *advice = pmk_definitions_advice(resolver->definitions);
        return pmk_fail(error, ENOENT, "there is no top-down tree for this CPU: %s",
                        advice ? advice
                               : "the catalog has none. Try 'pmukit stat -M ipc,cache,branch,tlb', "
                                 "or 'pmukit catalog update' if the CPU is new");
    }
    const char *limit = pmk_profiles_trait(query->cache->profiles, roots.items[0], "WhyNoDeeper");
    if (limit)
        pmk_add_once(resolver->arena, &resolver->notes, limit);
    return true;
}

bool pmk_query_add_topdown(struct pmk_query *query, int level, struct pmk_error *error)
{
    if (!pmk_query_check_topdown(query, error))
        return false;
    for (int at = 1; at <= level && at <= PMK_MOST_LEVELS; at++)
        add_all(query, pmk_query_topdown_level(query, at), (struct pmk_admission){});
    return pmk_query_settle(query, error);
}

struct pmk_metric pmk_query_profile(struct pmk_query *query, const struct pmk_metric_def *def)
{
    (void)pmk_query_binder(query);
    struct pmk_metric metric = {.name = def->name, .def = def};
    pmk_profiles_describe(query->cache->profiles, &metric);
    return metric;
}

bool pmk_query_add_definitions(struct pmk_query *query, pmk_metric_defs defs,
                               struct pmk_error *error)
{
    add_all(query, defs, (struct pmk_admission){});
    return pmk_query_settle(query, error);
}

bool pmk_query_add_default_metrics(struct pmk_query *query, struct pmk_error *error)
{
    pmk_metric_defs members = pmk_definitions_group(query->resolver.definitions, "Default");
    pmk_metric_defs headed = {};
    /* Those without a heading restate the ratios that are shown beside the events. */
    PMK_EACH (def, members)
        if (pmk_attribute((*def)->extra, "DefaultMetricgroupName"))
            *pmk_push(query->resolver.arena, &headed) = *def;
    add_all(
        query, headed,
        (struct pmk_admission){.only_available = true, .no_thresholds = true, .as_default = true});
    return pmk_query_settle(query, error);
}
