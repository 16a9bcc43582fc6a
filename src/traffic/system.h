/* The "system", "place", "route" and "total" records of data/. docs/chips/add-a-chip.md has their
 * keys. */
#pragma once

#include "event/event.h"

/* As the requester sees them: a read moves data towards the source. */
enum pmk_direction { PMK_READ, PMK_WRITE, PMK_DIRECTIONS };

/* "read" or "write". */
static inline const char *pmk_direction_name(enum pmk_direction direction)
{
    return direction == PMK_READ ? "read" : "write";
}

struct pmk_traffic_place {
    const char *name, *title;
    pmk_strings also; /* other names that --from and --to take for it */
    bool is_remote;
};

typedef PMK_LIST(const struct pmk_route *) pmk_routes;

/* Traffic that one PMU sees, or a total of such routes. */
struct pmk_route {
    const char *name;
    pmk_strings from, to;             /* with several, the counter cannot tell them apart */
    const char *source, *destination; /* those joined: "cpu+remote-cpu" */
    const char *kind;                 /* tells routes between the same places apart; or null */
    const char *counts;               /* "packets"; null for bytes */
    const char *limit;                /* the name of the peak that it is held to; or null */
    const char *caveats[PMK_DIRECTIONS];
    pmk_strings mixes; /* what else it cannot tell apart */

    bool is_total;
    pmk_routes parts[PMK_DIRECTIONS]; /* a route that is no total is its own one part */

    const char *pmu;
    const char *formulas[PMK_DIRECTIONS]; /* with each event in square brackets */
    const char *latency, *clock, *latency_caveat;
    const char *filter; /* a field that is a bitmap of ports */
    enum { PMK_PORTS_ARE_BITS, PMK_PORTS_ARE_SOCKETS, PMK_PORTS_ARE_PMUS } ports;
    const char *port_file; /* with a die's number, the PMU's file that names its port */
    const char *iostat;    /* "inbound" or "outbound" */
};

struct pmk_system {
    const char *name, *title;
    pmk_strings sources, destinations; /* of the full table; empty if routes are just listed */
    pmk_strings peaks;
    PMK_LIST(struct pmk_traffic_place) places;
    pmk_routes routes; /* that apply to this many sockets; the totals come last */
};

/* With a null name, recognises the system; the code is ENODEV if that fails. */
[[nodiscard]] bool pmk_system_load(struct pmk_resolver *resolver, const char *name,
                                   struct pmk_system *system, struct pmk_error *error);

/* Null if the definitions do not describe it. */
const struct pmk_traffic_place *pmk_system_place(const struct pmk_system *system, const char *name);

/* Whether the list has the name, in any letter case. */
bool pmk_names_hold(pmk_strings names, const char *name);

/* The next event in square brackets, or null; `*formula` is moved past it. */
const char *pmk_route_next_event(struct pmk_arena *arena, const char **formula);
