#include "base/strings.h"
#include "machine/pmu.h"
#include "support/unit.h"

#define CPU "/sys/devices/system/cpu"
#define DEVICES "/sys/bus/event_source/devices"

static struct pmk_machine *parsed(struct pmk_arena *arena, const char *text)
{
    struct pmk_machine *machine;
    struct pmk_error error;
    assert_done(pmk_machine_parse(arena, "test", text, &machine, &error), error);
    return machine;
}

static const char *listed(struct pmk_arena *arena, pmk_cpus cpus)
{
    struct pmk_text text = {arena};
    pmk_text_add_cpus(&text, cpus);
    return pmk_text_string(&text);
}

/* Two sockets with far-apart ids and two threads a core; `online` says which CPUs have files. */
static struct pmk_machine *two_sockets(struct pmk_arena *arena, int count, const char *online)
{
    struct pmk_text text = {arena};
    pmk_text_printf(&text, CPU "/online\t%s\n" CPU "/present\t0-%d\n", online, count - 1);
    pmk_text_printf(&text, DEVICES "/box/type\t20\n" DEVICES "/box/cpumask\t0,%d\n", count / 2);
    pmk_text_add(&text, DEVICES "/cpu/type\t4\n");
    for (int cpu = 0; cpu < count; cpu++)
        pmk_text_printf(&text,
                        CPU "/cpu%d/topology/physical_package_id\t%d\n" CPU
                            "/cpu%d/topology/core_id\t%d\n",
                        cpu, cpu < count / 2 ? 2364 : 36, cpu, cpu % (count / 2) / 2 * 8);
    return parsed(arena, pmk_text_string(&text));
}

static void sparse_ids_are_labels(void **state)
{
    struct pmk_machine *machine = two_sockets(*state, 8, "0-7");
    pmk_domains sockets = pmk_machine_domains(machine, PMK_LEVEL_SOCKET, 0);
    assert_that(sockets.count == 2);
    assert_string_equal(sockets.items[0].label, "S36");
    assert_string_equal(listed(*state, sockets.items[0].cpus), "4-7");
    assert_string_equal(pmk_machine_domain_of(machine, PMK_LEVEL_CORE, 0, 3)->label, "S2364-D0-C8");
    assert_string_equal(pmk_pmu_reach(pmk_machine_pmu(machine, "box"), 4)->label, "S36");
    assert_true(pmk_machine_smt_is_on(machine));
}

static void offline_cpus_are_in_nothing(void **state)
{
    struct pmk_machine *machine = two_sockets(*state, 8, "0,2,4,6");
    assert_that(!pmk_machine_domain_of(machine, PMK_LEVEL_SOCKET, 0, 1));
    assert_that(!pmk_machine_domain_of(machine, PMK_LEVEL_SOCKET, 0, 7));
    assert_string_equal(listed(*state, pmk_machine_pmu(machine, "cpu")->cpus), "0,2,4,6");
    assert_string_equal(listed(*state, pmk_machine_present(machine)), "0-7");
    assert_false(pmk_machine_smt_is_on(machine));
}

static void thousands_of_cpus(void **state)
{
    struct pmk_machine *machine = two_sockets(*state, 4096, "0-4095");
    assert_int_equal(pmk_machine_domains(machine, PMK_LEVEL_CORE, 0).count, 2048);
    const struct pmk_domain *reach = pmk_pmu_reach(pmk_machine_pmu(machine, "box"), 2048);
    assert_string_equal(listed(*state, reach->cpus), "2048-4095");
}

static void hybrid_has_a_pmu_for_each_kind(void **state)
{
    struct pmk_machine *machine;
    struct pmk_error error;
    assert_done(pmk_machine_load(*state, "tests/machines/alderlake.machine", &machine, &error),
                error);
    pmk_pmus cores = pmk_machine_core_pmus(machine);
    assert_that(cores.count == 2);
    assert_string_equal(cores.items[0]->name, "cpu_atom");
    assert_string_equal(listed(*state, cores.items[0]->cpus), "16-23");
    assert_string_equal(listed(*state, cores.items[1]->cpus), "0-15");
}

static void names_stand_for_families(void **)
{
    static const struct {
        const char *name, *pattern;
        bool matches;
    } cases[] = {
        {"uncore_imc_10", "imc", true},
        {"uncore_imc_10", "uncore_imc_1", false},
        {"uncore_imc_free_running_0", "uncore_imc", false},
        {"uncore_imc_3", "im?_*", true},
        {"amd_df", "amd", false},
        {"imx8_ddr0", "imx8_ddr", true},
        {"mrvl_ddr_pmu_87e1b0000000", "mrvl_ddr_pmu", true},
        {"hisi_sccl3_ddrc1", "hisi_sccl,ddrc", true},
        {"hisi_sccl3_l3c1", "hisi_sccl,ddrc", false},
    };
    for (size_t i = 0; i < PMK_COUNT(cases); i++)
        require(pmk_pmu_name_matches(cases[i].name, cases[i].pattern) == cases[i].matches,
                "%s against %s", cases[i].name, cases[i].pattern);
}

static void a_field_gives_back_what_was_placed(void **)
{
    uint64_t seed = 1;
    for (int round = 0; round < 2000; round++) {
        uint64_t sparse = next_random(&seed);
        struct pmk_field field = {.word = 1, .mask = (sparse & next_random(&seed)) | 1};
        uint64_t value = next_random(&seed) & pmk_field_limit(&field);
        uint64_t placed = pmk_field_place(&field, value);
        assert_int_equal(placed & ~field.mask, 0);
        assert_int_equal(pmk_field_value(&field, (uint64_t[4]){0, placed | ~field.mask}), value);
    }
    assert_int_equal(pmk_field_place(&(struct pmk_field){.mask = 0x2000ff}, 0x102), 0x200002);
}

static void a_description_of_a_description_is_the_same(void **state)
{
    struct pmk_machine *machine;
    struct pmk_error error;
    assert_done(
        pmk_machine_load(*state, "tests/machines/grace-superchip.machine", &machine, &error),
        error);
    struct pmk_text first = {*state}, second = {*state};
    pmk_machine_describe(machine, &first);
    struct pmk_machine *copy = parsed(*state, pmk_text_string(&first));
    pmk_machine_describe(copy, &second);
    assert_string_equal(pmk_text_string(&first), pmk_text_string(&second));
    assert_string_equal(pmk_machine_cpu_id(copy), pmk_machine_cpu_id(machine));
    assert_int_equal(pmk_machine_match_pmus(copy, "*").count,
                     pmk_machine_match_pmus(machine, "*").count);
}

int main()
{
    const struct CMUnitTest tests[] = {
        arena_test(sparse_ids_are_labels),
        arena_test(offline_cpus_are_in_nothing),
        arena_test(thousands_of_cpus),
        arena_test(hybrid_has_a_pmu_for_each_kind),
        cmocka_unit_test(names_stand_for_families),
        cmocka_unit_test(a_field_gives_back_what_was_placed),
        arena_test(a_description_of_a_description_is_the_same),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
