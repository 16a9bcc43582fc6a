#include "result/difference.h"

/* Beyond this, the quantile hardly falls any more. */
enum { MOST_FREEDOM = 400 };

/* For even degrees of freedom the distribution is a short polynomial in t / sqrt(freedom + t^2)
 * (Abramowitz and Stegun, 26.7.4), which spares pmukit the maths library. */
static double even_quantile(double chance, int freedom)
{
    double low = 0, high = 1;
    for (int halving = 0; halving < 50; halving++) {
        double sine = (low + high) / 2, term = sine, within = 0;
        for (int k = 2; k <= freedom; k += 2) {
            within += term;
            term *= (1 - (sine * sine)) * (k - 1) / k;
        }
        *(within < chance ? &low : &high) = sine;
    }
    return high * sqrt(freedom / (1 - (high * high)));
}

double pmk_student_quantile(double chance, double freedom)
{
    if (freedom >= MOST_FREEDOM)
        return even_quantile(chance, MOST_FREEDOM);
    int below = freedom < 2 ? 1 : (int)freedom & ~1, above = (below + 2) & ~1;
    /* With one degree it is a cotangent, which lies just under this. */
    double upper = below == 1 ? 2 / (M_PI * (1 - chance)) : even_quantile(chance, below);
    double lower = even_quantile(chance, above);
    /* The quantile is convex in 1 / freedom, so a straight line between two points is above it. */
    double way = ((1 / freedom) - (1.0 / above)) / ((1.0 / below) - (1.0 / above));
    return lower + (way * (upper - lower));
}

/* Bonferroni's rule, with a point to spare: real runs are not quite normal. */
double pmk_confidence_for(size_t tests)
{
    return 1 - (0.04 / (double)(tests > 4 ? tests : 4));
}

/* Runs that agree to the last step may still differ by less than one. */
static double variance_of_mean(const struct pmk_moments *runs, double step)
{
    double variance = pmk_moments_variance(runs), least = step * step / 12;
    return (variance > least ? variance : least) / (double)runs->count;
}

struct pmk_difference pmk_difference_of(const struct pmk_moments *first,
                                        const struct pmk_moments *second, double step,
                                        double confidence)
{
    double a = first->mean, b = second->mean;
    struct pmk_difference found = {a == b ? 0 : a != 0 ? (b - a) / fabs(a) : NAN, NAN, NAN};
    if (first->count < 2 || second->count < 2)
        return found;
    found.is_tested = true;
    /* Sums in another order differ in their last digits, and that is no difference. */
    double grain = step > 0 ? step : 1e-9 * (fabs(a) + fabs(b));
    double of_a = variance_of_mean(first, grain), of_b = variance_of_mean(second, grain);
    double total = of_a + of_b;
    if (total == 0)
        return found;
    double share = of_a / total;
    double freedom = 1 / ((share * share / (double)(first->count - 1)) +
                          ((1 - share) * (1 - share) / (double)(second->count - 1)));
    double t = pmk_student_quantile(confidence, freedom), t2 = t * t;
    found.is_clear = (b - a) * (b - a) > t2 * total;
    /* The ratios r for which b - r a could be zero. They have no bounds if a could be zero. */
    double doubt = t2 * of_a / (a * a), ratio = b / a;
    if (a == 0 || doubt >= 1)
        return found;
    double half = t / fabs(a) * sqrt((of_b * (1 - doubt)) + (ratio * ratio * of_a)) / (1 - doubt);
    double middle = ((ratio / (1 - doubt)) - 1) * (a < 0 ? -1 : 1);
    found.low = middle - half;
    found.high = middle + half;
    return found;
}
