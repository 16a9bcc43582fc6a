/* The state of `pmukit top`. A source, live or replayed, counts for the page that is shown. */
#pragma once

#include "cli/measure.h"
#include "cli/top/board.h"
#include "traffic/traffic.h"

enum pmk_top_page {
    PMK_TOP_CPUS,
    PMK_TOP_TOPDOWN,
    PMK_TOP_TRAFFIC,
    PMK_TOP_CGROUPS,
    PMK_TOP_PAGES
};

struct pmk_top {
    struct pmk_view view;
    struct pmk_measure *measure;
    struct pmk_screen screen;
    const char *subject; /* for the title line */

    /* What the keys choose. */
    enum pmk_top_page page;
    enum pmk_level levels[PMK_TOP_PAGES];
    struct pmk_board_view board;
    size_t scroll;
    bool paused, help, quit;
    int step;     /* intervals to move by, in a recording */
    bool changed; /* the page or its level: the source must call pmk_top_turn_page */
    bool has_cpus;

    /* What is shown. It lives in `arena`, which is cleared when the page turns. */
    struct pmk_arena *arena;
    const struct pmk_result *result;
    const char *message; /* in place of a result */
    struct pmk_traffic *traffic;
    struct pmk_history history;
};

/* Whether the page is a sorted table, and not another command's output. */
static inline bool pmk_top_is_board(const struct pmk_top *top)
{
    return top->page != PMK_TOP_TOPDOWN && top->page != PMK_TOP_TRAFFIC;
}

/* Forgets what was shown. */
void pmk_top_turn_page(struct pmk_top *top);

/* Adds the metrics of the top-down or the traffic page. */
[[nodiscard]] bool pmk_top_ask(struct pmk_top *top, enum pmk_top_page page, struct pmk_query *query,
                               struct pmk_error *error);

struct pmk_aggregation pmk_top_aggregation(const struct pmk_top *top);

/* The result must hold until the next call, or until the page turns. */
void pmk_top_show(struct pmk_top *top, const struct pmk_result *result);

void pmk_top_draw(struct pmk_top *top);
void pmk_top_press(struct pmk_top *top, int key);

[[nodiscard]] bool pmk_top_live(struct pmk_top *top, struct pmk_error *error);
[[nodiscard]] bool pmk_top_replay(struct pmk_top *top, const char *path, struct pmk_error *error);
