/* From the options to a target and a query. */
#include "base/strings.h"
#include "cli/measure.h"
#include "count/cgroup.h"

#include <linux/perf_event.h>

static size_t count_requests(const struct pmk_measure *measure, unsigned kind)
{
    size_t count = 0;
    PMK_EACH (request, measure->what.requests)
        count += request->kind == kind;
    return count;
}

/* A -G with no -e before it has nothing to pair with, and means --for-each-cgroup. */
static const char *unpaired_cgroups(const struct pmk_measure *measure)
{
    PMK_EACH (request, measure->what.requests) {
        if (request->kind == PMK_ASK_EVENTS)
            break;
        if (request->kind == PMK_ASK_CGROUPS && count_requests(measure, PMK_ASK_CGROUPS) == 1)
            return request->text;
    }
    return nullptr;
}

static bool settle_cgroups(struct pmk_measure *measure, struct pmk_error *error)
{
    struct pmk_target *target = &measure->set.count.target;
    const char *each = measure->where.each_cgroup;
    bool paired = count_requests(measure, PMK_ASK_CGROUPS);
    if (each && paired)
        return pmk_fail(error, EINVAL, "-G and --for-each-cgroup exclude each other");
    if ((each || paired) && target->kind != PMK_TARGET_CPUS)
        return pmk_fail(error, EINVAL,
                        "cgroups are counted on CPUs: give -a or -C, and none of "
                        "-p, -t and --per-thread");
    each = each ? each : unpaired_cgroups(measure);
    return !each || pmk_cgroups_match(measure->cli->arena, each, &target->cgroups, error);
}

static bool settle_target(struct pmk_measure *measure, struct pmk_query *query,
                          struct pmk_error *error)
{
    struct pmk_target *target = &measure->set.count.target;
    const struct pmk_where_options *where = &measure->where;
    bool has_ids = target->processes.count || target->threads.count;
    bool on_cpus = where->all_cpus || where->cpus ||
                   (!measure->command && !has_ids && !measure->set.plan.passes);
    target->per_thread = measure->set.aggregation.level == PMK_LEVEL_THREAD;
    if (has_ids && on_cpus)
        pmk_add_once(query->resolver.arena, &query->resolver.notes,
                     "Only the tasks of -p and -t were counted: they override -a and -C.");
    if (has_ids || (on_cpus && target->per_thread))
        target->kind = PMK_TARGET_ATTACHED;
    else
        target->kind = on_cpus ? PMK_TARGET_CPUS : PMK_TARGET_COMMAND;
    if (where->cpus && !has_ids) {
        if (target->per_thread)
            return pmk_fail(error, EINVAL, "-C and --per-thread exclude each other");
        if (!pmk_cpus_parse(measure->cli->arena, where->cpus, &target->cpus, error))
            return pmk_fail_at(error, "--cpu");
        if (!target->cpus.count)
            return pmk_fail(error, EINVAL, "--cpu: the list is empty");
    }
    measure->set.plan.can_rerun = measure->command && target->kind != PMK_TARGET_ATTACHED &&
                                  !target->per_thread && !measure->when.interval &&
                                  !measure->when.control;
    return settle_cgroups(measure, error);
}

static bool counts_tasks(const struct pmk_query *query)
{
    PMK_EACH (event, query->events)
        PMK_EACH (encoding, event->encodings)
            if (encoding->pmu->kind != PMK_PMU_UNCORE)
                return true;
    return false;
}

static bool settle_aggregation(struct pmk_measure *measure, const struct pmk_query *query,
                               struct pmk_error *error)
{
    struct pmk_aggregation *aggregation = &measure->set.aggregation;
    bool has_places = measure->set.count.target.kind == PMK_TARGET_CPUS || !counts_tasks(query);
    if (aggregation->split_pmus && aggregation->level == PMK_LEVEL_MACHINE && has_places)
        aggregation->level = PMK_LEVEL_CPU;
    if (!has_places && aggregation->level != PMK_LEVEL_MACHINE &&
        aggregation->level != PMK_LEVEL_THREAD)
        return pmk_fail(error, EINVAL,
                        "a task's counts cannot be split by where it ran: give -a "
                        "or -C to count CPUs, or use --per-thread");
    return true;
}

/* The events of -e that a later --filter or -G applies to. */
struct recent {
    pmk_indices last, unpaired;
};

static bool add_events(struct pmk_query *query, const char *list, struct recent *recent,
                       struct pmk_error *error)
{
    size_t first = query->events.count;
    if (!pmk_query_add_events(query, list, error))
        return false;
    recent->last.count = 0;
    for (size_t i = first; i < query->events.count; i++)
        if (query->events.items[i].shown)
            *pmk_push(query->resolver.arena, &recent->last) =
                *pmk_push(query->resolver.arena, &recent->unpaired) = i;
    return true;
}

