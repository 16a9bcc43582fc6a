/* The terminal, through ncurses. */
#pragma once

#include "base/text.h"

/* Keys that are not characters. */
enum pmk_key {
    PMK_NO_KEY = -1,
    PMK_KEY_UP = 256,
    PMK_KEY_DOWN,
    PMK_KEY_LEFT,
    PMK_KEY_RIGHT,
    PMK_KEY_PAGE_UP,
    PMK_KEY_PAGE_DOWN,
    PMK_KEY_HOME,
    PMK_KEY_END,
    PMK_KEY_OTHER,
};

struct pmk_screen {
    struct _win_st *window; /* NOLINT(bugprone-reserved-identifier): ncurses's own name */
    int lines, columns;
    bool colour, unicode;
};

/* The terminal is given back when the arena is freed. */
[[nodiscard]] bool pmk_screen_open(struct pmk_arena *arena, struct pmk_screen *screen,
                                   struct pmk_error *error);

/* Brings `lines` and `columns` up to date, and empties the screen. */
void pmk_screen_begin(struct pmk_screen *screen);

/* Draws text up to its first newline, less so many columns at its start and what passes the edge,
 * and returns what follows. The text may have the colour codes of render/grid.h, and "\33[7m" for
 * reverse video. */
const char *pmk_screen_line(struct pmk_screen *screen, int line, int skipped, const char *text);

void pmk_screen_show(struct pmk_screen *screen);

/* Waits for up to so many milliseconds; for ever if that is negative. */
int pmk_screen_key(struct pmk_screen *screen, int milliseconds);
