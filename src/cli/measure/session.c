/* Repeats and passes, and what is shown of them. */
#include "cli/measure/session.h"

#include "base/strings.h"
#include "cli/recorder.h"
#include "result/estimate.h"
#include "result/repeats.h"

#include <unistd.h>

constexpr uint64_t PROGRESS_AFTER = 500 * PMK_MILLISECOND;

/* The runs of one session. */
struct series {
    struct pmk_session *session;
    struct pmk_repeats *repeats; /* null unless their mean is shown */
    uint64_t began;
    size_t runs, failures;
    bool told_unlike; /* that the passes differed: once is enough for all repeats */
    bool broken;      /* a pass failed */
    struct pmk_sample before_pass;
};

void pmk_session_note(struct pmk_session *session, const char *format, ...)
{
    struct pmk_resolver *resolver = &session->set->query->resolver;
    PMK_SCRATCH(scratch, session->arena);
    struct pmk_text text = {scratch};
    va_list arguments;
    va_start(arguments, format);
    pmk_text_vprintf(&text, format, arguments);
    va_end(arguments);
    PMK_EACH (note, resolver->notes)
        if (pmk_equal(*note, pmk_text_string(&text)))
            return;
    pmk_add_once(resolver->arena, &resolver->notes,
                 pmk_string(resolver->arena, pmk_text_string(&text)));
}

static void add_ids(struct pmk_text *text, const char *kind, pmk_ids ids)
{
    if (!ids.count)
        return;
    pmk_text_printf(text, "%s%s id ", text->length ? " and " : "", kind);
    PMK_EACH (id, ids)
        pmk_text_printf(text, "%c%d", id == ids.items ? '\'' : ',', *id);
    pmk_text_add_char(text, '\'');
}

static const char *describe_subject(const struct pmk_measure *measure)
{
    const struct pmk_target *target = &measure->set.count.target;
    struct pmk_text text = {measure->cli->arena};
    add_ids(&text, "process", target->processes);
    add_ids(&text, "thread", target->threads);
    if (target->kind == PMK_TARGET_COMMAND) {
        for (char **word = measure->command; *word; word++) {
            pmk_text_add_char(&text, word == measure->command ? '\'' : ' ');
            pmk_text_add(&text, *word);
        }
        pmk_text_add_char(&text, '\'');
    } else if (target->cpus.count) {
        pmk_text_printf(&text, "'CPU(s) %s'", measure->where.cpus);
    }
    return text.length ? pmk_text_string(&text) : "'system wide'";
}

bool pmk_session_begin(struct pmk_session *session, struct pmk_error *error)
{
    struct pmk_measure *measure = session->measure;
    if (session->begun)
        return true;
    if (!pmk_measure_show_begin(measure, session->set->query, error))
        return false;
    session->begun = true;
    for (size_t *i = &session->observers_begun; *i < measure->observers.count; ++*i) {
        struct pmk_observer *observer = measure->observers.items[*i];
        if (observer->begin && !observer->begin(observer, measure, session->set->layout, error))
            return false;
    }
    return true;
}

/* After a first failure, the rest is still done, and its own failures are not told. */
struct outcome {
    bool well;
    struct pmk_error *first, later;
};

static struct pmk_error *error_of(struct outcome *outcome)
{
    return outcome->well ? outcome->first : &outcome->later;
}

static void observe(struct pmk_session *session, const struct pmk_sample *sample,
                    struct outcome *outcome)
{
    PMK_EACH (observer, session->measure->observers)
        if ((*observer)->sample && !(*observer)->sample(*observer, sample, error_of(outcome)))
            outcome->well = false;
}

static void show(struct pmk_session *session, struct pmk_result *result, enum pmk_span span,
                 struct outcome *outcome)
{
    result->span = span;
    if (!pmk_measure_show(session->measure, result, error_of(outcome)))
        outcome->well = false;
}

bool pmk_session_show_interval(struct pmk_session *session, const struct pmk_sample *sample,
                               struct pmk_error *error)
{
    struct outcome outcome; /* not zeroed: its spare error is large, and this is every interval */
    outcome.well = true;
    outcome.first = error;
    observe(session, sample, &outcome);
    if (session->measure->when.interval)
        show(session, pmk_set_evaluate(session->set, sample), PMK_INTERVAL, &outcome);
    return outcome.well;
}

static void show_total(struct pmk_session *session, struct pmk_result *result,
                       struct outcome *outcome)
{
    const struct pmk_when_options *when = &session->measure->when;
    if (result && (!when->interval || when->summary))
        show(session, result, when->interval ? PMK_SUMMARY_OF_INTERVALS : PMK_WHOLE_RUN, outcome);
}

