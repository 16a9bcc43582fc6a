/* The events and literals of a formula. */
#include "base/strings.h"
#include "metric/binder.h"
#include "metric/query_cache.h"

#include <errno.h>

static struct pmk_node *lacking(struct pmk_binder *binder, const char *name, const char *why)
{
    const char *reason = pmk_format(binder->graph.arena, "needs %s: %s", name, why);
    return pmk_node_gap(&binder->graph, (struct pmk_gap){reason}, 0);
}

static bool is_on_core(const struct pmk_event *event)
{
    return event->encodings.count && event->encodings.items[0].pmu &&
           event->encodings.items[0].pmu->kind == PMK_PMU_CORE;
}

static uint8_t dependence_of(const struct pmk_binder *binder, const char *name, pmk_events events)
{
    if (events.items[0].clock)
        return PMK_ON_COUNTS;
    if (!is_on_core(&events.items[0]))
        return PMK_ON_COUNTS | PMK_ON_FIXED_PMU;
    if (events.count >= binder->kinds.count)
        return PMK_ON_COUNTS | PMK_ON_EVERY_KIND;
    bool names_its_pmu = pmk_starts_with(name, events.items[0].encodings.items[0].pmu->name);
    return PMK_ON_COUNTS | (names_its_pmu ? PMK_ON_FIXED_PMU : PMK_ON_KIND);
}

static struct pmk_node *count_of(struct pmk_binder *binder, const char *name, pmk_events events,
                                 const struct pmk_event *event)
{
    if (event->unavailable)
        return lacking(binder, name, event->unavailable);
    struct pmk_node *node =
        pmk_node_leaf(&binder->graph, PMK_NAME, events.count > 1 ? event->name : name,
                      dependence_of(binder, name, events));
    node->event = event;
    return node;
}

static struct pmk_node *sum_of(struct pmk_binder *binder, const char *name, pmk_events events)
{
    struct pmk_node *sum = count_of(binder, name, events, &events.items[0]);
    for (size_t i = 1; i < events.count; i++)
        sum = pmk_node_join(&binder->graph, PMK_ADD, sum,
                            count_of(binder, name, events, &events.items[i]), nullptr);
    return sum;
}

/* EVENT:R is a latency that only sampling can measure. Vendors publish typical values. */
static struct pmk_node *published_latency(struct pmk_binder *binder, const char *name,
                                          struct pmk_setting setting)
{
    struct pmk_arena *arena = binder->graph.arena;
    size_t length = strlen(name) - (pmk_ends_with(name, ":R") ? 2 : 1);
    struct pmk_node *counted = pmk_bind_event(binder, pmk_substring(arena, name, length), setting);
    if (counted->gap)
        return counted;
    const struct pmk_event_def *def = counted->event ? counted->event->def : nullptr;
    const char *mean = def ? pmk_attribute(def->extra, "RetirementLatencyMean") : nullptr;
    if (!mean) {
        const char *reason =
            pmk_format(arena,
                       "needs %s: a retirement latency takes sampling, and the catalog has no "
                       "published value; 'pmukit catalog update' may bring one",
                       name);
        return pmk_node_gap(&binder->graph, (struct pmk_gap){reason, .is_latency = true}, 0);
    }
    const char *end;
    return pmk_node_remark(
        &binder->graph, pmk_node_number(&binder->graph, pmk_read_double(mean, &end)),
        (struct pmk_remark){"uses the vendor's published retirement latencies, not measured ones"});
}

static const char *with_instance(struct pmk_arena *arena, const char *name, int instance)
{
    struct pmk_text text = {arena};
    for (; *name; name++)
        if (*name == '?')
            pmk_text_add_unsigned(&text, (uint64_t)instance);
        else
            pmk_text_add_char(&text, *name);
    return pmk_text_string(&text);
}

/* The query's own events of this name: from name=, or from a recording. */
static pmk_events counted_as(const struct pmk_query *query, const char *name)
{
    pmk_events found = {};
    PMK_EACH (event, query->events)
        if (!found.count && pmk_equal_any_case(event->name, name))
            *pmk_push(query->resolver.arena, &found) = *event;
    return found;
}

