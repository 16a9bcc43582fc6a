#include "count/diagnose.h"

#include "base/file.h"
#include "base/strings.h"

#include <errno.h>
#include <linux/capability.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#define GRANT "or grant the capability: sudo setcap cap_perfmon=ep \"$(command -v pmukit)\""

/* The highest paranoid level at which each thing is allowed without a capability. */
enum { ALLOWS_CPUS = 0, ALLOWS_KERNEL = 1, ALLOWS_USER_SPACE = 2 };

/* The kernel gives the first user namespace this inode. Capabilities in any other do not count. */
constexpr ino_t FIRST_USER_NAMESPACE = 0xEFFFFFFD;

static bool is_capable(void)
{
    struct __user_cap_header_struct header = {_LINUX_CAPABILITY_VERSION_3};
    struct __user_cap_data_struct sets[_LINUX_CAPABILITY_U32S_3];
    struct stat space;
    if (syscall(SYS_capget, &header, sets) != 0 ||
        (stat("/proc/self/ns/user", &space) == 0 && space.st_ino != FIRST_USER_NAMESPACE))
        return false;
    return (sets[CAP_TO_INDEX(CAP_PERFMON)].effective & CAP_TO_MASK(CAP_PERFMON)) ||
           (sets[CAP_TO_INDEX(CAP_SYS_ADMIN)].effective & CAP_TO_MASK(CAP_SYS_ADMIN));
}

struct pmk_permissions pmk_permissions_read(struct pmk_machine *machine)
{
    const char *level = pmk_machine_read(machine, "/proc/sys/kernel/perf_event_paranoid");
    return (struct pmk_permissions){
        .paranoid = level ? (int)strtol(level, nullptr, 10) : ALLOWS_USER_SPACE,
        .has_perf_events = level != nullptr,
        .capable = is_capable(),
        .seccomp = prctl(PR_GET_SECCOMP) > 0,
    };
}

static bool is_virtual(struct pmk_machine *machine)
{
    const char *cpus = pmk_machine_read(machine, "/proc/cpuinfo");
    const char *maker = pmk_machine_read(machine, "/sys/class/dmi/id/sys_vendor");
    return (cpus && strstr(cpus, " hypervisor")) || pmk_equal(maker, "QEMU") ||
           pmk_machine_has(machine, "/sys/hypervisor/type");
}

struct pmk_diagnosis pmk_diagnose_no_pmu(struct pmk_arena *, struct pmk_machine *machine)
{
    if (!pmk_machine_has(machine, "/sys/bus/event_source/devices"))
        return (struct pmk_diagnosis){PMK_CAUSE_NO_PMU, "no PMU is listed under /sys",
                                      "mount sysfs"};
    if (is_virtual(machine))
        return (struct pmk_diagnosis){PMK_CAUSE_NO_PMU, "this virtual machine has no hardware PMU",
                                      "turn on the hypervisor's virtual PMU"};
    return (struct pmk_diagnosis){PMK_CAUSE_NO_PMU, "the kernel has no driver for this CPU's PMU",
                                  "a newer kernel may have one"};
}

static struct pmk_diagnosis filtered(void)
{
    return (struct pmk_diagnosis){
        PMK_CAUSE_SECCOMP, "a seccomp filter blocks perf_event_open",
        "allow that call; for a container, start it with --cap-add PERFMON"};
}

static struct pmk_diagnosis too_paranoid(struct pmk_arena *arena, int level, int needed)
{
    static const char things[][24] = {"counting whole CPUs", "counting the kernel", "all counting"};
    const char *thing = things[level > ALLOWS_USER_SPACE ? ALLOWS_USER_SPACE : needed];
    return (struct pmk_diagnosis){
        PMK_CAUSE_PARANOID,
        pmk_format(arena, "kernel.perf_event_paranoid is %d, which forbids %s", level, thing),
        pmk_format(arena, "run 'sudo sysctl kernel.perf_event_paranoid=%d', " GRANT, needed)};
}

static bool belongs_to_another(struct pmk_arena *arena, int task)
{
    struct stat status;
    return task > 0 && stat(pmk_format(arena, "/proc/%d/stat", task), &status) == 0 &&
           (status.st_uid != getuid() || status.st_gid != getgid());
}

/* Intel's any-thread events see the sibling thread's work, so they count as counting a CPU. */
static bool sees_other_tasks(const struct pmk_refusal *refusal)
{
    if (refusal->task == -1)
        return true;
    const struct pmk_field *any = refusal->pmu ? pmk_pmu_field(refusal->pmu, "any") : nullptr;
    return any && any->word == 0 && (refusal->attr->config & any->mask);
}

static struct pmk_diagnosis not_permitted(struct pmk_arena *arena, struct pmk_machine *machine,
                                          const struct pmk_refusal *refusal)
{
    struct pmk_permissions permissions = pmk_permissions_read(machine);
    int needed = sees_other_tasks(refusal)       ? ALLOWS_CPUS
                 : refusal->attr->exclude_kernel ? ALLOWS_USER_SPACE
                                                 : ALLOWS_KERNEL;
    if (refusal->code == EPERM && permissions.seccomp) /* the kernel's own answer is EACCES */
        return filtered();
    if (!permissions.capable && belongs_to_another(arena, refusal->task))
        return (struct pmk_diagnosis){
            PMK_CAUSE_NOT_OWNER,
            pmk_format(arena, "task %d belongs to another user", refusal->task),
            "run pmukit as that user, " GRANT};
    if (permissions.paranoid > needed && !permissions.capable)
        return too_paranoid(arena, permissions.paranoid, needed);
    if (permissions.seccomp)
        return filtered();
    if (!permissions.capable)
        return (struct pmk_diagnosis){PMK_CAUSE_POLICY, "this event needs privileges",
                                      "run pmukit as root, " GRANT};
    return (struct pmk_diagnosis){PMK_CAUSE_POLICY,
                                  "a security module or the kernel's lockdown forbids it",
                                  "look for the denial in the audit log or in dmesg"};
}

