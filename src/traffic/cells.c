/* Which cells the options ask for. */
#include "traffic/cells.h"

#include "base/strings.h"

#include <errno.h>
#include <inttypes.h>

struct chooser {
    struct pmk_resolver *resolver;
    struct pmk_arena *arena;
    const struct pmk_traffic_options *options;
    struct pmk_traffic *traffic;
    pmk_routes routes; /* those chosen */
};

static pmk_strings words_of(struct pmk_arena *arena, pmk_strings lists)
{
    return pmk_split(arena, pmk_join(arena, lists, ","), ",+");
}

static bool is_called(const struct pmk_system *system, pmk_strings places, const char *word)
{
    PMK_EACH (name, places) {
        const struct pmk_traffic_place *place = pmk_system_place(system, *name);
        if (pmk_equal_any_case(*name, word) || (place && pmk_names_hold(place->also, word)))
            return true;
    }
    return false;
}

static bool is_wanted(const struct pmk_system *system, pmk_strings places, pmk_strings words)
{
    PMK_EACH (word, words)
        if (is_called(system, places, *word) || pmk_equal_any_case(*word, "any"))
            return true;
    return !words.count;
}

static bool check_places(const struct chooser *chooser, const char *option, pmk_strings given,
                         bool are_sources, struct pmk_error *error)
{
    const struct pmk_system *system = &chooser->traffic->system;
    pmk_strings places = {}, words = words_of(chooser->arena, given);
    PMK_EACH (route, system->routes) {
        pmk_strings ends = are_sources ? (*route)->from : (*route)->to;
        PMK_EACH (place, ends)
            if (!(*route)->is_total)
                pmk_add_once(chooser->arena, &places, *place);
    }
    if (given.count && !words.count)
        *pmk_push(chooser->arena, &words) = "";
    PMK_EACH (word, words) {
        bool is_within_any = pmk_names_hold(places, "any") && pmk_system_place(system, *word);
        if (!is_within_any && !is_wanted(system, places, (pmk_strings){word, 1}))
            return pmk_fail(error, EINVAL, "%s '%.80s': on this %s, the %s are %s", option, *word,
                            system->title, are_sources ? "sources" : "destinations",
                            pmk_join(chooser->arena, places, ", "));
    }
    return true;
}

static bool choose_routes(struct chooser *chooser, struct pmk_error *error)
{
    const struct pmk_system *system = &chooser->traffic->system;
    const struct pmk_traffic_options *options = chooser->options;
    if (!check_places(chooser, "--from", options->from, true, error) ||
        !check_places(chooser, "--to", options->to, false, error))
        return false;
    pmk_strings from = words_of(chooser->arena, options->from);
    pmk_strings to = words_of(chooser->arena, options->to);
    pmk_routes wider = {}; /* that hold the source among all the others */
    PMK_EACH (route, system->routes) {
        if ((*route)->is_total || !is_wanted(system, (*route)->to, to) ||
            (options->iostat && !(*route)->iostat))
            continue;
        if (is_wanted(system, (*route)->from, from))
            *pmk_push(chooser->arena, &chooser->routes) = *route;
        else if (pmk_names_hold((*route)->from, "any"))
            *pmk_push(chooser->arena, &wider) = *route;
    }
    if (!chooser->routes.count)
        chooser->routes = wider;
    if (chooser->routes.count)
        return true;
    if (options->iostat)
        return pmk_fail(error, ENODEV, "pmukit knows no PCIe counters on %s", system->title);
    return pmk_fail(error, EINVAL,
                    "traffic from %.200s to %.200s does not apply to %s; `pmukit traffic "
                    "--explain` lists what does",
                    from.count ? pmk_join(chooser->arena, from, ",") : "any",
                    to.count ? pmk_join(chooser->arena, to, ",") : "any", system->title);
}

static bool is_chosen(const struct chooser *chooser, const struct pmk_route *route)
{
    PMK_EACH (chosen, chooser->routes)
        if (*chosen == route)
            return true;
    return false;
}

static void add_cell(struct chooser *chooser, const struct pmk_route *route,
                     struct pmk_traffic_port port)
{
    *pmk_push(chooser->arena, &chooser->traffic->cells) = (struct pmk_traffic_cell){route, port};
}

/* A total of just some of its parts, or of parts filtered unalike, would mislead. */
static void add_total(struct chooser *chooser, const struct pmk_route *total,
                      pmk_traffic_ports filters)
{
    const struct pmk_route *first = nullptr;
    for (enum pmk_direction direction = 0; direction < PMK_DIRECTIONS; direction++)
        PMK_EACH (part, total->parts[direction]) {
            first = first ?: *part;
            if (!is_chosen(chooser, *part) || pmk_traffic_filter_of(filters, *part).field !=
                                                  pmk_traffic_filter_of(filters, first).field)
                return;
        }
    if (first)
        add_cell(chooser, total, pmk_traffic_filter_of(filters, first));
}

