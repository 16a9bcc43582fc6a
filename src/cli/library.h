/* Loads a heavy library in the one command that needs it, so that `stat` never pays for it.
 *
 *     #define CALLS(X) X(initscr) X(endwin)
 *     PMK_LIBRARY(curses, CALLS);
 *     ...
 *     if (!pmk_library_load(&curses, "libncursesw.so.6", "libncursesw6", error))
 *     curses.calls.initscr();
 */
#pragma once

#include "base/error.h"

#define PMK_LIBRARY_CALL(name) typeof(name) *name;
#define PMK_LIBRARY_NAME(name) #name "\0"

#define PMK_LIBRARY(variable, CALLS) \
    static struct {                  \
        const char *names;           \
        struct {                     \
            CALLS(PMK_LIBRARY_CALL)  \
        } calls;                     \
    } variable = {CALLS(PMK_LIBRARY_NAME)}

/* `package` is Debian's, for the message. */
#define pmk_library_load(library, soname, package, error) \
    pmk_library_bind(soname, package, (library)->names, &(library)->calls, error)

[[nodiscard]] bool pmk_library_bind(const char *soname, const char *package, const char *names,
                                    void *calls, struct pmk_error *error);
