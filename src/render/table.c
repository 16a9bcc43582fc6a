/* The table for people. */
#include "base/escape.h"
#include "base/strings.h"
#include "render/figures.h"
#include "render/numbers.h"
#include "render/remarks.h"
#include "render/times.h"
#include "result/places.h"

enum { LINES_BETWEEN_HEADERS = 40 };

/* Room for most numbers, so that columns seldom move from one interval to the next. */
enum { TIME_WIDTH = 9, VALUE_WIDTH = 15, RATIO_WIDTH = 6 };

struct table {
    struct pmk_renderer renderer;
    struct pmk_style style;
    struct pmk_grid grid;
    struct pmk_footnotes footnotes;
    struct pmk_figures *figures;
    const struct pmk_result *result;
    bool has_cgroups, has_scaled;
    size_t lines_to_header;
};

/* The cells that say when and where, or their titles if there is no row. */
static void add_place(struct table *table, const struct pmk_row *row)
{
    struct pmk_grid *grid = &table->grid;
    enum pmk_level level = table->style.aggregation.level;
    enum pmk_colour colour = row ? PMK_PLAIN : PMK_BOLD;
    if (table->result->span == PMK_INTERVAL) {
        struct pmk_text *time = pmk_grid_cell(grid, PMK_RIGHT, colour);
        if (row)
            pmk_text_add_fixed(time, (double)table->result->end / 1e9, 3);
        else
            pmk_text_add(time, "#    time");
        pmk_grid_reserve(grid, TIME_WIDTH);
    }
    if (level != PMK_LEVEL_MACHINE)
        pmk_grid_add(grid, PMK_LEFT, colour, row ? row->scope->label : table->style.part_title ?: pmk_level_name(level));
    if (pmk_level_groups_cpus(level)) {
        struct pmk_text *cpus = pmk_grid_cell(grid, PMK_RIGHT, colour);
        if (!row)
            pmk_text_add(cpus, table->style.members_title ?: "cpus");
        else if (row->scope->cpus.count)
            pmk_text_add_unsigned(cpus, row->scope->cpus.count);
    }
    if (table->has_cgroups)
        pmk_grid_add(grid, PMK_LEFT, colour, row ? row->scope->cgroup : "cgroup");
}

static void add_ratio(struct table *table, struct pmk_value ratio, const char *unit)
{
    bool is_shown = unit && ratio.quality != PMUKIT_UNAVAILABLE;
    enum pmk_colour colour = ratio.quality == PMUKIT_IMPOSSIBLE ? PMK_RED : PMK_DIM;
    pmk_grid_add(&table->grid, PMK_LEFT, PMK_DIM, is_shown ? "#" : nullptr);
    struct pmk_text *text = pmk_grid_cell(&table->grid, PMK_RIGHT, colour);
    if (is_shown) {
        pmk_grid_reserve(&table->grid, RATIO_WIDTH);
        unit = *unit == '/' ? pmk_shorten_rate(&ratio.number) : unit;
        pmk_text_add_readable(text, ratio.number);
    }
    pmk_grid_add(&table->grid, PMK_LEFT, colour, is_shown ? unit : nullptr);
}

static void add_spread(struct pmk_text *text, const struct pmk_row *row)
{
    if (row->value.quality != PMUKIT_UNAVAILABLE)
        pmk_text_printf(text, "( +- %.2f%% )", row->spread * 100);
}

