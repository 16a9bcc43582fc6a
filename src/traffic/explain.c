/* traffic --explain: what serves each cell, and how to count the same with perf. */
#include "base/escape.h"
#include "base/strings.h"
#include "render/remarks.h"
#include "render/sheet.h"
#include "traffic/show.h"

#include <inttypes.h>

/* In the order in which they are told. */
enum fact {
    ROUTE,
    SOURCE,
    DESTINATION,
    PMU,
    FILTER,
    READ,
    WRITE,
    LATENCY,
    EVENTS,
    MIXES,
    CAVEAT,
    MISSING,
    PERF,
    FACTS
};

struct explainer {
    struct pmk_arena *arena;
    const struct pmk_traffic *traffic;
    const struct pmk_query *query;
};

static const char *joined(struct pmk_arena *arena, pmk_strings parts, const char *separator)
{
    return parts.count ? pmk_join(arena, parts, separator) : nullptr;
}

static const char *without_brackets(struct pmk_arena *arena, const char *formula)
{
    struct pmk_text text = {arena};
    bool has_terms = formula && strchr(formula, '='); /* which need their brackets to be read */
    for (const char *at = formula; at && *at; at++)
        if (has_terms || (*at != '[' && *at != ']'))
            pmk_text_add_char(&text, *at);
    return formula ? pmk_text_string(&text) : nullptr;
}

static const char *formula_of(struct pmk_arena *arena, const struct pmk_route *route,
                              enum pmk_direction direction)
{
    pmk_strings names = {};
    PMK_EACH (part, route->parts[direction])
        *pmk_push(arena, &names) = (*part)->name;
    return route->is_total ? joined(arena, names, " + ")
                           : without_brackets(arena, route->formulas[direction]);
}

static const char *filter_of(const struct explainer *explainer, const struct pmk_traffic_cell *cell,
                             pmk_pmus pmus)
{
    const char *name = cell->route->filter;
    if (!name || !pmus.count)
        return nullptr;
    const struct pmk_field *field = pmk_pmu_field(pmus.items[0], name);
    if (!field)
        return pmk_format(explainer->arena, "none: this driver has no '%s', and counts all", name);
    return pmk_format(explainer->arena, "%s=0x%" PRIx64, name,
                      cell->port.mask ?: pmk_field_limit(field));
}

static const char *mixes_of(struct pmk_arena *arena, const struct pmk_route *route)
{
    pmk_strings mixes = {};
    if (route->from.count > 1)
        *pmk_push(arena, &mixes) = pmk_join(arena, route->from, " from ");
    if (route->to.count > 1)
        *pmk_push(arena, &mixes) = pmk_join(arena, route->to, " from ");
    PMK_EACH (each, route->mixes)
        *pmk_push(arena, &mixes) = *each;
    return route->is_total ? nullptr : joined(arena, mixes, "; ");
}

static void gather_from_metrics(const struct explainer *explainer,
                                const struct pmk_traffic_cell *cell, const char *facts[FACTS])
{
    struct pmk_arena *arena = explainer->arena;
    pmk_strings events = {}, caveats = {};
    size_t places[] = {cell->amount[PMK_READ], cell->amount[PMK_WRITE], cell->latency};
    for (size_t i = 0; i < PMK_COUNT(places); i++) {
        if (!places[i])
            continue;
        const struct pmk_metric *metric = &explainer->query->metrics.items[places[i] - 1];
        facts[MISSING] = facts[MISSING] ?: metric->unavailable;
        if (metric->caveat)
            pmk_add_once(arena, &caveats, metric->caveat);
        PMK_EACH (input, metric->inputs)
            pmk_add_once(arena, &events, explainer->query->events.items[*input].name);
    }
    facts[EVENTS] = cell->route->is_total ? nullptr : joined(arena, events, " ");
    facts[CAVEAT] = joined(arena, caveats, "; ");
}

