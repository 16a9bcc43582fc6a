/* The trees as CSV or JSON: every node, each before its children. */
#include "render/sheet.h"

#include "render/formats.h"
#include "topdown/show.h"

struct tree_sheet {
    struct pmk_renderer renderer;
    struct pmk_arena *scratch;
    struct pmk_guide *guide;
    struct pmk_style style;
    struct pmk_topdown_style own;
    struct pmk_sheet *sheet;
};

/* All null for a row that is no node. One node of each tree has the verdict. */
struct extra {
    const struct pmk_topdown_node *node;
    bool is_bottleneck;
    const char *verdict, *remedy;
    struct pmk_next_steps steps;
};

static const struct extra *extra_of(const struct pmk_line *line)
{
    return line->extra;
}

#define COLUMN(name) static struct pmk_cell name(const struct pmk_line *line)

COLUMN(level)
{
    return extra_of(line)->node ? pmk_cell_count((uint64_t)line->row->metric->level)
                                : (struct pmk_cell){};
}

COLUMN(parent)
{
    return pmk_cell_text(extra_of(line)->node ? line->row->metric->parent : nullptr);
}

COLUMN(over_threshold)
{
    const struct pmk_topdown_node *node = extra_of(line)->node;
    if (node)
        return pmk_cell_if(pmk_topdown_is_sound(node), pmk_cell_flag(node->matters));
    return pmk_cell_if(line->row->has_threshold, pmk_cell_flag(line->row->over_threshold));
}

COLUMN(bottleneck)
{
    return pmk_cell_if(extra_of(line)->node, pmk_cell_flag(extra_of(line)->is_bottleneck));
}

COLUMN(verdict)
{
    return pmk_cell_text(extra_of(line)->verdict);
}

COLUMN(remedy)
{
    return pmk_cell_text(extra_of(line)->remedy);
}

COLUMN(next)
{
    return pmk_cell_text(extra_of(line)->steps.measure);
}

COLUMN(locate)
{
    return pmk_cell_text(extra_of(line)->steps.locate);
}

static const struct pmk_column tree_columns[] = {
    {"level", level},
    {"parent", parent},
    {"over_threshold", over_threshold},
    {"bottleneck", bottleneck},
    {"verdict", verdict},
    {"remedy", remedy},
    {"next", next},
    {"locate", locate},
    {},
};

static void add_tree(struct tree_sheet *self, const struct pmk_result *result,
                     const struct pmk_topdown_tree *tree, struct pmk_text *out)
{
    const struct pmk_topdown_node *named = tree->verdict.bottleneck;
    PMK_EACH (node, tree->nodes) {
        struct extra extra = {*node, named && *node == named};
        if (named ? extra.is_bottleneck : node == tree->nodes.items) {
            struct pmk_text sentence = {self->scratch};
            pmk_text_add_verdict(&sentence, self->guide, tree);
            extra.verdict = pmk_text_string(&sentence);
        }
        if (extra.is_bottleneck) {
            extra.remedy = pmk_guide_advice(self->guide, (*node)->row->metric)->remedy;
            extra.steps = pmk_next_steps_from(self->scratch, self->guide, *node, self->own.target);
        }
        pmk_sheet_add(self->sheet, &(struct pmk_line){result, (*node)->row, &extra}, out);
    }
}

static void add_result(struct pmk_renderer *renderer, const struct pmk_result *result,
                       struct pmk_text *out)
{
    struct tree_sheet *self = (struct tree_sheet *)renderer;
    pmk_topdown_trees trees = pmk_topdown_trees_of(self->scratch, result, self->own.focus);
    PMK_EACH (tree, trees)
        add_tree(self, result, tree, out);
    PMK_EACH (row, result->rows)
        if (!pmk_row_is_topdown(row) && pmk_style_shows(&self->style, row))
            pmk_sheet_add(self->sheet, &(struct pmk_line){result, row, &(struct extra){}}, out);
    pmk_arena_clear(self->scratch);
}

static void add_notes(struct pmk_renderer *renderer, pmk_strings notes, struct pmk_text *out)
{
    pmk_sheet_finish(((struct tree_sheet *)renderer)->sheet, notes, out);
}

struct pmk_renderer *pmk_topdown_sheet_new(struct pmk_arena *arena, struct pmk_guide *guide,
                                           const struct pmk_style *style,
                                           const struct pmk_topdown_style *own)
{
    struct tree_sheet *self = pmk_new(arena, struct tree_sheet);
    const struct pmk_column *const tables[] = {pmk_row_columns, tree_columns, nullptr};
    *self = (struct tree_sheet){{add_result, add_notes},
                                pmk_arena_new(arena),
                                guide,
                                *style,
                                *own,
                                pmk_sheet_new(arena, style->format, tables)};
    return &self->renderer;
}
