#include "render/merged.h"

#include "base/escape.h"
#include "base/strings.h"
#include "render/numbers.h"
#include "render/remarks.h"
#include "render/sheet.h"
#include "result/places.h"

#define COLUMN(name, expression)                                    \
    static struct pmk_cell name##_cell(const struct pmk_line *line) \
    {                                                               \
        const struct pmk_spread *spread = line->extra;              \
        return expression;                                          \
    }

COLUMN(recordings, pmk_cell_count(spread->parts))
COLUMN(mean, pmk_cell_number(spread->mean))
COLUMN(deviation, pmk_cell_number(spread->deviation))
COLUMN(min, pmk_cell_number(spread->least))
COLUMN(max, pmk_cell_number(spread->most))
COLUMN(min_at, pmk_cell_text(spread->lowest ? spread->lowest->label : nullptr))
COLUMN(max_at, pmk_cell_text(spread->highest ? spread->highest->label : nullptr))
COLUMN(outlier, pmk_cell_text(spread->outlier ? spread->outlier->label : nullptr))
COLUMN(outlier_file, pmk_cell_text(spread->outlier ? spread->outlier->path : nullptr))

static const struct pmk_column columns[] = {
    {"recordings", recordings_cell},
    {"mean", mean_cell},
    {"deviation", deviation_cell},
    {"min", min_cell},
    {"max", max_cell},
    {"min_at", min_at_cell},
    {"max_at", max_at_cell},
    {"outlier", outlier_cell},
    {"outlier_file", outlier_file_cell},
    {},
};

static void add_sheet(struct pmk_text *out, const struct pmk_style *style, pmk_merged_list all,
                      pmk_strings notes)
{
    struct pmk_sheet *sheet =
        pmk_sheet_new(out->arena, style->format,
                      (const struct pmk_column *const[]){pmk_row_columns, columns, nullptr});
    PMK_EACH (merged, all)
        PMK_EACH (row, merged->totals.rows)
            if (pmk_style_shows(style, row))
                pmk_sheet_add(sheet,
                              &(struct pmk_line){&merged->totals, row,
                                                 &merged->spreads[row - merged->totals.rows.items]},
                              out);
    pmk_sheet_finish(sheet, notes, out);
}

struct table {
    const struct pmk_style *style;
    struct pmk_grid grid;
    struct pmk_footnotes footnotes;
};

static void add_number(struct table *table, struct pmk_row row, double number)
{
    struct pmk_text *text = pmk_grid_cell(&table->grid, PMK_RIGHT, PMK_PLAIN);
    row.value = pmk_exact(number);
    row.is_count = false;
    if (!isnan(number))
        pmk_text_add_row_value(text, &row, table->style->plain_numbers);
}

static void add_outlier(struct pmk_text *text, const struct pmk_spread *spread)
{
    pmk_text_add(text, "outlier: ");
    pmk_text_add_printable(text, spread->outlier->label);
    if (spread->median > 0)
        pmk_text_printf(text, " (%+.0f%%)", 100 * ((spread->outlier_value / spread->median) - 1));
}

static void add_row(struct table *table, const struct pmk_row *row, const struct pmk_spread *spread)
{
    struct pmk_grid *grid = &table->grid;
    bool is_whole = table->style->aggregation.level == PMK_LEVEL_MACHINE;
    pmk_grid_add(grid, PMK_LEFT, PMK_PLAIN, is_whole ? nullptr : row->scope->label);
    pmk_grid_add(grid, PMK_LEFT, PMK_PLAIN, row->scope->cgroup);
    pmk_text_add_row_name(pmk_grid_cell(grid, PMK_LEFT, PMK_PLAIN), row);
    pmk_grid_add(grid, PMK_LEFT, PMK_PLAIN, row->unit);
    pmk_text_add_row_value(pmk_grid_cell(grid, PMK_RIGHT, pmk_row_colour(row)), row,
                           table->style->plain_numbers);
    add_number(table, *row, spread->mean);
    add_number(table, *row, spread->least);
    add_number(table, *row, spread->most);
    struct pmk_text *text = pmk_grid_cell(grid, PMK_RIGHT, PMK_PLAIN);
    if (spread->parts > 1 && spread->mean != 0)
        pmk_text_printf(text, "%.1f%%", 100 * spread->deviation / fabs(spread->mean));
    text = pmk_grid_cell(grid, PMK_ACROSS, spread->outlier ? PMK_YELLOW : PMK_PLAIN);
    size_t start = text->length;
    pmk_text_add_remarks(text, row, &table->footnotes);
    if (spread->outlier) {
        pmk_text_add(text, text->length > start ? "  " : "");
        add_outlier(text, spread);
    }
    pmk_grid_end_line(grid);
}

