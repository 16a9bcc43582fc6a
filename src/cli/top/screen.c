#include "cli/top/screen.h"

#include "base/escape.h"
#include "base/strings.h"
#include "cli/cli.h"
#include "cli/library.h"

#define NCURSES_NOMACROS
#include <curses.h>
#include <langinfo.h>
#include <sys/ioctl.h>
#include <unistd.h>
#include <wchar.h>

/* clang-format off */
#define CALLS(X) \
    X(newterm) X(newwin) X(endwin) X(cbreak) X(noecho) X(curs_set) X(keypad) X(has_colors) \
    X(start_color) X(use_default_colors) X(init_pair) X(resizeterm) X(wresize) X(werase) X(wmove) \
    X(wattrset) X(waddnstr) X(wrefresh) X(wtimeout) X(wgetch) X(getmaxx) X(getmaxy)
/* clang-format on */
PMK_LIBRARY(curses, CALLS);

static void give_back(void *)
{
    curses.calls.endwin();
}

bool pmk_screen_open(struct pmk_arena *arena, struct pmk_screen *screen, struct pmk_error *error)
{
    if (!pmk_library_load(&curses, "libncursesw.so.6", "libncursesw6", error))
        return false;
    screen->unicode = setlocale(LC_CTYPE, "") && pmk_equal(nl_langinfo(CODESET), "UTF-8");
    if (!curses.calls.newterm(nullptr, stdout, stdin))
        return pmk_fail(error, ENOTTY, "the terminal's type is not known; set TERM");
    pmk_arena_defer(arena, give_back, nullptr);
    screen->window = curses.calls.newwin(0, 0, 0, 0);
    if (!screen->window)
        pmk_out_of_memory();
    curses.calls.cbreak();
    curses.calls.noecho();
    curses.calls.curs_set(0);
    curses.calls.keypad(screen->window, true);
    screen->colour = pmk_cli_wants_colour(STDOUT_FILENO) && curses.calls.has_colors();
    if (screen->colour) {
        curses.calls.start_color();
        curses.calls.use_default_colors();
        for (int colour = COLOR_RED; colour <= COLOR_WHITE; colour++)
            curses.calls.init_pair((short)colour, (short)colour, -1);
    }
    return true;
}

void pmk_screen_begin(struct pmk_screen *screen)
{
    /* While counting, SIGWINCH goes to the counting loop, and ncurses never hears of it. */
    struct winsize size = {};
    if (ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_row && size.ws_col &&
        (size.ws_row != screen->lines || size.ws_col != screen->columns)) {
        curses.calls.resizeterm(size.ws_row, size.ws_col);
        curses.calls.wresize(screen->window, size.ws_row, size.ws_col);
    }
    screen->lines = curses.calls.getmaxy(screen->window);
    screen->columns = curses.calls.getmaxx(screen->window);
    curses.calls.werase(screen->window);
}

static attr_t with_code(const struct pmk_screen *screen, attr_t look, long code)
{
    if (code > 30 && code <= 37)
        return screen->colour ? (look & ~A_COLOR) | NCURSES_BITS(code - 30, 0) : look;
    return code == 1 ? look | A_BOLD : code == 2 ? look | A_DIM : code == 7 ? A_REVERSE : A_NORMAL;
}

const char *pmk_screen_line(struct pmk_screen *screen, int line, int skipped, const char *text)
{
    attr_t look = A_NORMAL;
    int room = curses.calls.wmove(screen->window, line, 0) == OK ? screen->columns + skipped : 0;
    while (*text && *text != '\n') {
        if (pmk_starts_with(text, "\33[")) {
            char *end;
            look = with_code(screen, look, strtol(text + 2, &end, 10));
            text = end + (*end == 'm');
            continue;
        }
        size_t length = pmk_utf8_length(text);
        wchar_t wide = L'?';
        bool drawable =
            length == 1 || (length && screen->unicode && mbtowc(&wide, text, length) > 0);
        room -= wcwidth(wide) > 0 ? wcwidth(wide) : 0;
        if (room >= 0 && room < screen->columns) {
            curses.calls.wattrset(screen->window, (int)look);
            curses.calls.waddnstr(screen->window, drawable ? text : "?",
                                  drawable ? (int)length : 1);
        }
        text += length ? length : 1;
    }
    return text + (*text == '\n');
}

void pmk_screen_show(struct pmk_screen *screen)
{
    curses.calls.wrefresh(screen->window);
}

int pmk_screen_key(struct pmk_screen *screen, int milliseconds)
{
    static const int named[] = {KEY_UP,    KEY_DOWN,  KEY_LEFT, KEY_RIGHT,
                                KEY_PPAGE, KEY_NPAGE, KEY_HOME, KEY_END};
    curses.calls.wtimeout(screen->window, milliseconds);
    int key = curses.calls.wgetch(screen->window);
    for (size_t i = 0; i < PMK_COUNT(named); i++)
        if (key == named[i])
            return PMK_KEY_UP + (int)i;
    return key == ERR ? PMK_NO_KEY : key >= PMK_KEY_UP ? PMK_KEY_OTHER : key;
}
