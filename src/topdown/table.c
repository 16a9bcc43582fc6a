/* The trees for people: bars, the verdict, and what to do next. */
#include "base/escape.h"
#include "base/strings.h"
#include "render/remarks.h"
#include "render/times.h"
#include "render/wrap.h"
#include "topdown/show.h"

enum { BAR_WIDTH = 20, TEXT_WIDTH = 96 };

struct table {
    struct pmk_renderer renderer;
    struct pmk_arena *scratch;
    struct pmk_guide *guide;
    struct pmk_style style;
    struct pmk_topdown_style own;
    struct pmk_grid grid;
    struct pmk_footnotes footnotes;
    struct pmk_notes advised; /* with many trees, the same advice is given once */
    bool has_marks, has_hidden;
};

static void add_heading(struct table *table, const struct pmk_result *result,
                        const struct pmk_topdown_tree *tree)
{
    pmk_strings parts = {};
    if (result->span == PMK_INTERVAL)
        *pmk_push(table->scratch, &parts) =
            pmk_format(table->scratch, "at %.3f s", (double)result->end / 1e9);
    const char *places[] = {tree->scope->level != PMK_LEVEL_MACHINE ? tree->scope->label : nullptr,
                            tree->scope->cgroup, tree->pmu};
    for (size_t i = 0; i < PMK_COUNT(places); i++)
        if (places[i])
            *pmk_push(table->scratch, &parts) = places[i];
    if (!parts.count)
        return;
    pmk_grid_add(&table->grid, PMK_ACROSS, PMK_BOLD, pmk_join(table->scratch, parts, ", "));
    pmk_grid_end_line(&table->grid);
}

static void add_bar(struct pmk_text *text, const struct pmk_topdown_node *node)
{
    if (node->of_parent)
        pmk_text_add(text, "of its parent");
    if (node->of_parent || !pmk_topdown_is_sound(node))
        return;
    double length = (node->percent * BAR_WIDTH / 100) + 0.5;
    size_t filled = length > BAR_WIDTH ? BAR_WIDTH : length > 0 ? (size_t)length : 0;
    pmk_text_repeat(text, '#', filled);
    pmk_text_repeat(text, '.', BAR_WIDTH - filled);
}

static void add_node(struct table *table, const struct pmk_topdown_tree *tree,
                     const struct pmk_topdown_node *node)
{
    struct pmk_grid *grid = &table->grid;
    struct pmk_row row = *node->row;
    row.unit = "%";
    row.value.number = node->percent;
    row.value.margin = node->margin;
    row.has_threshold = row.over_threshold = false; /* the mark says so */
    enum pmk_colour colour = node->matters ? PMK_YELLOW : pmk_row_colour(&row);

    struct pmk_text *name = pmk_grid_cell(grid, PMK_LEFT, node->on_path ? PMK_BOLD : PMK_PLAIN);
    pmk_text_repeat(name, ' ', 2 * (size_t)node->depth);
    pmk_text_add_printable(name, row.name);
    struct pmk_text *value = pmk_grid_cell(grid, PMK_RIGHT, colour);
    pmk_text_add_row_value(value, &row, table->style.plain_numbers);
    pmk_text_add(value, row.value.quality == PMUKIT_UNAVAILABLE ? "" : "%");
    add_bar(pmk_grid_cell(grid, PMK_LEFT, colour), node);
    const char *mark = node->matters ? "*" : nullptr;
    pmk_grid_add(grid, PMK_LEFT, colour, node == tree->verdict.bottleneck ? "<==" : mark);
    table->has_marks |= node->matters && node != tree->verdict.bottleneck;
    if (table->style.repeated && pmk_topdown_is_sound(node))
        pmk_text_printf(pmk_grid_cell(grid, PMK_RIGHT, PMK_PLAIN), "( +- %.2f%% )",
                        row.spread * 100);
    pmk_text_add_remarks(pmk_grid_cell(grid, PMK_ACROSS, pmk_row_colour(&row)), &row,
                         &table->footnotes);
    pmk_grid_end_line(grid);
}

static void add_paragraph(const struct table *table, const char *paragraph, struct pmk_text *out)
{
    unsigned columns = table->style.columns;
    pmk_text_add_paragraph(out, paragraph, columns <= TEXT_WIDTH ? columns : TEXT_WIDTH + 1, 1);
}

static void add_step(const char *purpose, const char *command, struct pmk_text *out)
{
    if (!command)
        return;
    pmk_text_add(out, purpose);
    pmk_text_add_printable(out, command);
    pmk_text_add_char(out, '\n');
}

