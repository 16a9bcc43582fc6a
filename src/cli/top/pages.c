/* What each page counts, and how it is drawn. */
#include "base/escape.h"
#include "base/strings.h"
#include "cli/top/top.h"
#include "render/numbers.h"
#include "render/remarks.h"
#include "render/wrap.h"
#include "result/places.h"
#include "topdown/show.h"

enum { TOPDOWN_LEVELS = 2, MOST_TRENDS = 4, SHIFT = 20, MOST_SHIFTS = 8 };

static const char help[] =
    "\n"
    "  1 2 3 4, Tab     the pages: CPUs, top-down, traffic, cgroups\n"
    "  Left, Right      sort by another column and show its history, or move sideways\n"
    "  r                reverse the order\n"
    "  o                keep the machine's own order\n"
    "  a                add up by CPU, core, node, socket or the whole machine\n"
    "  Up, Down         scroll; also Page Up, Page Down, Home and End\n"
    "  p, Space         pause\n"
    "  , .              in a recording, one interval back or on; < and > move by 30\n"
    "  ?, h             this help\n"
    "  q                quit\n"
    "\n"
    "  Events are shown as so many a second.\n"
    "  ~ marks an estimate from part of the time, ! an impossible value, and\n"
    "  n/a one that is unavailable; sort by its column to see why.\n"
    "  With more lines than fit, a strip above them has a bar for each, in order.\n";

void pmk_top_turn_page(struct pmk_top *top)
{
    pmk_arena_clear(top->arena);
    top->result = nullptr;
    top->message = nullptr;
    top->history = (struct pmk_history){{top->arena}};
    top->changed = false;
}

bool pmk_top_ask(struct pmk_top *top, enum pmk_top_page page, struct pmk_query *query,
                 struct pmk_error *error)
{
    if (page == PMK_TOP_TOPDOWN)
        return pmk_query_add_topdown(query, TOPDOWN_LEVELS, error);
    return page != PMK_TOP_TRAFFIC ||
           pmk_traffic_ask(query, &(struct pmk_traffic_options){}, &top->traffic, error);
}

struct pmk_aggregation pmk_top_aggregation(const struct pmk_top *top)
{
    return (struct pmk_aggregation){top->levels[top->page], .merge_hybrid = true};
}

void pmk_top_show(struct pmk_top *top, const struct pmk_result *result)
{
    top->result = result;
    pmk_history_add(&top->history, result);
}

/* The rows of one page, where a query serves several. */
static struct pmk_result rows_for_page(struct pmk_arena *arena, const struct pmk_top *top)
{
    struct pmk_result own = *top->result;
    own.rows = (typeof(own.rows)){};
    own.span = PMK_INTERVAL;
    PMK_EACH (row, top->result->rows) {
        bool of_traffic = top->traffic && pmk_traffic_owns(top->traffic, top->result, row);
        bool wanted = top->page == PMK_TOP_TRAFFIC   ? of_traffic
                      : top->page == PMK_TOP_TOPDOWN ? pmk_row_is_topdown(row)
                      : top->page == PMK_TOP_CGROUPS ? row->scope->cgroup != nullptr
                                                     : !of_traffic;
        if (wanted)
            *pmk_push(arena, &own.rows) = *row;
    }
    return own;
}

static void add_trend(struct pmk_top *top, struct pmk_grid *grid, const struct pmk_row *row,
                      const char *name, double peak)
{
    const struct pmk_trace *trace = pmk_history_of(&top->history, row);
    pmk_grid_add(grid, PMK_LEFT, PMK_DIM, row->pmu ? row->pmu : row->scope->label);
    pmk_grid_add(grid, PMK_LEFT, PMK_PLAIN, name);
    pmk_text_add_sparkline(pmk_grid_cell(grid, PMK_LEFT, PMK_GREEN), trace, PMK_HISTORY_LENGTH,
                           peak > 0 ? peak : pmk_trace_peak(trace, PMK_HISTORY_LENGTH),
                           top->screen.unicode);
    pmk_grid_end_line(grid);
}

static void add_trends(struct pmk_top *top, const struct pmk_result *result, struct pmk_text *body)
{
    struct pmk_arena *arena = body->arena;
    struct pmk_grid grid = {.text = {arena}, .colour = true};
    size_t trends = 0;
    if (top->page == PMK_TOP_TOPDOWN) {
        PMK_EACH (row, result->rows)
            if (row->metric->level == 1 && trends++ < MOST_TRENDS)
                add_trend(top, &grid, row, row->name, row->metric->scale);
    } else {
        pmk_traffic_areas areas = pmk_traffic_map(arena, top->traffic, result);
        PMK_EACH (area, areas) {
            PMK_EACH (entry, area->entries) {
                const struct pmk_route *route = entry->cell->route;
                for (enum pmk_direction way = PMK_READ; way < PMK_DIRECTIONS; way++) {
                    bool leads =
                        route->is_total ||
                        (!area->entries.items[area->entries.count - 1].cell->route->is_total &&
                         entry == area->entries.items);
                    if (leads && entry->flows[way].rate && trends++ < MOST_TRENDS)
                        add_trend(top, &grid, entry->flows[way].rate,
                                  pmk_format(arena, "%s %s", route->name, pmk_direction_name(way)),
                                  0);
                }
            }
        }
    }
    pmk_grid_print(&grid, body);
}

