/* An event list as it was written, before any name is looked up. */
#pragma once

#include "event/event.h"

/* "umask=0x1", or a bare word. `at` points into the text that was read. */
struct pmk_term {
    const char *key, *value; /* the value is null for a bare word */
    const char *at;
};
typedef PMK_LIST(struct pmk_term) pmk_terms;

/* HEAD[:TAIL][/TERMS/][:MODIFIERS] */
struct pmk_written {
    const char *at;    /* where it starts in the list */
    const char *whole; /* with its own modifiers, and without its group's */
    const char *plain; /* without any modifiers */
    const char *head;  /* an event, a PMU, a tracepoint's subsystem, or "mem" */
    const char *tail;  /* a tracepoint's name or a breakpoint's place; or null */
    const char *inner; /* what stands between the slashes; null if there are none */
    const char *letters;
    pmk_terms terms;
    struct pmk_modifiers modifiers;
    struct pmk_modifiers own_modifiers; /* without its group's */
    size_t braces;                      /* counted from 1 in this list; 0 for none */
};
typedef PMK_LIST(struct pmk_written) pmk_written_list;

/* An error, and the character that it is about. */
struct pmk_fault {
    struct pmk_error *error;
    const char *at;
};

#define pmk_fault(fault, place, code, ...) \
    ((fault)->at = (place), pmk_fail((fault)->error, code, __VA_ARGS__))

[[nodiscard]] bool pmk_syntax_read_list(struct pmk_arena *arena, const char *text,
                                        pmk_written_list *list, struct pmk_fault *fault);

/* Reads a whole text such as "event=0x3c,any", as sysfs and the catalog have them. */
[[nodiscard]] bool pmk_syntax_read_terms(struct pmk_arena *arena, const char *text,
                                         pmk_terms *terms, struct pmk_fault *fault);

bool pmk_modifiers_spelt(const char *letters, size_t length);

/* Adds the letters at `at` to what an event has already. */
[[nodiscard]] bool pmk_modifiers_add(struct pmk_modifiers *modifiers, const char *at, size_t length,
                                     struct pmk_fault *fault);
