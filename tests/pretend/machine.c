/* The PMUs and CPUs that /sys describes, and the pretend clock. */
#include "fakepmu.h"

struct pmu pmus[1024];
int paranoid, log_append = -1, log_patch = -1;
struct cpus online;
struct pretend_clock *pretend;
bool multiplex, watchdog;
u64 seed;
_Atomic u64 last_time_told;
static int npmus;
static char cpu_name[64];

const char *text(const char *format, ...)
{
    static thread_local char content[4096];
    char path[512];
    va_list args;
    va_start(args, format);
    vsnprintf(path, sizeof path, format, args);
    va_end(args);
    FILE *file = fopen(path, "re");
    if (!file || !fgets(content, sizeof content, file))
        *content = 0;
    if (file)
        fclose(file);
    *strchrnul(content, '\n') = 0;
    return content;
}

u64 setting(const char *name)
{
    return strtoull(getenv(name) ?: "0", nullptr, 0);
}

bool parse_cpus(const char *list, struct cpus *set)
{
    *set = (struct cpus){};
    for (char *at = (char *)list; *at >= '0' && *at <= '9'; at += *at == ',') {
        long first = strtol(at, &at, 10), last = *at == '-' ? strtol(at + 1, &at, 10) : first;
        while (first <= last && first < MAX_CPUS)
            CPU_SET_S(first++, sizeof *set, set->parts);
    }
    return CPU_COUNT_S(sizeof *set, set->parts) > 0;
}

bool is(const struct pmu *pmu, const char *name, const char *cpu)
{
    return !fnmatch(name, pmu->name, 0) && !fnmatch(cpu, cpu_name, 0);
}

bool is_core(const struct pmu *pmu)
{
    return pmu->model.kind >= BROADWELL;
}
bool is_intel(const struct pmu *pmu)
{
    return is_core(pmu) && pmu->model.kind < ZEN;
}
bool is_software(const struct event *e)
{
    return e->pmu->model.kind == SOFTWARE;
}

static u64 real_now(void)
{
    struct timespec t;
    REAL(clock_gettime)(CLOCK_MONOTONIC, &t);
    return t.tv_sec * SECOND + t.tv_nsec;
}

u64 now(void)
{
    return pretend ? pretend->now : real_now();
}

