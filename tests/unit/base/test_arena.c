#include "base/list.h"
#include "base/map.h"
#include "support/unit.h"

#include <errno.h>

static void count_release(void *count)
{
    ++*(int *)count;
}

static void a_parent_frees_the_children_that_are_left(void **state)
{
    int released = 0;
    struct pmk_arena *parent = pmk_arena_new(*state), *children[3];
    for (size_t i = 0; i < PMK_COUNT(children); i++)
        pmk_arena_defer(children[i] = pmk_arena_new(parent), count_release, &released);
    pmk_arena_free(children[1]);
    assert_int_equal(released, 1);
    pmk_arena_free(parent);
    assert_int_equal(released, 3);
}

static bool ask_for_too_much(void *arena, struct pmk_error *)
{
    pmk_alloc(arena, SIZE_MAX / 2, 8);
    return true;
}

static void running_out_of_memory_is_an_error(void **state)
{
    struct pmk_error error;
    assert_false(pmk_guard(ask_for_too_much, *state, &error));
    assert_int_equal(error.code, ENOMEM);
}

static void lists_that_grow_side_by_side_keep_their_items(void **state)
{
    pmk_indices lists[3] = {};
    for (size_t i = 0; i < 30000; i++)
        *pmk_push(*state, &lists[i % 3]) = i;
    for (size_t i = 0; i < 30000; i++)
        assert_int_equal(lists[i % 3].items[i / 3], i);
}

static void a_map_finds_what_was_put(void **state)
{
    struct pmk_map map = {*state};
    for (size_t i = 0; i < 5000; i++)
        pmk_map_put(&map, &i, sizeof i, nullptr)->index = 2 * i;
    for (size_t i = 0; i < 6000; i++) {
        const struct pmk_map_entry *entry = pmk_map_find(&map, &i, sizeof i);
        assert_that(i < 5000 ? entry && entry->index == 2 * i : !entry);
    }
}

static void a_map_can_ignore_letter_case(void **state)
{
    struct pmk_map map = {*state, .any_case = true};
    pmk_map_put(&map, "Inst_Retired.Any", 16, nullptr);
    assert_non_null(pmk_map_find(&map, "INST_RETIRED.any", 16));
    assert_null(pmk_map_find(&map, "inst\x7fretired.any", 16));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        arena_test(a_parent_frees_the_children_that_are_left),
        arena_test(running_out_of_memory_is_an_error),
        arena_test(lists_that_grow_side_by_side_keep_their_items),
        arena_test(a_map_finds_what_was_put),
        arena_test(a_map_can_ignore_letter_case),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
