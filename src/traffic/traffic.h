/* Who moves how many bytes where: the routes of data/ as metrics, and their rows as a map.
 *
 *     pmk_traffic_ask(query, &options, &traffic, error)       once; a closed query will do
 *     pmk_traffic_map(arena, traffic, result)                 for each result of that query
 *     pmk_traffic_renderer_new(arena, traffic, style)         or have the map printed
 *
 * Results aggregated by socket give a map for each socket; any others, one for each of their
 * scopes. Nothing here counts or keeps state between results. */
#pragma once

#include "render/render.h"
#include "traffic/system.h"

/* Zeroed, it asks for the whole map of the system that is recognised. */
struct pmk_traffic_options {
    const char *system;
    pmk_strings from, to; /* each is a list of places, separated by commas */
    pmk_strings filters;  /* "root_port=0,2-3" or "root_port=0xd" */
    pmk_strings peaks;    /* "memory=512GB/s" */
    bool per_port;
    bool all_latencies; /* even those for which the counters have no room */
    bool iostat;        /* only PCIe, as one inbound and one outbound cell for each port */
    pmk_strings ports;  /* with `iostat`: the ports that are wanted; none means all */
};

/* The part of a route's PMUs that a cell watches. Zeroed, it is all of them. */
struct pmk_traffic_port {
    const char *label;         /* "3", "0,2" or a PMU's name */
    const char *field;         /* of the filter, if it is one that selects */
    uint64_t mask;             /* for that filter */
    const struct pmk_pmu *pmu; /* if it is just one */
    pmk_strings only;          /* if any, the names in each socket that are wanted of it */
    const char *peer;          /* the socket that the port leads to: "S1" */
};

/* What one number covers. Its metrics are given as 1 + their index in the query; 0 for none. */
struct pmk_traffic_cell {
    const struct pmk_route *route;
    struct pmk_traffic_port port;
    size_t rate[PMK_DIRECTIONS], amount[PMK_DIRECTIONS], latency;
    double peak; /* B/s for one socket, each way; 0 if not known */
    bool peak_is_given;
};

struct pmk_traffic {
    struct pmk_machine *machine;
    struct pmk_system system;
    PMK_LIST(struct pmk_traffic_cell) cells; /* the totals come last */
    bool is_whole;                           /* neither narrowed nor split */
    size_t first_metric, metrics;            /* those that it added to the query */
};

/* Adds the metrics of the cells. The code is ENODEV if the system is not recognised, and EINVAL
 * for a bad option or route. A missing driver is no error: its cells are unavailable. */
[[nodiscard]] bool pmk_traffic_ask(struct pmk_query *query,
                                   const struct pmk_traffic_options *options,
                                   struct pmk_traffic **traffic, struct pmk_error *error);

/* One direction of one cell. */
struct pmk_traffic_flow {
    const struct pmk_row *rate; /* a second; null if the cell lacks this direction */
    struct pmk_value amount;    /* bytes, or whatever the route counts */
    double peak, share;         /* NaN if not known; the share is from 0 to 1 */
};

struct pmk_traffic_entry {
    const struct pmk_traffic_cell *cell;
    const char *port; /* its name in this scope, such as "0000:17"; null for all */
    struct pmk_traffic_flow flows[PMK_DIRECTIONS];
    const struct pmk_row *latency; /* of reads, in nanoseconds; null if it is not counted */
};

struct pmk_traffic_area {
    const struct pmk_scope *scope;
    PMK_LIST(struct pmk_traffic_entry) entries; /* in the order of the cells */
};

typedef PMK_LIST(struct pmk_traffic_area) pmk_traffic_areas;

/* The map lives in the arena, and holds as long as the result does. */
pmk_traffic_areas pmk_traffic_map(struct pmk_arena *arena, const struct pmk_traffic *traffic,
                                  const struct pmk_result *result);

/* Whether a row is one of those that the map is made of. */
bool pmk_traffic_owns(const struct pmk_traffic *traffic, const struct pmk_result *result,
                      const struct pmk_row *row);

/* What the cell's port is called among these CPUs. Null if they have no such port. */
const char *pmk_traffic_port_name(struct pmk_arena *arena, const struct pmk_traffic_cell *cell,
                                  pmk_cpus cpus);

/* A table, CSV or JSON. Rows that are not the map's are shown after it. The style is copied. */
[[gnu::returns_nonnull]] struct pmk_renderer *
pmk_traffic_renderer_new(struct pmk_arena *arena, const struct pmk_traffic *traffic,
                         const struct pmk_style *style);

/* For people: "12.3 GB/s", or "4.56 M packets/s". */
void pmk_text_add_flow_rate(struct pmk_text *text, const struct pmk_route *route, double rate);

/* Says what serves each cell, and how to count the same with perf. */
void pmk_traffic_explain(const struct pmk_traffic *traffic, const struct pmk_query *query,
                         enum pmk_format format, struct pmk_text *out);