struct pretend_clock *map_clock(pid_t owner, int flags)
{
    char path[512];
    snprintf(path, sizeof path, "%s/clock.%d", getenv("FAKEPMU_RUN") ?: "/nonexistent", owner);
    int fd = open(path, O_RDWR | O_CLOEXEC | flags, 0600);
    if (fd < 0)
        return nullptr;
    void *page = ftruncate(fd, 4096)
                     ? MAP_FAILED
                     : mmap(nullptr, 4096, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    close(fd);
    return page == MAP_FAILED ? nullptr : page;
}

void load_machine(void)
{
    strncpy(cpu_name, text(DEVICES "/cpu/caps/pmu_name"), sizeof cpu_name - 1);
    if (!*cpu_name)
        strncpy(cpu_name, text(DEVICES "/cpu_core/caps/pmu_name"), sizeof cpu_name - 1);
    bool smt = NUMBER("/sys/devices/system/cpu/smt/active");
    DIR *dir = opendir(DEVICES);
    for (struct dirent *entry; dir && npmus < (int)COUNT(pmus) && (entry = readdir(dir));) {
        if (*entry->d_name == '.')
            continue;
        struct pmu *pmu = &pmus[npmus++];
        snprintf(pmu->name, sizeof pmu->name, "%.63s", entry->d_name);
        pmu->type = NUMBER(DEVICES "/%s/type", pmu->name);
        pmu->has_cpus = parse_cpus(text(DEVICES "/%s/cpumask", pmu->name), &pmu->cpus) ||
                        parse_cpus(text(DEVICES "/%s/cpus", pmu->name), &pmu->cpus);
        const struct model *model = models;
        while (!is(pmu, model->name, model->cpu))
            model++;
        pmu->model = *model;
        if (!smt && (model->kind == BROADWELL || model->kind == SKYLAKE))
            pmu->model.counters = 8;
        if (is_core(pmu) && setting("FAKEPMU_COUNTERS"))
            pmu->model.counters = (int)setting("FAKEPMU_COUNTERS");
    }
    if (dir)
        closedir(dir);
    parse_cpus(text("/sys/devices/system/cpu/online"), &online);
    seed = setting("FAKEPMU_SEED");
    multiplex = setting("FAKEPMU_MULTIPLEX");
    watchdog = NUMBER("/proc/sys/kernel/nmi_watchdog");
    paranoid =
        setting("FAKEPMU_UNPRIVILEGED") ? NUMBER("/proc/sys/kernel/perf_event_paranoid") : -1;
    const char *log = getenv("FAKEPMU_LOG");
    if (log) {
        log_append = open(log, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0644);
        log_patch = open(log, O_WRONLY | O_CLOEXEC);
    }
    struct pretend_clock *shared = map_clock(getpid(), O_CREAT | O_TRUNC);
    if (shared && !setting("FAKEPMU_REAL_TIME")) {
        shared->now = last_time_told ?: real_now(); /* stop it where the tool last saw it */
        pretend = shared;
    }
}

struct pmu *find_pmu(const struct perf_event_attr *attr)
{
    bool legacy = attr->type == PERF_TYPE_HARDWARE || attr->type == PERF_TYPE_HW_CACHE;
    unsigned type = legacy ? attr->config >> 32 ?: PERF_TYPE_RAW : attr->type;
    for (struct pmu *pmu = pmus; pmu < pmus + npmus; pmu++)
        if (pmu->type == type) {
            /* On x86 only hybrid machines take a PMU number in a legacy config. */
            bool numbered = legacy && attr->config >> 32;
            return numbered && (!is_core(pmu) || !strcmp(pmu->name, "cpu")) ? nullptr : pmu;
        }
    for (struct pmu *pmu = pmus; pmu < pmus + npmus; pmu++)
        if (type == PERF_TYPE_RAW && is_core(pmu))
            return pmu;
    static struct pmu software = {"software", PERF_TYPE_SOFTWARE, {.kind = SOFTWARE}};
    return type == PERF_TYPE_SOFTWARE ? &software : nullptr;
}

/* The CPU that owns the box which serves this one: of the same core, else of the same package. */
int owner_cpu(const struct pmu *pmu, int cpu)
{
    if (!pmu->has_cpus || HAS_CPU(cpu, &pmu->cpus))
        return cpu;
#define TOPOLOGY(cpu, id) NUMBER("/sys/devices/system/cpu/cpu%d/topology/" id, cpu)
    int package = TOPOLOGY(cpu, "physical_package_id"), core = TOPOLOGY(cpu, "core_id");
    int best = cpu, best_score = -1;
    for (int other = 0; other < MAX_CPUS; other++) {
        if (!HAS_CPU(other, &pmu->cpus))
            continue;
        int other_core = TOPOLOGY(other, "core_id");
        int score = TOPOLOGY(other, "physical_package_id") != package ? 0
                    : other_core <= core                              ? 2 + other_core
                                                                      : 1;
        if (score > best_score)
            best = other, best_score = score;
    }
    return best;
}

/* Whether an events/ file gives this event number: msr, power and cstate take no others. */
bool is_listed(const struct pmu *pmu, u64 config)
{
    char path[128];
    snprintf(path, sizeof path, DEVICES "/%s/events", pmu->name);
    DIR *dir = opendir(path);
    bool found = false;
    for (struct dirent *entry; dir && !found && (entry = readdir(dir));) {
        const char *terms = text("%s/%s", path, entry->d_name);
        found = strncmp(terms, "event=", 6) == 0 && strtoull(terms + 6, nullptr, 16) == config;
    }
    if (dir)
        closedir(dir);
    return found;
}
