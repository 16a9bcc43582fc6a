/* Filters, and the ports that a route can be split into. */
#include "base/strings.h"
#include "traffic/cells.h"

#include <errno.h>
#include <inttypes.h>

enum { MASK_BITS = 64 };

static pmk_pmus pmus_of(struct pmk_resolver *resolver, const struct pmk_route *route)
{
    return pmk_machine_match_pmus(resolver->machine, route->pmu);
}

/* Null if the route has no filter, or its driver lacks it or is not loaded. */
static const struct pmk_field *field_of(struct pmk_resolver *resolver,
                                        const struct pmk_route *route)
{
    pmk_pmus pmus = route->filter ? pmus_of(resolver, route) : (pmk_pmus){};
    return pmus.count ? pmk_pmu_field(pmus.items[0], route->filter) : nullptr;
}

const char *pmk_traffic_event(struct pmk_resolver *resolver, const struct pmk_route *route,
                              const struct pmk_traffic_port *port, const char *terms)
{
    const char *pmu = port->pmu ? port->pmu->name : route->pmu;
    const struct pmk_field *field = field_of(resolver, route);
    if (!field || pmk_equal(terms, route->clock))
        return pmk_format(resolver->arena, "%s/%s/", pmu, terms);
    return pmk_format(resolver->arena, "%s/%s,%s=0x%" PRIx64 "/", pmu, terms, field->name,
                      port->mask ?: pmk_field_limit(field));
}

static bool read_mask(struct pmk_arena *arena, const char *text, uint64_t *mask,
                      struct pmk_error *error)
{
    if (strncasecmp(text, "0x", 2) == 0 && pmk_parse_unsigned(text, mask))
        return *mask || pmk_fail(error, EINVAL, "it selects nothing");
    pmk_cpus bits;
    if (!pmk_cpus_parse(arena, text, &bits, error) || !bits.count)
        return pmk_fail(error, EINVAL, "write a list such as 0,2-3, or a mask such as 0xd");
    *mask = 0;
    PMK_EACH (bit, bits) {
        if (*bit >= MASK_BITS)
            return pmk_fail(error, EINVAL, "%d is outside the field", *bit);
        *mask |= UINT64_C(1) << *bit;
    }
    return true;
}

static const char *list_of_mask(struct pmk_arena *arena, uint64_t mask)
{
    pmk_cpus bits = {};
    for (int bit = 0; bit < MASK_BITS; bit++)
        if (mask >> bit & 1)
            *pmk_push(arena, &bits) = bit;
    struct pmk_text text = {arena};
    pmk_text_add_cpus(&text, bits);
    return pmk_text_string(&text);
}

/* The parser of events knows each field's width, and which driver a missing field needs. */
static bool driver_takes(struct pmk_resolver *resolver, const struct pmk_route *route,
                         uint64_t mask, struct pmk_error *error)
{
    const struct pmk_field *field = field_of(resolver, route);
    if (field && mask & ~pmk_field_limit(field))
        return pmk_fail(error, EINVAL, "%s has only %s", route->pmu,
                        list_of_mask(resolver->arena, pmk_field_limit(field)));
    if (field || !pmus_of(resolver, route).count)
        return true;
    const char *formula = route->formulas[PMK_READ] ?: route->formulas[PMK_WRITE];
    const char *event =
        pmk_format(resolver->arena, "%s/%s,%s=0x%" PRIx64 "/", route->pmu,
                   pmk_route_next_event(resolver->arena, &formula), route->filter, mask);
    if (pmk_events_try(resolver, event, nullptr, &(pmk_events){}, error))
        return true;
    error->code = EINVAL;
    return false;
}

static bool read_filter(struct pmk_resolver *resolver, const char *text, pmk_routes routes,
                        pmk_traffic_ports *filters, struct pmk_error *error)
{
    struct pmk_arena *arena = resolver->arena;
    const char *equals = strchr(text, '=');
    if (!equals)
        return pmk_fail(error, EINVAL, "write FIELD=LIST");
    struct pmk_traffic_port filter = {.field = pmk_substring(arena, text, (size_t)(equals - text))};
    if (!read_mask(arena, equals + 1, &filter.mask, error))
        return false;
    struct pmk_traffic_port *kept = nullptr;
    PMK_EACH (earlier, *filters)
        if (pmk_equal_any_case(earlier->field, filter.field))
            kept = earlier, filter.mask |= earlier->mask;
    filter.label = list_of_mask(arena, filter.mask);

    bool is_used = false;
    PMK_EACH (route, routes) {
        if (!pmk_equal_any_case((*route)->filter, filter.field))
            continue;
        if (!driver_takes(resolver, *route, filter.mask, error))
            return false;
        is_used = true;
    }
    if (!is_used)
        return pmk_fail(error, EINVAL, "none of the traffic asked for has this filter");
    *(kept ?: pmk_push(arena, filters)) = filter;
    return true;
}

