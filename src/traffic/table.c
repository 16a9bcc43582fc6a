/* The map for people: a matrix of sources and destinations, or a list of cells. */
#include "base/escape.h"
#include "base/strings.h"
#include "render/numbers.h"
#include "render/remarks.h"
#include "traffic/show.h"

struct table {
    struct pmk_renderer renderer;
    struct pmk_arena *scratch;
    const struct pmk_traffic *traffic;
    struct pmk_style style;
    struct pmk_grid matrix, list;
    struct pmk_footnotes footnotes;
    bool has_combined, has_inapplicable, lacks_latency;
};

enum figure { READ = PMK_READ, WRITE = PMK_WRITE, LATENCY, FIGURES };
static const char figure_names[FIGURES][8] = {"read", "write", "latency"};

/* Returns what the rate was divided by. */
static double add_rate(struct pmk_text *text, const struct pmk_route *route, double rate)
{
    static const char prefixes[][2] = {"", "k", "M", "G", "T"};
    size_t step = 0;
    double divisor = 1;
    for (; fabs(rate) >= 1000 * divisor && step + 1 < PMK_COUNT(prefixes); step++)
        divisor *= 1000;
    pmk_text_add_readable(text, rate / divisor);
    pmk_text_printf(text, " %s%s", prefixes[step], route->counts && step ? " " : "");
    pmk_text_add_printable(text, route->counts ?: "B");
    pmk_text_add(text, "/s");
    return divisor;
}

void pmk_text_add_flow_rate(struct pmk_text *text, const struct pmk_route *route, double rate)
{
    (void)add_rate(text, route, rate);
}

void pmk_text_add_cell_source(struct pmk_text *text, const struct pmk_traffic_cell *cell,
                              const char *port)
{
    const char *words[] = {cell->route->source, cell->route->kind, cell->port.field, port};
    for (size_t i = 0; i < PMK_COUNT(words); i++)
        if (words[i]) {
            pmk_text_add(text, i ? " " : "");
            pmk_text_add_printable(text, words[i]);
        }
    if (cell->port.peer)
        pmk_text_printf(text, " (%s)", cell->port.peer);
}

static const struct pmk_row *row_of(const struct pmk_traffic_entry *entry, enum figure figure)
{
    return figure == LATENCY ? entry->latency : entry->flows[figure].rate;
}

static void add_pair(struct pmk_grid *grid, enum pmk_colour colour, const char *value)
{
    pmk_grid_add(grid, PMK_RIGHT, colour, value);
    pmk_grid_add(grid, PMK_LEFT, colour, nullptr);
}

/* Two cells of the grid: the value, and what is to be said of it. */
static void add_figure(struct table *table, struct pmk_grid *grid,
                       const struct pmk_traffic_entry *entry, enum figure figure)
{
    const struct pmk_row *found = row_of(entry, figure);
    if (!found) {
        add_pair(grid, PMK_PLAIN, nullptr);
        return;
    }
    struct pmk_row row = *found;
    bool has_value = row.value.quality != PMUKIT_UNAVAILABLE;
    struct pmk_text *text = pmk_grid_cell(grid, PMK_RIGHT, pmk_row_colour(&row));
    if (!has_value && figure == LATENCY && entry->flows[PMK_READ].amount.number == 0) {
        pmk_text_add(text, "no reads");
        row.value.reason = nullptr;
    } else if (!has_value) {
        pmk_text_add(text, "unavailable");
    } else if (figure == LATENCY) {
        pmk_text_add_readable(text, row.value.number);
        pmk_text_add(text, " ns");
    } else {
        row.value.margin /= add_rate(text, entry->cell->route, row.value.number);
    }
    text =
        pmk_grid_cell(grid, PMK_LEFT, row.value.quality == PMUKIT_IMPOSSIBLE ? PMK_RED : PMK_DIM);
    if (figure != LATENCY && isfinite(entry->flows[figure].share)) {
        pmk_text_add_fixed(text, entry->flows[figure].share * 100, 1);
        pmk_text_add(text, "% of peak ");
    }
    if (has_value && row.spread > 0)
        pmk_text_printf(text, "( +- %.2f%% ) ", row.spread * 100);
    size_t before = text->length;
    pmk_text_add_remarks(text, &row, &table->footnotes);
    text->length -=
        text->length == before && before > grid->cells.items[grid->cells.count - 1].start;
}

static const struct pmk_traffic_entry *entry_at(const struct pmk_traffic_area *area,
                                                const char *source, const char *destination)
{
    PMK_EACH (entry, area->entries) {
        const struct pmk_route *route = entry->cell->route;
        if (!route->is_total && pmk_names_hold(route->from, source) &&
            pmk_names_hold(route->to, destination))
            return entry;
    }
    return nullptr;
}

