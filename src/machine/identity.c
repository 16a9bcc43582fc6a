/* Which processor a machine has, and the few settings that formulas ask about. */
#include "base/strings.h"
#include "machine/internal.h"

#include <sys/utsname.h>
#ifdef __x86_64__
#include <cpuid.h>
#endif

const char *pmk_keyed_value(struct pmk_arena *arena, const char *lines, const char *key)
{
    for (const char *line = lines; line && *line; line += *line == '\n') {
        const char *end = strchrnul(line, '\n');
        if (pmk_starts_with(line, key)) {
            const char *value = line + strlen(key);
            value += strspn(value, " \t");
            if (*value++ == ':') {
                value += strspn(value, " \t");
                return pmk_substring(arena, value, (size_t)(end - value));
            }
        }
        line = end;
    }
    return nullptr;
}

/* The kernel makes /proc/cpuinfo as it is read, so reading stops after the first CPU. */
const char *pmk_machine_cpu_info(struct pmk_machine *machine, const char *key)
{
    if (!machine->first_cpu_info)
        machine->first_cpu_info = pmk_machine_read_until(machine, "/proc/cpuinfo", "\n\n") ?: "";
    return pmk_keyed_value(machine->arena, machine->first_cpu_info, key);
}

const char *pmk_machine_kernel_architecture(struct pmk_machine *machine)
{
    struct utsname system;
    if (machine->live && uname(&system) == 0)
        return pmk_string(machine->arena, system.machine);
    return pmk_machine_read(machine, "/proc/sys/kernel/arch") ?: "";
}

const char *pmk_machine_architecture(struct pmk_machine *machine)
{
    static const struct {
        char prefix[8], folder[8];
    } known[] = {{"x86", "x86"},     {"i686", "x86"},    {"aarch64", "arm64"},
                 {"riscv", "riscv"}, {"ppc", "powerpc"}, {"s390", "s390"}};
    if (machine->architecture)
        return machine->architecture;
    const char *name = pmk_machine_kernel_architecture(machine);
    if (!*name && pmk_machine_cpu_info(machine, "cpu family"))
        name = "x86";
    else if (!*name && pmk_machine_cpu_info(machine, "CPU implementer"))
        name = "aarch64";
    machine->architecture = name;
    for (size_t i = 0; i < PMK_COUNT(known); i++)
        if (pmk_starts_with(name, known[i].prefix))
            machine->architecture = known[i].folder;
    return machine->architecture;
}

static const char *overridden_id(const struct pmk_machine *machine)
{
    const char *id = machine->live ? getenv("PERF_CPUID") : nullptr;
    return id && *id ? id : nullptr;
}

struct registers {
    unsigned a, b, c, d;
};

/* False unless the instruction speaks for this machine and has the leaf. */
static bool ask_processor([[maybe_unused]] struct pmk_machine *machine,
                          [[maybe_unused]] unsigned leaf, [[maybe_unused]] struct registers *answer)
{
#ifdef __x86_64__
    if (!machine->live || overridden_id(machine) ||
        !pmk_equal(pmk_machine_architecture(machine), "x86"))
        return false;
    if (leaf > 1 && (unsigned)__get_cpuid_max(0, nullptr) < leaf)
        return false;
    __cpuid_count(leaf, 0, answer->a, answer->b, answer->c, answer->d);
    return true;
#else
    return false;
#endif
}

static unsigned cpu_info_number(struct pmk_machine *machine, const char *key)
{
    uint64_t number;
    return pmk_parse_unsigned(pmk_machine_cpu_info(machine, key), &number) ? (unsigned)number : 0;
}

/* The instruction comes first: before Linux 5.18, opening /proc/cpuinfo wakes every CPU. */
static const char *x86_id(struct pmk_machine *machine)
{
    struct registers maker, version;
    const char *vendor;
    unsigned family, model, stepping;
    if (ask_processor(machine, 0, &maker) && ask_processor(machine, 1, &version)) {
        unsigned letters[] = {maker.b, maker.d, maker.c};
        vendor = pmk_substring(machine->arena, (const char *)letters, sizeof letters);
        family = version.a >> 8 & 0xf;
        model = (version.a >> 4 & 0xf) | (family >= 6 ? version.a >> 12 & 0xf0 : 0);
        family += family == 0xf ? version.a >> 20 & 0xff : 0;
        stepping = version.a & 0xf;
    } else {
        vendor = pmk_machine_cpu_info(machine, "vendor_id");
        family = cpu_info_number(machine, "cpu family");
        model = cpu_info_number(machine, "model");
        stepping = cpu_info_number(machine, "stepping");
    }
    return vendor ? pmk_format(machine->arena, "%s-%u-%X-%X", vendor, family, model, stepping) : "";
}

static const char *arm_id(struct pmk_machine *machine)
{
    static constexpr char file[] = PMK_CPU_FOLDER "/cpu%d/regs/identification/midr_el1";
    const char *id = pmk_machine_read(machine, file, 0);
    if (!id)
        id = pmk_machine_read(machine, file, pmk_machine_online(machine).items[0]);
    if (id || !pmk_machine_cpu_info(machine, "CPU part"))
        return id ?: "";
    return pmk_format(machine->arena, "0x%016x",
                      cpu_info_number(machine, "CPU implementer") << 24 |
                          cpu_info_number(machine, "CPU variant") << 20 | 0xfU << 16 |
                          cpu_info_number(machine, "CPU part") << 4 |
                          cpu_info_number(machine, "CPU revision"));
}

