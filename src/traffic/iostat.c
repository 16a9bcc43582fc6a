/* stat --iostat: a line for each PCIe root port, with perf's four columns. */
#include "base/escape.h"
#include "base/strings.h"
#include "render/numbers.h"
#include "render/remarks.h"
#include "render/times.h"
#include "traffic/show.h"

enum { COLUMNS = 2 * PMK_DIRECTIONS };
static const char titles[COLUMNS][20] = {"Inbound Read(MB)", "Inbound Write(MB)",
                                         "Outbound Read(MB)", "Outbound Write(MB)"};
constexpr double MEGABYTE = 1 << 20; /* as perf has it */

struct iostat {
    struct pmk_renderer renderer;
    struct pmk_arena *scratch;
    const struct pmk_traffic *traffic;
    struct pmk_style style;
    struct pmk_grid grid;
    struct pmk_footnotes footnotes;
    bool has_titles;
};

/* One port. A column that no PMU counts has a row with no metric. */
struct port_line {
    const char *name;
    struct pmk_row amounts[COLUMNS];
};

typedef PMK_LIST(struct port_line) port_lines;

/* A bus number is unique in the machine, and any other name only in its socket. */
static const char *full_name(struct pmk_arena *arena, const char *socket, const char *port)
{
    return !port ? socket : strchr(port, ':') ? port : pmk_format(arena, "%s-%s", socket, port);
}

static port_lines lines_of(const struct iostat *iostat, const struct pmk_result *result)
{
    port_lines lines = {};
    pmk_traffic_areas areas = pmk_traffic_map(iostat->scratch, iostat->traffic, result);
    PMK_EACH (area, areas)
        PMK_EACH (entry, area->entries) {
            const char *name = full_name(iostat->scratch, area->scope->label, entry->port);
            if (!lines.count || !pmk_equal(lines.items[lines.count - 1].name, name))
                pmk_push(iostat->scratch, &lines)->name = name;
            struct pmk_row *amounts = lines.items[lines.count - 1].amounts;
            amounts += pmk_equal(entry->cell->route->iostat, "outbound") ? PMK_DIRECTIONS : 0;
            for (enum pmk_direction way = 0; way < PMK_DIRECTIONS; way++) {
                const struct pmk_traffic_flow *flow = &entry->flows[way];
                if (!flow->rate)
                    continue;
                amounts[way] = *flow->rate;
                amounts[way].value.number = flow->amount.number / MEGABYTE;
                amounts[way].value.margin = flow->amount.margin / MEGABYTE;
            }
        }
    return lines;
}

static bool has_number(const struct pmk_row *row)
{
    return row->metric && row->value.quality != PMUKIT_UNAVAILABLE;
}

static void add_table(struct iostat *iostat, const struct pmk_result *result, port_lines lines,
                      struct pmk_text *out)
{
    struct pmk_grid *grid = &iostat->grid;
    bool is_interval = result->span == PMK_INTERVAL;
    if (!is_interval)
        pmk_text_add_title(out, &iostat->style, result);
    pmk_grid_add(grid, PMK_RIGHT, PMK_BOLD, is_interval ? "#   time" : nullptr);
    pmk_grid_add(grid, PMK_LEFT, PMK_BOLD, "port");
    for (size_t column = 0; column < COLUMNS; column++) {
        pmk_grid_add(grid, PMK_RIGHT, PMK_BOLD, titles[column]);
        pmk_grid_add(grid, PMK_LEFT, PMK_PLAIN, nullptr);
    }
    pmk_grid_end_line(grid);
    PMK_EACH (line, lines) {
        struct pmk_text *text = pmk_grid_cell(grid, PMK_RIGHT, PMK_PLAIN);
        if (is_interval)
            pmk_text_add_fixed(text, (double)result->end / 1e9, 3);
        pmk_grid_add(grid, PMK_LEFT, PMK_PLAIN, line->name);
        for (const struct pmk_row *row = line->amounts; row < line->amounts + COLUMNS; row++) {
            text = pmk_grid_cell(grid, PMK_RIGHT, pmk_row_colour(row));
            if (has_number(row))
                pmk_text_add_row_value(text, row, iostat->style.plain_numbers);
            else
                pmk_text_add(text, row->metric ? "unavailable" : "no counter");
            text = pmk_grid_cell(grid, PMK_LEFT, PMK_DIM);
            if (row->metric)
                pmk_text_add_remarks(text, row, &iostat->footnotes);
        }
        pmk_grid_end_line(grid);
    }
    pmk_grid_print(grid, out);
    if (!is_interval) {
        pmk_text_add_char(out, '\n');
        pmk_text_add_times(out, &iostat->style, result);
    }
    pmk_footnotes_print(&iostat->footnotes, out);
}

/* perf's layout has no field for quality, so a comment gives it. */
static void add_csv_remarks(struct iostat *iostat, const struct port_line *line,
                            struct pmk_text *out)
{
    for (size_t column = 0; column < COLUMNS; column++) {
        const struct pmk_row *row = &line->amounts[column];
        if (!row->metric || row->value.quality == PMUKIT_EXACT)
            continue;
        pmk_text_add_printable(out,
                               pmk_format(iostat->scratch, "# %s %s: %s%s%s", line->name,
                                          titles[column], pmk_quality_name(row->value.quality),
                                          row->value.reason ? ": " : "", row->value.reason ?: ""));
        pmk_text_add_char(out, '\n');
    }
}

