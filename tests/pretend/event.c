/* One event: whether the kernel would take it, and how fast it counts. */
#include "fakepmu.h"

const u64 *legacy_events(const struct pmu *pmu)
{
    return is_intel(pmu) ? intel_legacy : pmu->model.kind == ZEN ? zen_legacy : arm_legacy;
}

bool is_topdown(const struct event *e)
{
    return e->pmu->model.kind == GOLDEN_COVE && (e->config & 0xf8ff) == 0x8000;
}

/* Gives every spelling of a core event one config. Returns 0 or an errno. */
static int canonicalise(struct event *e)
{
    enum kind kind = e->pmu->model.kind;
    u64 number = (uint32_t)e->attr.config;
    if (e->attr.type == PERF_TYPE_HARDWARE) {
        if (number >= PERF_COUNT_HW_MAX)
            return EINVAL;
        if (!(e->config = legacy_events(e->pmu)[number]))
            return ENOENT;
    } else if (e->attr.type == PERF_TYPE_HW_CACHE) {
        u64 cache = number & 0xff, operation = number >> 8 & 0xff, result = number >> 16;
        if (cache > 6 || operation > 2 || result > 1)
            return EINVAL;
        e->config = CACHE_EVENT | number;
        return cache_events[kind] >> (cache * 6 + operation * 2 + result) & 1 ? 0 : ENOENT;
    }
    u64 code = e->config & 0xffff, flags = e->config & ~0xffffULL;
    if ((kind == GOLDEN_COVE || kind == GRACEMONT) && e->config == 0x13c)
        code = 0x300;
    if (kind == GOLDEN_COVE && e->config == 0x100)
        code = 0xc0;
    if (is_intel(e->pmu) && code == (kind == GOLDEN_COVE ? 0x12b
                                     : kind == GRACEMONT ? 0x2b7
                                                         : 0x1bb))
        code = kind == GOLDEN_COVE ? 0x12a : 0x1b7; /* either offcore register will do */
    e->config = flags | code;
    return 0;
}

u64 usable_counters(const struct event *e)
{
    const struct model *model = &e->pmu->model;
    u64 general = (1ULL << model->counters) - 1, config = e->config;
    if (model->kind == SOFTWARE || model->kind == FREE)
        return 0;
    if (model->fixed && config == 0xff)
        return FIXED(0);
    if (is(e->pmu, "mrvl_ddr_pmu*", "*") && (config == 100 || config == 101))
        return FIXED(config - 100); /* free-running counts of writes and reads */
    if (model->kind == ARM && config == 0x11)
        return FIXED(0) | general;
    if (is_intel(e->pmu)) {
        u64 plain = config & ~(1ULL << 21); /* fixed counters can do any-thread too */
        if (is_topdown(e))
            return TOPDOWN(config >> 8 & 7);
        if (plain == 0xc0 || plain == 0x3c)
            return FIXED(plain == 0x3c) | (e->attr.config == 0x100 ? 0 : general);
        if (plain == 0x300) {
            bool pseudo = e->attr.config == config || model->kind < GOLDEN_COVE;
            return FIXED(2) | (pseudo ? 0 : general);
        }
        if (plain == 0x400 && model->kind == GOLDEN_COVE)
            return FIXED(3);
        if (config >> 33 & 1) /* in_tx_cp */
            return 0x4;
    }
    for (const struct limit *l = limits; l < limits + COUNT(limits) && !(config & CACHE_EVENT); l++)
        if ((config & l->mask) >= l->first && (config & l->mask) <= l->last &&
            is(e->pmu, l->name, l->cpu))
            return l->counters & general;
    return general;
}

static double noise(const char *name, size_t length, const struct event *e, int cpu)
{
    u64 hash = seed, words[] = {e->config, e->config1, e->attr.config2, cpu};
    for (size_t i = 0; i < length + COUNT(words); i++) {
        hash += (i < length ? (u64)name[i] : words[i - length]) + 0x9e3779b97f4a7c15;
        hash = (hash ^ hash >> 30) * 0xbf58476d1ce4e5b9;
        hash = (hash ^ hash >> 27) * 0x94d049bb133111eb;
        hash ^= hash >> 31;
    }
    return (hash >> 11) * 0x1p-53;
}

