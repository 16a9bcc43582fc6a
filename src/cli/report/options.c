/* The options of `pmukit report`. */
#include "base/strings.h"
#include "cli/report/report.h"

#include <limits.h>

#define PMK_COMMAND(name) extern const struct pmk_command pmk_command_##name;
#include "commands.inc"
#undef PMK_COMMAND

#define FIELD(name) offsetof(struct pmk_report, name)

const struct pmk_command *const *pmk_report_commands(struct pmk_arena *arena)
{
#define PMK_COMMAND(name) &pmk_command_##name,
    const struct pmk_command *const all[] = {
#include "commands.inc"
    };
    const struct pmk_command **chosen =
        pmk_array(arena, const struct pmk_command *, PMK_COUNT(all) + 1);
    for (size_t i = 0, count = 0; i < PMK_COUNT(all); i++)
        if (all[i]->view)
            chosen[count++] = all[i];
    return chosen;
}

static bool take_metrics(struct pmk_cli *cli, void *state, const struct pmk_option *option,
                         const char *value, struct pmk_error *)
{
    *pmk_push(cli->arena, &((struct pmk_report *)state)->metrics) =
        (struct pmk_request){option->letter ? PMK_ASK_METRICS : PMK_ASK_DEFINE, value};
    return true;
}

static bool take_time(struct pmk_cli *, void *state, const struct pmk_option *option,
                      const char *value, struct pmk_error *error)
{
    static const struct {
        char name[4];
        double seconds;
    } units[] = {{"", 1}, {"s", 1}, {"ms", 1e-3}, {"m", 60}, {"min", 60}, {"h", 3600}};
    const char *unit;
    double number = pmk_read_double(value, &unit);
    for (size_t i = 0; unit != value && i < PMK_COUNT(units); i++) {
        double nanoseconds = number * units[i].seconds * 1e9;
        if (pmk_equal(unit, units[i].name) && nanoseconds >= (double)option->least &&
            nanoseconds < 1e18) {
            *(uint64_t *)((char *)state + option->offset) = (uint64_t)(nanoseconds + 0.5);
            return true;
        }
    }
    return pmk_fail(error, EINVAL, "'%s' is not a time %s the start, such as 2.5, 300ms, 10m or 1h",
                    value, option->least ? "after" : "from");
}

/* Which view is meant is known only once a recording is open. */
static bool keep_for_view(struct pmk_cli *cli, void *state, const struct pmk_option *option,
                          const char *value, struct pmk_error *)
{
    *pmk_push(cli->arena, &((struct pmk_report *)state)->view_options) =
        pmk_format(cli->arena, "--%s%s%s", option->name, value ? "=" : "", value ? value : "");
    return true;
}