/* A combined number stands once, at its first source and destination. */
static bool stands_at(const struct pmk_traffic_entry *entry, const char *source,
                      const char *destination)
{
    return entry && pmk_equal_any_case(*entry->cell->route->from.items, source) &&
           pmk_equal_any_case(*entry->cell->route->to.items, destination);
}

static void add_crossing(struct table *table, const struct pmk_traffic_entry *entry,
                         const char *source, const char *destination, enum figure figure)
{
    if (stands_at(entry, source, destination)) {
        add_figure(table, &table->matrix, entry, figure);
    } else if (figure != READ) {
        add_pair(&table->matrix, PMK_PLAIN, nullptr);
    } else if (entry) {
        bool is_beside = pmk_equal_any_case(*entry->cell->route->from.items, source);
        add_pair(&table->matrix, PMK_DIM, is_beside ? "< combined" : "^ combined");
        table->has_combined = true;
    } else {
        add_pair(&table->matrix, PMK_DIM, "n/a");
        table->has_inapplicable = true;
    }
}

static void add_source(struct table *table, const struct pmk_traffic_area *area, const char *source)
{
    pmk_strings destinations = table->traffic->system.destinations;
    for (enum figure figure = READ; figure < FIGURES; figure++) {
        bool has_any = false;
        PMK_EACH (destination, destinations) {
            const struct pmk_traffic_entry *entry = entry_at(area, source, *destination);
            has_any |= stands_at(entry, source, *destination) && row_of(entry, figure);
        }
        if (!has_any && figure != READ)
            continue;
        pmk_grid_add(&table->matrix, PMK_LEFT, PMK_BOLD, figure == READ ? source : nullptr);
        pmk_grid_add(&table->matrix, PMK_LEFT, PMK_PLAIN, has_any ? figure_names[figure] : nullptr);
        PMK_EACH (destination, destinations)
            add_crossing(table, entry_at(area, source, *destination), source, *destination, figure);
        pmk_grid_end_line(&table->matrix);
    }
}

static void add_matrix(struct table *table, const struct pmk_traffic_area *area)
{
    const struct pmk_system *system = &table->traffic->system;
    pmk_grid_add(&table->matrix, PMK_LEFT, PMK_BOLD, "from \\ to");
    pmk_grid_add(&table->matrix, PMK_LEFT, PMK_BOLD, nullptr);
    PMK_EACH (destination, system->destinations)
        add_pair(&table->matrix, PMK_BOLD, *destination);
    pmk_grid_end_line(&table->matrix);
    PMK_EACH (source, system->sources)
        add_source(table, area, *source);
}

static bool is_in_matrix(const struct table *table, const struct pmk_traffic_area *area,
                         const struct pmk_traffic_entry *entry)
{
    const struct pmk_system *system = &table->traffic->system;
    const char *source = *entry->cell->route->from.items;
    const char *destination = *entry->cell->route->to.items;
    return table->traffic->is_whole && pmk_names_hold(system->sources, source) &&
           pmk_names_hold(system->destinations, destination) &&
           entry_at(area, source, destination) == entry;
}

static void add_list_titles(struct table *table, const struct pmk_traffic_area *area)
{
    bool has_latency = false;
    PMK_EACH (entry, area->entries)
        has_latency |= entry->latency && !is_in_matrix(table, area, entry);
    pmk_grid_add(&table->list, PMK_LEFT, PMK_BOLD, nullptr);
    pmk_grid_add(&table->list, PMK_LEFT, PMK_BOLD, "from");
    pmk_grid_add(&table->list, PMK_LEFT, PMK_BOLD, "to");
    for (enum figure figure = READ; figure < (has_latency ? FIGURES : LATENCY); figure++)
        add_pair(&table->list, PMK_BOLD, figure_names[figure]);
    pmk_grid_end_line(&table->list);
}

static void add_area(struct table *table, const struct pmk_traffic_area *area, struct pmk_text *out)
{
    struct pmk_grid *list = &table->list;
    bool has_matrix = false;
    PMK_EACH (entry, area->entries) {
        has_matrix |= is_in_matrix(table, area, entry);
        table->lacks_latency |= entry->cell->route->latency && !entry->latency &&
                                entry->flows[PMK_READ].amount.quality != PMUKIT_UNAVAILABLE;
    }
    if (has_matrix)
        add_matrix(table, area);
    PMK_EACH (entry, area->entries) {
        if (is_in_matrix(table, area, entry))
            continue;
        if (!list->cells.count)
            add_list_titles(table, area);
        pmk_grid_add(list, PMK_LEFT, PMK_BOLD, entry->cell->route->is_total ? "total" : nullptr);
        pmk_text_add_cell_source(pmk_grid_cell(list, PMK_LEFT, PMK_PLAIN), entry->cell,
                                 entry->port);
        pmk_grid_add(list, PMK_LEFT, PMK_PLAIN, entry->cell->route->destination);
        for (enum figure figure = READ; figure < FIGURES; figure++)
            add_figure(table, list, entry, figure);
        pmk_grid_end_line(list);
    }
    pmk_grid_print(&table->matrix, out);
    pmk_text_add(out, has_matrix && list->cells.count ? "\n" : "");
    pmk_grid_print(list, out);
}

