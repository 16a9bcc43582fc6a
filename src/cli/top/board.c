#include "cli/top/board.h"

#include "base/strings.h"
#include "render/numbers.h"
#include "render/remarks.h"
#include "result/rate.h"

enum { CELL_WIDTH = 9, SPARKLINE = 12, LONGEST_LABEL = 28, GAP = 2 };

struct line {
    const struct pmk_scope *scope;
    const struct pmk_row **cells;
    double key;
};

struct board {
    struct pmk_arena *arena;
    const struct pmk_result *result;
    PMK_LIST(const struct pmk_row *) columns;
    PMK_LIST(struct line) lines;
    size_t sorted;
};

static size_t index_of(struct pmk_map *map, const void *key, size_t size, bool *is_new)
{
    struct pmk_map_entry *entry = pmk_map_put(map, key, size, is_new);
    if (*is_new)
        entry->index = map->count - 1;
    return entry->index;
}

static void arrange(struct board *board)
{
    struct pmk_map columns = {board->arena}, lines = {board->arena};
    for (int pass = 0; pass < 2; pass++) {
        PMK_EACH (row, board->result->rows) {
            if (!row->shown || !pmk_row_rate_can_vary(row))
                continue;
            const void *key[] = {row->event, row->metric};
            bool is_new;
            size_t column = index_of(&columns, key, sizeof key, &is_new);
            if (is_new)
                *pmk_push(board->arena, &board->columns) = row;
            if (pass == 0)
                continue;
            size_t line = index_of(&lines, &row->scope, sizeof(void *), &is_new);
            if (line >= board->lines.count)
                *pmk_push(board->arena, &board->lines) = (struct line){
                    row->scope, pmk_array(board->arena, const struct pmk_row *, columns.count)};
            board->lines.items[line].cells[column] = row;
        }
    }
}

static double number_at(const struct board *board, const struct line *line)
{
    const struct pmk_row *row = line->cells[board->sorted];
    return row && row->value.quality <= PMUKIT_SCALED ? pmk_row_rate(row, board->result).number
                                                      : NAN;
}

static int by_key(const void *a, const void *b)
{
    const struct line *first = a, *second = b;
    if (first->key != second->key)
        return first->key < second->key ? 1 : -1;
    return pmk_compare_names(&first->scope->label, &second->scope->label);
}

/* Every line as one character, so that hundreds of CPUs can be seen at once. */
static void add_overview(const struct board *board, const struct pmk_screen *screen, double peak,
                         struct pmk_text *head)
{
    size_t width = screen->columns > 34 ? ((size_t)screen->columns - 2) / 8 * 8 : 32;
    if (board->lines.count < (size_t)screen->lines ||
        board->lines.count > width * (size_t)(screen->lines / 4))
        return;
    for (size_t i = 0; i < board->lines.count; i++) {
        pmk_text_add(head, i % width ? "" : i ? "\n \33[32m" : " \33[32m");
        pmk_text_add_spark(head, number_at(board, &board->lines.items[i]), peak, screen->unicode);
    }
    pmk_text_add_char(head, '\n');
}

static const char *label_of(struct pmk_arena *arena, const struct pmk_scope *scope)
{
    const char *label = !scope->cgroup ? scope->label
                        : scope->level == PMK_LEVEL_MACHINE
                            ? scope->cgroup
                            : pmk_format(arena, "%s %s", scope->label, scope->cgroup);
    size_t length = strlen(label);
    return length > LONGEST_LABEL ? pmk_format(arena, "..%s", label + length - LONGEST_LABEL + 2)
                                  : label;
}

static const char *unit_of(struct pmk_arena *arena, const struct pmk_row *row)
{
    const char *unit = pmk_row_rate_unit(arena, row);
    return row->metric && row->pmu ? pmk_format(arena, "%s %s", unit, row->pmu) : unit;
}

static size_t width_of(const struct board *board, size_t column)
{
    size_t name = strlen(board->columns.items[column]->name);
    size_t unit = strlen(unit_of(board->arena, board->columns.items[column]));
    size_t title = name > unit ? name : unit;
    return GAP + (title > CELL_WIDTH ? title : CELL_WIDTH);
}

/* As many columns as fit, the sorted one among them. */
static void choose_columns(const struct board *board, size_t columns, size_t *first, size_t *end)
{
    size_t used = width_of(board, board->sorted) + SPARKLINE + 1, label = 0;
    PMK_EACH (line, board->lines) {
        size_t length = strlen(label_of(board->arena, line->scope));
        label = length > label ? length : label;
    }
    used += label + GAP;
    *first = board->sorted;
    *end = *first + 1;
    while (*first && used + width_of(board, *first - 1) <= columns)
        used += width_of(board, --*first);
    while (*end < board->columns.count && used + width_of(board, *end) <= columns)
        used += width_of(board, (*end)++);
}

