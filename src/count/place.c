/* Lays a plan's groups out over a target's CPUs, cgroups and tasks. */
#include "base/strings.h"
#include "count/cgroup.h"
#include "count/state.h"

#include <errno.h>

static const struct pmk_event *event_of(const struct pmk_counters *counters,
                                        const struct pmk_member *member)
{
    return &counters->layout.plan->query->events.items[member->event];
}

static bool is_uncore(const struct pmk_group *group)
{
    return group->pmu && group->pmu->kind == PMK_PMU_UNCORE;
}

static struct pmk_stop *add_stop(struct pmk_counters *counters, int cpu)
{
    struct pmk_stop *stop = pmk_push(counters->arena, &counters->stops);
    *stop = (struct pmk_stop){.cpu = cpu, .first = (uint32_t)counters->batches.count};
    return stop;
}

static uint32_t add_site(struct pmk_counters *counters, struct pmk_site site)
{
    *pmk_push(counters->arena, &counters->layout.sites) = site;
    return (uint32_t)counters->layout.sites.count - 1;
}

/* Adds a member to the last stop, beside the others of its group at that site. */
static void add_counter(struct pmk_counters *counters, const struct pmk_group *group,
                        const struct pmk_member *member, uint32_t site, int cgroup_fd)
{
    struct pmk_layout *layout = &counters->layout;
    uint32_t index = (uint32_t)layout->counters.count;
    uint32_t number = (uint32_t)(group - layout->plan->groups.items);
    if (!index || layout->counters.items[index - 1].group != number ||
        layout->counters.items[index - 1].site != site) {
        *pmk_push(counters->arena, &counters->batches) =
            (struct pmk_batch){.first = index, .cgroup_fd = cgroup_fd};
        counters->stops.items[counters->stops.count - 1].count++;
    }
    counters->batches.items[counters->batches.count - 1].count++;
    *pmk_push(counters->arena, &counters->slots) =
        (struct pmk_slot){.fd = -1, .snapshot = event_of(counters, member)->snapshot};
    *pmk_push(counters->arena, &layout->counters) = (struct pmk_counter){
        .event = (uint32_t)member->event,
        .group = number,
        .site = site,
        .encoding = member->encoding,
    };
}

struct pmk_stop *pmk_place_on_task(struct pmk_counters *counters, int thread, const char *name)
{
    struct pmk_stop *stop = add_stop(counters, -1);
    uint32_t site = stop->site = add_site(counters, (struct pmk_site){-1, thread, name});
    PMK_EACH (group, counters->layout.plan->groups)
        if (!is_uncore(group))
            PMK_EACH (member, group->members)
                add_counter(counters, group, member, site, -1);
    return stop;
}

void pmk_unplace_task(struct pmk_counters *counters)
{
    const struct pmk_stop *stop = &counters->stops.items[--counters->stops.count];
    pmk_stop_close(counters, stop);
    if (stop->count)
        counters->slots.count = counters->batches.items[stop->first].first;
    counters->layout.counters.count = counters->slots.count;
    counters->batches.count = stop->first;
    counters->layout.sites.count--;
}

/* A cgroup, or none, and the site that it has on the CPU in hand. */
struct scope {
    const char *cgroup;
    int fd, cpu;
    uint32_t site;
};

struct placer {
    struct pmk_counters *counters;
    pmk_cpus asked; /* empty when tasks are counted */
    PMK_LIST(struct scope) scopes;
    size_t *event_scopes; /* for each event; 0 is no cgroup */
    pmk_indices each;     /* the scopes of --for-each-cgroup */
};

static bool find_scope(struct placer *placer, const char *cgroup, size_t *scope,
                       struct pmk_error *error)
{
    struct pmk_counters *counters = placer->counters;
    bool is_new;
    struct pmk_map_entry *entry = pmk_map_put(&counters->cgroups, cgroup, strlen(cgroup), &is_new);
    if (is_new) {
        int fd;
        if (!pmk_cgroup_open(counters->arena, cgroup, &fd, error))
            return false;
        entry->index = placer->scopes.count;
        *pmk_push(counters->arena, &placer->scopes) = (struct scope){cgroup, fd, -1};
    }
    *scope = entry->index;
    return true;
}

