#include "render/compared.h"

#include "base/escape.h"
#include "base/strings.h"
#include "render/remarks.h"
#include "render/sheet.h"

struct entry {
    const struct pmk_contrast *contrast;
    pmk_strings labels;
    double confidence;
};

static double mean_of(const struct pmk_moments *runs)
{
    return runs->count ? runs->mean : NAN;
}

static double deviation_of(const struct pmk_moments *runs)
{
    return runs->count > 1 ? sqrt(pmk_moments_variance(runs)) : NAN;
}

#define COLUMN(name, expression)                                          \
    static struct pmk_cell name##_cell(const struct pmk_line *line)       \
    {                                                                     \
        const struct entry *entry = line->extra;                          \
        [[maybe_unused]] const struct pmk_contrast *it = entry->contrast; \
        return expression;                                                \
    }

COLUMN(name, pmk_cell_text(it->row.name))
COLUMN(scope, pmk_cell_text(it->row.scope->label))
COLUMN(value, pmk_cell_number(it->row.value.number))
COLUMN(baseline, pmk_cell_number(mean_of(&it->baseline)))
COLUMN(unit, pmk_cell_text(it->row.unit))
COLUMN(change, pmk_cell_number(100 * it->difference.change))
COLUMN(low, pmk_cell_number(100 * it->difference.low))
COLUMN(high, pmk_cell_number(100 * it->difference.high))
COLUMN(confidence, pmk_cell_number(entry->confidence))
COLUMN(verdict, pmk_cell_text(pmk_finding_name(it->finding)))
COLUMN(quality, pmk_cell_text(pmk_quality_name(it->row.value.quality)))
COLUMN(coverage, pmk_cell_number(it->row.value.coverage))
COLUMN(reason, pmk_cell_text(it->row.value.reason))
COLUMN(caveat, pmk_cell_text(it->row.caveat))
COLUMN(pmu, pmk_cell_text(it->row.pmu))
COLUMN(cgroup, pmk_cell_text(it->row.scope->cgroup))
COLUMN(region, pmk_cell_text(it->region))
COLUMN(runs, pmk_cell_count(it->runs.count))
COLUMN(baseline_runs, pmk_cell_count(it->baseline.count))
COLUMN(deviation, pmk_cell_number(deviation_of(&it->runs)))
COLUMN(baseline_deviation, pmk_cell_number(deviation_of(&it->baseline)))
COLUMN(source, pmk_cell_text(entry->labels.items[it->side]))
COLUMN(baseline_source, pmk_cell_text(entry->labels.items[0]))

static const struct pmk_column columns[] = {
    {"name", name_cell},
    {"scope", scope_cell},
    {"value", value_cell},
    {"baseline", baseline_cell},
    {"unit", unit_cell},
    {"change", change_cell},
    {"change_low", low_cell},
    {"change_high", high_cell},
    {"confidence", confidence_cell},
    {"verdict", verdict_cell},
    {"quality", quality_cell},
    {"coverage", coverage_cell},
    {"reason", reason_cell},
    {"caveat", caveat_cell},
    {"pmu", pmu_cell},
    {"cgroup", cgroup_cell},
    {"region", region_cell},
    {"runs", runs_cell},
    {"baseline_runs", baseline_runs_cell},
    {"deviation", deviation_cell},
    {"baseline_deviation", baseline_deviation_cell},
    {"source", source_cell},
    {"baseline_source", baseline_source_cell},
    {},
};

void pmk_text_add_change(struct pmk_text *text, double share)
{
    double percent = 100 * share, size = fabs(percent);
    if (size < 0.005)
        pmk_text_add(text, percent == 0 ? "0%" : percent < 0 ? "-0.00%" : "+0.00%");
    else
        pmk_text_printf(text, "%+.*f%%", size >= 99.95 ? 0 : size >= 0.995 ? 1 : 2, percent);
}

struct table {
    const struct pmk_style *style;
    struct pmk_grid grid;
    struct pmk_footnotes footnotes;
};

static void add_mean(struct table *table, struct pmk_row row, const struct pmk_moments *runs)
{
    row.value = runs->count ? pmk_exact(runs->mean) : row.value;
    pmk_text_add_row_value(
        pmk_grid_cell(&table->grid, PMK_RIGHT, runs->count ? PMK_PLAIN : PMK_DIM), &row,
        table->style->plain_numbers);
}