static struct pmk_node *resolve_event(struct pmk_binder *binder, const char *name,
                                      struct pmk_setting setting)
{
    struct pmk_query *query = binder->query;
    struct pmk_arena *arena = binder->graph.arena;
    if (pmk_ends_with(name, ":R") || pmk_ends_with(name, "/R"))
        return published_latency(binder, name, setting);
    if (strchr(name, '?')) {
        if (!setting.instance)
            return pmk_node_gap(
                &binder->graph,
                (struct pmk_gap){pmk_format(arena, "needs %s, which this machine lacks", name),
                                 name},
                PMK_ON_INSTANCE);
        name = with_instance(arena, name, setting.instance - 1);
    }
    pmk_events events = {};
    const char *text = pmk_equal_any_case(name, "TSC") ? "msr/tsc/" : name;
    if (pmk_events_try(&query->resolver, text, setting.kind, &events, &binder->error))
        PMK_EACH (event, events)
            pmk_query_restrict(query, event);
    else
        events = counted_as(query, name);
    if (events.count)
        return sum_of(binder, name, events);
    const char *reason = binder->error.code == ENOENT && !strchr(text, '/')
                             ? pmk_format(arena, "needs %s, which %s lacks", name,
                                          setting.kind ? setting.kind : "this machine")
                             : pmk_format(arena, "needs %s: %s", name, binder->error.message);
    return pmk_node_gap(&binder->graph, (struct pmk_gap){reason, text}, 0);
}

struct pmk_node *pmk_bind_event(struct pmk_binder *binder, const char *name,
                                struct pmk_setting setting)
{
    setting.defines = 0;
    struct pmk_node *node = pmk_binder_entry(binder, &binder->events, name, setting)->pointer;
    if (node)
        return node;
    binder->error.code = ENOENT;
    node = resolve_event(binder, name, setting);
    pmk_binder_entry(binder, &binder->events, name, setting)->pointer = node;
    return node;
}

struct pmk_extent pmk_machine_extent(struct pmk_machine *machine)
{
    return (struct pmk_extent){
        .packages = (double)pmk_machine_domains(machine, PMK_LEVEL_SOCKET, 0).count,
        .dies = (double)pmk_machine_domains(machine, PMK_LEVEL_DIE, 0).count,
        .cores = (double)pmk_machine_domains(machine, PMK_LEVEL_CORE, 0).count,
        .cpus = (double)pmk_machine_online(machine).count};
}

static double slots_a_cycle(struct pmk_machine *machine)
{
    pmk_pmus cores = pmk_machine_core_pmus(machine);
    uint64_t slots;
    if (cores.count && pmk_parse_unsigned(pmk_pmu_read(cores.items[0], "caps/slots"), &slots))
        return (double)slots;
    return 0;
}

static struct pmk_node *unless_zero(struct pmk_binder *binder, double number, const char *literal,
                                    const char *why)
{
    return number != 0 ? pmk_node_number(&binder->graph, number) : lacking(binder, literal, why);
}

static struct pmk_node *resolve_literal(struct pmk_binder *binder, const char *name)
{
    const struct pmk_query *query = binder->query;
    struct pmk_machine *machine = query->resolver.machine;
    struct pmk_graph *graph = &binder->graph;
    if (pmk_extent_member(name) >= 0)
        return pmk_node_leaf(graph, PMK_LITERAL, name, PMK_ON_EXTENT);
    if (pmk_equal_any_case(name, "smt_on"))
        return pmk_node_number(graph, pmk_machine_smt_is_on(machine));
    if (pmk_equal_any_case(name, "core_wide"))
        return pmk_node_number(graph, query->core_wide);
    if (pmk_equal_any_case(name, "target_cpu"))
        return pmk_node_number(graph, query->on_cpus);
    if (pmk_equal_any_case(name, "has_pmem"))
        return pmk_node_number(graph, pmk_machine_has(machine, "/sys/firmware/acpi/tables/NFIT"));
    if (pmk_equal_any_case(name, "num_cpus")) {
        pmk_cpus present = pmk_machine_present(machine);
        return pmk_node_number(graph, present.count ? present.items[present.count - 1] + 1 : 0);
    }
    if (pmk_equal_any_case(name, "system_tsc_freq"))
        return unless_zero(binder, pmk_machine_tsc_hertz(machine), "#SYSTEM_TSC_FREQ",
                           "this CPU does not give the frequency of its time-stamp counter");
    if (pmk_equal_any_case(name, "slots"))
        return unless_zero(binder, slots_a_cycle(machine), "#slots",
                           "the core PMU does not give its slots a cycle in caps/slots");
    return nullptr;
}

struct pmk_node *pmk_bind_literal(struct pmk_binder *binder, const char *name)
{
    struct pmk_map_entry *entry = pmk_map_put(&binder->literals, name, strlen(name), nullptr);
    if (!entry->pointer)
        entry->pointer = resolve_literal(binder, name);
    return entry->pointer;
}
