/* Recordings of made-up counts, whose every total is known. */
#include "base/file.h"
#include "base/strings.h"
#include "record/reader.h"
#include "record/replay.h"
#include "record/writer.h"
#include "support/unit.h"

#include <unistd.h>

enum { INTERVALS = 40, CPUS = 2 };
constexpr uint64_t PERIOD = 100'000'000;

struct bench {
    struct pmk_arena *arena;
    const char *path;
    struct pmk_query query;
    struct pmk_plan plan;
    struct pmk_layout layout;
    struct pmk_writer *writer;
    struct pmk_error error;
};

static void remove_file(void *path)
{
    unlink(path);
}

static struct bench *begin(struct pmk_arena *arena)
{
    struct bench *bench = pmk_new(arena, struct bench);
    char *path = pmk_format(arena, "%s/pmukit-XXXXXX", getenv("TMPDIR") ?: "/tmp");
    close(mkstemp(path));
    pmk_arena_defer(arena, remove_file, path);
    *bench = (struct bench){arena, path, {{arena}, .on_cpus = true}};
    struct pmk_resolver *resolver = &bench->query.resolver;
    assert_done(pmk_machine_parse(arena, "small",
                                  "/sys/bus/event_source/devices/software/type\t1\n"
                                  "/sys/devices/system/cpu/online\t0-1\n",
                                  &resolver->machine, &bench->error),
                bench->error);
    resolver->definitions = pmk_definitions_empty(arena, resolver->machine);
    assert_done(pmk_query_add_events(&bench->query, "page-faults", &bench->error) &&
                    pmk_plan_make(arena, &bench->query, &(struct pmk_plan_options){}, &bench->plan,
                                  &bench->error),
                bench->error);
    bench->layout =
        (struct pmk_layout){&bench->plan, .cpus = pmk_machine_online(resolver->machine)};
    for (int cpu = 0; cpu < CPUS; cpu++) {
        *pmk_push(arena, &bench->layout.sites) = (struct pmk_site){cpu, -1};
        *pmk_push(arena, &bench->layout.counters) = (struct pmk_counter){
            .site = (uint32_t)cpu, .encoding = bench->query.events.items->encodings.items};
    }
    assert_done(pmk_writer_create(arena, path,
                                  &(struct pmk_occasion){.interval = PERIOD, .period = PERIOD},
                                  &bench->layout, &bench->writer, &bench->error),
                bench->error);
    return bench;
}

static void add(struct bench *bench, uint64_t number, struct pmk_reading readings[static CPUS])
{
    struct pmk_sample sample = {number * PERIOD, PERIOD, .readings = {readings, CPUS}};
    assert_done(pmk_writer_add(bench->writer, &bench->layout, &sample, false, &bench->error),
                bench->error);
}

/* Interval n, from 1, counts n on one CPU and 1000 n on the other. */
static void add_known(struct bench *bench, uint64_t n)
{
    add(bench, n, (struct pmk_reading[]){{n, PERIOD, PERIOD}, {1000 * n, PERIOD, PERIOD}});
}

static struct bench *record_known(struct pmk_arena *arena)
{
    struct bench *bench = begin(arena);
    for (uint64_t n = 1; n <= INTERVALS; n++)
        add_known(bench, n);
    assert_done(pmk_writer_close(bench->writer, &bench->error), bench->error);
    return bench;
}

struct walk {
    bool failed;
    size_t results, flaws;
    uint64_t counts[INTERVALS], ends[INTERVALS];
};

static struct walk walk(struct bench *bench, struct pmk_replay_options options)
{
    PMK_SCRATCH(arena, bench->arena);
    struct walk seen = {true};
    struct pmk_recording *recording;
    struct pmk_replay *replay;
    if (!pmk_recording_open(arena, bench->path, &recording, &bench->error) ||
        !pmk_replay_open(arena, recording, pmk_recording_query(arena, recording), &options, &replay,
                         &bench->error))
        return seen;
    for (const struct pmk_result *result; pmk_replay_next(replay, &result, &bench->error);) {
        if (!result) {
            seen.failed = false;
            seen.flaws = pmk_replay_flaws(replay).count;
            break;
        }
        assert_that(seen.results < INTERVALS && result->rows.count == 1);
        seen.counts[seen.results] = result->rows.items->count;
        seen.ends[seen.results++] = result->end;
    }
    return seen;
}