static void add_contrast(struct table *table, const struct pmk_contrast *contrast)
{
    struct pmk_grid *grid = &table->grid;
    const struct pmk_row *row = &contrast->row;
    const struct pmk_difference *difference = &contrast->difference;
    enum pmk_colour colour = difference->is_clear ? PMK_BOLD : PMK_DIM;
    pmk_grid_add(grid, PMK_LEFT, PMK_PLAIN,
                 row->scope->level == PMK_LEVEL_MACHINE ? nullptr : row->scope->label);
    pmk_grid_add(grid, PMK_LEFT, PMK_PLAIN, row->scope->cgroup);
    pmk_text_add_row_name(pmk_grid_cell(grid, PMK_LEFT, PMK_PLAIN), row);
    pmk_grid_add(grid, PMK_LEFT, PMK_PLAIN, row->unit);
    add_mean(table, *row, &contrast->baseline);
    add_mean(table, *row, &contrast->runs);
    struct pmk_text *text = pmk_grid_cell(grid, PMK_RIGHT, colour);
    if (isfinite(difference->change))
        pmk_text_add_change(text, difference->change);
    text = pmk_grid_cell(grid, PMK_RIGHT, colour);
    if (isfinite(difference->low)) {
        pmk_text_add_change(text, difference->low);
        pmk_text_add(text, " to ");
        pmk_text_add_change(text, difference->high);
    }
    pmk_grid_add(grid, PMK_LEFT, colour, pmk_finding_name(contrast->finding));
    pmk_text_add_remarks(pmk_grid_cell(grid, PMK_ACROSS, pmk_row_colour(row)), row,
                         &table->footnotes);
    pmk_grid_end_line(grid);
}

static void add_titles(struct table *table, const struct pmk_contrast *first, double confidence)
{
    struct pmk_grid *grid = &table->grid;
    pmk_grid_end_line(grid);
    if (first->region) {
        struct pmk_text *text = pmk_grid_cell(grid, PMK_ACROSS, PMK_BOLD);
        pmk_text_add(text, "Region '");
        pmk_text_add_printable(text, first->region);
        pmk_text_add(text, "':");
        pmk_grid_end_line(grid);
    }
    const char side[] = {(char)('A' + first->side), '\0'};
    const char *titles[] = {"", "", "name", "unit", "A", side, "change"};
    for (size_t i = 0; i < PMK_COUNT(titles); i++)
        pmk_grid_add(grid, i < 4 ? PMK_LEFT : PMK_RIGHT, PMK_BOLD, titles[i]);
    pmk_text_printf(pmk_grid_cell(grid, PMK_RIGHT, PMK_BOLD), "%.*f%% interval",
                    confidence < 0.9901  ? 0
                    : confidence < 0.999 ? 1
                                         : 3,
                    100 * confidence);
    pmk_grid_end_line(grid);
}

static void add_sides(struct pmk_text *out, pmk_strings labels, struct pmk_contrasts contrasts)
{
    pmk_text_add_char(out, '\n');
    for (size_t side = 0; side < labels.count; side++) {
        size_t runs = 0;
        PMK_EACH (contrast, contrasts) {
            size_t count = !side                    ? contrast->baseline.count
                           : contrast->side == side ? contrast->runs.count
                                                    : 0;
            runs = count > runs ? count : runs;
        }
        pmk_text_printf(out, " %c: ", (char)('A' + side));
        pmk_text_add_printable(out, labels.items[side]);
        pmk_text_printf(out, " (%zu run%s)\n", runs, runs == 1 ? "" : "s");
    }
}

static void add_table(struct pmk_text *out, const struct pmk_style *style, pmk_strings labels,
                      struct pmk_contrasts contrasts, pmk_strings notes)
{
    struct pmk_arena *arena = out->arena;
    struct table table = {style,
                          {.text = {arena}, .colour = style->colour},
                          {.known = {.said = {arena}}, .lines = {arena}}};
    add_sides(out, labels, contrasts);
    PMK_EACH (contrast, contrasts) {
        if (contrast == contrasts.items || contrast[-1].side != contrast->side ||
            !pmk_equal(contrast[-1].region, contrast->region))
            add_titles(&table, contrast, contrasts.confidence);
        add_contrast(&table, contrast);
    }
    pmk_grid_print(&table.grid, out);
    pmk_text_add_ending(out, &table.footnotes, notes);
}

void pmk_text_add_compared(struct pmk_text *out, const struct pmk_style *style, pmk_strings labels,
                           struct pmk_contrasts contrasts, pmk_strings notes)
{
    if (style->format == PMK_FORMAT_TABLE) {
        add_table(out, style, labels, contrasts, notes);
        return;
    }
    struct pmk_sheet *sheet = pmk_sheet_new(out->arena, style->format,
                                            (const struct pmk_column *const[]){columns, nullptr});
    const struct pmk_result carrier = {&(struct pmk_query){.resolver.notes = notes}};
    PMK_EACH (contrast, contrasts)
        pmk_sheet_add(sheet,
                      &(struct pmk_line){&carrier, &contrast->row,
                                         &(struct entry){contrast, labels, contrasts.confidence}},
                      out);
    pmk_sheet_finish(sheet, notes, out);
}
