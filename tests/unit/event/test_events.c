#include "base/strings.h"
#include "event/event.h"
#include "support/unit.h"

#include <errno.h>

static struct pmk_resolver resolver_for(struct pmk_arena *arena, const char *name)
{
    struct pmk_resolver resolver = {arena};
    struct pmk_error error;
    assert_done(pmk_machine_load(arena, pmk_format(arena, "tests/machines/%s.machine", name),
                                 &resolver.machine, &error),
                error);
    resolver.definitions = pmk_definitions_without_file(arena, resolver.machine);
    return resolver;
}

static pmk_events parse(struct pmk_resolver *resolver, const char *text)
{
    pmk_events events = {};
    struct pmk_error error;
    assert_done(pmk_events_parse(resolver, text, nullptr, &events, &error), error);
    assert_that(events.count);
    return events;
}

static void terms_become_bits(void **state)
{
    static const struct {
        const char *text;
        uint32_t type;
        uint64_t config, config1;
    } cases[] = {
        {"CYCLES", 0, 0},
        {"LLC-store-misses", 3, 0x10102},
        {"r1a2", 4, 0x1a2},
        {"r0xc0", 4, 0xc0},
        {"cpu/event=0xa3,umask=8,cmask=8,inv/", 4, 0x88008a3},
        {"cpu/config=0x1234,config1=7/", 4, 0x1234, 7},
        {"cpu/mem-loads,ldlat=30/", 4, 0x1cd, 30},
        {"cpu/instructions,cmask=1/", 4, 0x10000c0},
        {" cpu/ event = 0x3c , any /", 4, 0x20003c},
    };
    struct pmk_resolver resolver = resolver_for(*state, "broadwell-ep-2s");
    for (size_t i = 0; i < PMK_COUNT(cases); i++) {
        const struct pmk_encoding *got = parse(&resolver, cases[i].text).items->encodings.items;
        require(got->type == cases[i].type && got->config[0] == cases[i].config &&
                    got->config[1] == cases[i].config1,
                "%s gave %u:0x%lx,0x%lx", cases[i].text, got->type, got->config[0], got->config[1]);
    }
}

static void faults_name_their_place_and_add_nothing(void **state)
{
    static const char *const cases[][2] = {
        {"{cycles,instructions", "column 1: this '{' is never closed"},
        {"cycles,,cs", "column 8: expected an event"},
        {"{cycles,{cs}}", "a group cannot hold a group"},
        {"cs,cpu/event=0x100/", "column 8: event=0x100 is too large"},
        {"cpu/evnet=1/", "did you mean event"},
        {"cpu/event=1,event=2/", "'event' is given two values"},
        {"cpu/event=-1/", "takes a number"},
        {"cpu/event=1", "the closing '/'"},
        {"cycles:z", "unknown modifier 'z'"},
        {"cycles:b", "needs BPF"},
        {"cycles:pppp", "three times at most"},
        {"cylces", "did you mean cycles"},
        {"imk/event=1/", "has no PMU 'imk'"},
        {"mem:0x10:rx", "r, w, rw or x"},
        {"", "expected an event"},
    };
    struct pmk_resolver resolver = resolver_for(*state, "broadwell-ep-2s");
    for (size_t i = 0; i < PMK_COUNT(cases); i++) {
        pmk_events events = {};
        struct pmk_error error = {};
        assert_false(pmk_events_parse(&resolver, cases[i][0], nullptr, &events, &error));
        assert_contains(&error.message[0], cases[i][1]);
        assert_int_equal(events.count, 0);
    }
}

static void a_groups_modifiers_add_to_its_members(void **state)
{
    struct pmk_resolver resolver = resolver_for(*state, "broadwell-ep-2s");
    pmk_events events = parse(&resolver, "{cycles:k,instructions}:u,cs");
    assert_that(events.count == 3);
    assert_false(events.items[0].modifiers.exclude_kernel ||
                 events.items[0].modifiers.exclude_user);
    assert_true(events.items[1].modifiers.exclude_kernel);
    assert_true(events.items[0].braces && events.items[0].braces == events.items[1].braces);
    assert_int_equal(events.items[2].braces, 0);
    assert_int_not_equal(parse(&resolver, "{cs}").items->braces, events.items[0].braces);
}

static void a_hybrid_name_is_an_event_on_each_kind(void **state)
{
    struct pmk_resolver resolver = resolver_for(*state, "alderlake");
    pmk_events events = parse(&resolver, "instructions:u");
    assert_that(events.count == 2);
    assert_string_equal(events.items[0].name, "cpu_atom/instructions/u");
    PMK_EACH (event, events)
        assert_int_equal(event->encodings.items->config[0],
                         (uint64_t)event->encodings.items->pmu->type << 32 | 1);
    resolver.only_pmu = "core";
    assert_string_equal(parse(&resolver, "cycles").items->name, "cpu_core/cycles/");
}

/* What `explain` and `list` print can be given to -e. */
static void a_shown_encoding_reads_back(void **state)
{
    struct pmk_resolver resolver = resolver_for(*state, "broadwell-ep-2s");
    pmk_pmus pmus = pmk_machine_pmu_families(resolver.machine);
    uint64_t seed = 7;
    PMK_EACH (pmu, pmus) {
        for (int round = 0; round < 40; round++) {
            struct pmk_encoding given = {*pmu, .type = (*pmu)->type};
            for (size_t word = 0; word < 3; word++)
                given.config[word] = next_random(&seed) >> (round + word * 10);
            struct pmk_text text = {*state};
            pmk_text_printf(&text, "%s/", (*pmu)->name);
            pmk_text_add_encoding(&text, &given);
            pmk_text_add_char(&text, '/');
            pmk_events events = parse(&resolver, pmk_text_string(&text));
            assert_memory_equal(events.items->encodings.items->config, given.config,
                                sizeof given.config);
        }
    }
}

static void mangled_lists_are_read_or_refused(void **state)
{
    static const char sound[] =
        "{cycles:u,cpu/event=0x3c,name='a b'/k}:D,imc/cas_count_read/,mem:8/4:w";
    static const char marks[] = "{}/,:='\"*?[ 0xr\xff";
    struct pmk_resolver resolver = resolver_for(*state, "broadwell-ep-1s-smtoff");
    uint64_t seed = 3;
    size_t accepted = 0;
    for (int round = 0; round < 3000; round++) {
        char *text = pmk_string(*state, sound);
        for (int change = 0; change <= round % 3; change++) {
            size_t place = next_random(&seed) % (sizeof sound - 1);
            text[place] = marks[next_random(&seed) % sizeof marks];
        }
        pmk_events events = {};
        struct pmk_error error = {};
        bool done = pmk_events_try(&resolver, text, nullptr, &events, &error);
        require(done ? events.count
                     : !events.count && *error.message &&
                           (error.code == EINVAL || error.code == ENOENT),
                "%s", text);
        accepted += done;
    }
    assert_in_range(accepted, 1, 1500);
}

int main()
{
    const struct CMUnitTest tests[] = {
        arena_test(terms_become_bits),
        arena_test(faults_name_their_place_and_add_nothing),
        arena_test(a_groups_modifiers_add_to_its_members),
        arena_test(a_hybrid_name_is_an_event_on_each_kind),
        arena_test(a_shown_encoding_reads_back),
        arena_test(mangled_lists_are_read_or_refused),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
