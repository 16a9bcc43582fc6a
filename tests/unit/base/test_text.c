#include "base/cpus.h"
#include "base/escape.h"
#include "base/strings.h"
#include "base/suggest.h"
#include "support/unit.h"

#include <stdio.h>

static void fixed_numbers_are_what_printf_gives(void **state)
{
    uint64_t seed = 1;
    struct pmk_text text = {*state};
    for (int i = 0; i < 50000; i++) {
        /* Thousandths of a power of two make many ties. */
        double number =
            ldexp((double)(int32_t)next_random(&seed) / (i % 2 ? 1000 : 1), i % 61 - 30);
        char expected[64];
        snprintf(expected, sizeof expected, "%.*f", i % 10, number);
        text.length = 0;
        pmk_text_add_fixed(&text, number, i % 10);
        assert_string_equal(pmk_text_string(&text), expected);
    }
}

static void json_strings_are_valid_whatever_they_hold(void **state)
{
    struct pmk_text text = {*state};
    pmk_text_add_json(&text, "a\"b\\\n\xc3\xa9\xff\xc2\x9b\xed\xa0\x80");
    assert_string_equal(pmk_text_string(&text),
                        "\"a\\\"b\\\\\\u000a\xc3\xa9\\ufffd\\u009b\\ufffd\\ufffd\\ufffd\"");
}

static void a_terminal_is_given_no_commands(void **state)
{
    struct pmk_text text = {*state};
    pmk_text_add_printable(&text, "\033[2J\xc2\x9b\xc3\xa9\xe2\x82");
    assert_string_equal(pmk_text_string(&text), "\\x1b[2J\\xc2\\x9b\xc3\xa9\\xe2\\x82");
}

static void cpu_lists_are_sorted_and_merged(void **state)
{
    pmk_cpus cpus;
    struct pmk_error error;
    assert_done(pmk_cpus_parse(*state, "4000, 2-5,0,3-7\n", &cpus, &error), error);
    struct pmk_text text = {*state};
    pmk_text_add_cpus(&text, cpus);
    assert_string_equal(pmk_text_string(&text), "0,2-7,4000");
    const char *bad[] = {"3-1", "-1", "1-", "a", "1,,2", "0-65536", "1 2"};
    for (size_t i = 0; i < PMK_COUNT(bad); i++)
        assert_false(pmk_cpus_parse(*state, bad[i], &cpus, &error));
}

static void whole_numbers_are_read_strictly(void **)
{
    uint64_t number;
    assert_that(pmk_parse_unsigned("010", &number) && number == 10);
    assert_that(pmk_parse_unsigned("0XfF", &number) && number == 255);
    const char *bad[] = {"", "-1", " 1", "1 ", "0x", "18446744073709551616", nullptr};
    for (size_t i = 0; i < PMK_COUNT(bad); i++)
        assert_false(pmk_parse_unsigned(bad[i], &number));
}

static void slips_rank_above_parts_of_names(void **state)
{
    struct pmk_suggester suggester = {.typed = "cylces"};
    const char *names[] = {"faults", "all.cylces_too", "cycles", "CYCLES"};
    for (size_t i = 0; i < PMK_COUNT(names); i++)
        pmk_suggester_offer(&suggester, names[i]);
    assert_string_equal(pmk_suggester_hint(*state, &suggester),
                        "; did you mean cycles or all.cylces_too?");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        arena_test(fixed_numbers_are_what_printf_gives),
        arena_test(json_strings_are_valid_whatever_they_hold),
        arena_test(a_terminal_is_given_no_commands),
        arena_test(cpu_lists_are_sorted_and_merged),
        arena_test(whole_numbers_are_read_strictly),
        arena_test(slips_rank_above_parts_of_names),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
