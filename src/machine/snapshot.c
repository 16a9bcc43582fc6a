/* Writes a machine in the .machine format. Only files and keys named here get in, which keeps host
 * names and serial numbers out. */
#include "base/strings.h"
#include "machine/internal.h"

struct snapshot {
    struct pmk_machine *machine;
    struct pmk_text *text;
    struct pmk_arena *scratch;
};

static void add_line(const struct snapshot *snapshot, const char *path, const char *content)
{
    if (!content)
        return;
    pmk_text_printf(snapshot->text, "%s\t", path);
    for (const char *at = content; *at; at++) {
        const char *escape = *at == '\n' ? "\\n" : *at == '\t' ? "\\t" : *at == '\\' ? "\\\\" : "";
        pmk_text_add_bytes(snapshot->text, *escape ? escape : at, *escape ? 2 : 1);
    }
    pmk_text_add_char(snapshot->text, '\n');
}

static void add_files(const struct snapshot *snapshot, const char *folder, pmk_strings names)
{
    PMK_EACH (name, names) {
        const char *path = pmk_format(snapshot->scratch, "%s/%s", folder, *name);
        if (!pmk_equal(*name, "uevent"))
            add_line(snapshot, path, pmk_machine_read(snapshot->machine, "%s", path));
    }
}

static void add_named(const struct snapshot *snapshot, const char *folder, const char *names)
{
    add_files(snapshot, folder, pmk_split(snapshot->scratch, names, " "));
}

static void add_keys(const struct snapshot *snapshot, const char *path, const char *keys)
{
    const char *lines = pmk_machine_read_until(snapshot->machine, path, "\n\n");
    struct pmk_text kept = {snapshot->scratch};
    pmk_strings wanted = pmk_split(snapshot->scratch, keys, ",");
    PMK_EACH (key, wanted) {
        const char *value = pmk_keyed_value(snapshot->scratch, lines, *key);
        if (value)
            pmk_text_printf(&kept, "%s\t: %s\n", *key, value);
    }
    if (kept.length)
        add_line(snapshot, path, pmk_text_string(&kept));
}

static void add_processor(const struct snapshot *snapshot)
{
    struct pmk_machine *machine = snapshot->machine;
    add_keys(snapshot, "/proc/cpuinfo",
             "processor,vendor_id,cpu family,model,model name,stepping,flags,bogomips,Features,"
             "CPU implementer,CPU architecture,CPU variant,CPU part,CPU revision,isa,uarch,"
             "mvendorid,marchid,mimpid,cpu,revision");
    add_keys(snapshot, "/proc/sysinfo", "Manufacturer,Type,Model");
    const char *levels = pmk_machine_read(machine, "/proc/service_levels") ?: "";
    const char *facility = strstr(levels, "CPU-MF: Counter facility");
    if (facility)
        add_line(snapshot, "/proc/service_levels",
                 pmk_substring(snapshot->scratch, facility, strcspn(facility, "\n")));
    add_line(snapshot, "/proc/sys/kernel/arch", pmk_machine_kernel_architecture(machine));
    add_named(snapshot, "/proc/sys/kernel",
              "nmi_watchdog osrelease perf_event_paranoid perf_user_access");
    add_named(snapshot, "/sys/devices/soc0", "family revision soc_id");
    if (pmk_machine_tsc_hertz(machine) > 0)
        add_line(snapshot, PMK_TSC_FILE,
                 pmk_format(snapshot->scratch, "%.0f", pmk_machine_tsc_hertz(machine) / 1e3));
    static constexpr char persistent_memory[] = "/sys/firmware/acpi/tables/NFIT";
    if (pmk_machine_has(machine, persistent_memory))
        add_line(snapshot, persistent_memory, "");
}

static void add_pmus(const struct snapshot *snapshot)
{
    static const char folders[][8] = {"", "/caps", "/events", "/format"};
    pmk_strings pmus = pmk_machine_list(snapshot->machine, PMK_DEVICES);
    PMK_EACH (pmu, pmus) {
        for (size_t i = 0; i < PMK_COUNT(folders); i++) {
            const char *folder =
                pmk_format(snapshot->scratch, PMK_DEVICES "/%s%s", *pmu, folders[i]);
            add_files(snapshot, folder, pmk_machine_list(snapshot->machine, "%s", folder));
        }
    }
}

static void add_cpu(const struct snapshot *snapshot, int cpu)
{
    const char *folder = pmk_format(snapshot->scratch, PMK_CPU_FOLDER "/cpu%d", cpu);
    pmk_strings caches = pmk_machine_list(snapshot->machine, "%s/cache", folder);
    PMK_EACH (cache, caches)
        if (pmk_starts_with(*cache, "index"))
            add_named(snapshot, pmk_format(snapshot->scratch, "%s/cache/%s", folder, *cache),
                      "coherency_line_size id level number_of_sets shared_cpu_list size type "
                      "ways_of_associativity");
    add_named(snapshot, folder, "regs/identification/midr_el1");
    add_named(snapshot, pmk_format(snapshot->scratch, "%s/topology", folder),
              "cluster_cpus_list cluster_id core_cpus_list core_id core_siblings_list "
              "die_cpus_list die_id package_cpus_list physical_package_id thread_siblings_list");
}

void pmk_machine_describe(struct pmk_machine *machine, struct pmk_text *text)
{
    PMK_SCRATCH(scratch, machine->arena);
    const struct snapshot snapshot = {machine, text, scratch};
    add_processor(&snapshot);
    add_pmus(&snapshot);
    add_named(&snapshot, PMK_CPU_FOLDER,
              "kernel_max offline online possible present smt/active smt/control");
    pmk_cpus online = pmk_machine_online(machine);
    PMK_EACH (cpu, online)
        add_cpu(&snapshot, *cpu);
    add_named(&snapshot, PMK_NODE_FOLDER, "has_cpu has_memory online possible");
    pmk_strings nodes = pmk_machine_list(machine, PMK_NODE_FOLDER);
    PMK_EACH (node, nodes)
        if (pmk_starts_with(*node, "node"))
            add_named(&snapshot, pmk_format(scratch, PMK_NODE_FOLDER "/%s", *node),
                      "cpulist cpumap distance");
}