/* Counts a second: a level for the event, varied by up to 10% for each box and CPU. */
static double rate(const struct event *e)
{
    const char *name = e->pmu->name;
    size_t stem = strlen(name);
    while (stem && strchr("0123456789", name[stem - 1]))
        stem--;
    double tsc = setting("FAKEPMU_TSC_KHZ") * 1e3 ?: 2e9, level = noise(name, stem, e, -2);
    bool core = is_core(e->pmu), cove = e->pmu->model.kind == GOLDEN_COVE;
    if (e->pmu->type == PERF_TYPE_SOFTWARE && e->config <= PERF_COUNT_SW_TASK_CLOCK)
        return SECOND;
    if (!strcmp(name, "msr") && e->config == 0)
        return tsc;
    u64 plain = e->config & ~(1ULL << 21);
    if (e->pmu->type == PERF_TYPE_SOFTWARE)
        level = 10 + 990 * level;
    else if (!strcmp(name, "power"))
        level = 0x1p32 * (20 + 100 * level); /* watts, in the driver's units */
    else if (core && plain == legacy_events(e->pmu)[PERF_COUNT_HW_CPU_CYCLES])
        level = tsc * ((plain == e->config ? 0.9 : 1.1) + 0.2 * level);
    else if (core && plain && plain == legacy_events(e->pmu)[PERF_COUNT_HW_REF_CPU_CYCLES])
        level = tsc * (0.7 + 0.2 * level);
    else if (core && plain == legacy_events(e->pmu)[PERF_COUNT_HW_INSTRUCTIONS])
        level = tsc * (1 + level);
    else if (cove && plain == 0x400)
        level = tsc * 6;
    else if (is_topdown(e))
        level = tsc * (plain < 0x8400 ? 1 + level : 0.3 + 0.6 * level);
    else
        level = 2e7 + 4.8e8 * level * level;
    u64 total = (u64)(level * (0.9 + 0.2 * noise(name, strlen(name), e, e->cpu)));
    u64 kernel = total / 4;
    return (e->attr.exclude_user ? 0 : total - kernel) + (e->attr.exclude_kernel ? 0 : kernel);
}

/* Checks the event by itself and fills in what follows from attr. Returns 0 or an errno. */
int prepare(struct event *e)
{
    const struct perf_event_attr *a = &e->attr;
    if (a->read_format >= PERF_FORMAT_MAX || a->__reserved_1)
        return EINVAL;
    if (paranoid >= 2 && !a->exclude_kernel)
        return EACCES;
    if (e->pid > 0 && kill(e->pid, 0) && errno == ESRCH)
        return ESRCH;
    if (e->cpu < -1 || e->cpu >= MAX_CPUS ||
        (e->cpu == -1 ? e->pid == -1 : !HAS_CPU(e->cpu, &online)))
        return EINVAL;
    struct pmu *pmu = e->pmu = find_pmu(a);
    if (!pmu || (pmu->type == PERF_TYPE_SOFTWARE && a->config >= PERF_COUNT_SW_MAX))
        return ENOENT;
    e->config = a->config;
    e->config1 = a->config1;
    if (is_core(pmu)) {
        if (pmu->has_cpus && e->cpu >= 0 && !HAS_CPU(e->cpu, &pmu->cpus))
            return ENOENT;
        int error = canonicalise(e);
        if (error)
            return error;
    } else if (pmu->model.kind != SOFTWARE || !strcmp(pmu->name, "msr")) {
        if (a->exclude_user || a->exclude_kernel || a->exclude_hv || a->exclude_idle ||
            a->exclude_host || a->exclude_guest || a->sample_period)
            return EINVAL;
        if (pmu->model.kind != SOFTWARE) {
            if (e->cpu < 0 || e->pid != -1)
                return EINVAL;
            e->cpu = owner_cpu(pmu, e->cpu);
        }
        if (pmu->model.kind == UNCORE) {
            bool intel = is(pmu, "uncore_*", "?*"); /* there 0xff asks for the fixed counter */
            if (intel && (a->config == 0xff ? !pmu->model.fixed : !pmu->model.counters))
                return EINVAL;
        } else if (!is(pmu, "uncore_*", "*") && !is_listed(pmu, a->config))
            return EINVAL;
    }
    for (const struct side *s = sides; s < sides + COUNT(sides); s++)
        if ((e->config & (s->mask | CACHE_EVENT)) == s->value && is(pmu, s->name, s->cpu))
            e->reg = s->reg, e->side_bits |= s->bits;
    if (is_core(pmu) && pmu->model.kind != ARM) {
        bool slots = pmu->model.kind == GOLDEN_COVE && (e->config & 0xffff) == 0x400;
        if ((e->reg || slots || is_topdown(e)) && e->config1 & ~e->side_bits)
            return EINVAL;
        if ((slots || is_topdown(e)) && e->config > 0xffff)
            return EINVAL;
        e->config1 &= e->side_bits;
    }
    if (paranoid >= 1 && (e->pid == -1 || (is_intel(pmu) && e->config >> 21 & 1))) /* any-thread */
        return EACCES;
    e->counters = usable_counters(e);
    e->rate = rate(e);
    return 0;
}