static void add_row(struct table *table, const struct pmk_row *row)
{
    struct pmk_grid *grid = &table->grid;
    enum pmk_colour colour = pmk_row_colour(row);
    add_place(table, row);
    pmk_text_add_row_value(pmk_grid_cell(grid, PMK_RIGHT, colour), row, table->style.plain_numbers);
    pmk_grid_reserve(grid, VALUE_WIDTH);
    pmk_grid_add(grid, PMK_LEFT, PMK_PLAIN, row->unit);
    pmk_text_add_row_name(pmk_grid_cell(grid, PMK_LEFT, row->shown ? PMK_PLAIN : PMK_DIM), row);
    add_ratio(table, row->ratio, row->ratio_unit);
    if (table->result->runs > 1)
        add_spread(pmk_grid_cell(grid, PMK_RIGHT, PMK_PLAIN), row);
    pmk_text_add_remarks(pmk_grid_cell(grid, PMK_ACROSS, colour == PMK_GREEN ? PMK_PLAIN : colour),
                         row, &table->footnotes);
    pmk_grid_end_line(grid);
    if (row->has_stalls && row->stalls_per_instruction.quality != PMUKIT_UNAVAILABLE) {
        add_place(table, row);
        for (int empty = 0; empty < 3; empty++)
            pmk_grid_add(grid, PMK_LEFT, PMK_PLAIN, nullptr);
        add_ratio(table, row->stalls_per_instruction, "stalled cycles per insn");
        pmk_grid_end_line(grid);
    }
}

static void add_heading(struct table *table, const struct pmk_row *row)
{
    pmk_grid_end_line(&table->grid);
    struct pmk_text *text = pmk_grid_cell(&table->grid, PMK_ACROSS, PMK_BOLD);
    pmk_text_add_printable(text, row->metric->heading);
    if (row->pmu)
        pmk_text_printf(text, " (%s)", row->pmu);
    pmk_grid_end_line(&table->grid);
}

/* Whether the titles of the columns are due, before this many more lines. */
static bool header_is_due(struct table *table, size_t lines)
{
    bool is_due = table->lines_to_header == 0 || table->style.clear_screen;
    if (is_due)
        table->lines_to_header = LINES_BETWEEN_HEADERS;
    table->lines_to_header -= lines < table->lines_to_header ? lines : table->lines_to_header;
    return is_due;
}

static void add_rows(struct table *table)
{
    const struct pmk_result *result = table->result;
    struct pmk_grid *grid = &table->grid;
    size_t lines = 0;
    PMK_EACH (row, result->rows)
        lines += pmk_style_shows(&table->style, row);
    bool has_places = table->style.aggregation.level != PMK_LEVEL_MACHINE || table->has_cgroups;
    if (result->span == PMK_INTERVAL ? header_is_due(table, lines) : has_places) {
        add_place(table, nullptr);
        pmk_grid_add(grid, PMK_RIGHT, PMK_BOLD, "value");
        pmk_grid_add(grid, PMK_LEFT, PMK_BOLD, "unit");
        pmk_grid_add(grid, PMK_LEFT, PMK_BOLD, "name");
        pmk_grid_end_line(grid);
    }
    const struct pmk_row *heading = nullptr;
    PMK_EACH (row, result->rows) {
        if (!pmk_style_shows(&table->style, row))
            continue;
        if (row->metric && row->metric->heading && result->span != PMK_INTERVAL && !has_places &&
            !pmk_same_heading(heading, row))
            add_heading(table, heading = row);
        struct pmk_row shown = *row;
        if (row->metric && pmk_same_heading(heading, row))
            shown.pmu = nullptr;
        add_row(table, &shown);
    }
}

static void add_figure_title(struct table *table, const struct pmk_row *row)
{
    struct pmk_text *text = pmk_grid_cell(&table->grid, PMK_RIGHT, PMK_BOLD);
    const char *unit = row->metric ? row->unit : row->ratio_unit;
    bool is_named = row->metric || row->pmu || pmk_starts_with(unit, "% of all");
    if (is_named)
        pmk_text_add_row_name(text, row);
    pmk_text_add(text, is_named && *unit ? " " : "");
    pmk_text_add_printable(text, unit);
}