static void intervals_join_and_ranges_cut(void **state)
{
    struct bench *bench = record_known(*state);
    struct walk seen = walk(bench, (struct pmk_replay_options){});
    assert_that(seen.results == 1 && !seen.flaws && seen.counts[0] == 1001UL * 820);
    seen = walk(bench, (struct pmk_replay_options){.interval = 3 * PERIOD});
    assert_that(seen.results == 14 && seen.counts[0] == 1001UL * 6 && seen.ends[0] == 3 * PERIOD);
    assert_that(seen.counts[13] == 1001UL * 40);
    seen =
        walk(bench, (struct pmk_replay_options){
                        .interval = 2 * PERIOD, .from = PERIOD, .to = 6 * PERIOD, .summary = true});
    assert_that(seen.results == 4 && seen.counts[0] == 1001UL * 5 && seen.counts[1] == 1001UL * 9);
    assert_that(seen.counts[2] == 1001UL * 6 && seen.counts[3] == 1001UL * 20);
    assert_that(walk(bench, (struct pmk_replay_options){.from = 100 * PERIOD}).failed);
    assert_contains(bench->error.message, "it ends at 4.000 s");
}

static void a_killed_writer_loses_less_than_a_second(void **state)
{
    struct bench *bench = begin(*state);
    for (uint64_t n = 1; n <= INTERVALS; n++) {
        add_known(bench, n);
        struct walk seen = walk(bench, (struct pmk_replay_options){.interval = PERIOD});
        /* It may be killed just before the next interval ends. */
        assert_that(n + 1 - seen.results < 10 && (seen.failed || seen.flaws == 1));
    }
}

/* Whatever is left must be right, and anything missing must be owned up to. */
static void check_remains(struct bench *bench, const char *bytes, size_t length)
{
    assert_done(pmk_file_replace(bench->path, bytes, length, &bench->error), bench->error);
    struct walk seen = walk(bench, (struct pmk_replay_options){.interval = PERIOD});
    assert_that(seen.failed || seen.flaws || seen.results == INTERVALS);
    for (size_t i = 0; i < seen.results; i++)
        assert_that(seen.counts[i] == 1001 * (seen.ends[i] / PERIOD));
}

static void no_cut_and_no_flipped_bit_makes_a_wrong_number(void **state)
{
    struct bench *bench = record_known(*state);
    struct pmk_text file = {*state};
    assert_done(pmk_file_read(bench->path, 1 << 20, &file, &bench->error), bench->error);
    uint64_t seed = 1;
    for (size_t at = 0; at < file.length; at++) {
        check_remains(bench, file.bytes, at);
        char original = file.bytes[at];
        file.bytes[at] = (char)(original ^ 1 << next_random(&seed) % 8);
        check_remains(bench, file.bytes, file.length);
        file.bytes[at] = original;
    }
}

static void any_reading_comes_back(void **state)
{
    struct bench *bench = begin(*state);
    struct pmk_reading readings[INTERVALS][CPUS];
    uint64_t seed = 1;
    for (size_t n = 0; n < INTERVALS; n++) {
        for (size_t cpu = 0; cpu < CPUS; cpu++) {
            uint64_t *fields[] = {&readings[n][cpu].count, &readings[n][cpu].enabled,
                                  &readings[n][cpu].running};
            for (size_t i = 0; i < PMK_COUNT(fields); i++)
                *fields[i] = (n % 5 ? next_random(&seed) : UINT64_MAX) >> (n * (i + 1) % 64);
            readings[n][cpu].trouble = (enum pmk_trouble)(n % 3 ? 0 : next_random(&seed) % 4);
        }
        add(bench, n + 1, readings[n]);
    }
    struct pmk_recording *recording = nullptr;
    struct pmk_reader *reader = nullptr;
    assert_done(pmk_writer_close(bench->writer, &bench->error) &&
                    pmk_recording_open(*state, bench->path, &recording, &bench->error) &&
                    pmk_reader_open(*state, recording, &recording->query, &reader, &bench->error),
                bench->error);
    for (size_t n = 0; n < INTERVALS; n++) {
        struct pmk_item_read item;
        assert_that(pmk_reader_next(reader, &item, &bench->error) && item.sample);
        for (size_t cpu = 0; cpu < CPUS; cpu++) {
            struct pmk_reading got = item.sample->readings.items[cpu], put = readings[n][cpu];
            assert_that(got.count == put.count && got.enabled == put.enabled &&
                        got.running == put.running && got.trouble == put.trouble);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        arena_test(intervals_join_and_ranges_cut),
        arena_test(a_killed_writer_loses_less_than_a_second),
        arena_test(no_cut_and_no_flipped_bit_makes_a_wrong_number),
        arena_test(any_reading_comes_back),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