static struct pmk_diagnosis out_of_descriptors(struct pmk_arena *arena)
{
    struct rlimit limit = {};
    getrlimit(RLIMIT_NOFILE, &limit);
    return (struct pmk_diagnosis){
        PMK_CAUSE_DESCRIPTORS,
        pmk_format(arena, "the %s limit on open files is %lu",
                   limit.rlim_cur < limit.rlim_max ? "soft" : "hard", limit.rlim_cur),
        "raise it (ulimit -n, or LimitNOFILE= for a service), or count fewer events or CPUs"};
}

/* Asked of the kernel each time, since the machine's description is read only once. */
static bool is_offline(struct pmk_arena *arena, int cpu)
{
    PMK_SCRATCH(scratch, arena);
    struct pmk_text text = {scratch};
    struct pmk_error always_online;
    const char *path = pmk_format(scratch, "/sys/devices/system/cpu/cpu%d/online", cpu);
    return pmk_file_read(path, 4096, &text, &always_online) && *pmk_text_string(&text) == '0';
}

static struct pmk_diagnosis not_supported(struct pmk_arena *arena, struct pmk_machine *machine,
                                          const struct pmk_refusal *refusal)
{
    const struct perf_event_attr *attr = refusal->attr;
    const struct pmk_pmu *pmu = refusal->pmu;
    if (refusal->cpu >= 0 && is_offline(arena, refusal->cpu))
        return (struct pmk_diagnosis){PMK_CAUSE_CPU_OFFLINE, "the CPU is offline"};
    if ((attr->type == PERF_TYPE_HARDWARE || attr->type == PERF_TYPE_HW_CACHE ||
         attr->type == PERF_TYPE_RAW) &&
        !pmk_machine_core_pmus(machine).count)
        return pmk_diagnose_no_pmu(arena, machine);
    if (!pmu)
        return (struct pmk_diagnosis){PMK_CAUSE_UNSUPPORTED, "the kernel has no such event"};
    if (pmu->kind == PMK_PMU_UNCORE &&
        access(pmk_format(arena, "/sys/bus/event_source/devices/%s", pmu->name), F_OK) != 0)
        return (struct pmk_diagnosis){PMK_CAUSE_NO_DRIVER,
                                      pmk_format(arena, "the PMU %s is gone", pmu->name),
                                      "load its driver again"};
    if (refusal->code == EINVAL && pmu->kind != PMK_PMU_CORE && pmu->type >= PERF_TYPE_MAX &&
        (attr->exclude_user || attr->exclude_kernel || attr->exclude_hv || attr->exclude_idle ||
         attr->exclude_host || attr->exclude_guest))
        return (struct pmk_diagnosis){
            PMK_CAUSE_UNSUPPORTED,
            pmk_format(arena, "the PMU %s cannot tell privilege levels apart", pmu->name),
            "leave out the modifiers"};
    return (struct pmk_diagnosis){
        PMK_CAUSE_UNSUPPORTED,
        pmk_format(arena, "the PMU %s does not support this event%s", pmu->name,
                   refusal->code == ENOENT ? "" : " with these settings")};
}

struct pmk_diagnosis pmk_diagnose(struct pmk_arena *arena, struct pmk_machine *machine,
                                  const struct pmk_refusal *refusal)
{
    switch (refusal->code) {
    case EACCES:
    case EPERM:
        return not_permitted(arena, machine, refusal);
    case ENOSYS:
        if (pmk_permissions_read(machine).seccomp)
            return filtered();
        return (struct pmk_diagnosis){PMK_CAUSE_NO_SYSCALL, "this kernel has no perf_event_open",
                                      "use one built with CONFIG_PERF_EVENTS"};
    case EMFILE:
        return out_of_descriptors(arena);
    case ENFILE:
        return (struct pmk_diagnosis){PMK_CAUSE_DESCRIPTORS, "the system's table of files is full",
                                      "raise fs.file-max with sysctl"};
    case EBUSY:
        return (struct pmk_diagnosis){PMK_CAUSE_BUSY, "another program has the PMU to itself",
                                      "end that program"};
    case ENOSPC:
        return (struct pmk_diagnosis){PMK_CAUSE_BUSY, "no counter or debug register is left for it",
                                      "count fewer such events"};
    case ESRCH:
        return (struct pmk_diagnosis){PMK_CAUSE_TASK_GONE, "the task has ended"};
    case ENOENT:
    case ENODEV:
    case ENXIO:
    case EINVAL:
    case EOPNOTSUPP:
    case E2BIG:
        return not_supported(arena, machine, refusal);
    default:
        return (struct pmk_diagnosis){
            PMK_CAUSE_OTHER,
            pmk_format(arena, "the kernel refused it: %s", strerrordesc_np(refusal->code))};
    }
}

const char *pmk_diagnosis_text(struct pmk_arena *arena, struct pmk_diagnosis diagnosis)
{
    return diagnosis.fix ? pmk_format(arena, "%s; %s", diagnosis.what, diagnosis.fix)
                         : pmk_string(arena, diagnosis.what);
}
