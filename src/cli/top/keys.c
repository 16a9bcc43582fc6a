#include "cli/top/top.h"

enum { LONG_STEP = 30, FAR_DOWN = 1 << 30 };

static void go_to(struct pmk_top *top, enum pmk_top_page page)
{
    top->help = false;
    if (page == top->page)
        return;
    top->page = page;
    top->board = (struct pmk_board_view){};
    top->scroll = 0;
    top->changed = true;
}

static void add_up_further(struct pmk_top *top)
{
    static const enum pmk_level levels[] = {PMK_LEVEL_CPU, PMK_LEVEL_CORE, PMK_LEVEL_NODE,
                                            PMK_LEVEL_SOCKET, PMK_LEVEL_MACHINE};
    size_t next = 0;
    for (size_t i = 0; i + 1 < PMK_COUNT(levels); i++)
        next = levels[i] == top->levels[top->page] ? i + 1 : next;
    if (top->page == PMK_TOP_TRAFFIC && next == 0)
        next = PMK_COUNT(levels) - 2;
    if (top->has_cpus)
        top->levels[top->page] = levels[next];
    else
        top->levels[top->page] =
            top->levels[top->page] == PMK_LEVEL_THREAD ? PMK_LEVEL_MACHINE : PMK_LEVEL_THREAD;
    top->changed = true;
}

/* Drawing keeps the scroll and the column within what there is. */
static void move(struct pmk_top *top, int key)
{
    size_t leap = (size_t)top->screen.lines / 2;
    if (key == PMK_KEY_UP || key == PMK_KEY_PAGE_UP || key == PMK_KEY_HOME) {
        size_t distance = key == PMK_KEY_UP ? 1 : key == PMK_KEY_HOME ? FAR_DOWN : leap;
        top->scroll -= distance < top->scroll ? distance : top->scroll;
    } else if (key == PMK_KEY_DOWN || key == PMK_KEY_PAGE_DOWN || key == PMK_KEY_END) {
        top->scroll += key == PMK_KEY_DOWN ? 1 : key == PMK_KEY_END ? FAR_DOWN : leap;
    } else if (key == PMK_KEY_LEFT) {
        top->board.column -= top->board.column > 0;
    } else if (key == PMK_KEY_RIGHT) {
        top->board.column++;
    }
}

void pmk_top_press(struct pmk_top *top, int key)
{
    switch (key) {
    case '1':
    case '2':
    case '3':
    case '4':
        go_to(top, (enum pmk_top_page)(key - '1'));
        break;
    case '\t':
        go_to(top, (top->page + 1) % PMK_TOP_PAGES);
        break;
    case 'a':
        add_up_further(top);
        break;
    case 'r':
        top->board.reversed ^= !top->board.in_own_order;
        top->board.in_own_order = false;
        break;
    case 'o':
        top->board.in_own_order ^= true;
        break;
    case 'p':
    case ' ':
        top->paused ^= true;
        break;
    case ',':
    case '<':
        top->step -= key == ',' ? 1 : LONG_STEP;
        break;
    case '.':
    case '>':
        top->step += key == '.' ? 1 : LONG_STEP;
        break;
    case '?':
    case 'h':
        top->help ^= true;
        top->scroll = 0;
        break;
    case 'q':
        top->quit = true;
        break;
    default:
        move(top, key);
    }
}