static void gather(const struct explainer *explainer, const struct pmk_traffic_cell *cell,
                   const char *facts[FACTS])
{
    struct pmk_arena *arena = explainer->arena;
    const struct pmk_route *route = cell->route;
    const char *wanted = cell->port.pmu ? cell->port.pmu->name : route->pmu;
    pmk_pmus pmus =
        wanted ? pmk_machine_match_pmus(explainer->traffic->machine, wanted) : (pmk_pmus){};
    pmk_strings units = {};
    PMK_EACH (pmu, pmus) {
        bool has_one_place = (*pmu)->cpus.count == 1;
        *pmk_push(arena, &units) =
            has_one_place ? pmk_format(arena, "%s (%s)", (*pmu)->name,
                                       pmk_pmu_reach(*pmu, (*pmu)->cpus.items[0])->label)
                          : (*pmu)->name;
    }
    facts[ROUTE] = route->name;
    facts[SOURCE] = route->source;
    facts[DESTINATION] = route->destination;
    facts[PMU] = joined(arena, units, ", ") ?: wanted;
    facts[FILTER] = filter_of(explainer, cell, pmus);
    facts[READ] = formula_of(arena, route, PMK_READ);
    facts[WRITE] = formula_of(arena, route, PMK_WRITE);
    if (route->latency)
        facts[LATENCY] =
            pmk_format(arena, "%s, in %s%s", without_brackets(arena, route->latency), route->clock,
                       cell->latency ? "" : " (not counted: no room without --latency)");
    facts[MIXES] = mixes_of(arena, route);
    gather_from_metrics(explainer, cell, facts);
    facts[LATENCY] = facts[MISSING] ? nullptr : facts[LATENCY];
}

/* Null if nothing can be counted. */
static const char *perf_line(const struct explainer *explainer)
{
    struct pmk_text line = {explainer->arena};
    PMK_EACH (event, explainer->query->events) {
        if (event->clock || event->unavailable)
            continue;
        pmk_text_add(&line, line.length ? "," : "perf stat -a --per-socket -e '");
        for (const char *at = event->name; *at; at++)
            if (*at == '\'')
                pmk_text_add(&line, "'\\''");
            else
                pmk_text_add_char(&line, *at);
    }
    return line.length ? pmk_format(explainer->arena, "%s'", pmk_text_string(&line)) : nullptr;
}

#define COLUMN(name, fact)                                              \
    static struct pmk_cell name(const struct pmk_line *line)            \
    {                                                                   \
        return pmk_cell_text(((const char *const *)line->extra)[fact]); \
    }
COLUMN(route_column, ROUTE)
COLUMN(source_column, SOURCE)
COLUMN(destination_column, DESTINATION)
COLUMN(pmu_column, PMU)
COLUMN(filter_column, FILTER)
COLUMN(read_column, READ)
COLUMN(write_column, WRITE)
COLUMN(latency_column, LATENCY)
COLUMN(events_column, EVENTS)
COLUMN(mixes_column, MIXES)
COLUMN(caveat_column, CAVEAT)
COLUMN(missing_column, MISSING)
COLUMN(perf_column, PERF)

static const struct pmk_column columns[FACTS + 1] = {
    {"route", route_column}, {"source", source_column},   {"destination", destination_column},
    {"pmu", pmu_column},     {"filter", filter_column},   {"read", read_column},
    {"write", write_column}, {"latency", latency_column}, {"events", events_column},
    {"mixes", mixes_column}, {"caveat", caveat_column},   {"unavailable", missing_column},
    {"perf", perf_column},
};

static void add_sheet(const struct explainer *explainer, enum pmk_format format,
                      struct pmk_text *out)
{
    struct pmk_sheet *sheet =
        pmk_sheet_new(explainer->arena, format, (const struct pmk_column *[]){columns, nullptr});
    PMK_EACH (cell, explainer->traffic->cells) {
        const char *facts[FACTS] = {};
        gather(explainer, cell, facts);
        pmk_sheet_add(sheet, &(struct pmk_line){.extra = (const void *)facts}, out);
    }
    const char *last[FACTS] = {[PERF] = perf_line(explainer)};
    if (last[PERF])
        pmk_sheet_add(sheet, &(struct pmk_line){.extra = (const void *)last}, out);
    pmk_sheet_finish(sheet, explainer->query->resolver.notes, out);
}

