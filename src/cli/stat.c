#include "cli/stat.h"

#include "base/strings.h"

#define FIELD(name) offsetof(struct pmk_stat_view, name)
#define TPEBS "pmukit does not sample; without this, metrics use the vendor's published latencies"

static bool take_iostat(struct pmk_cli *cli, void *state, const struct pmk_option *,
                        const char *ports, struct pmk_error *)
{
    struct pmk_stat_view *self = state;
    self->io.options.iostat = true;
    self->list_ports = pmk_equal(ports, "list");
    self->io.options.ports = pmk_split(cli->arena, self->list_ports ? nullptr : ports, ",");
    return true;
}

static const struct pmk_option options[] = {
    {'d', "detailed", nullptr, "also count caches; twice, TLBs; three times, prefetches",
     PMK_OPTION_REPEATED, FIELD(detail)},
    {'n', "null", nullptr, "count nothing, and only take the time", PMK_OPTION_ON, FIELD(nothing)},
    {0, "topdown", nullptr, "compute the top-down metrics; 'pmukit topdown' also explains them",
     PMK_OPTION_ON, FIELD(topdown)},
    {0, "td-level", "N", "with --topdown, go down to this level", PMK_OPTION_NUMBER, FIELD(level),
     0, PMK_MOST_LEVELS},
    {0, "no-metric-only", nullptr, "with --topdown, show a row for each metric", PMK_OPTION_ON,
     FIELD(metrics_with_events)},
    {0, "iostat", "[=PORTS]",
     "show the traffic of each PCIe root port, or of these; 'list' names them", PMK_OPTION_CALL,
     .take = take_iostat},
    {0, "bpf-counters", nullptr, nullptr, PMK_OPTION_ON, FIELD(asked_for_bpf)},
    {0, "bpf-attr-map", "PATH", nullptr, PMK_OPTION_STRING, FIELD(bpf_map)},
    {0, "smi-cost", nullptr,
     "pmukit changes no system setting, which this needs; count the interrupts with -e msr/smi/",
     PMK_OPTION_REFUSED},
    {'T', "transaction", nullptr, "pmukit has no such preset; name the events, as in -e tx-start",
     PMK_OPTION_REFUSED},
    {'b', "bpf-prog", "ID", "pmukit does not profile BPF programs; use 'bpftool prog profile'",
     PMK_OPTION_REFUSED},
    {0, "pfm-events", "EVENTS",
     "pmukit does not use libpfm4; find the event with 'pmukit list' "
     "and give it with -e",
     PMK_OPTION_REFUSED},
    {0, "record-tpebs", nullptr, TPEBS, PMK_OPTION_REFUSED},
    {0, "tpebs-mode", "MODE", TPEBS, PMK_OPTION_REFUSED},
    {0, "input", "FILE", "pmukit does not read perf.data; use --record FILE and 'pmukit report'",
     PMK_OPTION_REFUSED},
    {},
};

static bool ask_for_topdown(struct pmk_view *view, struct pmk_measure *, struct pmk_query *query,
                            struct pmk_error *error)
{
    const struct pmk_stat_view *self = (struct pmk_stat_view *)view;
    return pmk_query_add_topdown(query, self->level ? (int)self->level : 1, error);
}

static bool prepare(struct pmk_view *view, struct pmk_measure *measure, struct pmk_error *error)
{
    struct pmk_stat_view *self = (struct pmk_stat_view *)view;
    struct pmk_cli *cli = measure->cli;
    char **command = measure->command;
    if (command && !pmk_equal(command[-1], "--") &&
        (pmk_equal(*command, "record") || pmk_equal(*command, "report")))
        return pmk_fail_usage(cli, error,
                              "there is no 'stat %s': keep counts with --record FILE, "
                              "and show them with 'pmukit report FILE'",
                              *command);
    if (self->level && !self->topdown)
        return pmk_fail_usage(cli, error, "--td-level needs --topdown");
    if (self->asked_for_bpf || self->bpf_map)
        pmk_add_once(cli->arena, &measure->resolver.notes,
                     "The BPF options were ignored: the counts are the same without them.");
    if (self->io.options.iostat) {
        if (measure->what.requests.count || measure->where.each_cgroup || self->topdown ||
            self->detail || self->nothing || measure->set.aggregation.level > PMK_LEVEL_SOCKET)
            return pmk_fail_usage(cli, error,
                                  "--iostat chooses its own events and rows; to count more beside "
                                  "them, use 'pmukit traffic --from pcie --per-port'");
        pmk_traffic_view_prepare(&self->io, measure);
    }
    measure->what.detail = self->detail;
    measure->what.nothing = self->nothing;
    if (self->topdown)
        view->ask = ask_for_topdown;
    measure->style.metric_only =
        (measure->style.metric_only || self->topdown) && !self->metrics_with_events;
    return true;
}

struct pmk_stat_view pmk_stat_view(void)
{
    return (struct pmk_stat_view){{{"What to count", options, .prepare = prepare}}};
}