bool pmk_traffic_read_filters(struct pmk_resolver *resolver, pmk_strings given, pmk_routes routes,
                              pmk_traffic_ports *filters, struct pmk_error *error)
{
    PMK_EACH (text, given)
        if (!read_filter(resolver, *text, routes, filters, error))
            return pmk_fail_at(error, "%.80s", *text);
    return true;
}

struct pmk_traffic_port pmk_traffic_filter_of(pmk_traffic_ports filters,
                                              const struct pmk_route *route)
{
    PMK_EACH (filter, filters)
        if (pmk_equal_any_case(filter->field, route->filter))
            return *filter;
    return (struct pmk_traffic_port){};
}

static struct pmk_traffic_port port_of_bit(struct pmk_arena *arena, const struct pmk_field *field,
                                           uint64_t bit)
{
    return (struct pmk_traffic_port){pmk_format(arena, "%" PRIu64, bit), field->name,
                                     UINT64_C(1) << bit};
}

/* The number in a PMU's name is its socket's bit in the filters of the others. */
static pmk_traffic_ports split_by_socket(struct pmk_resolver *resolver, pmk_pmus pmus,
                                         const struct pmk_field *field, uint64_t wanted)
{
    pmk_traffic_ports ports = {};
    PMK_EACH (pmu, pmus)
        PMK_EACH (peer, pmus) {
            const char *suffix = strrchr((*peer)->name, '_');
            uint64_t bit;
            if (peer == pmu || !(*pmu)->cpus.count || !suffix ||
                !pmk_parse_unsigned(suffix + 1, &bit) || bit >= MASK_BITS || !(wanted >> bit & 1))
                continue;
            struct pmk_traffic_port port = port_of_bit(resolver->arena, field, bit);
            port.pmu = *pmu;
            if ((*peer)->cpus.count)
                port.peer = pmk_pmu_reach(*peer, (*peer)->cpus.items[0])->label;
            *pmk_push(resolver->arena, &ports) = port;
        }
    return ports;
}

pmk_traffic_ports pmk_traffic_split(struct pmk_resolver *resolver, const struct pmk_route *route,
                                    struct pmk_traffic_port filter)
{
    struct pmk_arena *arena = resolver->arena;
    pmk_pmus pmus = pmus_of(resolver, route);
    const struct pmk_field *field = field_of(resolver, route);
    uint64_t wanted = field ? filter.mask ?: pmk_field_limit(field) : 0;
    pmk_traffic_ports ports = {};
    if (route->ports == PMK_PORTS_ARE_PMUS) {
        PMK_EACH (pmu, pmus)
            *pmk_push(arena, &ports) =
                (struct pmk_traffic_port){(*pmu)->name, .mask = filter.mask, .pmu = *pmu};
    } else if (field && route->ports == PMK_PORTS_ARE_SOCKETS) {
        ports = split_by_socket(resolver, pmus, field, wanted);
    } else if (field) {
        for (uint64_t bit = 0; bit < MASK_BITS; bit++)
            if (wanted >> bit & 1)
                *pmk_push(arena, &ports) = port_of_bit(arena, field, bit);
    } else if (route->filter && pmus.count) {
        const struct pmk_traits *traits = pmk_traits_of(arena, resolver->definitions, *pmus.items);
        pmk_add_once(arena, &resolver->notes,
                     pmk_format(arena,
                                "the ports of %s are shown combined: its '%s' filter needs the "
                                "driver of %s or later",
                                route->pmu, route->filter,
                                pmk_attribute(traits->records, "NewerDriver") ?: "a newer kernel"));
    }
    if (!ports.count)
        *pmk_push(arena, &ports) = filter;
    return ports;
}

const char *pmk_traffic_port_name(struct pmk_arena *arena, const struct pmk_traffic_cell *cell,
                                  pmk_cpus cpus)
{
    const struct pmk_pmu *pmu = cell->port.pmu;
    if (!pmu)
        return cell->port.label;
    if (cpus.count && pmu->cpus.count && !pmk_cpus_intersect(arena, cpus, pmu->cpus).count)
        return nullptr;
    pmk_strings only = cell->port.only;
    bool is_wanted = !only.count || pmk_names_hold(only, pmu->name);
    if (!cell->route->port_file)
        return is_wanted ? cell->port.label : nullptr;
    pmk_domains dies = pmk_machine_domains(pmu->machine, PMK_LEVEL_DIE, 0);
    pmk_strings names = {};
    bool is_mapped = false;
    for (size_t die = 0; die < dies.count; die++) {
        const char *name =
            pmk_pmu_read(pmu, pmk_format(arena, "%s%zu", cell->route->port_file, die));
        is_mapped |= name != nullptr;
        if (name && (!cpus.count || pmk_cpus_intersect(arena, cpus, dies.items[die].cpus).count)) {
            *pmk_push(arena, &names) = name;
            is_wanted |= pmk_names_hold(only, name);
        }
    }
    if (!is_wanted)
        return nullptr;
    return names.count ? pmk_join(arena, names, "+") : is_mapped ? nullptr : cell->port.label;
}
