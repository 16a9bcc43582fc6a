#include "base/strings.h"
#include "base/text.h"
#include "catalog/pattern.h"
#include "support/unit.h"

#include <regex.h>

static void cpus_match_by_their_architectures_rule(void **)
{
    static const struct {
        const char *architecture, *pattern, *cpu;
        bool matches;
    } cases[] = {
        {"x86", "GenuineIntel-6-4F", "GenuineIntel-6-4F-1", true},
        {"x86", "GenuineIntel-6-4", "GenuineIntel-6-4F-1", false},
        {"x86", "GenuineIntel-6-55-[01234]", "GenuineIntel-6-55-4", true},
        {"x86", "GenuineIntel-6-55-[01234]", "GenuineIntel-6-55-7", false},
        {"x86", "AuthenticAMD-23-([12][0-9A-F]|[0-9A-F])", "AuthenticAMD-23-31-0", false},
        {"x86", "AuthenticAMD-23-([12][0-9A-F]|[0-9A-F])", "AuthenticAMD-23-18-1", true},
        {"arm64", "0x00000000410fd493", "0x00000000410fd492", false},
        {"arm64", "0x00000000410fd493", "0x00000000411fd490", true},
        {"arm64", "0x00000000410fd490", "0x00000000410fd4f0", false},
        {"arm64", "0x00000000410fd490", "", false},
        {"riscv", "0x5b7-0x0", "0x5b7-0x0-0x0", false},
        {"powerpc", "0x004[bcd][[:xdigit:]]{4}", "0x004d0200", true},
    };
    for (size_t i = 0; i < PMK_COUNT(cases); i++)
        require(pmk_pattern_matches_cpu(cases[i].architecture, cases[i].pattern, cases[i].cpu) ==
                    cases[i].matches,
                "%s on %s", cases[i].pattern, cases[i].cpu);
}

static const char *made_of(struct pmk_arena *arena, const char *const *parts, size_t count,
                           size_t most, uint64_t *seed)
{
    struct pmk_text text = {arena};
    for (size_t length = next_random(seed) % most + 1; length; length--)
        pmk_text_add(&text, parts[next_random(seed) % count]);
    return pmk_text_string(&text);
}

static void the_quick_test_never_changes_the_answer(void **state)
{
    static const char *const atoms[] = {"a",   "b",    "-",     "(a|b)", "[ab]", "[a-c]",
                                        "|",   "*",    "?",     "{0,2}", "[^a]", ".",
                                        "[(]", "(c|)", "[]-a]", "+"};
    static const char *const letters[] = {"a", "b", "c", "-", "(", "_"};
    uint64_t seed = 1;
    size_t matches = 0;
    for (int round = 0; round < 3000; round++) {
        const char *pattern = made_of(*state, atoms, PMK_COUNT(atoms), 4, &seed);
        regex_t regex;
        if (regcomp(&regex, pmk_format(*state, "^(%s)$", pattern), REG_EXTENDED) != 0)
            continue;
        for (int i = 0; i < 10; i++) {
            const char *text = made_of(*state, letters, PMK_COUNT(letters), 3, &seed);
            bool expected = regexec(&regex, text, 0, nullptr, 0) == 0;
            matches += expected;
            require(pmk_pattern_matches(pattern, text) == expected, "%s on %s", pattern, text);
        }
        regfree(&regex);
    }
    assert_that(matches > 500);
}

static void a_pattern_that_would_fill_memory_is_refused(void **)
{
    struct pmk_error error;
    assert_that(!pmk_pattern_check("((a{1000}){1000}){1000}", &error));
    assert_that(!pmk_pattern_check("(a", &error));
    assert_contains(error.message, "not a regular expression");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(cpus_match_by_their_architectures_rule),
        arena_test(the_quick_test_never_changes_the_answer),
        cmocka_unit_test(a_pattern_that_would_fill_memory_is_refused),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
