#include "cli/measure/options.h"

#include "base/strings.h"

#include <limits.h>

#define FIELD(path) offsetof(struct pmk_measure, path)
#define CALL(function) PMK_OPTION_CALL, .take = function

/* Where several options share a function, `least` tells them apart. */
#define REQUEST(kind) CALL(take_request), .least = kind
#define LEVEL(level) CALL(take_level), .least = level

enum { MOST_CACHE_LEVELS = 4 };

static bool take_request(struct pmk_cli *cli, void *state, const struct pmk_option *option,
                         const char *value, struct pmk_error *)
{
    struct pmk_measure *measure = state;
    *pmk_push(cli->arena, &measure->what.requests) = (struct pmk_request){option->least, value};
    return true;
}

static bool take_ids(struct pmk_cli *cli, void *state, const struct pmk_option *option,
                     const char *value, struct pmk_error *error)
{
    struct pmk_target *target = &((struct pmk_measure *)state)->set.count.target;
    pmk_ids *ids = option->letter == 'p' ? &target->processes : &target->threads;
    pmk_strings words = pmk_split(cli->arena, value, ", \n");
    PMK_EACH (word, words) {
        uint64_t id;
        if (!pmk_parse_unsigned(*word, &id) || !id || id > INT_MAX)
            return pmk_fail(error, EINVAL, "'%s' is not the id of a task", *word);
        *pmk_push(cli->arena, ids) = (int)id;
    }
    return words.count || pmk_fail(error, EINVAL, "the list is empty");
}

static bool take_affinity(struct pmk_cli *, void *state, const struct pmk_option *option,
                          const char *, struct pmk_error *)
{
    ((struct pmk_measure *)state)->set.count.affinity = (enum pmk_affinity)option->least;
    return true;
}

static bool take_level(struct pmk_cli *, void *state, const struct pmk_option *option,
                       const char *cache, struct pmk_error *error)
{
    struct pmk_aggregation *aggregation = &((struct pmk_measure *)state)->set.aggregation;
    enum pmk_level level = (enum pmk_level)option->least;
    if (aggregation->level != PMK_LEVEL_MACHINE && aggregation->level != level)
        return pmk_fail(error, EINVAL, "give only one of -A and the --per-* options");
    aggregation->level = level;
    aggregation->split_pmus |= level == PMK_LEVEL_CPU;
    if (!cache)
        return true;
    uint64_t number;
    if (!pmk_parse_unsigned(cache + (pmk_ascii_lower(*cache) == 'l'), &number) || !number ||
        number > MOST_CACHE_LEVELS)
        return pmk_fail(error, EINVAL, "'%s' is not a cache level from L1 to L%d", cache,
                        MOST_CACHE_LEVELS);
    aggregation->cache = (int)number;
    return true;
}

static bool set_format(struct pmk_measure *measure, enum pmk_format format, struct pmk_error *error)
{
    if (measure->style.format != PMK_FORMAT_TABLE && measure->style.format != format)
        return pmk_fail(error, EINVAL, "give only one of -x, -j and --format");
    measure->style.format = format;
    return true;
}

static bool take_format(struct pmk_cli *, void *state, const struct pmk_option *, const char *value,
                        struct pmk_error *error)
{
    static const char names[][8] = {
        [PMK_FORMAT_TABLE] = "table", [PMK_FORMAT_CSV] = "csv", [PMK_FORMAT_JSON] = "json"};
    for (size_t i = 0; i < PMK_COUNT(names); i++)
        if (pmk_equal_any_case(value, names[i]))
            return set_format(state, (enum pmk_format)i, error);
    return pmk_fail(error, EINVAL, "'%s' is not table, csv or json", value);
}