static void show_regions(struct pmk_session *session, struct outcome *outcome)
{
    if (!pmk_regions_show(session, error_of(outcome)))
        outcome->well = false;
}

static void show_progress(const struct series *series, size_t pass)
{
    struct pmk_session *session = series->session;
    struct pmk_measure *measure = session->measure;
    size_t passes = session->set->plan.pass_count;
    uint64_t spent = pmk_now() - series->began;
    if (measure->output.quiet || (passes < 2 && (!series->repeats || spent < PROGRESS_AFTER)))
        return;
    PMK_SCRATCH(scratch, session->arena);
    struct pmk_text line = {scratch};
    if (series->repeats)
        pmk_text_printf(&line, "run %u of %ld%s", session->run + 1, measure->when.repeat,
                        passes > 1 ? ", " : "");
    if (passes > 1)
        pmk_text_printf(&line, "pass %zu of %zu", pass + 1, passes);
    double done = (double)(session->run * passes + pass);
    double left = (double)measure->when.repeat * (double)passes - done;
    if (spent >= PROGRESS_AFTER && done > 0 && left > 0)
        pmk_text_printf(&line, ", about %.0f s left", (double)spent / PMK_SECOND / done * left);
    /* A log should say why its command ran again, unless a program reads it. */
    if (passes > 1 && !pmk_cli_columns(STDERR_FILENO) && measure->style.format == PMK_FORMAT_TABLE)
        pmk_cli_tell(measure->cli, pmk_text_string(&line));
    pmk_measure_progress(measure, pmk_text_string(&line));
}

static void clear_sample(struct pmk_sample *sample)
{
    *sample =
        (struct pmk_sample){.readings = {sample->readings.items, 0, sample->readings.capacity}};
}

static void copy_sample(struct pmk_arena *arena, struct pmk_sample *to,
                        const struct pmk_sample *from)
{
    clear_sample(to);
    pmk_sample_add(arena, to, from);
}

static bool run_pass(struct series *series, size_t pass, struct pmk_error *error)
{
    struct pmk_session *session = series->session;
    struct pmk_measure *measure = session->measure;
    session->counted = session->cut_short = false;
    session->status = 0;
    if (measure->when.pre && pmk_session_must_stop(session))
        return true;
    show_progress(series, pass);
    if (!pmk_session_run_hook(session, "--pre", measure->when.pre, error))
        return false;
    if (measure->stop)
        return true;
    if (measure->when.sync)
        sync();
    bool well = pmk_session_count(session, pass, error);
    if (!measure->cli->status)
        measure->cli->status = session->status;
    if (session->status && session->workload.killer && !session->cut_short)
        pmk_session_note(session, "%s was ended by a signal: %s.", measure->command[0],
                         strsignal(session->workload.killer));
    /* The signal that comes during --post spoils nothing that has been counted. */
    bool cut_short = session->cut_short;
    int status = session->status;
    well = well && pmk_session_run_hook(session, "--post", measure->when.post, error);
    session->cut_short = cut_short;
    session->status = status;
    return well;
}

/* Adds up the passes that count, and returns their number. One that fails did other work than those
 * before it, so it is kept only if it is the first. */
static size_t run_passes(struct series *series, struct outcome *outcome)
{
    struct pmk_session *session = series->session;
    size_t passes = session->set->plan.pass_count, done = 0;
    clear_sample(&session->total);
    while (done < passes && outcome->well && !series->broken && !session->measure->stop) {
        if (done)
            copy_sample(session->arena, &series->before_pass, &session->total);
        outcome->well = run_pass(series, done, outcome->first);
        if (!session->counted)
            break;
        series->broken = passes > 1 && (session->status || session->cut_short);
        if (series->broken && !session->cut_short)
            pmk_session_note(session, "Pass %zu of %zu failed with status %d%s.", done + 1, passes,
                             session->status,
                             done ? "; the passes before it are kept" : ", so no more were run");
        if (series->broken && done)
            copy_sample(session->arena, &session->total, &series->before_pass);
        else
            done++;
    }
    if (done > 1) {
        session->total.duration /= done;
        session->total.user_time /= done;
        session->total.system_time /= done;
    }
    session->total.passes_done = done < passes ? (uint32_t)done : 0;
    const char *unlike =
        done > 1 ? pmk_passes_differ(session->arena, session->set->layout, &session->total)
                 : nullptr;
    if (unlike && !series->told_unlike)
        pmk_session_note(session, "%s", unlike);
    series->told_unlike |= unlike != nullptr;
    return done;
}

