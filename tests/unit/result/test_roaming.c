/* A task's time on another kind of core looks like multiplexing in the kernel's times. */
#include "base/strings.h"
#include "result/estimate.h"
#include "support/unit.h"

/* Counts `events` for a task that ran for a second, and gives the last event's value on each kind
 * of core. Every counter counts one a nanosecond while it runs. */
static void count(struct pmk_arena *arena, const char *events, const double running[static 2],
                  struct pmk_value values[static 2])
{
    struct pmk_error error;
    struct pmk_query query = {{arena}};
    assert_done(pmk_machine_load(arena, "tests/machines/alderlake.machine", &query.resolver.machine,
                                 &error),
                error);
    query.resolver.definitions = pmk_definitions_without_file(arena, query.resolver.machine);
    struct pmk_plan plan;
    assert_done(pmk_query_add_events(&query, events, &error) &&
                    pmk_plan_make(arena, &query, &(struct pmk_plan_options){}, &plan, &error),
                error);
    struct pmk_layout layout = {&plan};
    *pmk_push(arena, &layout.sites) = (struct pmk_site){.cpu = -1};
    struct pmk_sample sample = {};
    PMK_EACH (group, plan.groups) {
        const struct pmk_member *member = group->members.items;
        *pmk_push(arena, &layout.counters) = (struct pmk_counter){
            (uint32_t)member->event, (uint32_t)(group - plan.groups.items), 0, member->encoding};
        uint64_t time = (uint64_t)(1e9 * running[pmk_equal(group->pmu->name, "cpu_atom")]);
        *pmk_push(arena, &sample.readings) = (struct pmk_reading){time, 1'000'000'000, time};
    }
    pmk_tallies tallies = pmk_estimator_run(pmk_estimator_new(arena, &layout), &sample);
    PMK_EACH (tally, tallies)
        values[pmk_equal(tally->encoding->pmu->name, "cpu_atom")] = tally->value;
}

static void expect(void **state, const char *events, double on_big, double on_small,
                   double big_count, enum pmukit_quality quality)
{
    struct pmk_value values[2] = {};
    count(*state, events, (double[]){on_big, on_small}, values);
    assert_near(values[0].number, big_count, 100);
    assert_near(values[0].number + values[1].number, 1e9, 100);
    assert_int_equal(values[0].quality, quality);
}

static void time_elsewhere_is_not_scaled_for(void **state)
{
    expect(state, "branches", 0.7, 0.3, 0.7e9, PMUKIT_EXACT);
    expect(state, "branches", 1, 0, 1e9, PMUKIT_EXACT);
}

static void time_on_no_counter_is_shared_out(void **state)
{
    expect(state, "branches", 0.35, 0.15, 0.7e9, PMUKIT_SCALED);
}

/* Twelve events take turns on 8 counters of a big core, and on 6 of a small one. */
static void turns_are_told_from_time_elsewhere(void **state)
{
#define FOUR "branches,branches,branches,branches"
    expect(state, FOUR "," FOUR "," FOUR, 0.6 * 8 / 12, 0.4 * 6 / 12, 0.6e9, PMUKIT_SCALED);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        arena_test(time_elsewhere_is_not_scaled_for),
        arena_test(time_on_no_counter_is_shared_out),
        arena_test(turns_are_told_from_time_elsewhere),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