static bool take_regions(struct pmk_cli *, void *state, const struct pmk_option *,
                         const char *value, struct pmk_error *error)
{
    struct pmk_measure *measure = state;
    measure->output.no_regions = pmk_equal_any_case(value, "off");
    measure->set.count.only_software = pmk_equal_any_case(value, "only");
    return measure->output.no_regions || measure->set.count.only_software ||
           pmk_equal_any_case(value, "on") ||
           pmk_fail(error, EINVAL, "'%s' is not on, only or off", value);
}

static bool take_perf_layout(struct pmk_cli *, void *state, const struct pmk_option *,
                             const char *separator, struct pmk_error *error)
{
    struct pmk_measure *measure = state;
    if (separator && !*separator)
        return pmk_fail(error, EINVAL, "the separator is empty");
    if (separator)
        measure->style.separator = pmk_equal(separator, "\\t") ? "\t" : separator;
    return set_format(measure, separator ? PMK_FORMAT_PERF_CSV : PMK_FORMAT_PERF_JSON, error);
}

static const struct pmk_option what[] = {
    {'e', "event", "EVENTS", "count these events; 'pmukit list' shows them",
     REQUEST(PMK_ASK_EVENTS)},
    {'M', "metrics", "METRICS", "compute these metrics or groups of metrics",
     REQUEST(PMK_ASK_METRICS)},
    {0, "define", "'NAME = FORMULA'", "compute a metric of your own", REQUEST(PMK_ASK_DEFINE)},
    {0, "filter", "FILTER", "count the tracepoints of the last -e only where this holds",
     REQUEST(PMK_ASK_FILTER)},
    {0, "all-user", nullptr, "count in user space only", PMK_OPTION_ON, FIELD(what.all_user)},
    {0, "all-kernel", nullptr, "count in the kernel only", PMK_OPTION_ON, FIELD(what.all_kernel)},
    {0, "pmu-filter", "PMU", "use only this PMU's events and metrics", PMK_OPTION_STRING,
     FIELD(what.only_pmu)},
    {0, "cputype", "TYPE", "use only this kind of core, such as core or atom", PMK_OPTION_STRING,
     FIELD(what.only_pmu)},
    {0, "metric-no-group", nullptr, "do not keep a metric's events together", PMK_OPTION_ON,
     FIELD(set.plan.no_group)},
    {0, "metric-no-merge", nullptr, "do not share groups between metrics", PMK_OPTION_ON,
     FIELD(set.plan.no_merge)},
    {0, "metric-no-threshold", nullptr, "do not count what only thresholds need", PMK_OPTION_ON,
     FIELD(what.no_thresholds)},
    {},
};

static const struct pmk_option where[] = {
    {'a', "all-cpus", nullptr, "count everything on every CPU; the default with no command",
     PMK_OPTION_ON, FIELD(where.all_cpus)},
    {'C', "cpu", "CPUS", "count everything on these CPUs, such as 0-3,8", PMK_OPTION_STRING,
     FIELD(where.cpus)},
    {'p', "pid", "IDS", "count these running processes", CALL(take_ids)},
    {'t', "tid", "IDS", "count these running threads", CALL(take_ids)},
    {'i', "no-inherit", nullptr, "leave out the threads and processes that the target starts",
     PMK_OPTION_ON, FIELD(set.count.target.no_inherit)},
    {'G', "cgroup", "NAMES", "count the events given before it in these cgroups, one for each",
     REQUEST(PMK_ASK_CGROUPS)},
    {0, "for-each-cgroup", "NAMES", "count everything in each cgroup; regular expressions work too",
     PMK_OPTION_STRING, FIELD(where.each_cgroup)},
    {0, "affinity", nullptr, "always move to a CPU to read its counters", CALL(take_affinity),
     .least = PMK_AFFINITY_ALWAYS},
    {0, "no-affinity", nullptr, "never do so", CALL(take_affinity), .least = PMK_AFFINITY_NEVER},
    {},
};