static void add_cell(const struct board *board, struct pmk_grid *grid, const struct pmk_row *row)
{
    static const char signs[][2] = {[PMUKIT_SCALED] = "~", [PMUKIT_IMPOSSIBLE] = "!"};
    struct pmk_text *text = pmk_grid_cell(grid, PMK_RIGHT, row ? pmk_row_colour(row) : PMK_PLAIN);
    if (!row)
        return;
    struct pmk_value value = pmk_row_rate(row, board->result);
    if (value.quality == PMUKIT_UNAVAILABLE) {
        pmk_text_add(text, "n/a");
        return;
    }
    const char *prefix = row->event ? pmk_shorten_rate(&value.number) : "/";
    pmk_text_add(text, signs[value.quality]);
    pmk_text_add_readable(text, value.number);
    pmk_text_add_bytes(text, prefix, *prefix != '/');
}

static void add_titles(const struct board *board, struct pmk_grid *grid, size_t first, size_t end)
{
    for (int is_unit = 0; is_unit < 2; is_unit++) {
        pmk_grid_add(grid, PMK_LEFT, PMK_PLAIN, nullptr);
        for (size_t i = first; i < end; i++) {
            const struct pmk_row *row = board->columns.items[i];
            const char *title = is_unit ? unit_of(board->arena, row) : row->name;
            pmk_grid_add(grid, PMK_RIGHT, i == board->sorted ? PMK_BOLD : PMK_DIM,
                         pmk_format(board->arena, "%*s", CELL_WIDTH, title));
        }
        const char *more =
            end < board->columns.count ? (first ? "< more >" : "more >") : (first ? "< more" : "");
        pmk_grid_add(grid, PMK_LEFT, PMK_DIM, is_unit ? "history" : more);
        pmk_grid_end_line(grid);
    }
}

/* Says what the lines are sorted by, and what is the matter with that column, if anything. */
static void add_caption(const struct board *board, const struct pmk_board_view *view,
                        struct pmk_text *head)
{
    const char *remark = nullptr;
    PMK_EACH (line, board->lines) {
        const struct pmk_row *row = line->cells[board->sorted];
        if (row && !remark)
            remark = row->value.reason ? row->value.reason : row->caveat;
    }
    struct pmk_grid grid = {.text = {board->arena}, .colour = true};
    pmk_grid_add(&grid, PMK_LEFT, PMK_PLAIN,
                 pmk_format(board->arena, "%s %s",
                            view->in_own_order ? "in order, showing"
                            : view->reversed   ? "least first by"
                                               : "most first by",
                            board->columns.items[board->sorted]->name));
    pmk_grid_add(&grid, PMK_LEFT, PMK_YELLOW, remark);
    pmk_grid_print(&grid, head);
}

void pmk_board_draw(const struct pmk_result *result, struct pmk_history *history,
                    struct pmk_board_view *view, const struct pmk_screen *screen,
                    struct pmk_text *head, struct pmk_text *body)
{
    struct board board = {body->arena, result};
    arrange(&board);
    if (!board.columns.count)
        return;
    board.sorted = view->column =
        view->column < board.columns.count ? view->column : board.columns.count - 1;
    double peak = 0, peak_now = 0;
    PMK_EACH (line, board.lines) {
        double number = number_at(&board, line);
        const struct pmk_row *row = line->cells[board.sorted];
        double own_peak = row ? pmk_trace_peak(pmk_history_of(history, row), SPARKLINE) : 0;
        line->key = isnan(number) ? -INFINITY : view->reversed ? -number : number;
        peak_now = number > peak_now ? number : peak_now;
        peak = own_peak > peak ? own_peak : peak;
    }
    add_caption(&board, view, head);
    add_overview(&board, screen, peak_now, head);
    if (!view->in_own_order)
        pmk_sort(board.lines, by_key);

    size_t first, end;
    choose_columns(&board, (size_t)screen->columns, &first, &end);
    struct pmk_grid grid = {.text = {board.arena}, .colour = true};
    add_titles(&board, &grid, first, end);
    PMK_EACH (line, board.lines) {
        pmk_grid_add(&grid, PMK_LEFT, PMK_PLAIN, label_of(board.arena, line->scope));
        for (size_t i = first; i < end; i++)
            add_cell(&board, &grid, line->cells[i]);
        struct pmk_text *spark = pmk_grid_cell(&grid, PMK_LEFT, PMK_GREEN);
        if (line->cells[board.sorted])
            pmk_text_add_sparkline(spark, pmk_history_of(history, line->cells[board.sorted]),
                                   SPARKLINE, peak, screen->unicode);
        pmk_grid_end_line(&grid);
    }
    struct pmk_text table = {board.arena};
    pmk_grid_print(&grid, &table);
    const char *text = pmk_text_string(&table);
    const char *rows = strchrnul(strchrnul(text, '\n') + 1, '\n') + 1;
    pmk_text_add_bytes(head, text, (size_t)(rows - text));
    pmk_text_add(body, rows);
}
