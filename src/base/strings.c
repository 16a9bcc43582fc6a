#include "base/strings.h"

#include "base/text.h"

#include <errno.h>
#include <string.h>

char *pmk_substring(struct pmk_arena *arena, const char *text, size_t length)
{
    return memcpy(pmk_alloc(arena, length + 1, 1), text, length);
}

char *pmk_string(struct pmk_arena *arena, const char *text)
{
    return pmk_substring(arena, text, strlen(text));
}

char *pmk_lower_case(struct pmk_arena *arena, const char *text)
{
    char *lower = pmk_string(arena, text);
    for (char *at = lower; *at; at++)
        *at = pmk_ascii_lower(*at);
    return lower;
}

char *pmk_format(struct pmk_arena *arena, const char *format, ...)
{
    struct pmk_text text = {arena};
    va_list arguments;
    va_start(arguments);
    pmk_text_vprintf(&text, format, arguments);
    va_end(arguments);
    return pmk_text_string(&text);
}

pmk_strings pmk_split(struct pmk_arena *arena, const char *text, const char *separators)
{
    static constexpr char blanks[] = " \t\r\n";
    pmk_strings parts = {};
    while (text && *text) {
        const char *start = text, *end = text + strcspn(text, separators);
        text = *end ? end + 1 : end;
        while (start < end && strchr(blanks, *start))
            start++;
        while (start < end && strchr(blanks, end[-1]))
            end--;
        if (start < end)
            *pmk_push(arena, &parts) = pmk_substring(arena, start, (size_t)(end - start));
    }
    return parts;
}

char *pmk_join(struct pmk_arena *arena, pmk_strings parts, const char *separator)
{
    struct pmk_text text = {arena};
    PMK_EACH (part, parts) {
        pmk_text_add(&text, part == parts.items ? "" : separator);
        pmk_text_add(&text, *part);
    }
    return pmk_text_string(&text);
}

void pmk_add_once(struct pmk_arena *arena, pmk_strings *list, const char *text)
{
    PMK_EACH (item, *list)
        if (pmk_equal(*item, text))
            return;
    *pmk_push(arena, list) = text;
}

bool pmk_equal(const char *a, const char *b)
{
    return a == b || (a && b && strcmp(a, b) == 0);
}

bool pmk_equal_any_case(const char *a, const char *b)
{
    if (!a || !b)
        return a == b;
    while (*a && pmk_ascii_lower(*a) == pmk_ascii_lower(*b))
        a++, b++;
    return *a == *b;
}

bool pmk_starts_with(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

bool pmk_ends_with(const char *text, const char *suffix)
{
    size_t length = strlen(text), tail = strlen(suffix);
    return length >= tail && memcmp(text + length - tail, suffix, tail) == 0;
}

int pmk_compare_names(const void *a, const void *b)
{
    return strverscmp(*(const char *const *)a, *(const char *const *)b);
}

bool pmk_parse_unsigned(const char *text, uint64_t *number)
{
    if (!text || *text < '0' || *text > '9')
        return false;
    char *end;
    errno = 0;
    *number = strtoull(text, &end, text[0] == '0' && pmk_ascii_lower(text[1]) == 'x' ? 16 : 10);
    return errno == 0 && !*end;
}

double pmk_read_double(const char *text, const char **end)
{
    char *stop;
    double number = strtod_l(text, &stop, pmk_c_locale());
    if (end)
        *end = stop;
    return number;
}
