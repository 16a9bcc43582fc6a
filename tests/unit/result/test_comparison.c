#include "result/comparison.h"
#include "support/unit.h"

enum { RUNS = 20, TRIALS = 2000, MOST_ROWS = 12 };

static double uniform(uint64_t *seed)
{
    return ((double)(next_random(seed) >> 11) + 0.5) * 0x1p-53;
}

static double normal(uint64_t *seed)
{
    double radius = sqrt(-2 * log(uniform(seed)));
    return radius * cos(2 * M_PI * uniform(seed));
}

/* As run times are: a floor, and a long tail of disturbances. Its mean is 0 and its variance 1. */
static double skewed(uint64_t *seed)
{
    return -log(uniform(seed)) - 1;
}

struct experiment {
    size_t rows, runs[2];
    double change; /* of the first row */
    double noise[2];
    double (*draw)(uint64_t *seed);
};

static struct pmk_contrasts try_once(struct pmk_arena *arena, const struct experiment *experiment,
                                     uint64_t *seed)
{
    static const struct pmk_metric metric = {};
    static const struct pmk_scope all = {.label = "all"};
    static const char names[MOST_ROWS][2] = {"a", "b", "c", "d", "e", "f",
                                             "g", "h", "i", "j", "k", "l"};
    struct pmk_comparison *comparison = pmk_comparison_new(arena, 2);
    for (size_t side = 0; side < 2; side++)
        for (size_t run = 0; run < experiment->runs[side]; run++) {
            struct pmk_row rows[MOST_ROWS];
            for (size_t i = 0; i < experiment->rows; i++) {
                double mean = side && !i ? 1 + experiment->change : 1;
                double number = mean * (1 + (experiment->noise[side] * experiment->draw(seed)));
                rows[i] = (struct pmk_row){
                    names[i],     "", &all, .metric = &metric, .value = pmk_exact(1e6 * number),
                    .shown = true};
            }
            pmk_comparison_add(
                comparison, side,
                &(struct pmk_result){&(struct pmk_query){}, .rows = {rows, experiment->rows}});
        }
    return pmk_comparison_finish(comparison);
}

struct rates {
    double any_difference, first_is_higher, first_is_covered;
};

static struct rates try_often(struct pmk_arena *arena, struct experiment experiment)
{
    uint64_t seed = 1;
    struct rates rates = {};
    for (int trial = 0; trial < TRIALS; trial++) {
        pmk_arena_clear(arena);
        struct pmk_contrasts contrasts = try_once(arena, &experiment, &seed);
        assert_that(contrasts.count == experiment.rows);
        bool any = false;
        PMK_EACH (contrast, contrasts)
            any |= contrast->finding != PMK_NO_CLEAR_DIFFERENCE;
        const struct pmk_difference *first = &contrasts.items->difference;
        assert_that(!isfinite(first->low) ||
                    first->is_clear == (first->low > 0 || first->high < 0));
        rates.any_difference += any / (double)TRIALS;
        rates.first_is_higher += (contrasts.items->finding == PMK_HIGHER) / (double)TRIALS;
        rates.first_is_covered +=
            !(experiment.change < first->low || experiment.change > first->high) / (double)TRIALS;
    }
    return rates;
}

static void identical_inputs_seldom_differ_in_any_row(void **state)
{
    const struct experiment experiments[] = {
        {1, {RUNS, RUNS}, 0, {0.02, 0.02}, normal},
        {5, {RUNS, RUNS}, 0, {0.02, 0.02}, normal},
        {MOST_ROWS, {RUNS, RUNS}, 0, {0.02, 0.02}, normal},
        {5, {RUNS, RUNS}, 0, {0.2, 0.2}, skewed},
        {5, {3, 3}, 0, {0.02, 0.02}, normal},
        {5, {2, 2}, 0, {0.02, 0.02}, normal},
        {1, {5, 40}, 0, {0.1, 0.01}, normal},
    };
    for (size_t i = 0; i < PMK_COUNT(experiments); i++) {
        double rate = try_often(*state, experiments[i]).any_difference;
        print_message("false differences in experiment %zu: %.1f%%\n", i, 100 * rate);
        assert_that(rate <= 0.05);
    }
}

static void three_percent_under_two_of_noise_is_found(void **state)
{
    for (size_t rows = 1; rows <= MOST_ROWS; rows += MOST_ROWS - 1) {
        struct rates rates =
            try_often(*state, (struct experiment){rows, {RUNS, RUNS}, 0.03, {0.02, 0.02}, normal});
        print_message("found among %zu rows: %.1f%%\n", rows, 100 * rates.first_is_higher);
        assert_that(rates.first_is_higher >= 0.9);
    }
}

static void the_interval_holds_the_true_change(void **state)
{
    struct rates rates =
        try_often(*state, (struct experiment){1, {RUNS, RUNS}, 1.5, {0.3, 0.1}, normal});
    assert_that(rates.first_is_covered >= 0.98 && rates.first_is_covered < 0.999);
}

static void quantiles_are_students_or_just_above(void **)
{
    static const double table[][3] = {{0.95, 1, 12.706}, {0.95, 2, 4.303},   {0.95, 3, 3.182},
                                      {0.95, 10, 2.228}, {0.99, 1, 63.657},  {0.99, 7, 3.499},
                                      {0.99, 38, 2.712}, {0.999, 20, 3.850}, {0.99, 1e6, 2.576}};
    for (size_t i = 0; i < PMK_COUNT(table); i++) {
        double t = pmk_student_quantile(table[i][0], table[i][1]);
        bool is_even = table[i][1] < 100 && (int)table[i][1] % 2 == 0;
        require(t > table[i][2] - 0.001 && t < table[i][2] * (is_even ? 1.001 : 1.04), "%g for %g",
                t, table[i][2]);
    }
}

static void equal_counts_in_a_few_runs_prove_little(void **)
{
    struct pmk_moments fifty = {3, 50}, more = {3, 50.4}, many = {3, 60}, none = {3, 0};
    assert_false(pmk_difference_of(&fifty, &fifty, 1, 0.99).is_clear);
    assert_false(pmk_difference_of(&fifty, &more, 1, 0.99).is_clear);
    assert_true(pmk_difference_of(&fifty, &many, 1, 0.99).is_clear);
    struct pmk_difference from_zero = pmk_difference_of(&none, &many, 1, 0.99);
    assert_true(from_zero.is_clear && isnan(from_zero.change) && isnan(from_zero.low));
    assert_false(pmk_difference_of(&none, &none, 0, 0.99).is_clear);
    assert_false(pmk_difference_of(&(struct pmk_moments){1, 5}, &many, 1, 0.99).is_tested);
}

static void a_rise_from_below_zero_is_a_rise(void **)
{
    struct pmk_moments first = {10, -100, 9}, second = {10, -50, 9};
    struct pmk_difference found = pmk_difference_of(&first, &second, 0, 0.99);
    assert_near(found.change, 0.5, 1e-12);
    assert_true(found.low < 0.5 && found.low > 0.48 && found.high > 0.5 && found.high < 0.52);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        arena_test(identical_inputs_seldom_differ_in_any_row),
        arena_test(three_percent_under_two_of_noise_is_found),
        arena_test(the_interval_holds_the_true_change),
        cmocka_unit_test(quantiles_are_students_or_just_above),
        cmocka_unit_test(equal_counts_in_a_few_runs_prove_little),
        cmocka_unit_test(a_rise_from_below_zero_is_a_rise),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
