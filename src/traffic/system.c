#include "traffic/system.h"

#include "base/strings.h"
#include "catalog/conditions.h"
#include "metric/formula.h"

#include <errno.h>
#include <fnmatch.h>

enum { MOST_ROUTES = 256 };

struct loader {
    struct pmk_resolver *resolver;
    struct pmk_arena *arena;
    struct pmk_system *system;
    bool has_other_sockets;
    pmk_strings names; /* of the routes seen, whether or not they apply */
};

static const char *text_of(const struct pmk_record *record, const char *key)
{
    const char *text = pmk_attribute(record->attributes, key);
    return text && *text ? text : nullptr;
}

static pmk_strings list_of(struct pmk_arena *arena, const struct pmk_record *record,
                           const char *key)
{
    return pmk_split(arena, text_of(record, key), ";");
}

bool pmk_names_hold(pmk_strings names, const char *name)
{
    PMK_EACH (each, names)
        if (pmk_equal_any_case(*each, name))
            return true;
    return false;
}

const struct pmk_traffic_place *pmk_system_place(const struct pmk_system *system, const char *name)
{
    PMK_EACH (place, system->places)
        if (pmk_equal_any_case(place->name, name))
            return place;
    return nullptr;
}

const char *pmk_route_next_event(struct pmk_arena *arena, const char **formula)
{
    const char *open = *formula ? strchr(*formula, '[') : nullptr;
    const char *close = open ? strchr(open, ']') : nullptr;
    if (!close)
        return nullptr;
    *formula = close + 1;
    return pmk_substring(arena, open + 1, (size_t)(close - open - 1));
}

/* A condition with "When" before it chooses a system, but leaves it open to --system. */
static bool is_recognised(struct pmk_resolver *resolver, const struct pmk_record *record)
{
    static const char prefix[] = "When";
    PMK_LIST(struct pmk_attribute) signs = {};
    PMK_EACH (attribute, record->attributes)
        if (pmk_starts_with(attribute->key, prefix))
            *pmk_push(resolver->arena, &signs) =
                (struct pmk_attribute){attribute->key + strlen(prefix), attribute->value};
    struct pmk_conditions conditions = {resolver->machine, {resolver->arena}};
    return pmk_conditions_hold(&conditions, (pmk_attributes){signs.items, signs.count}, nullptr);
}

static bool fail_unknown(struct pmk_resolver *resolver, const char *name, pmk_records systems,
                         struct pmk_error *error)
{
    struct pmk_arena *arena = resolver->arena;
    pmk_strings known = {}, uncore = {};
    PMK_EACH (record, systems)
        pmk_add_once(arena, &known, (*record)->name);
    if (name && known.count)
        return pmk_fail(error, EINVAL, "this machine cannot be the system '%.80s'; it can be %s",
                        name, pmk_join(arena, known, ", "));
    pmk_pmus families = pmk_machine_pmu_families(resolver->machine);
    PMK_EACH (pmu, families)
        if ((*pmu)->kind == PMK_PMU_UNCORE)
            *pmk_push(arena, &uncore) = (*pmu)->family;

    struct pmk_text text = {arena};
    pmk_text_add(&text, "traffic is unavailable: pmukit knows no routes for this system. ");
    if (uncore.count)
        pmk_text_printf(&text, "Its uncore PMUs are %.400s.", pmk_join(arena, uncore, ", "));
    else
        pmk_text_add(&text, "It has no uncore PMUs, as is usual in a virtual machine or when "
                            "their driver is not loaded.");
    pmk_records hints = pmk_definitions_records(resolver->definitions, "system-hint", nullptr);
    PMK_EACH (hint, hints)
        if (text_of(*hint, "Title"))
            pmk_text_printf(&text, "\n%s.", text_of(*hint, "Title"));
    if (known.count)
        pmk_text_printf(&text, "\nIf it is one of these, say so with --system: %s.",
                        pmk_join(arena, known, ", "));
    return pmk_fail(error, ENODEV, "%s\nAdding a chip takes no C: see docs/chips/add-a-chip.md",
                    pmk_text_string(&text));
}

static void read_places(struct loader *loader)
{
    pmk_records records = pmk_definitions_records(loader->resolver->definitions, "place", nullptr);
    PMK_EACH (record, records)
        *pmk_push(loader->arena, &loader->system->places) = (struct pmk_traffic_place){
            (*record)->name, text_of(*record, "Title"), list_of(loader->arena, *record, "Also"),
            text_of(*record, "Remote") != nullptr};
}