static void add_rendering(struct pmk_top *top, struct pmk_result *result, struct pmk_text *body)
{
    struct pmk_arena *arena = body->arena;
    const struct pmk_style style = {.aggregation = pmk_top_aggregation(top),
                                    .colour = true,
                                    .columns = (unsigned)top->screen.columns};
    struct pmk_renderer *renderer =
        top->page == PMK_TOP_TRAFFIC
            ? pmk_traffic_renderer_new(arena, top->traffic, &style)
            : pmk_topdown_table_new(
                  arena, pmk_guide_new(arena, result->query), &style,
                  &(struct pmk_topdown_style){.target = " -a", .hide_nothing = true});
    add_trends(top, result, body);
    pmk_text_add(body, top->page == PMK_TOP_TOPDOWN ? "\n" : "");
    renderer->add(renderer, result, body);
    if (renderer->finish)
        renderer->finish(renderer, (pmk_strings){}, body);
}

static void add_page(struct pmk_top *top, struct pmk_text *head, struct pmk_text *body)
{
    if (top->help) {
        pmk_text_add(body, help);
        return;
    }
    struct pmk_result result =
        top->result ? rows_for_page(body->arena, top) : (struct pmk_result){};
    if (top->message || !result.rows.count) {
        pmk_text_add_char(body, '\n');
        pmk_text_add_paragraph(body,
                               top->message  ? top->message
                               : top->result ? "Nothing was counted for this page."
                                             : "Counting...",
                               (size_t)top->screen.columns, 1);
        return;
    }
    if (pmk_top_is_board(top)) {
        pmk_board_draw(&result, &top->history, &top->board, &top->screen, head, body);
    } else {
        top->board.column = top->board.column < MOST_SHIFTS ? top->board.column : MOST_SHIFTS;
        add_rendering(top, &result, body);
    }
    PMK_EACH (note, result.query->resolver.notes) {
        pmk_text_add_char(body, '\n');
        pmk_text_add_paragraph(body, *note, (size_t)top->screen.columns, 1);
    }
}

static void add_title(const struct pmk_top *top, struct pmk_text *head)
{
    static const char names[PMK_TOP_PAGES][12] = {"CPUs", "Top-down", "Traffic", "Cgroups"};
    for (enum pmk_top_page page = 0; page < PMK_TOP_PAGES; page++)
        pmk_text_printf(head, page == top->page ? "\33[7m[%d %s]\33[0m" : " %d %s ", page + 1,
                        names[page]);
    pmk_text_printf(head, "  by %s", pmk_level_name(top->levels[top->page]));
    if (top->result)
        pmk_text_printf(head, "  %.1f s", (double)top->result->end / 1e9);
    pmk_text_add(head, top->paused ? "  \33[7mpaused\33[0m  " : "  ");
    pmk_text_add_printable(head, top->subject);
    pmk_text_add_char(head, '\n');
}

void pmk_top_draw(struct pmk_top *top)
{
    struct pmk_screen *screen = &top->screen;
    PMK_SCRATCH(scratch, top->arena);
    struct pmk_text head = {scratch}, body = {scratch};
    pmk_screen_begin(screen);
    add_title(top, &head);
    add_page(top, &head, &body);

    int line = 0, last = screen->lines - 1;
    for (const char *at = pmk_text_string(&head); *at;)
        at = pmk_screen_line(screen, line++, 0, at);
    pmk_strings lines = {};
    for (const char *at = pmk_text_string(&body); *at; at += *at == '\n') {
        *pmk_push(scratch, &lines) = at;
        at = strchrnul(at, '\n');
    }
    size_t room = last > line ? (size_t)(last - line) : 0;
    size_t hidden = lines.count > room ? lines.count - room : 0;
    int shift = pmk_top_is_board(top) || top->help ? 0 : SHIFT * (int)top->board.column;
    top->scroll = top->scroll < hidden ? top->scroll : hidden;
    for (size_t i = top->scroll; i < lines.count && line < last; i++)
        pmk_screen_line(screen, line++, shift, lines.items[i]);
    const char *more =
        hidden > top->scroll ? pmk_format(scratch, "%zu more below   ", hidden - top->scroll) : "";
    if (line <= last)
        pmk_screen_line(screen, last, 0,
                        pmk_format(scratch,
                                   " %s\33[2m? help  q quit  Left/Right %s  a add up  p pause",
                                   more, pmk_top_is_board(top) ? "sort" : "move"));
    pmk_screen_show(screen);
}
