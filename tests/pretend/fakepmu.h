/* An LD_PRELOAD library that stands in for the kernel's perf_event_open on the machine that
 * /sys and /proc describe. on_machine.py sets it up; README.md has the rules.
 *
 * Settings: FAKEPMU_RUN (a scratch directory, required), FAKEPMU_SEED, FAKEPMU_LOG,
 * FAKEPMU_MULTIPLEX, FAKEPMU_REAL_TIME, FAKEPMU_UNPRIVILEGED, FAKEPMU_TSC_KHZ, FAKEPMU_CPUID,
 * FAKEPMU_COUNTERS, FAKEPMU_HELD, FAKEPMU_STORY, FAKEPMU_DURATION. */
#pragma once
#undef _FORTIFY_SOURCE
#include "hardware.h"
#include <dirent.h>
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <linux/perf_event.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/eventfd.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/utsname.h>
#include <time.h>
#include <unistd.h>

#define DEVICES "/sys/bus/event_source/devices"
#define COUNT(a) (sizeof(a) / sizeof *(a))
#define REAL(f)                                       \
    ({                                                \
        static typeof(f) *p;                          \
        p ?: (p = (typeof(f) *)dlsym(RTLD_NEXT, #f)); \
    })
#define NUMBER(...) ((int)strtol(text(__VA_ARGS__), nullptr, 10))
constexpr u64 SECOND = 1'000'000'000;
constexpr u64 CACHE_EVENT = 1ULL << 63; /* marks a PERF_TYPE_HW_CACHE config */
enum { MAX_CPUS = 4 * CPU_SETSIZE, MAX_LOAD = 64 };

struct cpus {
    cpu_set_t parts[MAX_CPUS / CPU_SETSIZE];
};
#define HAS_CPU(cpu, set) CPU_ISSET_S(cpu, sizeof(struct cpus), (set)->parts)
/* Events hold true descriptors, so a tool meets RLIMIT_NOFILE and must raise it. Beyond
 * REAL_FDS they are bare numbers, because a host's hard limit may be below a server's. */
enum { REAL_FDS = 1 << 14, FIRST_BARE_FD = 1 << 19, MAX_FDS = 1 << 20 };

struct pmu {
    char name[64];
    unsigned type;
    struct model model;
    bool has_cpus;
    struct cpus cpus;
};

struct event {
    struct perf_event_attr attr;
    struct pmu *pmu;
    struct event *leader, *sibling; /* sibling: the group's next member */
    struct event *next;             /* the next event on the same CPU */
    u64 id, config, config1;        /* the configs in canonical form */
    u64 counters, side_bits;        /* the counters it may use; none means it needs none */
    enum reg reg;
    int pid, cpu;
    bool on;
    int turns, place; /* of a leader: the rounds that it runs in, and its place in the order */
    double rate, enabled, running, reset_at;
    double told; /* what a story has added to its count */
    off_t log_flag;
};

/* The tool's clock lives in a file, so that the command which it starts can move it. */
struct pretend_clock {
    _Atomic u64 now;
    pid_t last_command;
};

struct load { /* events that are to count at the same time on one PMU */
    int n;
    const struct event *events[MAX_LOAD];
};

enum { MAX_ROUNDS = 4096 };

struct rotation { /* in each round, the groups from that place on take the counters */
    int rounds;
    unsigned char groups[MAX_ROUNDS];
};

struct queue {
    struct event *first;
    u64 settled;
};

/* Only the calls of libc that are stood in for are to be seen from outside. */
#pragma GCC visibility push(hidden)

extern struct pmu pmus[1024];
extern int paranoid, log_append, log_patch;
extern struct cpus online;
extern struct queue queues[MAX_CPUS + 1]; /* [cpu + 1] */
extern struct pretend_clock *pretend;
extern bool multiplex, watchdog;
extern u64 seed;
extern _Atomic u64 last_time_told;

/* machine.c */
[[gnu::format(printf, 1, 2)]] const char *text(const char *format, ...);
u64 setting(const char *name);
bool parse_cpus(const char *list, struct cpus *set);
bool is(const struct pmu *pmu, const char *name, const char *cpu);
bool is_core(const struct pmu *pmu);
bool is_intel(const struct pmu *pmu);
bool is_software(const struct event *e);
u64 now(void);
struct pretend_clock *map_clock(pid_t owner, int flags);
void load_machine(void);
struct pmu *find_pmu(const struct perf_event_attr *attr);
int owner_cpu(const struct pmu *pmu, int cpu);
bool is_listed(const struct pmu *pmu, u64 config);

/* event.c */
const u64 *legacy_events(const struct pmu *pmu);
bool is_topdown(const struct event *e);
u64 usable_counters(const struct event *e);
int prepare(struct event *e);

/* sharing.c */
bool add_group(struct load *load, const struct event *leader, const struct event *extra);
struct pmu *group_pmu(const struct event *leader);
void settle(int cpu);

/* story.c */
bool is_in_story(const struct event *e);
void play_story(struct event *e, const struct rotation *rotation);

#pragma GCC visibility pop
