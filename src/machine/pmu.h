/* The PMUs that sysfs lists. */
#pragma once

#include "machine/topology.h"

enum pmk_pmu_kind {
    PMK_PMU_SOFTWARE, /* follows a task or a CPU and needs no counter: software, tracepoint, msr */
    PMK_PMU_CORE,
    PMK_PMU_UNCORE, /* has a cpumask: shared by several CPUs, and blind to tasks */
};

struct pmk_pmu {
    struct pmk_machine *machine;
    const char *name;   /* "uncore_imc_3" */
    const char *family; /* the name without its instance: "uncore_imc" */
    uint32_t type;
    enum pmk_pmu_kind kind;
    pmk_cpus cpus; /* the online CPUs to open it on; empty for software PMUs, which take any */
};

typedef PMK_LIST(const struct pmk_pmu *) pmk_pmus;

/* Where a term's value goes: its low bits into the lowest bits of the mask. */
struct pmk_field {
    const char *name;
    unsigned word; /* 0 for config, 1 for config1, and so on */
    uint64_t mask;
};

/* A file in a PMU's events/ folder. */
struct pmk_alias {
    const char *name, *terms;
    const char *unit; /* "" if it has none */
    double scale;
    bool per_package, snapshot;
};

/* By exact name; null if absent. The same PMU always has the same address. */
const struct pmk_pmu *pmk_machine_pmu(struct pmk_machine *machine, const char *name);

/* The PMUs that a name, a family, a name without "uncore_" or a glob stands for; all for "*". */
pmk_pmus pmk_machine_match_pmus(struct pmk_machine *machine, const char *pattern);

/* Whether pmk_machine_match_pmus would take a PMU of this name, leaving second names aside. A
 * pattern such as "hisi_sccl,ddrc" stands for those parts in order, each with a number. */
bool pmk_pmu_name_matches(const char *name, const char *pattern);

/* The PMUs whose events/ folder has this name. Reads nothing else of the others. */
pmk_pmus pmk_machine_pmus_with_alias(struct pmk_machine *machine, const char *name);

/* The first unit of each family, and every core PMU. Reads nothing of the other units. */
pmk_pmus pmk_machine_pmu_families(struct pmk_machine *machine);

/* One, or one for each kind of core; none where the machine has no hardware PMU. */
pmk_pmus pmk_machine_core_pmus(struct pmk_machine *machine);

/* Both are null if absent. An alias matches in any letter case. */
const struct pmk_field *pmk_pmu_field(const struct pmk_pmu *pmu, const char *name);
const struct pmk_alias *pmk_pmu_alias(const struct pmk_pmu *pmu, const char *name);

pmk_strings pmk_pmu_field_names(const struct pmk_pmu *pmu);
pmk_strings pmk_pmu_alias_names(const struct pmk_pmu *pmu);

/* Another file in the PMU's folder, such as "caps/slots". Null if absent. */
const char *pmk_pmu_read(const struct pmk_pmu *pmu, const char *file);

/* The part of the machine that a counter of this PMU sees when opened on `cpu`: that CPU for a
 * core PMU; its core, cluster, node, die or socket, or the whole machine, for an uncore one. */
const struct pmk_domain *pmk_pmu_reach(const struct pmk_pmu *pmu, int cpu);

/* Says which node each unit of the PMU's family serves where a socket has several nodes, in the
 * form of the NodeMap trait. The text must outlive the machine. */
void pmk_pmu_map_nodes(const struct pmk_pmu *pmu, const char *map);

/* The largest value that fits, and a value moved to its place or taken from there. */
uint64_t pmk_field_limit(const struct pmk_field *field);
uint64_t pmk_field_place(const struct pmk_field *field, uint64_t value);
uint64_t pmk_field_value(const struct pmk_field *field, const uint64_t config[static 4]);