static const struct pmk_option split[] = {
    {'A', "no-aggr", nullptr, "a row for each CPU and each unit of a PMU", LEVEL(PMK_LEVEL_CPU)},
    {0, "no-merge", nullptr, "as -A; for tasks, a row for each unit of a PMU", PMK_OPTION_ON,
     FIELD(set.aggregation.split_pmus)},
    {0, "per-socket", nullptr, "a row for each socket", LEVEL(PMK_LEVEL_SOCKET)},
    {0, "per-die", nullptr, "a row for each die", LEVEL(PMK_LEVEL_DIE)},
    {0, "per-node", nullptr, "a row for each NUMA node", LEVEL(PMK_LEVEL_NODE)},
    {0, "per-cache", "[=LEVEL]", "a row for each last-level cache, or each of a level such as L2",
     LEVEL(PMK_LEVEL_CACHE)},
    {0, "per-cluster", nullptr, "a row for each cluster", LEVEL(PMK_LEVEL_CLUSTER)},
    {0, "per-core", nullptr, "a row for each core", LEVEL(PMK_LEVEL_CORE)},
    {0, "per-thread", nullptr, "a row for each thread", LEVEL(PMK_LEVEL_THREAD)},
    {0, "percore-show-thread", nullptr, "with -A, show a percore event's sum on each of its CPUs",
     PMK_OPTION_ON, FIELD(set.aggregation.per_core_rows_for_each_cpu)},
    {0, "hybrid-merge", nullptr, "one row for all kinds of core", PMK_OPTION_ON,
     FIELD(set.aggregation.merge_hybrid)},
    {0, "no-scale", nullptr, "show multiplexed counts as they were read", PMK_OPTION_ON,
     FIELD(set.aggregation.no_scale)},
    {0, "scale", nullptr, nullptr, PMK_OPTION_OFF, FIELD(set.aggregation.no_scale)},
    {},
};

static const struct pmk_option intervals[] = {
    {'I', "interval-print", "MS", "show the counts of every MS milliseconds", PMK_OPTION_NUMBER,
     FIELD(when.interval), 0, INT_MAX},
    {0, "interval-count", "N", "end after N intervals", PMK_OPTION_NUMBER,
     FIELD(when.interval_count), 0, INT_MAX},
    {0, "summary", nullptr, "show the total after the intervals", PMK_OPTION_ON,
     FIELD(when.summary)},
    {},
};

static const struct pmk_option runs[] = {
    {'r', "repeat", "N", "show the mean and spread of N runs; 0 repeats for ever",
     PMK_OPTION_NUMBER, FIELD(when.repeat), 0, INT_MAX},
    {0, "passes", nullptr, "run the command as often as it takes to multiplex nothing",
     PMK_OPTION_ON, FIELD(set.plan.passes)},
    {'D', "delay", "MS", "begin to count after MS milliseconds; -1 waits for --control",
     PMK_OPTION_NUMBER, FIELD(when.delay), -1, INT_MAX},
    {0, "timeout", "MS", "end after counting for MS milliseconds", PMK_OPTION_NUMBER,
     FIELD(when.timeout), 0, INT_MAX},
    {0, "control", "CHANNEL",
     "obey 'enable' and 'disable' from fifo:PATH[,ACK-PATH] or fd:NUMBER[,ACK-NUMBER]",
     PMK_OPTION_STRING, FIELD(when.control)},
    {0, "pre", "COMMAND", "run this shell command before each run", PMK_OPTION_STRING,
     FIELD(when.pre)},
    {0, "post", "COMMAND", "run this shell command after each run", PMK_OPTION_STRING,
     FIELD(when.post)},
    {'S', "sync", nullptr, "flush the file systems before each run", PMK_OPTION_ON,
     FIELD(when.sync)},
    {0, "regions", "on|only|off",
     "count the regions that the program marks; 'only' gives them every hardware counter",
     CALL(take_regions)},
    {},
};

static const struct pmk_option record[] = {
    {0, "record", "FILE", "also keep the raw counts, for 'pmukit report' and 'pmukit compare'",
     PMK_OPTION_STRING, FIELD(output.record)},
    {},
};

