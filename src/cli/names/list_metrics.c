#include "base/map.h"
#include "base/strings.h"
#include "cli/names/listing.h"
#include "event/inventory.h"

struct member {
    const char *group; /* "" for a metric that is in none */
    size_t card;
};
typedef PMK_LIST(struct member) members;
typedef PMK_LIST(struct pmk_card) cards;

static int compare_members(const void *left, const void *right)
{
    const struct member *a = left, *b = right;
    return (!*a->group - !*b->group)
               ?: strcasecmp(a->group, b->group) ?: (a->card > b->card) - (a->card < b->card);
}

static bool counts_on(const struct pmk_query *query, const struct pmk_metric *metric,
                      const char *unit)
{
    PMK_EACH (input, metric->inputs)
        PMK_EACH (encoding, query->events.items[*input].encodings)
            if (pmk_pmu_name_matches(encoding->pmu->name, unit))
                return true;
    return false;
}

/* Without a core PMU nearly every metric is unavailable, and would bury the few that work. */
static bool lists_only_usable(const struct pmk_list_job *job)
{
    return !job->selection.globs.count &&
           !pmk_machine_core_pmus(job->describer.query.resolver.machine).count;
}

/* Binding every metric takes longer than all the rest of a plain list. */
static bool needs_binding(const struct pmk_list_job *job)
{
    return pmk_list_has_details(job) || job->unit || job->selection.globs.count ||
           lists_only_usable(job);
}

/* A definition makes a card for each kind of core that it is for. */
static bool add_cards(struct pmk_list_job *job, const struct pmk_metric_def *def, cards *all,
                      struct pmk_error *error)
{
    struct pmk_query *query = &job->describer.query;
    struct pmk_arena *arena = query->resolver.arena;
    struct pmk_card card = {.name = def->name,
                            .kind = "metric",
                            .pmu = def->pmu,
                            .groups = def->groups,
                            .unconfirmed = pmk_attribute(def->extra, "Unconfirmed")};
    if (!pmk_card_describe(&job->describer, def->description, &card, error))
        return false;
    if (!needs_binding(job)) {
        *pmk_push(arena, all) = card;
        return true;
    }
    size_t first = query->metrics.count;
    if (!pmk_query_add_metric(query, def, error))
        return false;
    for (size_t i = first; i < query->metrics.count; i++) {
        const struct pmk_metric *metric = &query->metrics.items[i];
        if (job->unit && !counts_on(query, metric, job->unit))
            continue;
        if (metric->unavailable && lists_only_usable(job))
            continue;
        card.name = metric->name;
        pmk_card_add_metric(query, metric, &card);
        *pmk_push(arena, all) = card;
    }
    return true;
}

static bool is_for_this_machine(struct pmk_resolver *resolver, const struct pmk_metric_def *def)
{
    if (!def->pmu || !pmk_starts_with(def->pmu, "cpu_") ||
        pmk_machine_core_pmus(resolver->machine).count < 2)
        return true;
    const struct pmk_pmu *pmu = pmk_machine_pmu(resolver->machine, def->pmu);
    return pmu && pmk_resolver_allows(resolver, pmu);
}

static bool gather(struct pmk_list_job *job, cards *all, members *chosen, struct pmk_error *error)
{
    struct pmk_resolver *resolver = &job->describer.query.resolver;
    const struct pmk_selection *selection = &job->selection;
    pmk_metric_defs defs = pmk_definitions_metrics(resolver->definitions, nullptr);
    PMK_EACH (each, defs) {
        const struct pmk_metric_def *def = *each;
        if ((pmk_attribute(def->extra, "Deprecated") && !job->deprecated) ||
            !is_for_this_machine(resolver, def))
            continue;
        bool whole = selection->whole_kinds & (PMK_LISTED_METRIC | PMK_LISTED_GROUP) ||
                     pmk_selection_matches(selection, def->name);
        pmk_strings groups = pmk_split(resolver->arena, def->groups, ";"), wanted = {};
        PMK_EACH (group, groups)
            if (whole || pmk_selection_matches(selection, *group))
                *pmk_push(resolver->arena, &wanted) = *group;
        if (whole && !groups.count)
            *pmk_push(resolver->arena, &wanted) = "";
        size_t first = all->count;
        if (wanted.count && !add_cards(job, def, all, error))
            return false;
        for (size_t card = first; card < all->count; card++)
            PMK_EACH (group, wanted)
                *pmk_push(resolver->arena, chosen) = (struct member){*group, card};
    }
    pmk_sort(*chosen, compare_members);
    return pmk_definitions_sound(resolver->definitions, error);
}

static bool add_groups(struct pmk_list_job *job, cards all, members chosen, bool with_members,
                       struct pmk_error *error)
{
    pmk_lister_add_heading(&job->lister, "Metric Groups");
    const char *last = nullptr;
    PMK_EACH (member, chosen) {
        struct pmk_card group = {.name = *member->group ? member->group : "No_group",
                                 .kind = "group"};
        if (!pmk_equal_any_case(member->group, last) && (*member->group || with_members)) {
            if (!pmk_card_describe_group(&job->describer, &group, error))
                return false;
            pmk_lister_add_group(&job->lister, &group, with_members);
        }
        last = member->group;
        if (with_members) {
            struct pmk_card card = all.items[member->card];
            card.groups = group.name;
            pmk_lister_add_metric(&job->lister, &card);
        }
        if (!pmk_list_flush(job, error))
            return false;
    }
    return true;
}

bool pmk_list_metrics(struct pmk_list_job *job, struct pmk_error *error)
{
    unsigned kinds = pmk_selection_kinds(&job->selection);
    cards all = {};
    members chosen = {};
    if (kinds & (PMK_LISTED_METRIC | PMK_LISTED_GROUP) && !gather(job, &all, &chosen, error))
        return false;
    if (!chosen.count)
        return true;
    /* perf's layouts repeat a metric under each of its groups; the others name it once. */
    enum pmk_list_layout layout = job->lister.layout;
    bool nested = kinds & PMK_LISTED_METRIC && kinds & PMK_LISTED_GROUP &&
                  (layout == PMK_LIST_TEXT || layout == PMK_LIST_PERF_JSON);
    if (kinds & PMK_LISTED_GROUP && !add_groups(job, all, chosen, nested, error))
        return false;
    if (nested || !(kinds & PMK_LISTED_METRIC))
        return true;
    pmk_lister_add_heading(&job->lister, "Metrics");
    PMK_EACH (card, all)
        pmk_lister_add_metric(&job->lister, card);
    return true;
}
