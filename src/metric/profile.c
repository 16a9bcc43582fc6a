#include "metric/profile.h"

#include "base/strings.h"
#include "metric/correction.h"

struct ranked {
    const struct pmk_record *record;
    pmk_strings globs;
};

struct pmk_profiles {
    struct pmk_resolver *resolver;
    PMK_LIST(struct ranked) records;
    pmk_records matching; /* those for the metric at hand */
};

struct pmk_profiles *pmk_profiles_new(struct pmk_resolver *resolver)
{
    struct pmk_arena *arena = resolver->arena;
    struct pmk_profiles *profiles = pmk_new(arena, struct pmk_profiles);
    profiles->resolver = resolver;
    pmk_records records = pmk_definitions_records(resolver->definitions, "metric-traits", nullptr);
    PMK_EACH (record, records)
        *pmk_push(arena, &profiles->records) = (struct ranked){
            *record, pmk_split(arena, pmk_attribute((*record)->attributes, "Metrics"), ";")};
    return profiles;
}

static int level_after(const char *group, const char *prefix)
{
    size_t length = strlen(prefix);
    if (!group || strncasecmp(group, prefix, length) != 0 || group[length] < '1' ||
        group[length] > '9')
        return 0;
    return group[length + 1] ? 0 : group[length] - '0';
}

bool pmk_is_percentage(const char *unit)
{
    return unit && (unit[0] == '%' || pmk_starts_with(unit, "percent"));
}

const char *pmk_modern_name(struct pmk_arena *arena, const char *name)
{
    static const char suffix[] = "_percent";
    if (pmk_starts_with(name, "tma_") && pmk_ends_with(name, suffix))
        return pmk_substring(arena, name, strlen(name) - strlen(suffix));
    return name;
}

pmk_strings pmk_profiles_at_level(const struct pmk_profiles *profiles, int level)
{
    pmk_strings names = {};
    PMK_EACH (ranked, profiles->records)
        if (level_after(pmk_attribute(ranked->record->attributes, "TopdownLevel"), "") == level)
            PMK_EACH (name, ranked->globs)
                pmk_add_once(profiles->resolver->arena, &names, *name);
    return names;
}

static void find_records(struct pmk_profiles *profiles, const struct pmk_metric_def *def)
{
    profiles->matching.count = 0;
    if (def->origin == &pmk_command_line)
        return;
    const char *name = pmk_modern_name(profiles->resolver->arena, def->name);
    PMK_EACH (ranked, profiles->records)
        if (pmk_name_matches(ranked->globs, name))
            *pmk_push(profiles->resolver->arena, &profiles->matching) = ranked->record;
}

static const char *trait(const struct pmk_profiles *profiles, const struct pmk_metric_def *def,
                         const char *key)
{
    const char *value = pmk_attribute(def->extra, key);
    for (size_t i = 0; !value && i < profiles->matching.count; i++)
        value = pmk_attribute(profiles->matching.items[i]->attributes, key);
    return value;
}

const char *pmk_profiles_trait(struct pmk_profiles *profiles, const struct pmk_metric_def *def,
                               const char *key)
{
    find_records(profiles, def);
    return trait(profiles, def, key);
}

static int level_in(const struct pmk_metric *metric, const char *group)
{
    for (size_t form = 0; form < PMK_TOPDOWN_FORMS; form++) {
        int level = level_after(group, pmk_topdown_prefix(form));
        /* The groups of 2022 also hold figures that are no part of the tree, such as IPC. */
        if (level && (form != PMK_OLDEST_FORM || pmk_is_percentage(metric->unit)))
            return level;
    }
    return 0;
}

static const char *parent_in(struct pmk_resolver *resolver, const char *group)
{
    const char *name = nullptr;
    if (pmk_starts_with(group, "m_"))
        name = group + strlen("m_");
    else if (pmk_ends_with(group, "_group"))
        name = pmk_substring(resolver->arena, group, strlen(group) - strlen("_group"));
    pmk_metric_defs defs =
        name ? pmk_definitions_metrics(resolver->definitions, name) : (pmk_metric_defs){};
    return defs.count ? defs.items[0]->name : nullptr;
}

const char *pmk_topdown_prefix(size_t form)
{
    static const char prefixes[PMK_TOPDOWN_FORMS][10] = {"TopdownL", "Topdown_L", "PipelineL",
                                                         "TmaL"};
    return prefixes[form];
}

static void place_in_tree(const struct pmk_profiles *profiles, struct pmk_metric *metric)
{
    metric->level = level_after(trait(profiles, metric->def, "TopdownLevel"), "");
    pmk_strings groups = pmk_split(profiles->resolver->arena, metric->def->groups, ";");
    for (size_t i = 0; !metric->level && i < groups.count; i++)
        metric->level = level_in(metric, groups.items[i]);
    if (metric->level < 2)
        return;
    metric->parent = trait(profiles, metric->def, "Parent");
    for (size_t i = 0; !metric->parent && i < groups.count; i++)
        metric->parent = parent_in(profiles->resolver, groups.items[i]);
}

static double number_or(const char *text, double otherwise)
{
    const char *end = text;
    double number = text ? pmk_read_double(text, &end) : NAN;
    return end == text || isnan(number) ? otherwise : number;
}

static void set_range(const struct pmk_profiles *profiles, struct pmk_metric *metric)
{
    const struct pmk_metric_def *def = metric->def;
    bool is_users = !def->origin || def->origin->layer == PMK_LAYER_USER;
    bool is_share = metric->level && pmk_is_percentage(metric->unit);
    /* Vendors' metrics are counts, rates and shares, none of which can be negative. */
    metric->least = number_or(trait(profiles, def, "Least"), is_users && !is_share ? -INFINITY : 0);
    metric->most = number_or(trait(profiles, def, "Most"), is_share ? 100 : INFINITY);
    if (trait(profiles, def, "MostUnscaled"))
        metric->most = number_or(trait(profiles, def, "MostUnscaled"), INFINITY) * metric->scale;
}

static bool counts_apart(struct pmk_machine *machine, const char *constraint)
{
    if (pmk_equal(constraint, "NO_GROUP_EVENTS_NMI") || pmk_equal(constraint, "NO_NMI_WATCHDOG"))
        return pmk_machine_watchdog_is_on(machine);
    if (pmk_equal(constraint, "NO_GROUP_EVENTS_SMT"))
        return pmk_machine_smt_is_on(machine);
    return pmk_equal(constraint, "NO_GROUP_EVENTS");
}

void pmk_profiles_describe(struct pmk_profiles *profiles, struct pmk_metric *metric)
{
    const struct pmk_metric_def *def = metric->def;
    find_records(profiles, def);
    metric->unit = def->unit ? def->unit : "";
    metric->scale = def->scale != 0 ? def->scale : 1;
    metric->apart =
        counts_apart(profiles->resolver->machine, trait(profiles, def, "MetricConstraint"));
    metric->domain = trait(profiles, def, "CountDomain");
    metric->may_overcount = trait(profiles, def, "MayOvercount");
    metric->is_work = trait(profiles, def, "IsWork");
    metric->of_parent = trait(profiles, def, "ShareOfParent");
    place_in_tree(profiles, metric);
    set_range(profiles, metric);
}
