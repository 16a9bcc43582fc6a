#include "cli/traffic.h"

#include "base/strings.h"

struct traffic_command {
    struct pmk_traffic_view map;
    bool explain, per_node, per_socket;
};

#define FIELD(name) offsetof(struct traffic_command, name)
#define OPTION(name) FIELD(map.options.name)

/* --root-port 0,2 is short for --select root_port=0,2. */
static bool take_bitmap(struct pmk_cli *cli, void *state, const struct pmk_option *option,
                        const char *value, struct pmk_error *)
{
    const char *field = pmk_join(cli->arena, pmk_split(cli->arena, option->name, "-"), "_");
    *pmk_push(cli->arena, &((struct traffic_command *)state)->map.options.filters) =
        pmk_format(cli->arena, "%s=%s", field, value);
    return true;
}

static const struct pmk_option options[] = {
    {0, "from", "PLACES", "only traffic from these, such as cpu, gpu, pcie or remote",
     PMK_OPTION_STRINGS, OPTION(from)},
    {0, "to", "PLACES", "only traffic to these, such as memory, gpu-memory or remote",
     PMK_OPTION_STRINGS, OPTION(to)},
    {0, "per-port", nullptr, "a row for each root port, link port and remote socket", PMK_OPTION_ON,
     OPTION(per_port)},
    {0, "root-port", "LIST", "only these PCIe root ports, such as 0,2-3 or the mask 0xd",
     PMK_OPTION_CALL, .take = take_bitmap},
    {0, "port", "LIST", "only these ports of the link to the GPU", PMK_OPTION_CALL,
     .take = take_bitmap},
    {0, "rem-socket", "LIST", "only devices of these remote sockets", PMK_OPTION_CALL,
     .take = take_bitmap},
    {0, "select", "FIELD=LIST", "the same for any chip's filter", PMK_OPTION_STRINGS,
     OPTION(filters)},
    {0, "latency", nullptr, "measure every latency, even if counters must then take turns",
     PMK_OPTION_ON, OPTION(all_latencies)},
    {0, "peak", "NAME=RATE", "one socket's peak for memory, pcie, c2c or link: memory=512GB/s",
     PMK_OPTION_STRINGS, OPTION(peaks)},
    {0, "system", "NAME", "take the machine for this system, whatever it looks like",
     PMK_OPTION_STRING, OPTION(system)},
    {0, "per-node", nullptr, "a map for each NUMA node, as far as the counters allow",
     PMK_OPTION_ON, FIELD(per_node), .live_only = true},
    {0, "per-socket", nullptr, nullptr, PMK_OPTION_ON, FIELD(per_socket), .live_only = true},
    {0, "explain", nullptr, "count nothing; say what serves each cell, and how perf would count it",
     PMK_OPTION_ON, FIELD(explain), .live_only = true},
    {},
};

static bool prepare(struct pmk_view *view, struct pmk_measure *measure, struct pmk_error *error)
{
    struct traffic_command *self = (struct traffic_command *)view;
    if (measure->knowledge.machine && !self->explain)
        return pmk_fail_usage(measure->cli, error,
                              "nothing can be counted on a described machine; add --explain");
    if (self->per_node && self->per_socket)
        return pmk_fail_usage(measure->cli, error,
                              "--per-node and --per-socket exclude each other");
    bool has_cgroups = measure->where.each_cgroup != nullptr;
    PMK_EACH (request, measure->what.requests)
        has_cgroups |= request->kind == PMK_ASK_CGROUPS;
    if (has_cgroups)
        return pmk_fail_usage(measure->cli, error,
                              "traffic cannot be split by cgroup: its counters see whole sockets");
    if (self->per_node)
        measure->set.aggregation.level = PMK_LEVEL_NODE;
    pmk_traffic_view_prepare(&self->map, measure);
    return true;
}

static const struct traffic_command fresh = {
    {{"What to show", options, .to_standard_output = true, .prepare = prepare}}};

static struct pmk_view *new_view(struct pmk_arena *arena)
{
    return pmk_copy(arena, &fresh, sizeof fresh);
}

static bool run(struct pmk_cli *cli, struct pmk_error *error)
{
    struct traffic_command self = fresh;
    struct pmk_measure *measure = pmk_measure_new(cli, &self.map.view);
    unsigned sets =
        (PMK_ALL_OPTIONS & ~(PMK_LAYOUT_OPTIONS | PMK_SPLIT_OPTIONS)) | PMK_MACHINE_OPTION;
    struct pmk_query *query;
    if (!pmk_measure_parse(measure, sets, error) || !pmk_measure_query(measure, &query, error))
        return false;
    if (!self.explain)
        return pmk_measure_run(measure, query, error);
    struct pmk_text text = {cli->arena};
    pmk_traffic_explain(self.map.traffic, query, measure->style.format, &text);
    return pmk_measure_print(measure, &text, error);
}

const struct pmk_command pmk_command_traffic = {
    "traffic",
    "[OPTION]... [[--] COMMAND [ARGUMENT]...]",
    "Show who moves how many bytes to which memory, over which link",
    60,
    run,
    new_view};
