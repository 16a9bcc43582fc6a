/* pmukit serve: counts on every CPU, and offers the latest interval to Prometheus. */
#include "base/strings.h"
#include "cli/measure.h"
#include "cli/serve/http.h"
#include "render/prometheus.h"

enum { DEFAULT_INTERVAL_MS = 1000 };

struct serve {
    struct pmk_view view;
    const char *listen;
};

struct publisher {
    struct pmk_observer observer;
    struct pmk_cli *cli;
    const char *listen;
    struct pmk_http *server;
    struct pmk_renderer *renderer;
    struct pmk_text page;
    size_t notes_told;
};

static const struct pmk_option options[] = {
    {0, "listen", "ADDRESS:PORT", "where to serve /metrics; the default is 127.0.0.1:9838",
     PMK_OPTION_STRING, offsetof(struct serve, listen)},
    {},
};

static bool prepare(struct pmk_view *, struct pmk_measure *measure, struct pmk_error *error)
{
    if (measure->command)
        return pmk_fail_usage(measure->cli, error, "serve runs no command, but '%s' was given",
                              measure->command[0]);
    if (!measure->when.interval)
        measure->when.interval = DEFAULT_INTERVAL_MS;
    measure->when.summary = false;
    /* Totals over sockets are one sum() away in a query; the reverse cannot be had. */
    const struct pmk_target *target = &measure->set.count.target;
    if (measure->set.aggregation.level == PMK_LEVEL_MACHINE && !target->processes.count &&
        !target->threads.count)
        measure->set.aggregation.level = PMK_LEVEL_SOCKET;
    return true;
}

static bool ask(struct pmk_view *, struct pmk_measure *measure, struct pmk_query *query,
                struct pmk_error *error)
{
    if (query->events.count || query->metrics.count)
        return true;
    if (!pmk_query_add_defaults(query, error))
        return false;
    bool has_topdown = false;
    PMK_EACH (metric, query->metrics)
        has_topdown |= metric->level == 1;
    bool has_cores = pmk_machine_core_pmus(query->resolver.machine).count;
    if (has_cores && !has_topdown && pmk_query_topdown_level(query, 1).count &&
        !pmk_query_add_topdown(query, 1, error))
        return false;
    /* Each chip's data/ says what these mean on it. They are blind to cgroups and tasks. */
    static const char *const wanted[] = {"memory_bandwidth_read", "memory_bandwidth_write",
                                         "package_power", "dram_power"};
    bool whole_cpus = measure->set.count.target.kind == PMK_TARGET_CPUS &&
                      !measure->set.count.target.cgroups.count;
    for (size_t i = 0; has_cores && whole_cpus && i < PMK_COUNT(wanted); i++)
        if (!pmk_query_add_metrics(query, wanted[i], error) && error->code != ENOENT)
            return false;
    return true;
}

static void tell_new_notes(struct publisher *publisher, const struct pmk_query *query)
{
    while (publisher->notes_told < query->resolver.notes.count)
        pmk_cli_tell(publisher->cli, query->resolver.notes.items[publisher->notes_told++]);
}

static bool start_server(struct pmk_observer *self, struct pmk_measure *,
                         const struct pmk_layout *layout, struct pmk_error *error)
{
    struct publisher *publisher = (struct publisher *)self;
    struct pmk_cli *cli = publisher->cli;
    pmk_prometheus_add_preamble(&publisher->page);
    if (!pmk_http_start(cli->arena, publisher->listen, &publisher->page, &publisher->server, error))
        return false;
    pmk_cli_tell(cli, pmk_format(cli->arena, "serving %s", pmk_http_url(publisher->server)));
    tell_new_notes(publisher, layout->plan->query);
    return true;
}

static bool publish(struct pmk_observer *self, const struct pmk_result *result, struct pmk_error *)
{
    struct publisher *publisher = (struct publisher *)self;
    publisher->page.length = 0;
    publisher->renderer->add(publisher->renderer, result, &publisher->page);
    pmk_http_publish(publisher->server, &publisher->page);
    tell_new_notes(publisher, result->query);
    return true;
}

static bool run(struct pmk_cli *cli, struct pmk_error *error)
{
    struct serve serve = {
        {"Serving", options, .prepare = prepare, .ask = ask, .renderer = pmk_view_prints_nothing},
        .listen = "127.0.0.1:9838",
    };
    struct pmk_measure *measure = pmk_measure_new(cli, &serve.view);
    struct pmk_query *query;
    if (!pmk_measure_parse(measure,
                           PMK_WHAT_OPTIONS | PMK_WHERE_OPTIONS | PMK_SPLIT_OPTIONS |
                               PMK_INTERVAL_OPTIONS | PMK_RECORD_OPTION,
                           error) ||
        !pmk_measure_query(measure, &query, error))
        return false;
    struct publisher publisher = {
        {.begin = start_server, .result = publish},
        cli,
        serve.listen,
        .renderer = pmk_prometheus_renderer_new(cli->arena),
        .page = {cli->arena},
    };
    *pmk_push(cli->arena, &measure->observers) = &publisher.observer;
    if (!pmk_measure_run(measure, query, error))
        return false;
    cli->status = 0; /* being told to stop is how a server ends */
    return true;
}

const struct pmk_command pmk_command_serve = {"serve", "[OPTION]...",
                                              "Export events and metrics to Prometheus", 100, run};
