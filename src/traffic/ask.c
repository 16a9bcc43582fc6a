/* Turns cells into the query's metrics. */
#include "base/strings.h"
#include "metric/formula.h"
#include "plan/bank.h"
#include "traffic/cells.h"

static const struct pmk_origin origin = {PMK_LAYER_BUILT_IN, "pmukit traffic", "traffic"};

struct asker {
    struct pmk_query *query;
    struct pmk_resolver *resolver;
    struct pmk_arena *arena;
};

static void add_formula(const struct asker *asker, const struct pmk_route *route,
                        const struct pmk_traffic_port *port, const char *formula,
                        struct pmk_text *text)
{
    pmk_text_add_char(text, '(');
    const char *rest = formula;
    for (const char *terms; (terms = pmk_route_next_event(asker->arena, &rest)); formula = rest) {
        pmk_text_add_bytes(text, formula, strcspn(formula, "["));
        pmk_text_add_formula_name(text, pmk_traffic_event(asker->resolver, route, port, terms));
    }
    pmk_text_printf(text, "%s)", rest);
}

static const char *name_of(const struct asker *asker, const struct pmk_traffic_cell *cell,
                           const char *figure)
{
    struct pmk_text name = {asker->arena};
    pmk_text_add(&name, cell->route->name);
    if (cell->port.pmu && cell->port.field)
        pmk_text_printf(&name, "_%s", cell->port.pmu->name);
    if (cell->port.label)
        pmk_text_printf(&name, "_%s", cell->port.label);
    pmk_text_printf(&name, "_%s", figure);
    return pmk_text_string(&name);
}

static bool add_metric(const struct asker *asker, struct pmk_metric_def def, const char *caveat,
                       size_t *place, struct pmk_error *error)
{
    def.scale = 1;
    def.origin = &origin;
    if (caveat)
        def.extra =
            (pmk_attributes){pmk_copy(asker->arena, &(struct pmk_attribute){"Caveat", caveat},
                                      sizeof *def.extra.items),
                             1};
    *place = asker->query->metrics.count + 1;
    return pmk_query_add_metric(asker->query, pmk_copy(asker->arena, &def, sizeof def), error);
}

static bool add_flow(const struct asker *asker, struct pmk_traffic_cell *cell,
                     enum pmk_direction direction, struct pmk_error *error)
{
    struct pmk_arena *arena = asker->arena;
    const struct pmk_route *route = cell->route;
    if (!route->parts[direction].count)
        return true;
    struct pmk_text sum = {arena};
    pmk_strings caveats = {};
    if (route->caveats[direction])
        pmk_add_once(arena, &caveats, route->caveats[direction]);
    PMK_EACH (part, route->parts[direction]) {
        pmk_text_add(&sum, sum.length ? " + " : "");
        add_formula(asker, *part, &cell->port, (*part)->formulas[direction], &sum);
        if ((*part)->caveats[direction])
            pmk_add_once(arena, &caveats, (*part)->caveats[direction]);
    }
    const char *name = name_of(asker, cell, pmk_direction_name(direction));
    const char *unit = route->counts ?: "B";
    const char *caveat = caveats.count ? pmk_join(arena, caveats, "; ") : nullptr;
    struct pmk_metric_def amount = {pmk_format(arena, "%s_%s", name, route->counts ?: "bytes"),
                                    .formula = pmk_text_string(&sum), .unit = unit};
    struct pmk_metric_def rate = {
        name, .formula = pmk_format(arena, "(%s) / duration_time", amount.formula),
        .unit = pmk_format(arena, "%s/s", unit)};
    return add_metric(asker, rate, caveat, &cell->rate[direction], error) &&
           add_metric(asker, amount, caveat, &cell->amount[direction], error);
}

/* In cycles of the route's clock, and then in nanoseconds. */
static const char *latency_of(const struct asker *asker, const struct pmk_route *route)
{
    return pmk_format(asker->arena, "(%s) / [%s] * seconds_counted([%s]) * 1e9", route->latency,
                      route->clock, route->clock);
}

static const struct pmk_encoding *encoding_on(const struct pmk_event *event,
                                              const struct pmk_pmu *pmu)
{
    PMK_EACH (encoding, event->encodings)
        if (encoding->pmu == pmu)
            return encoding;
    return nullptr;
}

