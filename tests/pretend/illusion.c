/* The rest of the illusion: time, CPUs, uname and cpuid. */
#include "fakepmu.h"

int clock_gettime(clockid_t id, struct timespec *t)
{
    if ((id != CLOCK_MONOTONIC && id != CLOCK_MONOTONIC_RAW && id != CLOCK_BOOTTIME) ||
        (!pretend && id != CLOCK_MONOTONIC))
        return REAL(clock_gettime)(id, t);
    u64 present = last_time_told = now();
    *t = (struct timespec){(long)(present / SECOND), (long)(present % SECOND)};
    return 0;
}

int sched_setaffinity(pid_t, size_t, const cpu_set_t *)
{
    return 0;
}

int sched_getaffinity(pid_t, size_t size, cpu_set_t *set)
{
    struct cpus all;
    parse_cpus(text("/sys/devices/system/cpu/online"), &all);
    memcpy(memset(set, 0, size), &all, size < sizeof all ? size : sizeof all);
    return 0;
}

int uname(struct utsname *name)
{
    int result = REAL(uname)(name);
    if (*text("/proc/sys/kernel/arch"))
        snprintf(name->machine, sizeof name->machine, "%.64s", text("/proc/sys/kernel/arch"));
    if (*text("/proc/sys/kernel/osrelease"))
        snprintf(name->release, sizeof name->release, "%.64s", text("/proc/sys/kernel/osrelease"));
    return result;
}

#ifdef __x86_64__
#include <asm/prctl.h>
#include <cpuid.h>

static struct {
    char vendor[13];
    unsigned signature, khz;
    struct sigaction before;
} chip;

/* Where the host allows it cpuid is made to fault, and this answers in its place. */
static void on_cpuid(int, siginfo_t *info, void *context)
{
    greg_t *r = ((ucontext_t *)context)->uc_mcontext.gregs;
    if (info->si_code != SI_KERNEL || memcmp((void *)r[REG_RIP], "\x0f\xa2", 2) != 0) {
        sigaction(SIGSEGV, &chip.before, nullptr); /* a true crash: let it happen again */
        if (info->si_code <= 0)
            raise(SIGSEGV);
        return;
    }
    unsigned leaf = r[REG_RAX], a, b, c, d;
    syscall(SYS_arch_prctl, (long)ARCH_SET_CPUID, 1L);
    __cpuid_count(leaf, r[REG_RCX], a, b, c, d);
    syscall(SYS_arch_prctl, (long)ARCH_SET_CPUID, 0L);
    if (leaf == 0) {
        a = a < 0x15 ? 0x15 : a;
        memcpy(&b, chip.vendor, 4), memcpy(&d, chip.vendor + 4, 4), memcpy(&c, chip.vendor + 8, 4);
    } else if (leaf == 1)
        a = chip.signature, c &= ~(1U << 31); /* not a guest */
    else if (leaf == 0x15)
        a = 1, b = 1000, c = chip.khz, d = 0;
    r[REG_RAX] = a, r[REG_RBX] = b, r[REG_RCX] = c, r[REG_RDX] = d;
    r[REG_RIP] += 2;
}

static void fake_cpuid(void)
{
    const char *vendor = getenv("FAKEPMU_CPUID"), *space = vendor ? strchr(vendor, ' ') : nullptr;
    if (!space)
        return;
    snprintf(chip.vendor, sizeof chip.vendor, "%.*s", (int)(space - vendor), vendor);
    chip.signature = strtoul(space, nullptr, 16);
    chip.khz = setting("FAKEPMU_TSC_KHZ");
    sigaction(SIGSEGV, &(struct sigaction){.sa_sigaction = on_cpuid, .sa_flags = SA_SIGINFO},
              &chip.before);
    syscall(SYS_arch_prctl, (long)ARCH_SET_CPUID, 0L);
}
#else
static void fake_cpuid(void)
{
}
#endif

/* A program whose parent has opened events is the measured command. It waits until the
 * parent has gone to sleep, and so has read its start time, then moves the clock a second. */
[[gnu::constructor]] static void start(void)
{
    struct pretend_clock *parent = map_clock(getppid(), 0);
    if (!parent) {
        fake_cpuid();
        return;
    }
    unsetenv("FAKEPMU_CPUID");
    if (parent->now && parent->last_command != getpid()) {
        for (int tries = 0; tries < 20'000; tries++, usleep(250)) {
            const char *state = strrchr(text("/proc/%d/stat", getppid()), ')');
            if (!state || state[2] == 'S')
                break;
        }
        parent->last_command = getpid();
        parent->now += setting("FAKEPMU_DURATION") ?: SECOND;
    }
    munmap(parent, 4096);
}
