#include "cli/recorder.h"

#include "base/strings.h"
#include "config.h"
#include "record/writer.h"

#include <sys/utsname.h>
#include <time.h>

struct recorder {
    struct pmk_observer observer;
    struct pmk_measure *measure;
    const char *path, *host, *rank;
    bool of_runs;
    unsigned begun;
    struct pmk_writer *writer;
    const struct pmk_layout *layout;
};

/* The launcher's own variable comes before Slurm's, which every rank under one mpirun shares. */
static const char *find_rank(void)
{
    static const char names[][24] = {"OMPI_COMM_WORLD_RANK", "PMIX_RANK",   "PMI_RANK",
                                     "MV2_COMM_WORLD_RANK",  "PALS_RANKID", "SLURM_PROCID"};
    uint64_t number;
    for (size_t i = 0; i < PMK_COUNT(names); i++)
        if (pmk_parse_unsigned(getenv(names[i]), &number))
            return getenv(names[i]);
    return nullptr;
}

static bool expand(struct recorder *recorder, const char *pattern, struct pmk_error *error)
{
    struct pmk_cli *cli = recorder->measure->cli;
    struct pmk_text path = {cli->arena};
    for (const char *at = pattern; *at; at++) {
        bool is_code = *at == '%';
        at += is_code;
        if (!is_code || *at == '%')
            pmk_text_add_char(&path, *at);
        else if (*at == 'h')
            pmk_text_add(&path, recorder->host);
        else if (*at == 'r')
            pmk_text_add(&path, recorder->rank ? recorder->rank : "0");
        else
            return pmk_fail_usage(cli, error,
                                  "--record %s: write %%h for the host, %%r for the rank and %%%% "
                                  "for a percent sign",
                                  pattern);
    }
    recorder->path = pmk_text_string(&path);
    return path.length || pmk_fail_usage(cli, error, "--record needs the name of a file");
}

static bool is_of_view(const struct pmk_view *view, const struct pmk_option *option)
{
    for (const struct pmk_option *own = view->options; own && own->name; own++)
        if (own == option)
            return true;
    return false;
}

static void add_words(const struct pmk_measure *measure, struct pmk_occasion *occasion)
{
    struct pmk_cli *cli = measure->cli;
    for (char **word = cli->command_line; *word; word++)
        *pmk_push(cli->arena, &occasion->command_line) =
            word == cli->command_line ? "pmukit" : *word;
    for (char **word = measure->command; word && *word; word++)
        *pmk_push(cli->arena, &occasion->workload) = *word;
    PMK_EACH (given, cli->given)
        if (!given->option->live_only && is_of_view(measure->view, given->option))
            *pmk_push(cli->arena, &occasion->view_options) =
                pmk_format(cli->arena, "--%s%s%s", given->option->name, given->value ? "=" : "",
                           given->value ? given->value : "");
    PMK_EACH (request, measure->what.requests)
        if (request->kind == PMK_ASK_METRICS || request->kind == PMK_ASK_DEFINE)
            *pmk_push(cli->arena, &occasion->requests) =
                (struct pmk_recorded_request){request->kind == PMK_ASK_DEFINE, request->text};
}

