/* Sorts the rows of a result into the cells of each socket. */
#include "base/strings.h"
#include "traffic/traffic.h"

struct mapper {
    struct pmk_arena *arena;
    const struct pmk_traffic *traffic;
    const struct pmk_result *result;
    PMK_LIST(const struct pmk_row *) *rows; /* for each of the traffic's metrics */
};

/* Among the traffic's own metrics; out of their range if the row is of none. */
static size_t metric_of(const struct pmk_traffic *traffic, const struct pmk_result *result,
                        const struct pmk_row *row)
{
    return row->metric
               ? (size_t)(row->metric - result->query->metrics.items) - traffic->first_metric
               : SIZE_MAX;
}

bool pmk_traffic_owns(const struct pmk_traffic *traffic, const struct pmk_result *result,
                      const struct pmk_row *row)
{
    return metric_of(traffic, result, row) < traffic->metrics;
}

/* What is unavailable on the whole machine is so in each part of it. */
static bool is_true_anywhere(const struct pmk_row *row)
{
    return row->scope->level == PMK_LEVEL_MACHINE && row->value.quality == PMUKIT_UNAVAILABLE;
}

static struct pmk_row *copy_of_row(const struct mapper *mapper, size_t place,
                                   const struct pmk_scope *scope)
{
    if (!place)
        return nullptr;
    PMK_EACH (row, mapper->rows[place - 1 - mapper->traffic->first_metric])
        if (pmk_equal((*row)->scope->label, scope->label) || is_true_anywhere(*row)) {
            struct pmk_row *copy = pmk_copy(mapper->arena, *row, sizeof **row);
            copy->scope = scope;
            return copy;
        }
    return nullptr;
}

/* A PMU that firmware left out on one socket must not just vanish from that socket's map. */
static struct pmk_row *row_for_gap(const struct mapper *mapper, size_t place,
                                   const struct pmk_scope *scope)
{
    const typeof(*mapper->rows) *others = &mapper->rows[place - 1 - mapper->traffic->first_metric];
    if (!others->count || others->items[0]->scope->level != scope->level)
        return nullptr;
    const struct pmk_row *other = others->items[0];
    struct pmk_row gap = {
        other->name,
        other->unit,
        scope,
        .metric = other->metric,
        .shown = true,
        .value = pmk_unavailable(pmk_format(mapper->arena, "%s has no such PMU", scope->label))};
    return pmk_copy(mapper->arena, &gap, sizeof gap);
}

static struct pmk_traffic_flow flow_of(const struct mapper *mapper,
                                       const struct pmk_traffic_cell *cell,
                                       enum pmk_direction direction, const struct pmk_scope *scope)
{
    struct pmk_row *rate = copy_of_row(mapper, cell->rate[direction], scope);
    if (!rate && cell->rate[direction] && !cell->port.pmu)
        rate = row_for_gap(mapper, cell->rate[direction], scope);
    const struct pmk_row *amount = copy_of_row(mapper, cell->amount[direction], scope);
    struct pmk_traffic_flow flow = {rate, amount ? amount->value : pmk_unavailable(nullptr), NAN,
                                    NAN};
    if (!rate || cell->peak == 0 || scope->level > PMK_LEVEL_SOCKET)
        return flow;
    flow.peak = cell->peak;
    if (scope->level == PMK_LEVEL_MACHINE)
        flow.peak *=
            (double)pmk_machine_domains(mapper->traffic->machine, PMK_LEVEL_SOCKET, 0).count;
    flow.share = rate->value.number / flow.peak;
    if (flow.share > 1 && !cell->peak_is_given) {
        rate->value.quality = PMUKIT_IMPOSSIBLE;
        rate->value.reason = "more than the link can carry";
    }
    return flow;
}

static void add_entry(const struct mapper *mapper, const struct pmk_traffic_cell *cell,
                      struct pmk_traffic_area *area)
{
    struct pmk_traffic_entry entry = {cell,
                                      pmk_traffic_port_name(mapper->arena, cell, area->scope->cpus),
                                      {flow_of(mapper, cell, PMK_READ, area->scope),
                                       flow_of(mapper, cell, PMK_WRITE, area->scope)},
                                      copy_of_row(mapper, cell->latency, area->scope)};
    if ((entry.port || !cell->port.pmu) &&
        (entry.flows[PMK_READ].rate || entry.flows[PMK_WRITE].rate))
        *pmk_push(mapper->arena, &area->entries) = entry;
}

static void add_area(struct pmk_arena *arena, pmk_traffic_areas *areas,
                     const struct pmk_scope *scope)
{
    PMK_EACH (area, *areas)
        if (pmk_equal(area->scope->label, scope->label))
            return;
    pmk_push(arena, areas)->scope = scope;
}

static int compare_areas(const void *a, const void *b)
{
    const struct pmk_traffic_area *first = a, *second = b;
    return pmk_compare_names((const void *)&first->scope->label,
                             (const void *)&second->scope->label);
}

pmk_traffic_areas pmk_traffic_map(struct pmk_arena *arena, const struct pmk_traffic *traffic,
                                  const struct pmk_result *result)
{
    struct mapper mapper = {arena, traffic, result};
    mapper.rows = pmk_alloc(arena, traffic->metrics, sizeof *mapper.rows);
    pmk_traffic_areas areas = {};
    const struct pmk_scope *last_resort = nullptr;
    PMK_EACH (row, result->rows) {
        if (!pmk_traffic_owns(traffic, result, row))
            continue;
        *pmk_push(arena, &mapper.rows[metric_of(traffic, result, row)]) = row;
        if (is_true_anywhere(row))
            last_resort = row->scope;
        else
            add_area(arena, &areas, row->scope);
    }
    if (!areas.count && last_resort)
        add_area(arena, &areas, last_resort);
    pmk_sort(areas, compare_areas);
    PMK_EACH (area, areas)
        PMK_EACH (cell, traffic->cells)
            add_entry(&mapper, cell, area);
    return areas;
}
