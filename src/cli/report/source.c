/* From a recording and the options to a view, a query and a way to walk it. */
#include "base/strings.h"
#include "catalog/catalog.h"
#include "cli/report/report.h"

static bool asks_anew(const struct pmk_report *report)
{
    return report->events.count || report->metrics.count;
}

/* The user's own folders stay out of a plain replay, which must give what the live run gave. */
static bool add_knowledge(struct pmk_report *report, struct pmk_recording *recording,
                          struct pmk_error *error)
{
    const struct pmk_knowledge_options *options = &report->knowledge;
    struct pmk_resolver *resolver = &recording->query.resolver;
    struct pmk_catalog *catalog;
    if (options->catalog &&
        !(pmk_catalog_map(resolver->arena, options->catalog, &catalog, error) &&
          pmk_recording_extend(recording, catalog->bytes, catalog->size, error)))
        return pmk_fail_at(error, "--catalog");
    return !(report->metrics.count || options->definitions.count) ||
           pmk_knowledge_add_users(report->cli, options->definitions, resolver->definitions, error);
}

/* Null for `stat`, which also shows what `top`, `serve` and `compare` recorded. */
static bool choose_command(struct pmk_report *report, const struct pmk_recording *recording,
                           const struct pmk_command **chosen, struct pmk_error *error)
{
    struct pmk_cli *cli = report->cli;
    enum pmk_format format = report->measure->style.format;
    bool is_perfs = format == PMK_FORMAT_PERF_CSV || format == PMK_FORMAT_PERF_JSON;
    const char *name = report->as                      ? report->as
                       : asks_anew(report) || is_perfs ? "stat"
                                                       : recording->occasion.command;
    pmk_strings names = {};
    *pmk_push(cli->arena, &names) = "stat";
    *chosen = nullptr;
    for (const struct pmk_command *const *command = pmk_report_commands(cli->arena); *command;
         command++) {
        *pmk_push(cli->arena, &names) = (*command)->name;
        if (pmk_equal((*command)->name, name))
            *chosen = *command;
    }
    if (!*chosen && report->as && !pmk_equal(name, "stat"))
        return pmk_fail_usage(cli, error, "--as: '%s' is none of %s", name,
                              pmk_join(cli->arena, names, ", "));
    if (*chosen && is_perfs)
        return pmk_fail_usage(cli, error, "-x and -j are layouts of stat; use --format with --as");
    if (!*chosen && report->view_options.count)
        return pmk_fail_usage(cli, error,
                              "%s is not an option of stat; say which command is meant "
                              "with --as",
                              report->view_options.items[0]);
    return true;
}

static bool parse_for_view(struct pmk_report *report, const struct pmk_command *command,
                           struct pmk_view *view, pmk_strings words, struct pmk_error *error)
{
    struct pmk_cli cli = {report->cli->arena, command, report->cli->command_line};
    cli.arguments = pmk_array(cli.arena, char *, words.count + 1);
    for (size_t i = 0; i < words.count; i++)
        cli.arguments[i] = pmk_string(cli.arena, words.items[i]);
    const struct pmk_option_set sets[] = {{view->title, view->options, view}, {}};
    if (pmk_options_parse(&cli, sets, PMK_OPERANDS_ANYWHERE, error))
        return true;
    report->cli->status = cli.status;
    return false;
}

static void set_style(struct pmk_report *report, const struct pmk_recording *recording)
{
    struct pmk_measure *measure = report->measure;
    const struct pmk_occasion *live = &recording->occasion;
    struct pmk_aggregation *aggregation = &measure->set.aggregation;
    *aggregation = report->has_aggregation ? report->aggregation : live->aggregation;
    if (aggregation->split_pmus && !aggregation->level && !report->per_machine &&
        recording->cpus.count)
        aggregation->level = PMK_LEVEL_CPU;
    aggregation->merge_hybrid = report->aggregation.merge_hybrid || live->aggregation.merge_hybrid;
    aggregation->no_scale = report->aggregation.no_scale || live->aggregation.no_scale;
    PMK_EACH (given, report->cli->given)
        if (pmk_equal(given->option->name, "scale"))
            aggregation->no_scale = report->aggregation.no_scale;
    aggregation->per_core_rows_for_each_cpu |= report->aggregation.per_core_rows_for_each_cpu;
    measure->when.interval =
        report->interval >= 0 ? report->interval : (long)(live->interval / 1'000'000);
    measure->when.summary = report->summary || live->summary;
    struct pmk_style *style = &measure->style;
    style->subject = live->subject;
    style->repeated = live->repeated;
    style->list_runs |= live->list_runs;
    style->hide_zeros |= live->hide_zeros;
    style->metric_only |= live->metric_only && !report->events.count;
    style->metric_only &= !report->with_events;
}

/* For a view's advice on what to run next. */
static void set_target(struct pmk_measure *measure, const struct pmk_recording *recording)
{
    struct pmk_arena *arena = recording->query.resolver.arena;
    const struct pmk_occasion *live = &recording->occasion;
    measure->set.count.target = live->target;
    measure->where.cpus = live->cpu_list;
    measure->what.all_user = recording->query.all_user;
    measure->what.all_kernel = recording->query.all_kernel;
    measure->command = nullptr;
    if (live->workload.count)
        measure->command = pmk_array(arena, char *, live->workload.count + 1);
    for (size_t i = 0; i < live->workload.count; i++)
        measure->command[i] = pmk_string(arena, live->workload.items[i]);
}

