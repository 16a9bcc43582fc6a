/* A result as a sorted table: a line for each CPU or cgroup, and a column for each figure. */
#pragma once

#include "cli/top/history.h"
#include "cli/top/screen.h"

struct pmk_board_view {
    size_t column; /* that sorts the lines, and whose history is shown; it is kept in range */
    bool reversed, in_own_order;
};

/* `head` stays in place while the lines of `body` scroll. */
void pmk_board_draw(const struct pmk_result *result, struct pmk_history *history,
                    struct pmk_board_view *view, const struct pmk_screen *screen,
                    struct pmk_text *head, struct pmk_text *body);
