#include "catalog/fixture.h"
#include "vendor/excerpt.h"

static const struct file vendor[] = {
    {"x86/mapfile.csv", "Family-model,Version,Filename,EventType\n"
                        "GenuineIntel-6-(97|9A),v1,hybrid,core\n"
                        "GenuineIntel-6-4F-[02-9],v2,decoy,core\n"
                        "GenuineIntel-6-4F,v3,server,core\n"
                        "GenuineIntel-6-.*,v4,decoy,core\n"},
    {"x86/decoy/e.json", "[{'EventName': 'A', 'EventCode': '0xdd'}]"},
    {"x86/hybrid/e.json", "[{'EventName': 'A', 'EventCode': '1', 'Unit': 'cpu_core'},"
                          " {'EventName': 'A', 'EventCode': '2', 'Unit': 'cpu_atom'}]"},
    {"x86/server/e.json",
     "[{'EventName': 'A', 'EventCode': '3', 'BriefDescription': 'b', 'PublicDescription': 'p'},"
     " {'EventName': 'U', 'EventCode': '4', 'Unit': 'iMC'},"
     " {'MetricName': 'M', 'MetricExpr': 'A', 'MetricGroup': 'One; Two'},"
     " {'MetricName': 'N', 'MetricExpr': 'U', 'MetricGroup': 'Two'}]"},
    {"x86/server/metricgroups.json", "{'One': 'The first'}"},
    {},
};

static struct pmk_definitions *on(struct pmk_arena *arena, const char *machine)
{
    struct pmk_definitions *definitions =
        pmk_definitions_empty(arena, test_machine(arena, machine));
    add_layer(arena, definitions, PMK_LAYER_VENDOR, vendor);
    return definitions;
}

static const struct pmk_event_def *only_event(struct pmk_definitions *definitions, const char *name)
{
    pmk_event_defs events = pmk_definitions_events(definitions, name);
    require(events.count == 1, "%zu definitions of %s", events.count, name ? name : "all");
    return events.items[0];
}

static void the_first_matching_row_chooses_the_model(void **state)
{
    const struct pmk_event_def *event = only_event(on(*state, "broadwell-ep-2s"), "a");
    assert_text(event->terms, "event=0x3");
    assert_text(event->origin->model, "server");
    assert_text(event->origin->version, "v3");
    assert_int_equal(pmk_definitions_events(on(*state, "alderlake"), "A").count, 2);
    assert_int_equal(pmk_definitions_events(on(*state, "thunderx2-2s"), nullptr).count, 0);
}

static void a_higher_layer_hides_a_lower(void **state)
{
    const struct file *users =
        FILES({"e.json", "[{'EventName': 'a', 'EventCode': '9'},"
                         " {'EventName': 'u', 'EventCode': '8', 'Unit': 'imc'},"
                         " {'MetricName': 'm', 'MetricExpr': '2'}]"});
    struct pmk_definitions *server = on(*state, "broadwell-ep-2s"),
                           *hybrid = on(*state, "alderlake");
    assert_int_equal(pmk_definitions_group(server, "two").count, 2);
    add_layer(*state, server, PMK_LAYER_USER, users);
    add_layer(*state, hybrid, PMK_LAYER_USER, users);
    assert_text(only_event(server, "U")->terms, "event=0x8");
    assert_text(only_event(hybrid, "A")->terms, "event=0x9");
    assert_int_equal(pmk_definitions_events(server, nullptr).count, 2);
    pmk_metric_defs group = pmk_definitions_group(server, "two");
    assert_that(group.count == 1);
    assert_text(group.items[0]->name, "N");
}

static void conditions_choose_entries_and_folders(void **state)
{
    static const struct {
        const char *condition;
        bool holds;
    } cases[] = {
        {"'Architecture': 'x86'", true},
        {"'Architecture': 'arm64;riscv'", false},
        {"'Cpu': 'AuthenticAMD-*; GenuineIntel-6-4f-*'", true},
        {"'Cpu': 'GenuineIntel-6-4F-*', 'HasPmu': 'cpu_atom'", false},
        {"'HasPmu': ['nothing', 'imc']", true},
        {"'HasFile': '/sys/bus/event_source/devices/uncore_qpi_*/format/event'", true},
        {"'HasFile': '/sys/bus/event_source/devices/*/nothing'", false},
        {"'HasFile': '/sys/bus/event_source/devices/cpu/type=4'", true},
        {"'HasFile': '/sys/bus/event_source/devices/cpu/type=5*'", false},
        {"'LacksFile': '/nothing;/sys/bus/event_source/devices/cpu/type'", false},
        {"'LacksFile': '/nothing'", true},
        {"'Compat': '.*'", false},
    };
    struct pmk_machine *machine = test_machine(*state, "broadwell-ep-2s");
    for (size_t i = 0; i < PMK_COUNT(cases); i++) {
        struct pmk_definitions *definitions = pmk_definitions_empty(*state, machine);
        add_layer(*state, definitions, PMK_LAYER_USER,
                  FILES({"a.json", "[{'EventName': 'folder', 'EventCode': '1'}]"},
                        {"b.json", pmk_format(*state, "[{'Record': 'r', %s}]", cases[i].condition)},
                        {"chip/chip.json", pmk_format(*state, "{%s}", cases[i].condition)},
                        {"chip/part/e.json", "[{'EventName': 'folder', 'EventCode': '2'}]"}));
        bool chosen = pmk_equal(only_event(definitions, "folder")->terms, "event=0x2");
        require(chosen == cases[i].holds &&
                    pmk_definitions_records(definitions, "r", nullptr).count == cases[i].holds,
                "%s", cases[i].condition);
    }
}

