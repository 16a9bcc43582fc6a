/* How far the mean of one set of runs is from that of another, and how sure that is. */
#pragma once

#include "result/moments.h"

struct pmk_difference {
    double change;    /* the second mean over the first, less one; NaN if the first is zero */
    double low, high; /* its confidence interval; NaN where there is none */
    bool is_tested;   /* both sets have two runs or more */
    bool is_clear;    /* the interval of the difference leaves out zero */
};

/* Welch's test, with Fieller's interval for the ratio; neither takes the variances to be equal.
 * `step` is the least by which a run's value can change, such as 1 for a count, or else 0. */
struct pmk_difference pmk_difference_of(const struct pmk_moments *first,
                                        const struct pmk_moments *second, double step,
                                        double confidence);

/* The confidence for each of several tests, so that all together err at most once in twenty. */
double pmk_confidence_for(size_t tests);

/* The t for which Student's distribution lies between -t and t with this chance; never too low. */
double pmk_student_quantile(double chance, double freedom);