/* The places of a key that exist on a machine with this many sockets. */
static pmk_strings places_of(const struct loader *loader, const struct pmk_record *record,
                             const char *key)
{
    pmk_strings all = list_of(loader->arena, record, key), kept = {};
    PMK_EACH (name, all) {
        const struct pmk_traffic_place *place = pmk_system_place(loader->system, *name);
        if (loader->has_other_sockets || !place || !place->is_remote)
            *pmk_push(loader->arena, &kept) = *name;
    }
    return kept;
}

static bool is_for_system(const struct loader *loader, const struct pmk_record *record)
{
    pmk_strings globs = list_of(loader->arena, record, "System");
    PMK_EACH (glob, globs)
        if (fnmatch(*glob, loader->system->name, FNM_CASEFOLD) == 0)
            return true;
    return false;
}

static const char *both(struct pmk_arena *arena, const char *first, const char *second)
{
    return first && second ? pmk_format(arena, "%s; %s", first, second) : first ?: second;
}

/* Events give way to plain names of the same length, so that a fault's column stays true. */
static bool check_formula(struct pmk_arena *arena, const char *formula, struct pmk_error *error)
{
    char *plain = pmk_string(arena, formula);
    const char *rest = formula;
    for (const char *event; (event = pmk_route_next_event(arena, &rest));)
        memset(plain + (rest - formula) - strlen(event) - 2, 'x', strlen(event) + 2);
    if (rest == formula)
        return pmk_fail(error, EINVAL, "'%.200s' has no event in square brackets", formula);
    const struct pmk_formula *parsed;
    return pmk_formula_parse(arena, plain, &parsed, nullptr, error) ||
           pmk_fail_at(error, "'%.200s'", formula);
}

static bool read_route(struct loader *loader, const struct pmk_record *record,
                       struct pmk_route *route, struct pmk_error *error)
{
    route->pmu = text_of(record, "Pmu");
    route->formulas[PMK_READ] = text_of(record, "Read");
    route->formulas[PMK_WRITE] = text_of(record, "Write");
    route->latency = text_of(record, "Latency");
    route->clock = text_of(record, "Clock");
    route->latency_caveat = text_of(record, "LatencyUnconfirmed");
    route->filter = text_of(record, "Filter");
    route->port_file = text_of(record, "PortFile");
    route->iostat = text_of(record, "Iostat");
    const char *ports = text_of(record, "Ports");
    route->ports = pmk_equal_any_case(ports, "sockets") ? PMK_PORTS_ARE_SOCKETS
                   : pmk_equal_any_case(ports, "pmus")  ? PMK_PORTS_ARE_PMUS
                                                        : PMK_PORTS_ARE_BITS;
    if (ports && route->ports == PMK_PORTS_ARE_BITS)
        return pmk_fail(error, EINVAL, "Ports must be \"pmus\" or \"sockets\"");
    if (route->iostat && !pmk_equal(route->iostat, "inbound") &&
        !pmk_equal(route->iostat, "outbound"))
        return pmk_fail(error, EINVAL, "Iostat must be \"inbound\" or \"outbound\"");
    if (!route->pmu || (!route->formulas[PMK_READ] && !route->formulas[PMK_WRITE]))
        return pmk_fail(error, EINVAL, "it needs Pmu, and Read or Write");
    if (route->latency && (!route->clock || !route->formulas[PMK_READ]))
        return pmk_fail(error, EINVAL, "Latency needs Read, and Clock, the PMU's cycles event");
    for (enum pmk_direction direction = 0; direction < PMK_DIRECTIONS; direction++) {
        const char *formula = route->formulas[direction];
        if (!formula)
            continue;
        if (!check_formula(loader->arena, formula, error))
            return false;
        *pmk_push(loader->arena, &route->parts[direction]) = route;
    }
    return !route->latency || check_formula(loader->arena, route->latency, error);
}

static bool read_total(struct loader *loader, const struct pmk_record *record,
                       struct pmk_route *total, struct pmk_error *error)
{
    total->is_total = true;
    for (enum pmk_direction direction = 0; direction < PMK_DIRECTIONS; direction++) {
        pmk_strings names =
            list_of(loader->arena, record, direction == PMK_READ ? "Reads" : "Writes");
        PMK_EACH (name, names)
            if (!pmk_definitions_records(loader->resolver->definitions, "route", *name).count)
                return pmk_fail(error, EINVAL, "there is no route '%.80s'", *name);
        PMK_EACH (route, loader->system->routes) {
            if (!(*route)->formulas[direction] || !pmk_names_hold(names, (*route)->name))
                continue;
            if (!pmk_equal((*route)->counts, total->counts))
                return pmk_fail(error, EINVAL, "the route '%s' Counts something else",
                                (*route)->name);
            *pmk_push(loader->arena, &total->parts[direction]) = *route;
        }
    }
    return true;
}