static void sys_tables_apply_by_the_identifier_of_their_pmu(void **state)
{
    struct pmk_text text = {*state};
    struct pmk_error error;
    struct pmk_machine *machine;
    assert_done(pmk_file_read("tests/machines/thunderx2-2s.machine", 1 << 24, &text, &error),
                error);
    pmk_text_add(&text, "/sys/bus/event_source/devices/arm_cmn_0/type\t99\n"
                        "/sys/bus/event_source/devices/arm_cmn_0/identifier\t43602\n");
    assert_done(pmk_machine_parse(*state, "m", pmk_text_string(&text), &machine, &error), error);
    struct pmk_definitions *definitions = pmk_definitions_empty(*state, machine);
    add_layer(
        *state, definitions, PMK_LAYER_VENDOR,
        FILES(
            {"arm64/mapfile.csv", "# nothing\n"},
            {"arm64/arm/cmn/sys/e.json",
             "[{'EventName': 'e', 'EventidCode': '1', 'Unit': 'arm_cmn', 'Compat': '436'},"
             " {'EventName': 'e', 'EventidCode': '2', 'Unit': 'arm_cmn', 'Compat': '(434|436).*'},"
             " {'EventName': 'f', 'EventCode': '3', 'Unit': 'imx8_ddr', 'Compat': '436.*'}]"}));
    assert_text(only_event(definitions, nullptr)->terms, "eventid=0x2");
}

static void records_keep_their_order(void **state)
{
    struct pmk_definitions *definitions = on(*state, "broadwell-ep-2s");
    add_layer(
        *state, definitions, PMK_LAYER_USER,
        FILES({"r.json", "[{'Record': 'pmu', 'Name': 'z*', 'Key': 'v'},"
                         " {'Record': 'pmus', 'Name': 'other'}, {'Record': 'pmu', 'Name': '*'},"
                         " {'Record': 'group', 'Name': 'one'}]"}));
    pmk_records records = pmk_definitions_records(definitions, "pmu", nullptr);
    assert_that(records.count == 2);
    assert_text(pmk_attribute(records.items[0]->attributes, "Key"), "v");
    assert_int_equal(pmk_definitions_records_about(definitions, "pmu", "cpu").count, 1);
    records = pmk_definitions_records(definitions, "group", "ONE");
    assert_that(records.count == 2 && records.items[0]->origin->layer == PMK_LAYER_USER);
}

static void the_file_is_not_opened_until_it_is_needed(void **state)
{
    struct pmk_definitions *definitions =
        pmk_definitions_new(*state, test_machine(*state, "alderlake"), "/no/such/catalog");
    struct pmk_error error;
    pmk_definitions_records_about(definitions, "pmu", "software");
    assert_done(pmk_definitions_sound(definitions, &error), error);
    assert_int_equal(pmk_definitions_events(definitions, "inst_retired.any").count, 0);
    assert_that(!pmk_definitions_sound(definitions, &error));
    assert_contains(error.message, "/no/such/catalog");
}

static void an_excerpt_means_the_same_on_any_machine(void **state)
{
    struct pmk_definitions *original = on(*state, "broadwell-ep-2s");
    struct pmk_excerpt excerpt = {pmk_definitions_events(original, "a"),
                                  pmk_definitions_metrics(original, nullptr)};
    *pmk_push(*state, &excerpt.events) = only_event(original, "a");
    struct pmk_text catalog = {*state};
    struct pmk_error error;
    struct pmk_definitions *copy = pmk_definitions_empty(*state, test_machine(*state, "odyssey"));
    assert_done(pmk_excerpt_write(&excerpt, &catalog, &error), error);
    assert_done(pmk_definitions_add(copy, catalog.bytes, catalog.length, &error), error);
    const struct pmk_event_def *event = only_event(copy, nullptr);
    assert_text(event->origin->version, "v3");
    assert_int_equal(pmk_definitions_group(copy, "Two").count, 2);
    struct pmk_description_text text;
    assert_done(
        pmk_description_read(pmk_description_reader_new(*state), event->description, &text, &error),
        error);
    assert_text(text.full, "p");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        arena_test(the_first_matching_row_chooses_the_model),
        arena_test(a_higher_layer_hides_a_lower),
        arena_test(conditions_choose_entries_and_folders),
        arena_test(sys_tables_apply_by_the_identifier_of_their_pmu),
        arena_test(records_keep_their_order),
        arena_test(the_file_is_not_opened_until_it_is_needed),
        arena_test(an_excerpt_means_the_same_on_any_machine),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
