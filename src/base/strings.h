/* Strings in an arena, and reading numbers from them whatever the locale. */
#pragma once

#include "base/list.h"

#include <stdint.h>

[[gnu::returns_nonnull]] char *pmk_string(struct pmk_arena *arena, const char *text);
[[gnu::returns_nonnull]] char *pmk_substring(struct pmk_arena *arena, const char *text,
                                             size_t length);
[[gnu::returns_nonnull]] char *pmk_lower_case(struct pmk_arena *arena, const char *text);

/* printf in the C locale. */
[[gnu::returns_nonnull, gnu::format(printf, 2, 3)]] char *pmk_format(struct pmk_arena *arena,
                                                                     const char *format, ...);

/* The strings, one after another. For the start-up path, where printf's code costs page faults. */
#define pmk_concat(arena, ...)                                                                    \
    pmk_join(                                                                                     \
        arena,                                                                                    \
        (pmk_strings){(const char *[]){__VA_ARGS__}, PMK_COUNT(((const char *[]){__VA_ARGS__}))}, \
        "")

/* The parts between any of the separators, trimmed, without the empty ones. Null gives none. */
pmk_strings pmk_split(struct pmk_arena *arena, const char *text, const char *separators);
[[gnu::returns_nonnull]] char *pmk_join(struct pmk_arena *arena, pmk_strings parts,
                                        const char *separator);

/* Appends the string unless the list has an equal one. For short lists, such as notes. */
void pmk_add_once(struct pmk_arena *arena, pmk_strings *list, const char *text);

/* In both, two nulls are equal, and a null differs from every string. */
bool pmk_equal(const char *a, const char *b);
bool pmk_equal_any_case(const char *a, const char *b); /* ASCII letters only */

bool pmk_starts_with(const char *text, const char *prefix);
bool pmk_ends_with(const char *text, const char *suffix);

/* For sorting pmk_strings, with digits compared as numbers. */
int pmk_compare_names(const void *a, const void *b);

static inline char pmk_ascii_lower(char letter)
{
    return (char)(letter >= 'A' && letter <= 'Z' ? letter - 'A' + 'a' : letter);
}

/* The whole text as a decimal or 0x number. False for null, a sign, overflow or anything else. */
[[nodiscard]] bool pmk_parse_unsigned(const char *text, uint64_t *number);

/* strtod in the C locale. */
double pmk_read_double(const char *text, const char **end);