static struct pmk_occasion occasion_of(const struct recorder *recorder)
{
    const struct pmk_measure *measure = recorder->measure;
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    struct pmk_occasion occasion = {
        .version = PMK_VERSION,
        .host = recorder->host,
        .rank = recorder->rank,
        .started = ((uint64_t)now.tv_sec * 1'000'000'000) + (uint64_t)now.tv_nsec,
        .command = measure->cli->command->name,
        .subject = measure->style.subject,
        .target = measure->set.count.target,
        .cpu_list = measure->where.cpus,
        .interval = (uint64_t)measure->when.interval * 1'000'000,
        .period = (uint64_t)(measure->when.interval ?: measure->when.checkpoint) * 1'000'000,
        .summary = measure->when.summary,
        .repeated = measure->when.repeat > 1 || recorder->of_runs,
        .metric_only = measure->style.metric_only,
        .hide_zeros = measure->style.hide_zeros,
        .list_runs = measure->style.list_runs,
        .aggregation = measure->set.aggregation,
    };
    add_words(measure, &occasion);
    return occasion;
}

static bool begin(struct pmk_observer *observer, struct pmk_measure *measure,
                  const struct pmk_layout *layout, struct pmk_error *error)
{
    struct recorder *recorder = (struct recorder *)observer;
    struct pmk_arena *arena = measure->cli->arena;
    recorder->layout = layout;
    const char *path = recorder->path;
    if (recorder->begun++ && recorder->of_runs)
        return true;
    if (recorder->begun > 1) {
        path = pmk_format(arena, "%s.%u", path, recorder->begun);
        pmk_cli_tell(measure->cli, pmk_format(arena, "recording this measurement in %s", path));
    }
    struct pmk_occasion occasion = occasion_of(recorder);
    struct pmk_writer *writer;
    if (!pmk_writer_create(arena, path, &occasion, layout, &writer, error))
        return false;
    recorder->writer = writer;
    return true;
}

static uint32_t run_of(const struct recorder *recorder, const struct pmk_sample *sample)
{
    return recorder->of_runs ? recorder->begun - 1 : sample->run;
}

/* A comparison leaves out a run that failed or was interrupted, and so must its recording. */
static bool is_spoilt(const struct recorder *recorder)
{
    return recorder->of_runs && (recorder->measure->stop || recorder->measure->cli->status);
}

static bool add_sample(struct pmk_observer *observer, const struct pmk_sample *sample,
                       struct pmk_error *error)
{
    struct recorder *recorder = (struct recorder *)observer;
    struct pmk_sample numbered = *sample;
    numbered.run = run_of(recorder, sample);
    return is_spoilt(recorder) || pmk_writer_add(recorder->writer, recorder->layout, &numbered,
                                                 recorder->measure->stop, error);
}

static bool add_region(struct pmk_observer *observer, const struct pmk_region *region,
                       struct pmk_error *error)
{
    struct recorder *recorder = (struct recorder *)observer;
    return is_spoilt(recorder) || pmk_writer_add_region(recorder->writer, region,
                                                        run_of(recorder, &region->sample), error);
}

bool pmk_recorder_close(struct pmk_observer *observer, struct pmk_error *error)
{
    struct recorder *recorder = (struct recorder *)observer;
    struct pmk_writer *writer = recorder->writer;
    recorder->writer = nullptr;
    return !writer || pmk_writer_close(writer, error);
}

static bool make(struct pmk_measure *measure, const char *pattern, bool of_runs,
                 struct pmk_observer **observer, struct pmk_error *error)
{
    struct pmk_arena *arena = measure->cli->arena;
    struct utsname system = {};
    uname(&system);
    struct recorder *recorder = pmk_new(arena, struct recorder);
    *recorder = (struct recorder){
        {.begin = begin,
         .sample = add_sample,
         .region = add_region,
         .end = of_runs ? nullptr : pmk_recorder_close},
        measure,
        .host = pmk_string(arena, system.nodename),
        .rank = find_rank(),
        .of_runs = of_runs,
    };
    *observer = &recorder->observer;
    return expand(recorder, pattern, error);
}

bool pmk_recorder_of_runs(struct pmk_measure *measure, const char *pattern,
                          struct pmk_observer **observer, struct pmk_error *error)
{
    return make(measure, pattern, true, observer, error);
}

bool pmk_recorder_attach(struct pmk_measure *measure, struct pmk_error *error)
{
    if (!measure->output.record)
        return true;
    PMK_EACH (observer, measure->observers)
        if ((*observer)->begin == begin)
            return true;
    return make(measure, measure->output.record, false,
                pmk_push(measure->cli->arena, &measure->observers), error);
}