/* The routes of one side of --iostat, as one. */
static const struct pmk_route *join_side(const struct chooser *chooser, const char *side)
{
    struct pmk_route *joined = nullptr;
    PMK_EACH (route, chooser->routes) {
        if (!pmk_equal_any_case((*route)->iostat, side))
            continue;
        if (!joined) {
            joined = pmk_copy(chooser->arena, *route, sizeof **route);
            joined->name = joined->iostat = side;
            joined->latency = nullptr;
            joined->parts[PMK_READ] = joined->parts[PMK_WRITE] = (pmk_routes){};
        } else {
            joined->destination =
                pmk_format(chooser->arena, "%s+%s", joined->destination, (*route)->destination);
        }
        for (enum pmk_direction direction = 0; direction < PMK_DIRECTIONS; direction++)
            if ((*route)->formulas[direction])
                *pmk_push(chooser->arena, &joined->parts[direction]) = *route;
    }
    return joined;
}

/* "0:3a" is the bus that sysfs calls "0000:3a". */
static const char *in_full(struct pmk_arena *arena, const char *port)
{
    pmk_strings parts = pmk_split(arena, port, ":");
    uint64_t domain, bus;
    if (parts.count == 2 &&
        pmk_parse_unsigned(pmk_format(arena, "0x%s", parts.items[0]), &domain) &&
        pmk_parse_unsigned(pmk_format(arena, "0x%s", parts.items[1]), &bus))
        return pmk_format(arena, "%04" PRIx64 ":%02" PRIx64, domain, bus);
    return port;
}

static bool is_called_port(const struct chooser *chooser, struct pmk_traffic_cell cell,
                           pmk_strings names)
{
    cell.port.only = names;
    return cell.port.pmu && pmk_traffic_port_name(chooser->arena, &cell, (pmk_cpus){});
}

/* Of ports that are PMUs, keeps those that are named. */
static bool keep_named_ports(struct chooser *chooser, struct pmk_error *error)
{
    struct pmk_traffic *traffic = chooser->traffic;
    pmk_strings names = {};
    PMK_EACH (given, chooser->options->ports) {
        const char *name = in_full(chooser->arena, *given);
        bool exists = false;
        PMK_EACH (cell, traffic->cells)
            exists |= is_called_port(chooser, *cell, (pmk_strings){&name, 1});
        if (!exists)
            return pmk_fail(error, EINVAL, "there is no port '%.80s'; --iostat=list shows them",
                            *given);
        *pmk_push(chooser->arena, &names) = name;
    }
    size_t kept = 0;
    PMK_EACH (cell, traffic->cells) {
        cell->port.only = names;
        if (is_called_port(chooser, *cell, names))
            traffic->cells.items[kept++] = *cell;
    }
    traffic->cells.count = kept;
    return true;
}

static bool choose_iostat(struct chooser *chooser, struct pmk_error *error)
{
    const struct pmk_route *sides[] = {join_side(chooser, "inbound"),
                                       join_side(chooser, "outbound")};
    const struct pmk_route *first = chooser->routes.items[0];
    pmk_traffic_ports filters = {};
    if (first->filter && chooser->options->ports.count) {
        const char *filter = pmk_format(chooser->arena, "%s=%s", first->filter,
                                        pmk_join(chooser->arena, chooser->options->ports, ","));
        if (!pmk_traffic_read_filters(chooser->resolver, (pmk_strings){&filter, 1}, chooser->routes,
                                      &filters, error))
            return false;
    }
    pmk_traffic_ports ports =
        pmk_traffic_split(chooser->resolver, first, pmk_traffic_filter_of(filters, first));
    PMK_EACH (port, ports)
        for (size_t side = 0; side < PMK_COUNT(sides); side++)
            if (sides[side])
                add_cell(chooser, sides[side], *port);
    return first->filter || !chooser->options->ports.count || keep_named_ports(chooser, error);
}

bool pmk_traffic_choose_cells(struct pmk_resolver *resolver,
                              const struct pmk_traffic_options *options,
                              struct pmk_traffic *traffic, struct pmk_error *error)
{
    struct chooser chooser = {resolver, resolver->arena, options, traffic};
    pmk_traffic_ports filters = {};
    if (!choose_routes(&chooser, error))
        return false;
    if (options->iostat)
        return choose_iostat(&chooser, error);
    if (!pmk_traffic_read_filters(resolver, options->filters, chooser.routes, &filters, error))
        return false;
    PMK_EACH (route, chooser.routes) {
        struct pmk_traffic_port filter = pmk_traffic_filter_of(filters, *route);
        pmk_traffic_ports ports = options->per_port ? pmk_traffic_split(resolver, *route, filter)
                                                    : (pmk_traffic_ports){&filter, 1};
        PMK_EACH (port, ports)
            add_cell(&chooser, *route, *port);
    }
    PMK_EACH (route, traffic->system.routes)
        if ((*route)->is_total && !options->per_port)
            add_total(&chooser, *route, filters);
    traffic->is_whole =
        !options->per_port && !options->from.count && !options->to.count && !filters.count;
    return true;
}
