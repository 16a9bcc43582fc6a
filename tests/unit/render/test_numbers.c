#include "base/strings.h"
#include "render/numbers.h"
#include "support/unit.h"

static const char *written(struct pmk_arena *arena, void (*add)(struct pmk_text *, double),
                           double number)
{
    struct pmk_text text = {arena};
    add(&text, number);
    return pmk_text_string(&text);
}

static void numbers_for_programs_keep_nine_digits(void **state)
{
    uint64_t seed = 1;
    for (int i = 0; i < 20'000; i++) {
        double digits = (double)(int64_t)next_random(&seed) * 0x1p-63;
        double number = digits * pow(10, (double)(next_random(&seed) % 40) - 18);
        const char *end, *text = written(*state, pmk_text_add_number, number);
        assert_near(pmk_read_double(text, &end), number, fabs(number) * 1e-8);
        assert_that(!*end && end[-1] != '.');
    }
    assert_string_equal(written(*state, pmk_text_add_number, 0.010000123), "0.010000123");
    assert_string_equal(written(*state, pmk_text_add_number, 1200), "1200");
    assert_string_equal(written(*state, pmk_text_add_number, -0.0), "0");
}

static void numbers_for_people_are_never_a_false_zero(void **state)
{
    static const struct {
        double number;
        const char *text;
    } cases[] = {{0, "0"},
                 {1e-7, "1.00e-07"},
                 {0.0123, "0.012"},
                 {0.99999, "1.00"},
                 {-12.345, "-12.35"},
                 {99.999, "100.0"},
                 {123456.7, "123457"}};
    for (size_t i = 0; i < PMK_COUNT(cases); i++)
        assert_string_equal(written(*state, pmk_text_add_readable, cases[i].number), cases[i].text);
}

static void digits_are_grouped_before_the_point_only(void **state)
{
    static const char *const cases[][2] = {
        {"x999", "x999"},
        {"x1000", "x1,000"},
        {"x-123456.7890", "x-123,456.7890"},
        {"x18446744073709551615", "x18,446,744,073,709,551,615"}};
    for (size_t i = 0; i < PMK_COUNT(cases); i++) {
        struct pmk_text text = {*state};
        pmk_text_add(&text, cases[i][0]);
        pmk_text_group_digits(&text, 1);
        assert_string_equal(pmk_text_string(&text), cases[i][1]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        arena_test(numbers_for_programs_keep_nine_digits),
        arena_test(numbers_for_people_are_never_a_false_zero),
        arena_test(digits_are_grouped_before_the_point_only),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