static bool find_scopes(struct placer *placer, struct pmk_error *error)
{
    struct pmk_counters *counters = placer->counters;
    pmk_events events = counters->layout.plan->query->events;
    *pmk_push(counters->arena, &placer->scopes) = (struct scope){nullptr, -1, -1};
    placer->event_scopes = pmk_array(counters->arena, size_t, events.count);
    for (size_t i = 0; i < events.count; i++)
        if (events.items[i].cgroup &&
            !find_scope(placer, events.items[i].cgroup, &placer->event_scopes[i], error))
            return false;
    PMK_EACH (cgroup, counters->options.target.cgroups)
        if (!find_scope(placer, *cgroup, pmk_push(counters->arena, &placer->each), error))
            return false;
    return true;
}

static void add_in_scope(struct placer *placer, const struct pmk_group *group,
                         const struct pmk_member *member, size_t index, int cpu)
{
    struct scope *scope = &placer->scopes.items[index];
    if (scope->cpu != cpu) {
        scope->cpu = cpu;
        scope->site =
            add_site(placer->counters, (struct pmk_site){cpu, -1, nullptr, scope->cgroup});
    }
    add_counter(placer->counters, group, member, scope->site, scope->fd);
}

/* The first CPU of `cpus` that was asked for; -1 if there is none. */
static int first_asked(const struct placer *placer, pmk_cpus cpus)
{
    PMK_EACH (cpu, cpus)
        if (pmk_cpus_has(placer->asked, *cpu))
            return *cpu;
    return -1;
}

/* An uncore PMU's mask already names each package once, so this is for the other kinds. */
static bool repeats_its_package(const struct placer *placer, const struct pmk_member *member,
                                int cpu)
{
    if (!event_of(placer->counters, member)->per_package)
        return false;
    const struct pmk_domain *die =
        pmk_machine_domain_of(placer->counters->resolver->machine, PMK_LEVEL_DIE, 0, cpu);
    return die && first_asked(placer, die->cpus) != cpu;
}

static void place_uncore_group(struct placer *placer, const struct pmk_group *group, int cpu)
{
    if (!pmk_cpus_has(group->pmu->cpus, cpu))
        return;
    if (placer->counters->options.target.cpus.count && !pmk_cpus_has(placer->asked, cpu) &&
        first_asked(placer, pmk_pmu_reach(group->pmu, cpu)->cpus) < 0)
        return;
    PMK_EACH (member, group->members)
        add_in_scope(placer, group, member, 0, cpu);
}

static void place_group(struct placer *placer, const struct pmk_group *group, int cpu)
{
    if (group->pmu && group->pmu->cpus.count && !pmk_cpus_has(group->pmu->cpus, cpu))
        return;
    for (size_t i = 0; i < placer->each.count || i == 0; i++)
        PMK_EACH (member, group->members) {
            size_t scope =
                placer->each.count ? placer->each.items[i] : placer->event_scopes[member->event];
            if (!repeats_its_package(placer, member, cpu))
                add_in_scope(placer, group, member, scope, cpu);
        }
}

static bool choose_cpus(struct placer *placer, pmk_cpus online, struct pmk_error *error)
{
    const struct pmk_target *target = &placer->counters->options.target;
    PMK_EACH (cpu, target->cpus)
        if (!pmk_cpus_has(online, *cpu)) {
            struct pmk_text list = {placer->counters->arena};
            pmk_text_add_cpus(&list, online);
            bool present =
                pmk_cpus_has(pmk_machine_present(placer->counters->resolver->machine), *cpu);
            return pmk_fail(error, EINVAL, "CPU %d %s; the online CPUs are %s", *cpu,
                            present ? "is offline" : "does not exist", pmk_text_string(&list));
        }
    if (target->kind == PMK_TARGET_CPUS)
        placer->asked = target->cpus.count ? target->cpus : online;
    placer->counters->layout.cpus = placer->asked;
    return true;
}

bool pmk_place_on_cpus(struct pmk_counters *counters, struct pmk_error *error)
{
    const struct pmk_plan *plan = counters->layout.plan;
    bool needed = counters->options.target.kind == PMK_TARGET_CPUS;
    PMK_EACH (group, plan->groups)
        needed |= is_uncore(group);
    if (!needed)
        return true;

    struct placer placer = {counters};
    pmk_cpus online = pmk_machine_online(counters->resolver->machine);
    if (!choose_cpus(&placer, online, error) || !find_scopes(&placer, error))
        return false;
    PMK_EACH (cpu, online) {
        struct pmk_stop *stop = add_stop(counters, *cpu);
        bool asked = pmk_cpus_has(placer.asked, *cpu);
        PMK_EACH (group, plan->groups)
            if (is_uncore(group))
                place_uncore_group(&placer, group, *cpu);
            else if (asked)
                place_group(&placer, group, *cpu);
        counters->stops.count -= !stop->count;
    }
    return true;
}
