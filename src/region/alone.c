#include "region/alone.h"

#include "base/escape.h"
#include "base/file.h"
#include "base/strings.h"
#include "region/survey.h"
#include "render/render.h"
#include "set/set.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <unistd.h>

struct pmk_alone {
    struct pmk_arena *arena;
    struct pmk_query query;
    struct pmk_plan plan;
    struct pmk_survey *survey;
    struct pmk_style style;
    const char *path; /* null for standard error */
};

static const char *setting(const char *name)
{
    const char *value = secure_getenv(name);
    return value && *value ? value : nullptr;
}

static void add_note(struct pmk_alone *alone, const char *what, const char *why)
{
    pmk_add_once(alone->arena, &alone->query.resolver.notes,
                 pmk_format(alone->arena, "%s: %s", what, why));
}

static void choose_format(struct pmk_alone *alone, const char *format)
{
    if (pmk_equal_any_case(format, "csv"))
        alone->style.format = PMK_FORMAT_CSV;
    else if (pmk_equal_any_case(format, "json"))
        alone->style.format = PMK_FORMAT_JSON;
    else if (format && !pmk_equal_any_case(format, "table"))
        add_note(alone, "PMUKIT_FORMAT was ignored", "it must be table, csv or json");
}

/* Absolute, since the program may change its directory. */
static const char *output_path(struct pmk_arena *arena, const char *pattern)
{
    struct pmk_text path = {arena};
    char *directory = *pattern == '/' ? nullptr : getcwd(nullptr, 0);
    if (directory) {
        pmk_arena_defer(arena, free, directory);
        pmk_text_printf(&path, "%s/", directory);
    }
    for (const char *at = pattern; *at; at++) {
        if (pmk_starts_with(at, "%p")) {
            pmk_text_add_unsigned(&path, (uint64_t)getpid());
            at++;
        } else {
            pmk_text_add_char(&path, *at);
        }
    }
    return pmk_text_string(&path);
}

/* Whatever cannot be had becomes a note, and the regions still get their calls and times. */
static void plan_counters(struct pmk_alone *alone, const char *events, const char *metrics)
{
    struct pmk_query *query = &alone->query;
    struct pmk_set_options options = {.count.target.kind = PMK_TARGET_SELF};
    struct pmk_error error;
    pmk_query_aim(query, &options.count.target);
    if (events && !pmk_query_add_events(query, events, &error))
        add_note(alone, "PMUKIT_EVENTS was not counted", error.message);
    if (metrics && !pmk_query_add_metrics(query, metrics, &error))
        add_note(alone, "PMUKIT_METRICS was not counted", error.message);
    if (!events && !metrics && !pmk_query_add_defaults(query, &error))
        add_note(alone, "The default events were not counted", error.message);
    if (!pmk_set_plan(alone->arena, query, &options, &alone->plan, &error)) {
        add_note(alone, "No event was counted", error.message);
        *query = (struct pmk_query){query->resolver};
        alone->plan = (struct pmk_plan){query};
    }
    /* Formats with no heading give a region's calls and time only beside a row. */
    if (!query->events.count && !query->metrics.count &&
        !pmk_query_add_events(query, "duration_time", &error))
        add_note(alone, "No time was taken", error.message);
}

struct pmk_alone *pmk_alone_begin(struct pmk_arena *arena, struct pmk_ledger **ledger)
{
    const char *events = setting("PMUKIT_EVENTS"), *metrics = setting("PMUKIT_METRICS");
    const char *output = setting("PMUKIT_OUTPUT"), *format = setting("PMUKIT_FORMAT");
    const char *per_thread = setting("PMUKIT_PER_THREAD");
    if (!events && !metrics && !output && !format)
        return nullptr;
    struct pmk_alone *alone = pmk_new(arena, struct pmk_alone);
    struct pmk_machine *machine = pmk_machine_live(arena);
    *alone = (struct pmk_alone){
        .arena = arena,
        .query.resolver = {arena, machine, pmk_definitions_new(arena, machine, nullptr)},
        .path = output ? output_path(arena, output) : nullptr,
    };
    if (per_thread && !pmk_equal(per_thread, "0"))
        alone->style.aggregation.level = PMK_LEVEL_THREAD;
    choose_format(alone, format);
    plan_counters(alone, events, metrics);
    alone->survey = pmk_survey_new(arena, &alone->plan, &alone->query.resolver, false);
    struct pmk_error error;
    if (pmk_survey_add_pass(alone->survey, nullptr, &error)) {
        *ledger = alone->survey->passes.items[0];
        (*ledger)->is_used = true;
    } else {
        add_note(alone, "No region was counted", error.message);
    }
    return alone;
}

static bool write_file(const char *path, const struct pmk_text *text, struct pmk_error *error)
{
    int fd = open(path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC | O_NOCTTY, 0666);
    if (fd < 0)
        return pmk_fail(error, errno, "cannot write %s: %m", path);
    bool written = pmk_file_write(fd, path, text->bytes, text->length, error);
    close(fd);
    return written;
}

/* A report that cannot go to its file is not lost. */
static void deliver(const struct pmk_alone *alone, struct pmk_text *text)
{
    struct pmk_error error;
    if (alone->path) {
        if (write_file(alone->path, text, &error))
            return;
        pmk_text_add(text, "pmukit: PMUKIT_OUTPUT: ");
        pmk_text_add_printable(text, error.message);
        pmk_text_add_char(text, '\n');
    }
    (void)pmk_file_write(STDERR_FILENO, "standard error", pmk_text_string(text), text->length,
                         &error);
}

/* A closed pipe or a limit on file size must not change how the program ends. */
static void deliver_without_signals(const struct pmk_alone *alone, struct pmk_text *text)
{
    sigset_t raised, before;
    sigemptyset(&raised);
    sigaddset(&raised, SIGPIPE);
    sigaddset(&raised, SIGXFSZ);
    pthread_sigmask(SIG_BLOCK, &raised, &before);
    deliver(alone, text);
    while (sigtimedwait(&raised, nullptr, &(struct timespec){}) > 0)
        continue;
    pthread_sigmask(SIG_SETMASK, &before, nullptr);
}

void pmk_alone_report(struct pmk_alone *alone)
{
    struct pmk_arena *arena = alone->arena;
    struct pmk_region_report *report = pmk_region_report_new(arena, &alone->style.aggregation);
    pmk_regions regions = pmk_survey_collect(alone->survey);
    PMK_EACH (region, regions)
        pmk_region_report_add(report, region);
    struct pmk_renderer *renderer = pmk_renderer_new(arena, &alone->style);
    struct pmk_text text = {arena};
    for (const struct pmk_result *result; (result = pmk_region_report_next(report));)
        renderer->add(renderer, result, &text);
    if (renderer->finish)
        renderer->finish(renderer, alone->query.resolver.notes, &text);
    deliver_without_signals(alone, &text);
}
