#include "base/cpus.h"

#include <errno.h>

struct range {
    unsigned long first, last;
};

static bool read_cpu(const char **at, unsigned long *cpu)
{
    char *end;
    *at += strspn(*at, " ");
    if (**at < '0' || **at > '9')
        return false;
    *cpu = strtoul(*at, &end, 10);
    *at = end + strspn(end, " \r\n");
    return true;
}

static bool read_range(const char **at, struct range *range)
{
    if (!read_cpu(at, &range->first))
        return false;
    range->last = range->first;
    if (**at == '-') {
        ++*at;
        if (!read_cpu(at, &range->last))
            return false;
    }
    if (**at && **at != ',')
        return false;
    *at += **at == ',';
    return range->first <= range->last;
}

static int compare_ranges(const void *a, const void *b)
{
    const struct range *left = a, *right = b;
    return (left->first > right->first) - (left->first < right->first);
}

bool pmk_cpus_parse(struct pmk_arena *arena, const char *list, pmk_cpus *cpus,
                    struct pmk_error *error)
{
    PMK_LIST(struct range) ranges = {};
    for (const char *at = list; *at;) {
        struct range *range = pmk_push(arena, &ranges);
        if (!read_range(&at, range))
            return pmk_fail(error, EINVAL, "'%.200s' is not a CPU list such as 0-3,8", list);
        if (range->last >= PMK_MAX_CPUS)
            return pmk_fail(error, ERANGE, "'%.200s': CPU numbers end at %d", list,
                            PMK_MAX_CPUS - 1);
    }
    if (!cpus)
        return true;
    pmk_sort(ranges, compare_ranges);
    *cpus = (pmk_cpus){};
    unsigned long next = 0;
    PMK_EACH (range, ranges)
        for (next = range->first > next ? range->first : next; next <= range->last; next++)
            *pmk_push(arena, cpus) = (int)next;
    return true;
}

static int compare_cpus(const void *a, const void *b)
{
    return *(const int *)a - *(const int *)b;
}

bool pmk_cpus_has(pmk_cpus cpus, int cpu)
{
    return cpus.count && bsearch(&cpu, cpus.items, cpus.count, sizeof cpu, compare_cpus);
}

pmk_cpus pmk_cpus_intersect(struct pmk_arena *arena, pmk_cpus a, pmk_cpus b)
{
    pmk_cpus both = {};
    PMK_EACH (cpu, a)
        if (pmk_cpus_has(b, *cpu))
            *pmk_push(arena, &both) = *cpu;
    return both;
}

void pmk_text_add_cpus(struct pmk_text *text, pmk_cpus cpus)
{
    for (size_t first = 0, last; first < cpus.count; first = last + 1) {
        for (last = first; last + 1 < cpus.count && cpus.items[last + 1] == cpus.items[last] + 1;)
            last++;
        pmk_text_printf(text, "%s%d", first ? "," : "", cpus.items[first]);
        if (last > first)
            pmk_text_printf(text, "-%d", cpus.items[last]);
    }
}
