/* The rates that cells are held to, written as "memory=512GB/s". */
#include "base/strings.h"
#include "traffic/cells.h"

#include <errno.h>

static bool read_rate(const char *text, double *rate)
{
    static const char prefixes[] = "kmgt";
    const char *unit;
    *rate = pmk_read_double(text, &unit);
    unit += strspn(unit, " ");
    const char *prefix = *unit ? strchr(prefixes, pmk_ascii_lower(*unit)) : nullptr;
    if (prefix) {
        bool is_binary = *++unit == 'i';
        unit += is_binary;
        for (const char *step = prefixes; step <= prefix; step++)
            *rate *= is_binary ? 1024 : 1000;
    }
    /* A bare 512 is more likely GB/s than B/s, and "Gb/s" is bits. */
    bool is_bytes = pmk_equal(unit, "B/s") || pmk_equal(unit, "B") || (prefix && !*unit);
    return is_bytes && isfinite(*rate) && *rate >= 1;
}

static bool set_peak(struct pmk_arena *arena, const char *text, bool is_given,
                     struct pmk_traffic *traffic, struct pmk_error *error)
{
    const char *equals = strchr(text, '=');
    const char *limit = equals ? pmk_substring(arena, text, (size_t)(equals - text)) : "memory";
    double rate;
    if (!read_rate(equals ? equals + 1 : text, &rate))
        return pmk_fail(error, EINVAL,
                        "the peak '%.80s' needs a rate in bytes, as in memory=512GB/s", text);
    pmk_strings limits = {};
    PMK_EACH (route, traffic->system.routes)
        if ((*route)->limit)
            pmk_add_once(arena, &limits, (*route)->limit);
    if (is_given && !pmk_names_hold(limits, limit))
        return pmk_fail(error, EINVAL, "%s has no peak '%.80s'; it has %s", traffic->system.title,
                        limit, limits.count ? pmk_join(arena, limits, ", ") : "none");
    PMK_EACH (cell, traffic->cells)
        if (pmk_equal_any_case(cell->route->limit, limit) && !cell->route->counts)
            cell->peak = rate, cell->peak_is_given = is_given;
    return true;
}

bool pmk_traffic_set_peaks(struct pmk_arena *arena, pmk_strings given, struct pmk_traffic *traffic,
                           struct pmk_error *error)
{
    PMK_EACH (peak, traffic->system.peaks)
        if (!set_peak(arena, *peak, false, traffic, error))
            return pmk_fail_at(error, "the system '%s'", traffic->system.name);
    pmk_strings peaks = pmk_split(arena, pmk_join(arena, given, ","), ",");
    PMK_EACH (peak, peaks)
        if (!set_peak(arena, *peak, true, traffic, error))
            return false;
    return true;
}
