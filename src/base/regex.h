/* Extended regular expressions, where a lack of memory is never taken for an answer. */
#pragma once

#include <regex.h>

/* As regcomp, but a lack of memory leaves through the guard. */
[[nodiscard]] int pmk_regex_compile(regex_t *regex, const char *pattern, int flags);

/* 0, REG_NOMATCH or REG_ESPACE, which lets the caller free the expression. `match` may be null. */
[[nodiscard]] int pmk_regex_search(const regex_t *regex, const char *text, regmatch_t *match);