static bool is_among(pmk_events events, size_t count, const struct pmk_encoding *encoding)
{
    for (size_t i = 0; i < count; i++) {
        const struct pmk_encoding *other = encoding_on(&events.items[i], encoding->pmu);
        if (other && memcmp(other->config, encoding->config, sizeof other->config) == 0)
            return true;
    }
    return false;
}

/* Whether the events of a latency fit on their PMU beside all that the query has so far. */
static bool has_room(const struct asker *asker, const struct pmk_traffic_cell *cell)
{
    struct pmk_error ignored; /* a fault is reported when the query is planned */
    pmk_events events = {};
    const char *rest = latency_of(asker, cell->route);
    for (const char *terms; (terms = pmk_route_next_event(asker->arena, &rest));)
        if (!pmk_events_try(asker->resolver,
                            pmk_traffic_event(asker->resolver, cell->route, &cell->port, terms),
                            nullptr, &events, &ignored))
            return false;
    struct pmk_bank bank;
    if (!events.count || !events.items[0].encodings.count ||
        !pmk_bank_load(asker->resolver, events.items[0].encodings.items, (pmk_capacities){}, &bank,
                       &ignored))
        return false;
    PMK_EACH (event, asker->query->events)
        if (encoding_on(event, bank.pmu))
            *pmk_push(asker->arena, &events) = *event;
    struct pmk_load load = bank.taken;
    for (size_t i = 0; i < events.count; i++) {
        const struct pmk_encoding *encoding = encoding_on(&events.items[i], bank.pmu);
        if (!encoding || is_among(events, i, encoding))
            continue;
        struct pmk_needs needs = pmk_bank_needs(&bank, encoding, events.items[i].def);
        if (pmk_load_add(&load, &needs.demand) != PMK_FITS)
            return false;
    }
    return true;
}

static bool add_latency(const struct asker *asker, struct pmk_traffic_cell *cell, bool anyway,
                        struct pmk_error *error)
{
    const struct pmk_route *route = cell->route;
    if (!route->latency || (!anyway && !has_room(asker, cell)))
        return true;
    struct pmk_text formula = {asker->arena};
    add_formula(asker, route, &cell->port, latency_of(asker, route), &formula);
    struct pmk_metric_def def = {name_of(asker, cell, "read_latency"),
                                 .formula = pmk_text_string(&formula), .unit = "ns"};
    return add_metric(asker, def, route->latency_caveat, &cell->latency, error);
}

static void note_offline_sockets(const struct asker *asker, const struct pmk_route *route)
{
    pmk_pmus pmus = pmk_machine_match_pmus(asker->resolver->machine, route->pmu);
    PMK_EACH (pmu, pmus)
        if ((*pmu)->kind == PMK_PMU_UNCORE && !(*pmu)->cpus.count)
            pmk_add_once(asker->arena, &asker->resolver->notes,
                         "a socket whose CPUs are all offline cannot be counted, and has no map");
}

bool pmk_traffic_ask(struct pmk_query *query, const struct pmk_traffic_options *options,
                     struct pmk_traffic **traffic, struct pmk_error *error)
{
    struct asker asker = {query, &query->resolver, query->resolver.arena};
    struct pmk_traffic *made = pmk_new(asker.arena, struct pmk_traffic);
    made->machine = query->resolver.machine;
    made->first_metric = query->metrics.count;
    if (!pmk_system_load(asker.resolver, options->system, &made->system, error) ||
        !pmk_traffic_choose_cells(asker.resolver, options, made, error) ||
        !pmk_traffic_set_peaks(asker.arena, options->peaks, made, error))
        return false;
    PMK_EACH (cell, made->cells)
        if (!add_flow(&asker, cell, PMK_READ, error) || !add_flow(&asker, cell, PMK_WRITE, error))
            return pmk_fail_at(error, "the route '%s'", cell->route->name);
    PMK_EACH (cell, made->cells)
        if (!add_latency(&asker, cell, options->all_latencies, error))
            return pmk_fail_at(error, "the route '%s'", cell->route->name);
    note_offline_sockets(&asker, made->cells.items[0].route);
    made->metrics = query->metrics.count - made->first_metric;
    *traffic = made;
    return true;
}
