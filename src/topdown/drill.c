#include "topdown/drill.h"

#include "base/strings.h"
#include "topdown/outline.h"

static bool ask_first(struct pmk_drill *drill, struct pmk_query *query, struct pmk_error *error)
{
    if (!pmk_outline_load(query, &drill->outline, error))
        return false;
    if (!drill->focus)
        return pmk_query_add_topdown(query, 1, error);
    pmk_metric_defs defs = {};
    pmk_outline_branch(drill->arena, drill->outline, drill->focus, 0, &defs);
    return pmk_query_add_definitions(query, defs, error);
}

bool pmk_drill_ask(struct pmk_drill *drill, struct pmk_query *query, struct pmk_error *error)
{
    if (!drill->opened.count)
        return ask_first(drill, query, error);
    pmk_metric_defs children = {}, bounds = {};
    for (size_t i = drill->first_new; i < drill->opened.count; i++) {
        const struct pmk_metric *parent = drill->opened.items[i];
        PMK_EACH (child, drill->outline) {
            if (!pmk_outline_is_child(child, parent))
                continue;
            *pmk_push(drill->arena, &children) = child->def;
            if (child->domain && pmk_equal(child->domain, parent->domain))
                *pmk_push(drill->arena, &bounds) = parent->def;
        }
    }
    /* A parent that bounds its children is measured again, unseen, to check them against. */
    size_t first = query->metrics.count;
    if (!pmk_query_add_definitions(query, bounds, error))
        return false;
    for (size_t i = first; i < query->metrics.count; i++)
        query->metrics.items[i].shown = false;
    return pmk_query_add_definitions(query, children, error);
}

static const char *keep(struct pmk_arena *arena, const char *text)
{
    return text ? pmk_string(arena, text) : nullptr;
}

static struct pmk_row copy_row(struct pmk_arena *arena, const struct pmk_row *row)
{
    struct pmk_scope scope = {row->scope->level, keep(arena, row->scope->label),
                              .cgroup = keep(arena, row->scope->cgroup)};
    PMK_EACH (cpu, row->scope->cpus)
        *pmk_push(arena, &scope.cpus) = *cpu;
    struct pmk_row copy = *row;
    copy.scope = pmk_copy(arena, &scope, sizeof scope);
    copy.name = keep(arena, row->name);
    copy.caveat = keep(arena, row->caveat);
    copy.value.reason = keep(arena, row->value.reason);
    return copy;
}

/* Unless there is nothing new below it. */
static void open_below(struct pmk_drill *drill, const struct pmk_metric *bottleneck)
{
    PMK_EACH (known, drill->opened)
        if (pmk_equal((*known)->name, bottleneck->name) &&
            pmk_equal((*known)->def->pmu, bottleneck->def->pmu))
            return;
    PMK_EACH (child, drill->outline)
        if (child->level <= drill->level && pmk_outline_is_child(child, bottleneck)) {
            *pmk_push(drill->arena, &drill->opened) = bottleneck;
            return;
        }
}

static bool is_too_close(pmk_topdown_trees trees)
{
    PMK_EACH (tree, trees)
        if (tree->verdict.stop == PMK_STOP_UNCERTAIN || tree->verdict.stop == PMK_STOP_WILD)
            return true;
    return false;
}

bool pmk_drill_take(struct pmk_drill *drill, const struct pmk_result *result)
{
    auto rows = drill->found.rows;
    if (drill->in_passes)
        rows.count = drill->settled_rows;
    drill->settled_rows = rows.count;
    PMK_EACH (row, result->rows)
        if (pmk_row_is_topdown(row))
            *pmk_push(drill->arena, &rows) = copy_row(drill->arena, row);
    drill->found = *result;
    drill->found.rows = rows;
    drill->found.run_durations = nullptr;
    drill->rounds++;

    PMK_SCRATCH(scratch, drill->arena);
    pmk_topdown_trees trees = pmk_topdown_trees_of(scratch, &drill->found, drill->focus);
    drill->in_passes = drill->can_use_passes && !drill->in_passes && is_too_close(trees);
    if (drill->in_passes)
        return true;
    drill->first_new = drill->opened.count;
    PMK_EACH (tree, trees)
        if (tree->verdict.bottleneck && tree->verdict.stop == PMK_STOP_AT_LEAF)
            open_below(drill, tree->verdict.bottleneck->row->metric);
    return drill->opened.count > drill->first_new;
}
