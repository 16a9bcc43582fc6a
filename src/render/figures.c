#include "render/figures.h"

#include "base/map.h"
#include "base/strings.h"

struct pmk_figures *pmk_figures_new(struct pmk_arena *arena)
{
    struct pmk_figures *figures = pmk_new(arena, struct pmk_figures);
    *figures = (struct pmk_figures){
        .arena = pmk_arena_new(arena), .names = {arena}, .columns_changed = true};
    return figures;
}

static size_t index_of(struct pmk_map *map, const void *key, bool *is_new)
{
    struct pmk_map_entry *entry = pmk_map_put(map, (const void *)&key, sizeof key, is_new);
    if (*is_new)
        entry->index = map->count - 1;
    return entry->index;
}

static const void *column_key(const struct pmk_row *row)
{
    return row->metric ? (const void *)row->metric : row->event;
}

static void compare_columns(struct pmk_figures *figures)
{
    struct pmk_text names = {figures->arena};
    pmk_text_add_char(&names, '\n');
    PMK_EACH (column, figures->columns) {
        pmk_text_add(&names, (*column)->name);
        pmk_text_add_char(&names, '\n');
    }
    figures->columns_changed =
        !pmk_equal(pmk_text_string(&names), pmk_text_string(&figures->names));
    figures->names.length = 0;
    pmk_text_add(&figures->names, names.bytes);
}

void pmk_figures_arrange(struct pmk_figures *figures, const struct pmk_result *result)
{
    struct pmk_arena *arena = figures->arena;
    pmk_arena_clear(arena);
    *figures = (struct pmk_figures){.arena = arena, .names = figures->names};
    struct pmk_map columns = {arena}, lines = {arena};
    bool is_new;
    PMK_EACH (row, result->rows) {
        if (!pmk_row_has_figure(row))
            continue;
        (void)index_of(&columns, column_key(row), &is_new);
        if (is_new)
            *pmk_push(arena, &figures->columns) = row;
        (void)index_of(&lines, row->scope, &is_new);
        if (is_new)
            *pmk_push(arena, &figures->lines) = row;
    }
    figures->cells = pmk_array(arena, const struct pmk_row *, lines.count *columns.count);
    PMK_EACH (row, result->rows)
        if (pmk_row_has_figure(row))
            figures->cells[index_of(&lines, row->scope, &is_new) * columns.count +
                           index_of(&columns, column_key(row), &is_new)] = row;
    compare_columns(figures);
}
