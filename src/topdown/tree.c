#include "topdown/tree.h"

#include "base/map.h"
#include "base/strings.h"
#include "metric/profile.h"
#include "topdown/verdict.h"

static void add_key_part(struct pmk_text *key, const char *part)
{
    pmk_text_add(key, part ? part : "");
    pmk_text_add_char(key, '\0');
}

static pmk_topdown_trees sort_into_trees(struct pmk_arena *arena, const struct pmk_result *result)
{
    pmk_topdown_trees trees = {};
    struct pmk_map places = {arena};
    struct pmk_text key = {arena};
    PMK_EACH (row, result->rows) {
        if (!pmk_row_is_topdown(row))
            continue;
        key.length = 0;
        add_key_part(&key, row->scope->label);
        add_key_part(&key, row->scope->cgroup);
        add_key_part(&key, row->pmu);
        struct pmk_map_entry *place = pmk_map_put(&places, key.bytes, key.length, nullptr);
        if (!place->index)
            place->index = trees.count + 1;
        if (place->index > trees.count)
            *pmk_push(arena, &trees) = (struct pmk_topdown_tree){row->scope, row->pmu};
        struct pmk_topdown_node *node = pmk_new(arena, struct pmk_topdown_node);
        node->row = row;
        *pmk_push(arena, &trees.items[place->index - 1].nodes) = node;
    }
    return trees;
}

static int level_of(const struct pmk_topdown_node *node)
{
    return node->row->metric->level;
}

/* Where the search starts, and the nodes whose parent was not measured or is not known. */
struct roots {
    struct pmk_topdown_node *first, *strays;
};

static struct roots link_nodes(struct pmk_arena *arena, const struct pmk_topdown_tree *tree,
                               const char *focus)
{
    struct pmk_map by_name = {arena, .any_case = true};
    PMK_EACH (node, tree->nodes)
        pmk_map_put(&by_name, (*node)->row->metric->name, strlen((*node)->row->metric->name),
                    nullptr)
            ->pointer = *node;
    struct roots roots = {};
    for (size_t i = tree->nodes.count; i--;) {
        struct pmk_topdown_node *node = tree->nodes.items[i];
        const struct pmk_metric *metric = node->row->metric;
        bool is_start = focus ? pmk_equal_any_case(metric->name, focus) : metric->level == 1;
        const struct pmk_map_entry *entry =
            metric->parent && !is_start
                ? pmk_map_find(&by_name, metric->parent, strlen(metric->parent))
                : nullptr;
        /* Levels must rise, so that no file can make a loop. */
        if (entry && level_of(entry->pointer) < metric->level)
            node->parent = entry->pointer;
        struct pmk_topdown_node **list = is_start ? &roots.first : &roots.strays;
        if (node->parent)
            list = &node->parent->first_child;
        node->next_sibling = *list;
        *list = node;
    }
    return roots;
}

static void measure(struct pmk_topdown_node *node)
{
    const struct pmk_row *row = node->row;
    double factor = pmk_is_percentage(row->unit) ? 1 : 100 / row->metric->scale;
    node->of_parent = row->metric->of_parent;
    if (node->of_parent && pmk_topdown_is_sound(node) && node->parent &&
        pmk_topdown_is_sound(node->parent) && !node->parent->of_parent) {
        node->of_parent = false;
        factor *= node->parent->percent / 100;
    }
    node->percent = row->value.number * factor;
    double of_scaling = row->value.quality == PMUKIT_EXACT ? 0 : row->value.margin * factor;
    double of_repeats = isfinite(row->spread) ? 2 * row->spread * node->percent : 0;
    node->margin = sqrt((of_scaling * of_scaling) + (of_repeats * of_repeats));
}

static void list_from(struct pmk_topdown_tree *tree, struct pmk_topdown_node *first, bool show_all)
{
    for (struct pmk_topdown_node *node = first; node; node = node->next_sibling) {
        const struct pmk_topdown_node *parent = node->parent;
        tree->nodes.items[tree->nodes.count++] = node;
        node->depth = parent ? parent->depth + 1 : 0;
        measure(node);
        node->matters = pmk_topdown_matters(node);
        /* What is unknown is not known to be small. */
        bool is_in_doubt = !pmk_topdown_is_sound(node) && (!parent || parent->matters);
        node->visible =
            show_all || ((!parent || parent->visible) && (node->matters || is_in_doubt));
        list_from(tree, node->first_child, false);
    }
}

static void reveal(struct pmk_topdown_node *first)
{
    for (struct pmk_topdown_node *node = first; node; node = node->next_sibling)
        node->visible = true;
}

pmk_topdown_trees pmk_topdown_trees_of(struct pmk_arena *arena, const struct pmk_result *result,
                                       const char *focus)
{
    pmk_topdown_trees trees = sort_into_trees(arena, result);
    PMK_EACH (tree, trees) {
        struct roots roots = link_nodes(arena, tree, focus);
        tree->nodes.count = 0;
        list_from(tree, roots.first, true);
        list_from(tree, roots.strays, false);
        if (focus && roots.first)
            reveal(roots.first->first_child);
        tree->verdict = pmk_topdown_search(roots.first);
    }
    return trees;
}