static const struct pmk_option output[] = {
    {0, "format", "FORMAT", "table, csv or json", CALL(take_format)},
    {'o', "output", "FILE", "write the results to FILE; - is standard output", PMK_OPTION_STRING,
     FIELD(output.path)},
    {0, "append", nullptr, "add to that file", PMK_OPTION_ON, FIELD(output.append)},
    {0, "log-fd", "NUMBER", "write the results to this descriptor", PMK_OPTION_NUMBER,
     FIELD(output.fd), 0, INT_MAX},
    {'B', "big-num", nullptr, nullptr, PMK_OPTION_OFF, FIELD(style.plain_numbers)},
    {0, "no-big-num", nullptr, "do not group the digits in a table", PMK_OPTION_ON,
     FIELD(style.plain_numbers)},
    {'v', "verbose", nullptr, "also show the inputs of metrics; twice, what each read costs",
     PMK_OPTION_REPEATED, FIELD(output.verbose)},
    {0, "quiet", nullptr, "show no results", PMK_OPTION_ON, FIELD(output.quiet)},
    {},
};

static const struct pmk_option layouts[] = {
    {'x', "field-separator", "TEXT", "perf's CSV layout, with this between the fields",
     CALL(take_perf_layout)},
    {'j', "json-output", nullptr, "perf's JSON layout", CALL(take_perf_layout)},
    {0, "metric-only", nullptr, "show only metrics, side by side", PMK_OPTION_ON,
     FIELD(style.metric_only)},
    {0, "hide-zero-events", nullptr, "leave out the events that counted nothing", PMK_OPTION_ON,
     FIELD(style.hide_zeros)},
    {0, "table", nullptr, "with -r, list the time of each run", PMK_OPTION_ON,
     FIELD(style.list_runs)},
    {0, "interval-clear", nullptr, "clear the screen before each interval", PMK_OPTION_ON,
     FIELD(style.clear_screen)},
    {0, "no-csv-summary", nullptr, "with -x, leave the word 'summary' out of the total's rows",
     PMK_OPTION_ON, FIELD(style.no_csv_summary)},
    {},
};

const struct pmk_option_set *pmk_measure_option_sets(struct pmk_measure *measure, unsigned sets)
{
    const struct {
        unsigned bit;
        struct pmk_option_set set;
    } shared[] = {
        {PMK_WHAT_OPTIONS, {"What to count", what, measure}},
        {PMK_WHAT_OPTIONS, {"What to count", pmk_definition_options, &measure->knowledge}},
        {PMK_MACHINE_OPTION, {"What to count", pmk_machine_options, &measure->knowledge}},
        {PMK_WHERE_OPTIONS, {"Where to count", where, measure}},
        {PMK_SPLIT_OPTIONS, {"How to add up", split, measure}},
        {PMK_INTERVAL_OPTIONS, {"When to count", intervals, measure}},
        {PMK_RUN_OPTIONS, {"When to count", runs, measure}},
        {PMK_RUN_OPTIONS | PMK_RECORD_OPTION, {"Output", record, measure}},
        {PMK_OUTPUT_OPTIONS, {"Output", output, measure}},
        {PMK_LAYOUT_OPTIONS, {"Output", layouts, measure}},
    };
    struct pmk_view *view = measure->view;
    struct pmk_option_set *chosen =
        pmk_array(measure->cli->arena, struct pmk_option_set, PMK_COUNT(shared) + 3);
    struct pmk_option_set *next = chosen;
    if (view->more_options)
        *next++ = (struct pmk_option_set){"Options", view->more_options, view};
    if (view->options)
        *next++ =
            (struct pmk_option_set){view->title ? view->title : "Options", view->options, view};
    for (size_t i = 0; i < PMK_COUNT(shared); i++)
        if (sets & shared[i].bit)
            *next++ = shared[i].set;
    return chosen;
}
