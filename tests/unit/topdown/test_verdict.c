#include "base/strings.h"
#include "support/unit.h"
#include "topdown/tree.h"

/* A node is named for its path, a letter a level: "ab" is a child of "a". 'w' is useful work. */
struct figure {
    const char *name;
    double percent, margin;
    enum pmukit_quality quality;
};

static struct pmk_topdown_tree tree_of(struct pmk_arena *arena, const struct figure *figures)
{
    static const struct pmk_scope scope = {.label = "all"};
    struct pmk_result result = {};
    for (const struct figure *figure = figures; figure->name; figure++) {
        size_t level = strlen(figure->name);
        struct pmk_metric *metric = pmk_new(arena, struct pmk_metric);
        *metric = (struct pmk_metric){figure->name,
                                      .scale = 100,
                                      .most = 100,
                                      .level = (int)level,
                                      .parent = pmk_substring(arena, figure->name, level - 1),
                                      .is_work = figure->name[level - 1] == 'w'};
        struct pmk_value value = {figure->percent, 1, figure->margin,
                                  figure->margin != 0 ? PMUKIT_SCALED : figure->quality};
        *pmk_push(arena, &result.rows) = (struct pmk_row){
            figure->name, "%", &scope, .metric = metric, .value = value, .shown = true};
    }
    pmk_topdown_trees trees = pmk_topdown_trees_of(arena, &result, nullptr);
    assert_that(trees.count == 1);
    return trees.items[0];
}

static void check(struct pmk_arena *arena, const char *expected, enum pmk_topdown_stop stop,
                  const struct figure *figures)
{
    struct pmk_verdict verdict = tree_of(arena, figures).verdict;
    assert_string_equal(verdict.bottleneck ? verdict.bottleneck->row->name : "", expected);
    assert_int_equal(verdict.stop, stop);
}

#define CHECK(expected, stop, ...) \
    check(*state, expected, stop, (const struct figure[]){__VA_ARGS__, {}})

static void the_greatest_branch_is_followed(void **state)
{
    CHECK("bb", PMK_STOP_AT_LEAF, {"a", 30}, {"aa", 29}, {"b", 40}, {"ba", 15}, {"bb", 25});
    CHECK("b", PMK_STOP_NONE_OVER, {"b", 16}, {"ba", 8}, {"bb", 8});
    CHECK("", PMK_STOP_NONE_OVER, {"a", 14}, {"b", 14}, {"w", 65});
}

static void work_is_named_only_when_it_is_most_of_all(void **state)
{
    CHECK("a", PMK_STOP_AT_LEAF, {"a", 35}, {"w", 65});
    CHECK("w", PMK_STOP_AT_LEAF, {"a", 20}, {"w", 80});
}

static void an_impossible_sibling_stops_the_search(void **state)
{
    CHECK("", PMK_STOP_IMPOSSIBLE, {"a", 90}, {"b", -20, .quality = PMUKIT_IMPOSSIBLE});
    CHECK("a", PMK_STOP_IMPOSSIBLE, {"a", 60}, {"aa", 20},
          {"ab", 70, .quality = PMUKIT_IMPOSSIBLE});
}

static void a_missing_sibling_stops_it_if_it_might_be_greater(void **state)
{
    CHECK("", PMK_STOP_UNAVAILABLE, {"a", 45}, {"b", NAN, .quality = PMUKIT_UNAVAILABLE});
    CHECK("a", PMK_STOP_AT_LEAF, {"a", 55}, {"b", NAN, .quality = PMUKIT_UNAVAILABLE});
}

static void a_lead_must_be_greater_than_its_error(void **state)
{
    CHECK("a", PMK_STOP_AT_LEAF, {"a", 46, 3}, {"b", 40, 4});
    CHECK("", PMK_STOP_UNCERTAIN, {"a", 44, 3}, {"b", 40, 4});
    CHECK("", PMK_STOP_UNCERTAIN, {"a", 20, 1}, {"b", 14, 30});
    CHECK("", PMK_STOP_UNCERTAIN, {"a", 20, 25});
    CHECK("", PMK_STOP_UNCERTAIN, {"a", 90, NAN}, {"b", 5});
    CHECK("a", PMK_STOP_UNCERTAIN, {"a", 80, 2}, {"aa", 41, 5}, {"ab", 39, 5});
}

static void children_follow_their_parents_and_small_ones_are_hidden(void **state)
{
    struct pmk_topdown_tree tree =
        tree_of(*state, (const struct figure[]){
                            {"a", 50}, {"b", 5}, {"aa", 2}, {"ab", 48}, {"ba", 5}, {"aba", 9}, {}});
    struct pmk_text text = {*state};
    PMK_EACH (node, tree.nodes)
        pmk_text_printf(&text, (*node)->visible ? "%s " : "(%s) ", (*node)->row->name);
    assert_string_equal(pmk_text_string(&text), "a (aa) ab aba b (ba) ");
}

int main()
{
    const struct CMUnitTest tests[] = {
        arena_test(the_greatest_branch_is_followed),
        arena_test(work_is_named_only_when_it_is_most_of_all),
        arena_test(an_impossible_sibling_stops_the_search),
        arena_test(a_missing_sibling_stops_it_if_it_might_be_greater),
        arena_test(a_lead_must_be_greater_than_its_error),
        arena_test(children_follow_their_parents_and_small_ones_are_hidden),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