/* Where the system has a full table, a route off that table is of its sister systems. */
static pmk_strings on_table(struct pmk_arena *arena, pmk_strings places, pmk_strings table)
{
    pmk_strings kept = {};
    PMK_EACH (place, places)
        if (!table.count || pmk_names_hold(table, *place) || pmk_starts_with(*place, "any"))
            *pmk_push(arena, &kept) = *place;
    return kept;
}

static bool add_route(struct loader *loader, const struct pmk_record *record, bool is_total,
                      struct pmk_error *error)
{
    struct pmk_arena *arena = loader->arena;
    struct pmk_system *system = loader->system;
    if (!text_of(record, "System") || !text_of(record, "From") || !text_of(record, "To"))
        return pmk_fail(error, EINVAL, "it needs System, From and To");
    if (!is_for_system(loader, record) || pmk_names_hold(loader->names, record->name))
        return true; /* the user's come first, and so replace ours */
    if (loader->names.count == MOST_ROUTES)
        return pmk_fail(error, EINVAL, "a system has at most %d routes and totals", MOST_ROUTES);
    *pmk_push(arena, &loader->names) = record->name;

    struct pmk_route *route = pmk_new(arena, struct pmk_route);
    const char *caveat = both(arena, text_of(record, "Unconfirmed"), text_of(record, "Caveat"));
    *route = (struct pmk_route){
        .name = record->name,
        .from = on_table(arena, places_of(loader, record, "From"), system->sources),
        .to = on_table(arena, places_of(loader, record, "To"), system->destinations),
        .kind = text_of(record, "Kind"),
        .counts = text_of(record, "Counts"),
        .limit = text_of(record, "Limit"),
        .caveats = {both(arena, caveat, text_of(record, "ReadCaveat")),
                    both(arena, caveat, text_of(record, "WriteCaveat"))},
        .mixes = list_of(arena, record, "Mixes")};
    route->source = pmk_join(arena, route->from, "+");
    route->destination = pmk_join(arena, route->to, "+");
    if (!(is_total ? read_total : read_route)(loader, record, route, error))
        return false;
    bool adds_up = route->parts[PMK_READ].count > 1 || route->parts[PMK_WRITE].count > 1;
    if (route->from.count && route->to.count && (!is_total || adds_up))
        *pmk_push(arena, &system->routes) = route;
    return true;
}

static bool add_routes(struct loader *loader, const char *kind, struct pmk_error *error)
{
    pmk_records records = pmk_definitions_records(loader->resolver->definitions, kind, nullptr);
    PMK_EACH (record, records)
        if (!add_route(loader, *record, pmk_equal(kind, "total"), error))
            return pmk_fail_at(error, "%s: the %s '%s'", (*record)->origin->source, kind,
                               (*record)->name);
    return true;
}

/* A socket whose CPUs are all offline still has its memory and devices, and its PMU says so. */
static bool has_other_sockets(struct pmk_machine *machine, const char *socket_pmu)
{
    return (socket_pmu && pmk_machine_match_pmus(machine, socket_pmu).count > 1) ||
           pmk_machine_domains(machine, PMK_LEVEL_SOCKET, 0).count > 1;
}

bool pmk_system_load(struct pmk_resolver *resolver, const char *name, struct pmk_system *system,
                     struct pmk_error *error)
{
    pmk_records systems = pmk_definitions_records(resolver->definitions, "system", nullptr);
    const struct pmk_record *found = nullptr;
    PMK_EACH (record, systems)
        if (!found &&
            (name ? pmk_equal_any_case((*record)->name, name) : is_recognised(resolver, *record)))
            found = *record;
    if (!found)
        return fail_unknown(resolver, name, systems, error);

    struct loader loader = {resolver, resolver->arena, system,
                            has_other_sockets(resolver->machine, text_of(found, "SocketPmu"))};
    *system = (struct pmk_system){found->name, text_of(found, "Title") ?: found->name,
                                  .peaks = list_of(resolver->arena, found, "Peaks")};
    read_places(&loader);
    system->sources = places_of(&loader, found, "Sources");
    system->destinations = places_of(&loader, found, "Destinations");
    if (!add_routes(&loader, "route", error) || !add_routes(&loader, "total", error))
        return false;
    return system->routes.count ||
           pmk_fail(error, EINVAL, "%s: no route is for the system '%s' with this many sockets",
                    found->origin->source, found->name);
}
