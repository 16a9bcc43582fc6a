/* The mean and variance of numbers that come one at a time. Zeroed, it has seen none. */
#pragma once

#include <math.h>
#include <stddef.h>

struct pmk_moments {
    size_t count;
    double mean, squares; /* the second is of the differences from the first */
};

/* Welford's update, which keeps its digits when the spread is small beside the mean. */
static inline void pmk_moments_add(struct pmk_moments *moments, double number)
{
    double step = number - moments->mean;
    moments->mean += step / (double)++moments->count;
    moments->squares += step * (number - moments->mean);
}

static inline double pmk_moments_variance(const struct pmk_moments *moments)
{
    return moments->count > 1 ? moments->squares / (double)(moments->count - 1) : 0;
}

/* The standard error of the mean. */
static inline double pmk_moments_error(const struct pmk_moments *moments)
{
    return moments->count ? sqrt(pmk_moments_variance(moments) / (double)moments->count) : 0;
}