static bool add_filter(struct pmk_query *query, const char *filter, pmk_indices events,
                       struct pmk_error *error)
{
    bool taken = false;
    PMK_EACH (index, events) {
        struct pmk_event *event = &query->events.items[*index];
        if (!event->encodings.count || event->encodings.items->type != PERF_TYPE_TRACEPOINT)
            continue;
        event->filter =
            event->filter ? pmk_format(query->resolver.arena, "(%s) && (%s)", event->filter, filter)
                          : filter;
        taken = true;
    }
    return taken || pmk_fail(error, EINVAL, "--filter must follow an -e with a tracepoint");
}

/* One name serves every event. An empty one leaves its event outside any cgroup. */
static bool pair_cgroups(struct pmk_query *query, const char *list, pmk_indices *events,
                         struct pmk_error *error)
{
    if (!events->count)
        return pmk_fail(error, EINVAL, "-G %s must follow the -e that it applies to", list);
    char *rest = pmk_string(query->resolver.arena, list);
    const char *name = rest;
    bool one_for_all = !strchr(list, ',');
    const struct pmk_event *previous = nullptr;
    PMK_EACH (index, *events) {
        struct pmk_event *event = &query->events.items[*index];
        bool on_another_kind_of_core =
            previous && pmk_equal(previous->base, event->base) && previous->encodings.count &&
            event->encodings.count && previous->encodings.items->pmu != event->encodings.items->pmu;
        if (!one_for_all && !on_another_kind_of_core)
            name = strsep(&rest, ",");
        event->cgroup = name && *name ? name : nullptr;
        if (previous && event->braces && previous->braces == event->braces &&
            !pmk_equal(previous->cgroup, event->cgroup))
            return pmk_fail(error, EINVAL,
                            "-G %s: %s and %s are in one group, so they need the "
                            "same cgroup",
                            list, previous->name, event->name);
        previous = event;
    }
    events->count = 0;
    if (!one_for_all && rest && rest[strspn(rest, ",")])
        return pmk_fail(error, EINVAL,
                        "-G %s names more cgroups than there are events before it; "
                        "--for-each-cgroup counts every event in each",
                        list);
    return true;
}

static bool add_request(const struct pmk_measure *measure, struct pmk_query *query,
                        const struct pmk_request *request, struct recent *recent,
                        struct pmk_error *error)
{
    switch (request->kind) {
    case PMK_ASK_EVENTS:
        return add_events(query, request->text, recent, error);
    case PMK_ASK_FILTER:
        return add_filter(query, request->text, recent->last, error);
    case PMK_ASK_CGROUPS:
        return unpaired_cgroups(measure) ||
               pair_cgroups(query, request->text, &recent->unpaired, error);
    case PMK_ASK_METRICS:
        return pmk_query_add_metrics(query, request->text, error);
    case PMK_ASK_DEFINE:
        break;
    }
    return pmk_query_define(query, request->text, error);
}

/* Events go first, so that a metric never shares one that later gets a filter or a cgroup. */
static bool add_requests(struct pmk_measure *measure, struct pmk_query *query,
                         struct pmk_error *error)
{
    struct recent recent = {};
    for (int metrics = 0; metrics <= 1; metrics++)
        PMK_EACH (request, measure->what.requests)
            if ((request->kind == PMK_ASK_METRICS || request->kind == PMK_ASK_DEFINE) == metrics &&
                !add_request(measure, query, request, &recent, error))
                return false;
    struct pmk_view *view = measure->view;
    if (view->ask && !view->ask(view, measure, query, error))
        return false;
    if (measure->what.nothing)
        return true;
    if (!view->ask && !query->events.count && !query->metrics.count &&
        !pmk_query_add_defaults(query, error))
        return false;
    return !measure->what.detail || pmk_query_add_details(query, measure->what.detail, error);
}

static bool blame_usage(struct pmk_measure *measure)
{
    if (!measure->cli->status)
        measure->cli->status = PMK_EXIT_USAGE;
    return false;
}

bool pmk_measure_ask(struct pmk_measure *measure, struct pmk_query *query, struct pmk_error *error)
{
    return add_requests(measure, query, error) || blame_usage(measure);
}

bool pmk_measure_query(struct pmk_measure *measure, struct pmk_query **made,
                       struct pmk_error *error)
{
    struct pmk_resolver *resolver = &measure->resolver;
    if (!resolver->definitions &&
        !pmk_knowledge_load(measure->cli, &measure->knowledge, resolver, error))
        return false;
    struct pmk_query *query = *made = pmk_new(resolver->arena, struct pmk_query);
    *query = (struct pmk_query){
        .resolver = *resolver,
        .merge_hybrid = measure->set.aggregation.merge_hybrid,
        .thresholds = !measure->what.no_thresholds,
        .all_user = measure->what.all_user,
        .all_kernel = measure->what.all_kernel,
    };
    query->resolver.notes = (pmk_strings){};
    PMK_EACH (note, resolver->notes)
        *pmk_push(resolver->arena, &query->resolver.notes) = *note;
    if (measure->what.only_pmu)
        query->resolver.only_pmu = measure->what.only_pmu;
    if (!settle_target(measure, query, error))
        return blame_usage(measure);
    pmk_query_aim(query, &measure->set.count.target);
    return (add_requests(measure, query, error) && settle_aggregation(measure, query, error)) ||
           blame_usage(measure);
}
