#include "base/strings.h"
#include "metric/formula.h"
#include "support/unit.h"

#include <errno.h>

static const struct pmk_formula *parse(struct pmk_arena *arena, const char *text)
{
    const struct pmk_formula *formula;
    struct pmk_error error;
    require(pmk_formula_parse(arena, text, &formula, nullptr, &error), "%s: %s", text,
            error.message);
    return formula;
}

static const char *written(struct pmk_arena *arena, const struct pmk_formula *formula)
{
    struct pmk_text text = {arena};
    pmk_text_add_formula(&text, formula);
    return pmk_text_string(&text);
}

static bool same(const struct pmk_formula *a, const struct pmk_formula *b)
{
    if (!a || !b)
        return a == b;
    return a->operation == b->operation && a->number == b->number && pmk_equal(a->name, b->name) &&
           same(a->operands[0], b->operands[0]) && same(a->operands[1], b->operands[1]) &&
           same(a->operands[2], b->operands[2]);
}

static void operators_bind_as_in_perf(void **state)
{
    static const char *const pairs[][2] = {
        {"a - b - c", "(a - b) - c"},
        {"a / b * c % d", "((a / b) * c) % d"},
        {"-a * b + c", "((-a) * b) + c"},
        {"a + b < c & d > e", "((a + b) < c) & (d > e)"},
        {"a | b ^ c & d", "a | (b ^ (c & d))"},
        {"a if b | c else d if e else f / g", "a if (b | c) else (d if e else (f / g))"},
    };
    for (size_t i = 0; i < PMK_COUNT(pairs); i++)
        require(same(parse(*state, pairs[i][0]), parse(*state, pairs[i][1])), "%s", pairs[i][0]);
}

static void names_lose_their_escapes(void **state)
{
    assert_string_equal(parse(*state, "cbox@A.B\\,filter_opc\\=0x19e@u")->name,
                        "cbox/A.B,filter_opc=0x19e/u");
    assert_string_equal(parse(*state, "topdown\\-fe\\-bound")->name, "topdown-fe-bound");
    assert_string_equal(parse(*state, "4K_ALIAS:k")->name, "4K_ALIAS:k");
    assert_near(parse(*state, "100e-3")->number, 0.1, 0);
}

static const char *random_formula(struct pmk_arena *arena, uint64_t *seed, int depth)
{
    static const char *const leaves[] = {"a",     "0.1",       "1e21",         "#SMT_on",
                                         "x\\-y", "p@e\\=1@k", "has_event(b)", "source_count(c)"};
    static const char operators[] = "|^&<>+-*/%";
    uint64_t choice = next_random(seed);
    if (!depth)
        return leaves[choice % PMK_COUNT(leaves)];
    const char *a = random_formula(arena, seed, depth - 1);
    const char *b = random_formula(arena, seed, (int)(next_random(seed) % (unsigned)depth));
    switch (choice % 13) {
    case 10:
        return pmk_format(arena, "(-%s)", a);
    case 11:
        return pmk_format(arena, "d_ratio(%s, %s)", a, b);
    case 12:
        return pmk_format(arena, "(%s if %s else %s)", a, b, a);
    default:
        return pmk_format(arena, "(%s %c %s)", b, operators[choice % 13], a);
    }
}

static void what_is_written_reads_back_the_same(void **state)
{
    uint64_t seed = 1;
    for (int round = 0; round < 2000; round++) {
        const struct pmk_formula *formula = parse(*state, random_formula(*state, &seed, 5));
        const char *text = written(*state, formula);
        require(same(formula, parse(*state, text)), "%s", text);
    }
}

static void faults_name_their_column(void **state)
{
    static const char *const cases[][2] = {
        {"", "column 1: expected a number"},
        {"a +", "column 4: expected a number, a name or '(', found the end"},
        {"(a", "column 3: expected ')'"},
        {"a b", "column 3: expected an operator, found 'b'"},
        {"a if b", "expected 'else'"},
        {"a <= b", "the only comparisons are < and >"},
        {"sqrt(a)", "column 1: there is no function 'sqrt'"},
        {"min(a)", "column 6: expected ','"},
        {"1e999", "below 1e308"},
    };
    for (size_t i = 0; i < PMK_COUNT(cases); i++) {
        const struct pmk_formula *formula;
        struct pmk_error error;
        assert_that(!pmk_formula_parse(*state, cases[i][0], &formula, nullptr, &error));
        require(strstr(error.message, cases[i][1]), "%s: %s", cases[i][0], error.message);
    }
}

static void what_is_past_a_limit_is_refused(void **state)
{
    static const struct {
        const char *piece;
        size_t count;
    } cases[] = {{"(", PMK_FORMULA_MOST_NESTING},
                 {"-", PMK_FORMULA_MOST_NESTING},
                 {"1+", PMK_FORMULA_MOST_HEIGHT},
                 {" ", PMK_FORMULA_MOST_LENGTH}};
    for (size_t i = 0; i < PMK_COUNT(cases); i++) {
        struct pmk_text text = {*state};
        for (size_t count = 0; count < cases[i].count; count++)
            pmk_text_add(&text, cases[i].piece);
        pmk_text_add(&text, "1");
        const struct pmk_formula *formula;
        struct pmk_error error;
        assert_that(!pmk_formula_parse(*state, pmk_text_string(&text), &formula, nullptr, &error));
        assert_int_equal(error.code, E2BIG);
    }
}

int main()
{
    const struct CMUnitTest tests[] = {
        arena_test(operators_bind_as_in_perf),           arena_test(names_lose_their_escapes),
        arena_test(what_is_written_reads_back_the_same), arena_test(faults_name_their_column),
        arena_test(what_is_past_a_limit_is_refused),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
