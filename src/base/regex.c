#include "base/regex.h"

#include "base/arena.h"

#include <errno.h>

int pmk_regex_compile(regex_t *regex, const char *pattern, int flags)
{
    int status = regcomp(regex, pattern, REG_EXTENDED | flags);
    if (status == REG_ESPACE)
        pmk_out_of_memory();
    return status;
}

int pmk_regex_search(const regex_t *regex, const char *text, regmatch_t *match)
{
    /* glibc calls every failure REG_NOMATCH; only errno tells them apart. */
    errno = 0;
    int status = regexec(regex, text, match ? 1 : 0, match, 0);
    return errno == ENOMEM ? REG_ESPACE : status;
}