static const struct pmk_option own_options[] = {
    {'e', "event", "EVENTS", "show only these of the recorded events", PMK_OPTION_STRINGS,
     FIELD(events)},
    {'M', "metrics", "METRICS", "compute these metrics or groups from the recorded events",
     PMK_OPTION_CALL, .take = take_metrics},
    {0, "define", "'NAME = FORMULA'", "compute a metric of your own", PMK_OPTION_CALL,
     .take = take_metrics},
    {0, "as", "COMMAND",
     "show it as stat, topdown or traffic would; by default, as it was recorded", PMK_OPTION_STRING,
     FIELD(as)},
    {'I', "interval-print", "MS",
     "join the intervals into ones of MS milliseconds; 0 for one total", PMK_OPTION_NUMBER,
     FIELD(interval), 0, INT_MAX},
    {0, "summary", nullptr, "show the total after the intervals", PMK_OPTION_ON, FIELD(summary)},
    {0, "start", "TIME", "leave out the intervals before this many seconds, or 300ms, 10m, 1h",
     PMK_OPTION_CALL, FIELD(from), .take = take_time},
    {0, "end", "TIME", "leave out those after it", PMK_OPTION_CALL, FIELD(to), 1,
     .take = take_time},
    {0, "per-machine", nullptr, "one row for everything, however the live run was split",
     PMK_OPTION_ON, FIELD(per_machine)},
    {0, "no-metric-only", nullptr, "show a row for each value, even if the live run did not",
     PMK_OPTION_ON, FIELD(with_events)},
    {0, "html", "FILE", "write one page that works offline, with findings and charts",
     PMK_OPTION_STRING, FIELD(html)},
    {0, "per-shire", nullptr, "split an ET-SoC-1 buffer by shire", PMK_OPTION_ON, FIELD(per_shire)},
    {0, "per-neighbourhood", nullptr, "split it by neighbourhood", PMK_OPTION_ON,
     FIELD(per_neighbourhood)},
    {0, "clock", "MHZ", "its Minions' clock, in place of the one in the buffer", PMK_OPTION_NUMBER,
     FIELD(clock_mhz), 1, 10'000},
    {0, "definitions", "DIR", "also use the metrics and groups in this folder", PMK_OPTION_STRINGS,
     FIELD(knowledge.definitions)},
    {0, "catalog", "FILE", "also use the names of this catalog that the recording lacks",
     PMK_OPTION_STRING, FIELD(knowledge.catalog)},
};

typedef PMK_LIST(struct pmk_option) option_list;

static bool has_option(option_list options, const char *name)
{
    PMK_EACH (option, options)
        if (pmk_equal(option->name, name))
            return true;
    return false;
}

static const struct pmk_option *gather_options(struct pmk_arena *arena)
{
    option_list all = {};
    for (size_t i = 0; i < PMK_COUNT(own_options); i++)
        *pmk_push(arena, &all) = own_options[i];
    for (const struct pmk_command *const *command = pmk_report_commands(arena); *command; command++)
        for (const struct pmk_option *option = (*command)->view(arena)->options;
             option && option->name; option++)
            if (option->kind != PMK_OPTION_REFUSED && !option->live_only &&
                !has_option(all, option->name))
                *pmk_push(arena, &all) = (struct pmk_option){
                    0,
                    option->name,
                    option->argument,
                    option->help ? pmk_format(arena, "as %s: %s", (*command)->name, option->help)
                                 : nullptr,
                    PMK_OPTION_CALL,
                    .take = keep_for_view};
    *pmk_push(arena, &all) = (struct pmk_option){};
    return all.items;
}

bool pmk_report_parse(struct pmk_cli *cli, struct pmk_report *report, struct pmk_error *error)
{
    report->view =
        (struct pmk_view){"What to show", gather_options(cli->arena), .to_standard_output = true};
    report->cli = cli;
    report->interval = -1;
    struct pmk_measure *measure = report->measure = pmk_measure_new(cli, &report->view);
    measure->when.repeat = 2; /* whether --table has runs to list is up to the recording */
    if (!pmk_measure_parse(
            measure, PMK_SPLIT_OPTIONS | PMK_OUTPUT_OPTIONS | PMK_LAYOUT_OPTIONS | PMK_OWN_OPERANDS,
            error))
        return false;
    measure->when.repeat = 1;
    for (char **word = cli->arguments; *word; word++)
        *pmk_push(cli->arena, &report->paths) = *word;
    report->aggregation = measure->set.aggregation;
    report->has_aggregation = report->per_machine || report->aggregation.split_pmus ||
                              report->aggregation.level != PMK_LEVEL_MACHINE;
    if (!report->paths.count)
        return pmk_fail_usage(cli, error,
                              "name a recording; 'pmukit stat --record FILE' makes one");
    if (report->per_machine && report->aggregation.level != PMK_LEVEL_MACHINE)
        return pmk_fail_usage(cli, error, "give only one of -A and the --per-* options");
    if (report->to && report->from >= report->to)
        return pmk_fail_usage(cli, error, "--start must come before --end");
    if (report->html && (measure->output.path || report->as || measure->style.format))
        return pmk_fail_usage(cli, error,
                              "--html takes no -o, --as or other format: the page "
                              "has every view that the recording allows");
    return !report->html || pmk_measure_may_write(measure, report->html, error);
}