static void add_elapsed(struct table *table, const struct pmk_merged *merged)
{
    struct pmk_spread seconds = merged->duration;
    double *times[] = {&seconds.mean, &seconds.deviation, &seconds.least, &seconds.most};
    for (size_t i = 0; i < PMK_COUNT(times); i++)
        *times[i] /= 1e9;
    add_row(table,
            &(struct pmk_row){"time elapsed", "s", &(struct pmk_scope){.label = "all"},
                              .value = pmk_exact((double)merged->totals.duration / 1e9)},
            &seconds);
}

static void add_section(struct table *table, const struct pmk_merged *merged, struct pmk_text *out)
{
    const struct pmk_result *totals = &merged->totals;
    if (totals->region) {
        pmk_text_add(out, "\n Region '");
        pmk_text_add_printable(out, totals->region);
        pmk_text_printf(out, "', %lu calls in", totals->calls);
    } else {
        pmk_text_add(out, "\n Merged from");
    }
    pmk_text_printf(out, " %zu recording%s:\n\n", merged->duration.parts,
                    merged->duration.parts == 1 ? "" : "s");
    static const char titles[][8] = {"",     "",    "name", "unit",  "total",
                                     "mean", "min", "max",  "spread"};
    for (size_t i = 0; i < PMK_COUNT(titles); i++)
        pmk_grid_add(&table->grid, i < 4 ? PMK_LEFT : PMK_RIGHT, PMK_BOLD, titles[i]);
    pmk_grid_end_line(&table->grid);
    PMK_EACH (row, totals->rows)
        if (pmk_style_shows(table->style, row))
            add_row(table, row, &merged->spreads[row - totals->rows.items]);
    add_elapsed(table, merged);
    pmk_grid_print(&table->grid, out);
}

void pmk_text_add_merged(struct pmk_text *out, const struct pmk_style *style, pmk_merged_list all,
                         pmk_strings notes)
{
    if (style->format != PMK_FORMAT_TABLE) {
        add_sheet(out, style, all, notes);
        return;
    }
    struct pmk_arena *arena = out->arena;
    struct table table = {style,
                          {.text = {arena}, .colour = style->colour},
                          {.known = {.said = {arena}}, .lines = {arena}}};
    PMK_EACH (merged, all)
        add_section(&table, merged, out);
    pmk_text_add_ending(out, &table.footnotes, notes);
}

const char *pmk_merged_verdict(struct pmk_arena *arena, pmk_merged_list all)
{
    struct pmk_map votes = {arena};
    const struct pmk_merge_part *leader = nullptr;
    size_t most = 0, rows = 0;
    PMK_EACH (merged, all)
        PMK_EACH (row, merged->totals.rows) {
            const struct pmk_spread *spread = &merged->spreads[row - merged->totals.rows.items];
            rows += row->shown && spread->parts;
            if (!row->shown || !spread->outlier)
                continue;
            size_t count = ++pmk_map_put(&votes, (const void *)&spread->outlier,
                                         sizeof spread->outlier, nullptr)
                                 ->index;
            if (count > most)
                most = count, leader = spread->outlier;
        }
    return leader
               ? pmk_format(arena, "The outlier is %s%s%s%s: it stands apart in %zu of %zu values.",
                            leader->label, leader->label == leader->path ? "" : " (",
                            leader->label == leader->path ? "" : leader->path,
                            leader->label == leader->path ? "" : ")", most, rows)
               : nullptr;
}
