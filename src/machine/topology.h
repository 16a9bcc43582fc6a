/* Which CPUs exist, and which of them share a core, a cache or a socket. */
#pragma once

#include "base/cpus.h"
#include "machine/machine.h"

enum pmk_level {
    PMK_LEVEL_MACHINE,
    PMK_LEVEL_SOCKET,
    PMK_LEVEL_DIE,
    PMK_LEVEL_NODE,
    PMK_LEVEL_CACHE,
    PMK_LEVEL_CLUSTER,
    PMK_LEVEL_CORE,
    PMK_LEVEL_CPU,
    PMK_LEVEL_THREAD, /* not a place in the machine, but results are split by it likewise */
};

/* One socket, one core and so on. */
struct pmk_domain {
    enum pmk_level level;
    const char
        *label;    /* as perf writes it: "S0", "S0-D0-C3", "N1", "CPU7"; "all" for the machine */
    pmk_cpus cpus; /* its online CPUs */
};

typedef PMK_LIST(struct pmk_domain) pmk_domains;

pmk_cpus pmk_machine_online(struct pmk_machine *machine);
pmk_cpus pmk_machine_present(struct pmk_machine *machine);

/* The domains of a level that have an online CPU, in perf's order. `cache` is the cache's level
 * for PMK_LEVEL_CACHE, where 0 means the last; other levels ignore it. */
pmk_domains pmk_machine_domains(struct pmk_machine *machine, enum pmk_level level, int cache);

/* The one of those that holds the CPU, in constant time. Null if the CPU is not online. */
const struct pmk_domain *pmk_machine_domain_of(struct pmk_machine *machine, enum pmk_level level,
                                               int cache, int cpu);
