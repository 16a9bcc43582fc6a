#include "catalog/pattern.h"

#include "base/regex.h"
#include "base/strings.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

enum { LONGEST_PATTERN = 256, MOST_REPEATS = 1024 };

struct shape {
    bool top_level_choice; /* has a '|' outside all brackets */
    bool wild;             /* can match a character that it does not contain */
};

static struct shape shape_of(const char *pattern)
{
    struct shape shape = {.wild = strpbrk(pattern, ".\\") || strstr(pattern, "[^")};
    int depth = 0;
    bool in_set = false;
    for (const char *at = pattern; *at; at++) {
        if (in_set)
            shape.wild |= *at == '-' || *at == '[';
        else if (*at == '|')
            shape.top_level_choice |= depth <= 0;
        else
            depth += (*at == '(') - (*at == ')');
        in_set = *at == '[' || (in_set && *at != ']');
    }
    return shape;
}

/* Compiling takes tens of microseconds a pattern, and a glance rules out nearly all of them. */
static bool cannot_match(const char *pattern, const char *text)
{
    struct shape shape = shape_of(pattern);
    if (shape.top_level_choice || strchr(pattern, '\\') || strstr(pattern, "[]"))
        return false;
    size_t literal = strcspn(pattern, "^$.[(*+?{");
    if (literal && pattern[literal] && strchr("*?{", pattern[literal]))
        literal--;
    if (strncmp(pattern, text, literal) != 0)
        return true;
    const char *usable = pattern + (literal ? literal - 1 : 0); /* a plus may repeat the last */
    return !shape.wild && text[literal + strspn(text + literal, usable)];
}

/* regcomp writes counted repeats out in full, and nested ones multiply. */
static bool is_costly(const char *pattern)
{
    unsigned long copies = 1;
    for (const char *at = pattern; *at && copies <= MOST_REPEATS; at++) {
        if (*at == '+')
            copies *= 2;
        else if (*at == '{' || (*at == ',' && at[1] >= '0' && at[1] <= '9'))
            copies *= 1 + strtoul(at + 1, nullptr, 10) % (RE_DUP_MAX + 1);
        else if (*at == '\\' && at[1] >= '1' && at[1] <= '9')
            return true;
    }
    return copies > MOST_REPEATS || strlen(pattern) > LONGEST_PATTERN;
}

static bool compile(regex_t *regex, const char *pattern, struct pmk_error *error)
{
    if (is_costly(pattern))
        return pmk_fail(error, EINVAL, "the pattern '%.60s' is too long or repeats too much",
                        pattern);
    int status = pmk_regex_compile(regex, pattern, 0);
    if (status == 0)
        return true;
    char cause[100];
    regerror(status, regex, cause, sizeof cause);
    return pmk_fail(error, EINVAL, "'%s' is not a regular expression: %s", pattern, cause);
}

bool pmk_pattern_check(const char *pattern, struct pmk_error *error)
{
    regex_t regex;
    if (!compile(&regex, pattern, error))
        return false;
    regfree(&regex);
    return true;
}

bool pmk_pattern_matches(const char *pattern, const char *text)
{
    if (!strpbrk(pattern, "^$.[(*+?{|\\"))
        return strcmp(pattern, text) == 0;
    regex_t regex;
    struct pmk_error ignored;
    if (cannot_match(pattern, text) || !compile(&regex, pattern, &ignored))
        return false;
    regmatch_t match;
    int status = pmk_regex_search(&regex, text, &match);
    regfree(&regex);
    if (status == REG_ESPACE)
        pmk_out_of_memory();
    return status == 0 && match.rm_so == 0 && !text[match.rm_eo];
}

/* The same part, at this variant and revision or a later one. */
static bool midr_matches(const char *pattern, const char *cpu_id)
{
    constexpr uint64_t release = 0xf0000f;
    uint64_t wanted = strtoull(pattern, nullptr, 16), actual = strtoull(cpu_id, nullptr, 16);
    return wanted && (wanted & ~release) == (actual & ~release) &&
           (actual & release) >= (wanted & release);
}

bool pmk_pattern_matches_cpu(const char *architecture, const char *pattern, const char *cpu_id)
{
    if (pmk_equal(architecture, "arm64"))
        return midr_matches(pattern, cpu_id);
    if (pmk_pattern_matches(pattern, cpu_id))
        return true;
    const char *stepping = strrchr(cpu_id, '-');
    if (!pmk_equal(architecture, "x86") || !stepping)
        return false;
    char model[LONGEST_PATTERN];
    snprintf(model, sizeof model, "%.*s", (int)(stepping - cpu_id), cpu_id);
    return pmk_pattern_matches(pattern, model);
}