static void run_once(struct series *series, struct outcome *outcome)
{
    struct pmk_session *session = series->session;
    const struct pmk_when_options *when = &session->measure->when;
    size_t passes = run_passes(series, outcome);
    if (!passes)
        return;
    /* Part of a run would drag the mean of the whole ones down. */
    if (series->repeats && series->runs && (session->cut_short || session->total.passes_done))
        return;
    series->runs++;
    series->failures += session->status && !session->cut_short;
    if (!when->interval && !when->checkpoint)
        observe(session, &session->total, outcome);
    if (!pmk_regions_gather(session, passes, error_of(outcome)))
        outcome->well = false;
    if (when->interval && !when->summary)
        return;
    struct pmk_result *result = pmk_set_evaluate(session->set, &session->total);
    if (series->repeats)
        pmk_repeats_add(series->repeats, result);
    else
        show_total(session, result, outcome);
}

static void run_series(struct pmk_session *session, struct outcome *outcome)
{
    struct pmk_measure *measure = session->measure;
    long repeat = measure->when.repeat;
    struct series series = {session, repeat > 1 ? pmk_repeats_new(session->arena) : nullptr,
                            pmk_now()};
    for (; (!repeat || session->run < repeat) && outcome->well && !measure->stop && !series.broken;
         session->run++) {
        run_once(&series, outcome);
        if (!series.repeats)
            show_regions(session, outcome);
    }
    if (!series.repeats || !series.runs)
        return;
    if (series.runs < (size_t)repeat)
        pmk_session_note(session, "Stopped early: this is the mean of %zu of %ld runs.",
                         series.runs, repeat);
    if (series.failures)
        pmk_session_note(session, "The command failed in %zu of the %zu runs in this mean.",
                         series.failures, series.runs);
    show_total(session, pmk_repeats_mean(series.repeats), outcome);
    show_regions(session, outcome);
}

static bool check_runnable(struct pmk_measure *measure, const struct pmk_query *query,
                           struct pmk_error *error)
{
    const struct pmk_target *target = &measure->set.count.target;
    if (!pmk_machine_is_live(query->resolver.machine))
        return pmk_fail(error, EINVAL, "nothing can be counted on a described machine");
    if (measure->set.plan.passes && (!measure->command || target->kind == PMK_TARGET_ATTACHED))
        return pmk_fail(error, EINVAL, "--passes needs a command to run again, and cannot attach");
    if (target->per_thread && target->kind == PMK_TARGET_COMMAND &&
        (measure->set.plan.passes || measure->when.repeat != 1))
        return pmk_fail(error, EINVAL,
                        "--per-thread cannot go with -r or --passes: each run has other threads");
    if (target->kind == PMK_TARGET_COMMAND && !measure->command)
        return pmk_fail(error, EINVAL, "there is no command to run");
    return true;
}

static bool prepare(struct pmk_session *session, struct pmk_query *query, struct pmk_error *error)
{
    struct pmk_measure *measure = session->measure;
    if (!check_runnable(measure, query, error) || !pmk_recorder_attach(measure, error))
        return false;
    if (!pmk_control_open(session->arena, measure->when.control, &session->control, error)) {
        measure->cli->status = PMK_EXIT_USAGE;
        return pmk_fail_at(error, "--control");
    }
    if (!measure->signals && !pmk_signals_hold(measure->cli->arena, &measure->signals, error))
        return false;
    measure->style.subject = describe_subject(measure);
    if (!pmk_set_new(session->arena, query, &measure->set, &session->set, error))
        return false;
    /* So that a recording outlives a kill -9. Part of a pass or of a repeat would be of no use. */
    bool is_one_run = measure->when.repeat == 1 && session->set->plan.pass_count <= 1;
    measure->when.checkpoint = measure->output.record && is_one_run ? 1000 : 0;
    return true;
}

bool pmk_measure_run(struct pmk_measure *measure, struct pmk_query *query, struct pmk_error *error)
{
    PMK_SCRATCH(arena, measure->cli->arena);
    struct pmk_session *session = pmk_new(arena, struct pmk_session);
    *session =
        (struct pmk_session){.arena = arena, .measure = measure, .timer = -1, .tracer_fd = -1};
    pmk_arena_defer(arena, pmk_workload_abandon, &session->workload);
    pmk_arena_defer(arena, pmk_session_unfollow, session);
    struct outcome outcome = {prepare(session, query, error), error};
    if (outcome.well)
        run_series(session, &outcome);
    if (!outcome.well && !session->begun && error->code == EINVAL && !measure->cli->status)
        measure->cli->status = PMK_EXIT_USAGE;

    pmk_measure_progress(measure, nullptr);
    if (session->has_counted && !pmk_measure_show_end(measure, query, error_of(&outcome)))
        outcome.well = false;
    for (size_t i = 0; i < session->observers_begun; i++) {
        struct pmk_observer *observer = measure->observers.items[i];
        if (observer->end && !observer->end(observer, error_of(&outcome)))
            outcome.well = false;
    }
    return outcome.well;
}