static void add_fact(struct pmk_text *out, const char *title, const char *text)
{
    enum { INDENT = 22 };
    size_t start = out->length;
    pmk_text_add(out, "  ");
    pmk_text_add_printable(out, title);
    pmk_text_repeat(out, ' ', out->length - start < INDENT ? INDENT - (out->length - start) : 1);
    pmk_text_add_printable(out, text);
    pmk_text_add_char(out, '\n');
}

static void add_cell(const struct explainer *explainer, const struct pmk_traffic_cell *cell,
                     struct pmk_text *out)
{
    const char *facts[FACTS] = {};
    gather(explainer, cell, facts);
    pmk_text_add(out, cell->route->is_total ? "\ntotal: " : "\n");
    pmk_text_add_cell_source(out, cell, cell->port.label);
    pmk_text_add(out, " -> ");
    pmk_text_add_printable(out, facts[DESTINATION]);
    pmk_text_add_char(out, '\n');
    add_fact(out, columns[ROUTE].name, facts[ROUTE]);
    for (enum fact fact = PMU; fact < FACTS; fact++)
        if (facts[fact] && fact != EVENTS)
            add_fact(out, fact == MIXES ? "cannot tell apart" : columns[fact].name, facts[fact]);
}

static void add_places(const struct explainer *explainer, struct pmk_text *out)
{
    pmk_strings names = {};
    PMK_EACH (cell, explainer->traffic->cells) {
        PMK_EACH (name, cell->route->from)
            pmk_add_once(explainer->arena, &names, *name);
        PMK_EACH (name, cell->route->to)
            pmk_add_once(explainer->arena, &names, *name);
    }
    PMK_EACH (name, names) {
        const struct pmk_traffic_place *place =
            pmk_system_place(&explainer->traffic->system, *name);
        if (place && place->title)
            add_fact(out, place->name, place->title);
    }
}

static void add_inapplicable(const struct explainer *explainer, struct pmk_text *out)
{
    const struct pmk_system *system = &explainer->traffic->system;
    const char *heading = "\nDoes not apply:\n";
    PMK_EACH (source, system->sources)
        PMK_EACH (destination, system->destinations) {
            bool applies = false;
            PMK_EACH (route, system->routes)
                applies |= !(*route)->is_total && pmk_names_hold((*route)->from, *source) &&
                           pmk_names_hold((*route)->to, *destination);
            if (applies)
                continue;
            pmk_text_add(out, heading);
            add_fact(out, *source, pmk_format(explainer->arena, "-> %s", *destination));
            heading = "";
        }
}

void pmk_traffic_explain(const struct pmk_traffic *traffic, const struct pmk_query *query,
                         enum pmk_format format, struct pmk_text *out)
{
    struct explainer explainer = {out->arena, traffic, query};
    if (format != PMK_FORMAT_TABLE) {
        add_sheet(&explainer, format, out);
        return;
    }
    pmk_text_add_printable(out, pmk_format(out->arena, "%s (--system %s)", traffic->system.title,
                                           traffic->system.name));
    pmk_text_add(out, "\n\n");
    add_places(&explainer, out);
    PMK_EACH (cell, traffic->cells)
        add_cell(&explainer, cell, out);
    if (traffic->is_whole)
        add_inapplicable(&explainer, out);
    const char *line = perf_line(&explainer);
    if (line) {
        pmk_text_add(out, "\nThe same counts with perf:\n  ");
        pmk_text_add_printable(out, line);
        pmk_text_add_char(out, '\n');
    }
    pmk_text_add_notes(out, query->resolver.notes);
}