static const char *riscv_id(struct pmk_machine *machine)
{
    const char *vendor = pmk_machine_cpu_info(machine, "mvendorid");
    const char *design = pmk_machine_cpu_info(machine, "marchid");
    const char *version = pmk_machine_cpu_info(machine, "mimpid");
    if (!vendor || !design || !version)
        return "";
    return pmk_format(machine->arena, "%s-%s-%s", vendor, design, version);
}

/* From "revision : 2.2 (pvr 004e 1202)". */
static const char *power_id(struct pmk_machine *machine)
{
    const char *number = strstr(pmk_machine_cpu_info(machine, "revision") ?: "", "pvr ");
    if (!number || strlen(number) < sizeof "pvr 004e 1202")
        return "";
    return pmk_format(machine->arena, "0x%.4s%.4s", number + 4, number + 9);
}

static const char *word_after(struct pmk_arena *arena, const char *text, const char *mark)
{
    const char *found = strstr(text, mark);
    found = found ? found + strlen(mark) : "";
    return pmk_substring(arena, found, strcspn(found, " \n"));
}

/* Maker, type, model, and the version and authorisation of the counter facility. */
static const char *s390_id(struct pmk_machine *machine)
{
    struct pmk_arena *arena = machine->arena;
    const char *system = pmk_machine_read(machine, "/proc/sysinfo");
    const char *maker = pmk_keyed_value(arena, system, "Manufacturer");
    const char *type = pmk_keyed_value(arena, system, "Type");
    pmk_strings model = pmk_split(arena, pmk_keyed_value(arena, system, "Model"), " ");
    const char *levels = pmk_machine_read(machine, "/proc/service_levels") ?: "";
    const char *facility = strstr(levels, "CPU-MF: Counter facility") ?: "";
    if (!maker || !type)
        return "";
    return pmk_format(arena, "%s,%s,%s,%s,%s", maker, type, pmk_join(arena, model, ","),
                      word_after(arena, facility, "version="),
                      word_after(arena, facility, "authorization="));
}

static const char *read_cpu_id(struct pmk_machine *machine)
{
    const char *architecture = pmk_machine_architecture(machine);
    if (pmk_equal(architecture, "x86"))
        return x86_id(machine);
    if (pmk_equal(architecture, "arm64"))
        return arm_id(machine);
    if (pmk_equal(architecture, "riscv"))
        return riscv_id(machine);
    if (pmk_equal(architecture, "powerpc"))
        return power_id(machine);
    return pmk_equal(architecture, "s390") ? s390_id(machine) : "";
}

struct pmk_machine *pmk_machine_of_cpu(struct pmk_arena *arena, const char *architecture,
                                       const char *cpu_id)
{
    struct pmk_machine machine = {.arena = arena, .architecture = architecture, .cpu_id = cpu_id};
    return pmk_copy(arena, &machine, sizeof machine);
}

const char *pmk_machine_cpu_id(struct pmk_machine *machine)
{
    if (!machine->cpu_id)
        machine->cpu_id = overridden_id(machine) ?: read_cpu_id(machine);
    return machine->cpu_id;
}

static double read_tsc_hertz(struct pmk_machine *machine)
{
    struct registers clock; /* the ratio b / a to a crystal of c hertz */
    if (ask_processor(machine, 0x15, &clock) && clock.a && clock.b && clock.c)
        return (double)clock.c * clock.b / clock.a;
    if (!pmk_equal(pmk_machine_architecture(machine), "x86"))
        return 0;
    uint64_t kilohertz;
    if (pmk_parse_unsigned(pmk_machine_read(machine, PMK_TSC_FILE), &kilohertz))
        return 1e3 * (double)kilohertz;
    const char *unit = "", *rated = strstr(pmk_machine_cpu_info(machine, "model name") ?: "", "@ ");
    double gigahertz = rated ? pmk_read_double(rated + 2, &unit) : 0;
    if (gigahertz > 0 && gigahertz < 1e3 && pmk_starts_with(unit, "GHz"))
        return 1e6 * (double)(uint64_t)(gigahertz * 1e3 + 0.5);
    /* AMD states no rate. The kernel has measured it, and its delay loop runs on the TSC. */
    return pmk_read_double(pmk_machine_cpu_info(machine, "bogomips") ?: "0", nullptr) * 1e6 / 2;
}

double pmk_machine_tsc_hertz(struct pmk_machine *machine)
{
    if (machine->tsc_hertz == 0)
        machine->tsc_hertz = read_tsc_hertz(machine);
    return machine->tsc_hertz;
}

bool pmk_machine_smt_is_on(struct pmk_machine *machine)
{
    if (machine->smt == PMK_SWITCH_UNREAD) {
        const char *active = pmk_machine_read(machine, PMK_CPU_FOLDER "/smt/active");
        bool on = active ? pmk_equal(active, "1")
                         : pmk_machine_domains(machine, PMK_LEVEL_CORE, 0).count <
                               pmk_machine_online(machine).count;
        machine->smt = on ? PMK_SWITCH_ON : PMK_SWITCH_OFF;
    }
    return machine->smt == PMK_SWITCH_ON;
}

bool pmk_machine_watchdog_is_on(struct pmk_machine *machine)
{
    if (machine->watchdog == PMK_SWITCH_UNREAD) {
        bool on = pmk_equal(pmk_machine_read(machine, "/proc/sys/kernel/nmi_watchdog"), "1");
        machine->watchdog = on ? PMK_SWITCH_ON : PMK_SWITCH_OFF;
    }
    return machine->watchdog == PMK_SWITCH_ON;
}
