/* A number with its quality. The two travel together from the read to the last renderer. */
#pragma once

#include <math.h>
#include <pmukit/quality.h>
#include <stdint.h>

struct pmk_value {
    double number;   /* NaN if, and only if, the quality is unavailable */
    double coverage; /* 0 to 1: the share of the time that its least-counted input was counted */
    double margin;   /* half the width of a scaled value's 95% interval; NaN if not known */
    enum pmukit_quality quality;
    const char *reason; /* why it is unavailable or impossible; otherwise null */
};

static inline struct pmk_value pmk_exact(double number)
{
    return (struct pmk_value){.number = number, .coverage = 1, .quality = PMUKIT_EXACT};
}

static inline struct pmk_value pmk_unavailable(const char *reason)
{
    return (struct pmk_value){.number = NAN, .quality = PMUKIT_UNAVAILABLE, .reason = reason};
}

/* The nearest that fits. A cast of one that does not, as from a recording, would be undefined. */
static inline uint64_t pmk_nearest_count(double number)
{
    return number >= 0x1p64 ? UINT64_MAX : number > 0 ? (uint64_t)(number + 0.5) : 0;
}

/* "exact", "scaled", "impossible" or "unavailable". */
static inline const char *pmk_quality_name(enum pmukit_quality quality)
{
    static const char names[][12] = {"exact", "scaled", "impossible", "unavailable"};
    return names[quality];
}