static bool begin_view(struct pmk_report *report, const struct pmk_command *command,
                       struct pmk_report_source *source, struct pmk_error *error)
{
    struct pmk_measure *measure = report->measure;
    const struct pmk_occasion *live = &source->recording->occasion;
    struct pmk_view *view = source->view = measure->view = command->view(report->cli->arena);
    view->to_standard_output = true;
    set_target(measure, source->recording);
    bool is_as_live = pmk_equal(command->name, live->command);
    if ((is_as_live && !parse_for_view(report, command, view, live->view_options, error)) ||
        !parse_for_view(report, command, view, report->view_options, error))
        return false;
    source->query->takes_twins = !is_as_live || asks_anew(report) || report->view_options.count;
    if (is_as_live && !asks_anew(report))
        PMK_EACH (request, live->requests)
            *pmk_push(report->cli->arena, &measure->what.requests) = (struct pmk_request){
                request->is_define ? PMK_ASK_DEFINE : PMK_ASK_METRICS, request->text};
    return !view->prepare || view->prepare(view, measure, error);
}

/* A name that the live run defined can be asked for, and used in new formulas. */
static bool keep_defines(const struct pmk_report *report, const struct pmk_report_source *source,
                         struct pmk_error *error)
{
    struct pmk_query *query = source->query;
    PMK_EACH (metric, source->recording->metrics) {
        const struct pmk_metric_def *def = &metric->def;
        bool is_wanted = false, is_replaced = false;
        PMK_EACH (request, report->metrics) {
            bool is_define = request->kind == PMK_ASK_DEFINE;
            pmk_strings names =
                pmk_split(query->resolver.arena, request->text, is_define ? "=" : ",");
            PMK_EACH (name, names)
                if (pmk_equal_any_case(*name, def->name) && (!is_define || name == names.items))
                    *(is_define ? &is_replaced : &is_wanted) = true;
        }
        if (!metric->is_define || is_replaced)
            continue;
        size_t first = query->metrics.count;
        if (!pmk_query_define(query,
                              pmk_format(query->resolver.arena, "%s = %s", def->name, def->formula),
                              error) &&
            is_wanted)
            return false;
        for (size_t i = first; i < query->metrics.count; i++)
            query->metrics.items[i].shown = is_wanted;
    }
    return true;
}

static bool ask(struct pmk_report *report, struct pmk_report_source *source,
                struct pmk_error *error)
{
    struct pmk_measure *measure = report->measure;
    struct pmk_query *query = source->query;
    bool is_stat = source->view == &report->view;
    if (is_stat && !asks_anew(report))
        return pmk_recording_ask(source->recording, query, error);
    if (asks_anew(report) ||
        !pmk_equal(source->recording->occasion.command,
                   report->as ? report->as : source->recording->occasion.command))
        PMK_EACH (event, query->events)
            event->shown = false;
    PMK_EACH (list, report->events)
        if (!pmk_recording_show_events(source->recording, query, *list, error))
            return pmk_fail_usage(report->cli, error, "%s", error->message);
    if (report->metrics.count && !keep_defines(report, source, error))
        return false;
    PMK_EACH (request, report->metrics)
        *pmk_push(report->cli->arena, &measure->what.requests) = *request;
    measure->what.nothing = true; /* no defaults */
    return pmk_measure_ask(measure, query, error) ||
           pmk_fail_at(error, "%s", source->recording->path);
}

bool pmk_report_open(struct pmk_report *report, struct pmk_arena *arena, const char *path,
                     struct pmk_report_source *source, struct pmk_error *error)
{
    struct pmk_measure *measure = report->measure;
    const struct pmk_command *command;
    *source = (struct pmk_report_source){.view = &report->view};
    if (!pmk_recording_open(arena, path, &source->recording, error) ||
        !add_knowledge(report, source->recording, error) ||
        !choose_command(report, source->recording, &command, error))
        return false;
    measure->view = &report->view;
    measure->what.requests.count = 0;
    source->query = pmk_recording_query(arena, source->recording);
    measure->resolver = source->query->resolver;
    set_style(report, source->recording);
    source->query->merge_hybrid = measure->set.aggregation.merge_hybrid;
    if ((command && !begin_view(report, command, source, error)) || !ask(report, source, error))
        return false;
    source->options = (struct pmk_replay_options){measure->set.aggregation,
                                                  (uint64_t)measure->when.interval * 1'000'000,
                                                  report->from, report->to, measure->when.summary};
    return true;
}

bool pmk_report_replay(struct pmk_report *report, struct pmk_arena *arena,
                       const struct pmk_report_source *source, struct pmk_replay **replay,
                       struct pmk_error *error)
{
    if (pmk_replay_open(arena, source->recording, source->query, &source->options, replay, error))
        return true;
    if (error->code == EINVAL)
        report->cli->status = PMK_EXIT_USAGE;
    return false;
}

bool pmk_report_show(struct pmk_measure *measure, const struct pmk_result *result,
                     struct pmk_error *error)
{
    return (result->region && measure->view->renderer && !measure->view->shows_regions) ||
           pmk_measure_show(measure, result, error);
}

void pmk_report_tell_flaws(struct pmk_measure *measure, const struct pmk_replay *replay)
{
    pmk_strings flaws = pmk_replay_flaws(replay);
    PMK_EACH (flaw, flaws)
        if (!measure->style.columns || measure->output.quiet)
            pmk_cli_tell(measure->cli, *flaw);
}