/* There is no room for remarks, so signs stand for them. */
static void add_figure(struct table *table, const struct pmk_row *row)
{
    struct pmk_row figure = *row;
    if (row->event)
        figure =
            (struct pmk_row){.unit = row->ratio_unit, .value = row->ratio, .caveat = row->caveat};
    struct pmk_text *text = pmk_grid_cell(&table->grid, PMK_RIGHT, pmk_row_colour(&figure));
    enum pmukit_quality quality = figure.value.quality;
    pmk_text_add(text, quality == PMUKIT_SCALED ? "~" : quality == PMUKIT_IMPOSSIBLE ? "!" : "");
    pmk_text_add_row_value(text, &figure, table->style.plain_numbers);
    if (quality == PMUKIT_SCALED && !table->has_scaled) {
        table->has_scaled = true;
        pmk_text_add(&table->footnotes.lines, "  ~  scaled: counted for part of the time\n");
    }
    pmk_footnotes_mark(&table->footnotes, quality == PMUKIT_IMPOSSIBLE ? "impossible: " : "",
                       figure.value.reason ? figure.value.reason : figure.caveat, text);
    if (table->result->runs > 1 && row->metric && quality != PMUKIT_UNAVAILABLE) {
        pmk_text_add_char(text, ' ');
        add_spread(text, row);
    }
}

static void add_figures(struct table *table)
{
    struct pmk_figures *figures = table->figures;
    pmk_figures_arrange(figures, table->result);
    if (table->result->span != PMK_INTERVAL || figures->columns_changed)
        table->lines_to_header = 0;
    if (header_is_due(table, figures->lines.count)) {
        add_place(table, nullptr);
        PMK_EACH (column, figures->columns)
            add_figure_title(table, *column);
        if (!figures->columns.count)
            pmk_grid_add(&table->grid, PMK_ACROSS, PMK_DIM, "(no metric; name some with -M)");
        pmk_grid_end_line(&table->grid);
    }
    for (size_t line = 0; line < figures->lines.count; line++) {
        add_place(table, figures->lines.items[line]);
        for (size_t column = 0; column < figures->columns.count; column++) {
            const struct pmk_row *row = pmk_figure_at(figures, line, column);
            if (row)
                add_figure(table, row);
            else
                pmk_grid_add(&table->grid, PMK_RIGHT, PMK_PLAIN, nullptr);
        }
        pmk_grid_end_line(&table->grid);
    }
}

static void add_result(struct pmk_renderer *renderer, const struct pmk_result *result,
                       struct pmk_text *out)
{
    struct table *table = (struct table *)renderer;
    bool is_interval = result->span == PMK_INTERVAL;
    table->result = result;
    PMK_EACH (row, result->rows)
        table->has_cgroups |= row->scope->cgroup != nullptr;
    if (is_interval && table->style.clear_screen) {
        pmk_text_add(out, "\33[H\33[2J");
        table->footnotes.printed = 0;
    }
    if (!is_interval) {
        pmk_text_add_title(out, &table->style, result);
        table->grid.widths.count = 0;
        if (result->span == PMK_SUMMARY_OF_INTERVALS)
            table->footnotes.printed = 0;
    }
    if (table->style.metric_only)
        add_figures(table);
    else
        add_rows(table);
    bool has_lines = table->grid.cells.count;
    pmk_grid_print(&table->grid, out);
    if (!is_interval && !result->region) {
        pmk_text_add(out, has_lines ? "\n" : "");
        pmk_text_add_times(out, &table->style, result);
    }
    pmk_text_add(
        out, !is_interval && table->footnotes.lines.length > table->footnotes.printed ? "\n" : "");
    pmk_footnotes_print(&table->footnotes, out);
}

static void add_notes(struct pmk_renderer *, pmk_strings notes, struct pmk_text *out)
{
    pmk_text_add(out, notes.count ? "\n" : "");
    pmk_text_add_notes(out, notes);
    pmk_text_add_char(out, '\n');
}

struct pmk_renderer *pmk_table_renderer_new(struct pmk_arena *arena, const struct pmk_style *style)
{
    struct table *table = pmk_new(arena, struct table);
    *table = (struct table){
        .renderer = {add_result, add_notes},
        .style = *style,
        .grid = {.text = {arena}, .colour = style->colour},
        .footnotes = {.known = {.said = {arena}}, .lines = {arena}},
        .figures = style->metric_only ? pmk_figures_new(arena) : nullptr,
    };
    return &table->renderer;
}