static void add_csv(struct iostat *iostat, const struct pmk_result *result, port_lines lines,
                    struct pmk_text *out)
{
    const char *separator = iostat->style.separator;
    if (!iostat->has_titles) {
        if (result->span == PMK_INTERVAL)
            pmk_text_printf(out, "time%s", separator);
        pmk_text_printf(out, "port%s", separator);
        for (size_t column = 0; column < COLUMNS; column++)
            pmk_text_printf(out, "%s%s", titles[column], separator);
        pmk_text_add_char(out, '\n');
        iostat->has_titles = true;
    }
    PMK_EACH (line, lines) {
        if (result->span == PMK_INTERVAL)
            pmk_text_add_seconds(out, result->end);
        if (result->span != PMK_WHOLE_RUN)
            pmk_text_printf(out, "%s%s", result->span == PMK_INTERVAL ? "" : "summary", separator);
        pmk_text_add_printable(out, line->name);
        pmk_text_add(out, separator);
        for (const struct pmk_row *row = line->amounts; row < line->amounts + COLUMNS; row++) {
            if (has_number(row))
                pmk_text_add_fixed(out, row->value.number, 0);
            pmk_text_add(out, separator);
        }
        pmk_text_add_char(out, '\n');
        add_csv_remarks(iostat, line, out);
    }
}

static void add_json(const struct pmk_result *result, port_lines lines, struct pmk_text *out)
{
    PMK_EACH (line, lines) {
        pmk_text_add_char(out, '{');
        if (result->span == PMK_INTERVAL) {
            pmk_text_add(out, "\"interval\" : ");
            pmk_text_add_seconds(out, result->end);
            pmk_text_add(out, ", ");
        }
        pmk_text_add(out, "\"port\" : ");
        pmk_text_add_json(out, line->name);
        enum pmukit_quality worst = PMUKIT_EXACT;
        for (size_t column = 0; column < COLUMNS; column++) {
            const struct pmk_row *row = &line->amounts[column];
            worst = row->value.quality > worst ? row->value.quality : worst;
            if (has_number(row))
                pmk_text_printf(out, ", \"%s\" : \"%.0f\"", titles[column], row->value.number);
        }
        if (worst != PMUKIT_EXACT)
            pmk_text_printf(out, ", \"quality\" : \"%s\"", pmk_quality_name(worst));
        pmk_text_add(out, "}\n");
    }
}

static void add_result(struct pmk_renderer *renderer, const struct pmk_result *result,
                       struct pmk_text *out)
{
    struct iostat *iostat = (struct iostat *)renderer;
    pmk_arena_clear(iostat->scratch);
    port_lines lines = lines_of(iostat, result);
    if (iostat->style.format == PMK_FORMAT_PERF_CSV)
        add_csv(iostat, result, lines, out);
    else if (iostat->style.format == PMK_FORMAT_PERF_JSON)
        add_json(result, lines, out);
    else
        add_table(iostat, result, lines, out);
}

static void add_notes(struct pmk_renderer *renderer, pmk_strings notes, struct pmk_text *out)
{
    if (((struct iostat *)renderer)->style.format == PMK_FORMAT_TABLE)
        pmk_text_add_notes(out, notes);
}

struct pmk_renderer *pmk_iostat_renderer_new(struct pmk_arena *arena,
                                             const struct pmk_traffic *traffic,
                                             const struct pmk_style *style)
{
    if (style->format == PMK_FORMAT_CSV || style->format == PMK_FORMAT_JSON)
        return pmk_traffic_sheet_new(arena, traffic, style);
    struct iostat *iostat = pmk_new(arena, struct iostat);
    *iostat = (struct iostat){
        .renderer = {add_result, add_notes},
        .scratch = pmk_arena_new(arena),
        .traffic = traffic,
        .style = *style,
        .grid = {.text = {arena}, .colour = style->colour},
        .footnotes = {.known = {.said = {arena}}, .lines = {arena}},
    };
    return &iostat->renderer;
}

void pmk_iostat_list(const struct pmk_traffic *traffic, struct pmk_text *out)
{
    pmk_domains sockets = pmk_machine_domains(traffic->machine, PMK_LEVEL_SOCKET, 0);
    PMK_EACH (cell, traffic->cells) {
        if (cell->route != traffic->cells.items[0].route)
            continue;
        PMK_EACH (socket, sockets) {
            const char *port = pmk_traffic_port_name(out->arena, cell, socket->cpus);
            if (!port && cell->port.pmu)
                continue;
            const char *pmu = cell->port.pmu ? cell->port.pmu->name : cell->route->pmu;
            pmk_text_add_printable(
                out, pmk_format(out->arena, "%s-%s<%s>", socket->label, pmu, port ?: "all"));
            pmk_text_add_char(out, '\n');
        }
    }
}
