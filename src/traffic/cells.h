/* The steps of pmk_traffic_ask. */
#pragma once

#include "traffic/traffic.h"

/* Chooses the routes that the options ask for, and makes a cell of each, or of each port. */
[[nodiscard]] bool pmk_traffic_choose_cells(struct pmk_resolver *resolver,
                                            const struct pmk_traffic_options *options,
                                            struct pmk_traffic *traffic, struct pmk_error *error);

/* Gives the cells their peaks: the user's, or else the system's. */
[[nodiscard]] bool pmk_traffic_set_peaks(struct pmk_arena *arena, pmk_strings given,
                                         struct pmk_traffic *traffic, struct pmk_error *error);

typedef PMK_LIST(struct pmk_traffic_port) pmk_traffic_ports;

/* Checks filters such as "root_port=0,2" against the routes and their drivers. */
[[nodiscard]] bool pmk_traffic_read_filters(struct pmk_resolver *resolver, pmk_strings given,
                                            pmk_routes routes, pmk_traffic_ports *filters,
                                            struct pmk_error *error);

/* The one of those that narrows a route; zeroed if none does. */
struct pmk_traffic_port pmk_traffic_filter_of(pmk_traffic_ports filters,
                                              const struct pmk_route *route);

/* Each port of a route that passes the filter; just the filter if it cannot be split. */
pmk_traffic_ports pmk_traffic_split(struct pmk_resolver *resolver, const struct pmk_route *route,
                                    struct pmk_traffic_port filter);

/* One event of a route at a port, as perf would take it. */
const char *pmk_traffic_event(struct pmk_resolver *resolver, const struct pmk_route *route,
                              const struct pmk_traffic_port *port, const char *terms);