static void add_title(const struct table *table, const struct pmk_result *result,
                      const struct pmk_scope *scope, struct pmk_text *out)
{
    pmk_text_printf(out, "\n %s: ", scope->label);
    pmk_text_add_printable(out, table->traffic->system.title);
    pmk_text_printf(out, ", over %.3f s", (double)result->duration / 1e9);
    if (result->span == PMK_INTERVAL)
        pmk_text_printf(out, " to %.3f s", (double)result->end / 1e9);
    if (result->runs > 1)
        pmk_text_printf(out, ", the mean of %zu runs", result->runs);
    pmk_text_add(out, "\n\n");
}

/* Those of -e and -M. */
static void add_other_rows(struct table *table, const struct pmk_result *result,
                           struct pmk_text *out)
{
    struct pmk_grid grid = {.text = {table->scratch}, .colour = table->style.colour};
    PMK_EACH (row, result->rows) {
        if (pmk_traffic_owns(table->traffic, result, row) || !pmk_style_shows(&table->style, row))
            continue;
        pmk_grid_add(&grid, PMK_LEFT, PMK_PLAIN, row->scope->label);
        pmk_text_add_row_value(pmk_grid_cell(&grid, PMK_RIGHT, pmk_row_colour(row)), row,
                               table->style.plain_numbers);
        pmk_grid_add(&grid, PMK_LEFT, PMK_PLAIN, row->unit);
        pmk_grid_add(&grid, PMK_LEFT, PMK_PLAIN, row->name);
        pmk_text_add_remarks(pmk_grid_cell(&grid, PMK_ACROSS, PMK_DIM), row, &table->footnotes);
        pmk_grid_end_line(&grid);
    }
    pmk_text_add(out, grid.cells.count ? "\n" : "");
    pmk_grid_print(&grid, out);
}

static void add_result(struct pmk_renderer *renderer, const struct pmk_result *result,
                       struct pmk_text *out)
{
    struct table *table = (struct table *)renderer;
    pmk_arena_clear(table->scratch);
    pmk_traffic_areas areas = pmk_traffic_map(table->scratch, table->traffic, result);
    PMK_EACH (area, areas) {
        add_title(table, result, area->scope, out);
        add_area(table, area, out);
    }
    add_other_rows(table, result, out);
    pmk_text_add(out, table->footnotes.lines.length > table->footnotes.printed ? "\n" : "");
    pmk_footnotes_print(&table->footnotes, out);
}

static void add_notes(struct pmk_renderer *renderer, pmk_strings notes, struct pmk_text *out)
{
    const struct table *table = (struct table *)renderer;
    pmk_text_add_char(out, '\n');
    if (table->has_combined)
        pmk_text_add(out, " combined: one counter sees both, and its number is in the cell that "
                          "the arrow points to\n");
    if (table->has_inapplicable)
        pmk_text_add(out, " n/a: does not apply; such traffic never passes this socket's PMUs\n");
    if (table->lacks_latency)
        pmk_text_add(out, " note: the counters have no room for every latency; narrow the map "
                          "with --from and --to, or let --latency take turns\n");
    pmk_text_add_notes(out, notes);
}

struct pmk_renderer *pmk_traffic_table_new(struct pmk_arena *arena,
                                           const struct pmk_traffic *traffic,
                                           const struct pmk_style *style)
{
    struct table *table = pmk_new(arena, struct table);
    *table = (struct table){
        .renderer = {add_result, add_notes},
        .scratch = pmk_arena_new(arena),
        .traffic = traffic,
        .style = *style,
        .matrix = {.text = {arena}, .colour = style->colour},
        .list = {.text = {arena}, .colour = style->colour},
        .footnotes = {.known = {.said = {arena}}, .lines = {arena}},
    };
    return &table->renderer;
}

struct pmk_renderer *pmk_traffic_renderer_new(struct pmk_arena *arena,
                                              const struct pmk_traffic *traffic,
                                              const struct pmk_style *style)
{
    return style->format == PMK_FORMAT_TABLE ? pmk_traffic_table_new(arena, traffic, style)
                                             : pmk_traffic_sheet_new(arena, traffic, style);
}
