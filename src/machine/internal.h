/* What the files of src/machine share. */
#pragma once

#include "base/map.h"
#include "machine/pmu.h"

#define PMK_DEVICES "/sys/bus/event_source/devices"
#define PMK_CPU_FOLDER "/sys/devices/system/cpu"
#define PMK_NODE_FOLDER "/sys/devices/system/node"
/* Few kernels have this file; a snapshot uses it to keep the rate. */
#define PMK_TSC_FILE PMK_CPU_FOLDER "/cpu0/tsc_freq_khz"

struct pmk_described_file {
    const char *path, *content;
    size_t line;
};

enum pmk_switch : uint8_t { PMK_SWITCH_UNREAD, PMK_SWITCH_OFF, PMK_SWITCH_ON };

struct pmk_machine {
    struct pmk_arena *arena;
    bool live;
    PMK_LIST(struct pmk_described_file) files; /* sorted by path; none if live */

    /* Each is filled in on first use. */
    const char *architecture, *cpu_id, *first_cpu_info;
    double tsc_hertz;
    enum pmk_switch smt, watchdog;
    struct pmk_topology *topology;
    struct pmk_pmu_table *pmus;
};

/* A PMU with what has been read of it. The public part is whole only once `loaded` is set. */
struct pmk_pmu_state {
    struct pmk_pmu pmu;
    bool loaded, exists, aliases_listed, second_name_read;
    const char *second_name; /* from its `alias` file */
    struct pmk_map *fields;  /* shared by the units of an uncore family */
    struct pmk_map event_files;
    pmk_strings alias_names, field_names;
    const char *node_map;
    enum pmk_level reach;
    bool reach_known;
};

static inline struct pmk_pmu_state *pmk_pmu_state(const struct pmk_pmu *pmu)
{
    return (struct pmk_pmu_state *)pmu;
}

/* As pmk_machine_read, but may stop once it has read `end`. */
const char *pmk_machine_read_until(struct pmk_machine *machine, const char *path, const char *end);

/* Empty for null and for a text that is no CPU list. */
pmk_cpus pmk_machine_parse_cpus(struct pmk_machine *machine, const char *list);

/* The value of "KEY : VALUE" among such lines; null if absent. */
const char *pmk_keyed_value(struct pmk_arena *arena, const char *lines, const char *key);

/* Reads a format file's "config1:0-7,32-35". */
[[nodiscard]] bool pmk_field_parse(const char *format, struct pmk_field *field);

/* As `uname -m` gives it; "" if not known. */
const char *pmk_machine_kernel_architecture(struct pmk_machine *machine);