static void add_advice(struct table *table, const struct pmk_topdown_node *bottleneck,
                       struct pmk_text *out)
{
    const struct pmk_row *row = bottleneck->row;
    bool is_new;
    (void)pmk_notes_number(&table->advised,
                           pmk_format(table->scratch, "%s/%s", row->pmu ? row->pmu : "", row->name),
                           &is_new);
    if (!is_new)
        return;
    const char *remedy = pmk_guide_advice(table->guide, row->metric)->remedy;
    if (remedy)
        add_paragraph(table, remedy, out);
    struct pmk_next_steps steps =
        pmk_next_steps_from(table->scratch, table->guide, bottleneck, table->own.target);
    add_step("   To learn more:    ", steps.measure, out);
    add_step("   To find the code: ", steps.locate, out);
}

static void add_tree(struct table *table, const struct pmk_result *result,
                     const struct pmk_topdown_tree *tree, struct pmk_text *out)
{
    add_heading(table, result, tree);
    PMK_EACH (node, tree->nodes) {
        if ((*node)->visible || table->own.hide_nothing)
            add_node(table, tree, *node);
        else
            table->has_hidden = true;
    }
    pmk_grid_print(&table->grid, out);
    struct pmk_text verdict = {table->scratch};
    pmk_text_add_verdict(&verdict, table->guide, tree);
    pmk_text_add_char(out, '\n');
    add_paragraph(table, pmk_text_string(&verdict), out);
    if (tree->verdict.bottleneck)
        add_advice(table, tree->verdict.bottleneck, out);
    pmk_text_add_char(out, '\n');
}

/* What -e, -M and --define asked for besides. */
static void add_other_rows(struct table *table, const struct pmk_result *result,
                           struct pmk_text *out)
{
    struct pmk_grid grid = {.text = {table->scratch}, .colour = table->style.colour};
    PMK_EACH (row, result->rows) {
        if (pmk_row_is_topdown(row) || !pmk_style_shows(&table->style, row))
            continue;
        pmk_grid_add(&grid, PMK_LEFT, PMK_PLAIN,
                     row->scope->level != PMK_LEVEL_MACHINE ? row->scope->label : nullptr);
        pmk_grid_add(&grid, PMK_LEFT, PMK_PLAIN, row->scope->cgroup);
        pmk_text_add_row_value(pmk_grid_cell(&grid, PMK_RIGHT, pmk_row_colour(row)), row,
                               table->style.plain_numbers);
        pmk_grid_add(&grid, PMK_LEFT, PMK_PLAIN, row->unit);
        pmk_grid_add(&grid, PMK_LEFT, PMK_PLAIN, row->name);
        pmk_grid_add(&grid, PMK_LEFT, PMK_PLAIN, row->metric ? row->pmu : nullptr);
        pmk_text_add_remarks(pmk_grid_cell(&grid, PMK_ACROSS, PMK_PLAIN), row, &table->footnotes);
        pmk_grid_end_line(&grid);
    }
    bool has_lines = grid.cells.count;
    pmk_grid_print(&grid, out);
    pmk_text_add(out, has_lines ? "\n" : "");
}

static void add_result(struct pmk_renderer *renderer, const struct pmk_result *result,
                       struct pmk_text *out)
{
    struct table *table = (struct table *)renderer;
    if (result->span != PMK_INTERVAL)
        pmk_text_add_title(out, &table->style, result);
    pmk_topdown_trees trees = pmk_topdown_trees_of(table->scratch, result, table->own.focus);
    PMK_EACH (tree, trees)
        add_tree(table, result, tree, out);
    add_other_rows(table, result, out);
    bool has_footnotes = table->footnotes.lines.length > table->footnotes.printed;
    pmk_footnotes_print(&table->footnotes, out);
    pmk_text_add(out, has_footnotes ? "\n" : "");
    pmk_arena_clear(table->scratch);
}

static void add_notes(struct pmk_renderer *renderer, pmk_strings notes, struct pmk_text *out)
{
    const struct table *table = (struct table *)renderer;
    size_t start = out->length;
    pmk_text_add(out, table->has_marks ? " * over its threshold\n" : "");
    if (table->has_hidden)
        pmk_text_add(out, " Nodes under their thresholds are hidden; --no-hide shows them.\n");
    pmk_text_add_notes(out, notes);
    pmk_text_add(out, out->length > start ? "\n" : "");
}

struct pmk_renderer *pmk_topdown_table_new(struct pmk_arena *arena, struct pmk_guide *guide,
                                           const struct pmk_style *style,
                                           const struct pmk_topdown_style *own)
{
    struct table *table = pmk_new(arena, struct table);
    *table = (struct table){
        .renderer = {add_result, add_notes},
        .scratch = pmk_arena_new(arena),
        .guide = guide,
        .style = *style,
        .own = *own,
        .grid = {.text = {arena}, .colour = style->colour},
        .footnotes = {.known = {.said = {arena}}, .lines = {arena}},
        .advised = {.said = {arena}},
    };
    return &table->renderer;
}
