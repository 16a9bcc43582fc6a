#include "result/places.h"

#include "base/strings.h"

const char *pmk_level_name(enum pmk_level level)
{
    static const char names[][8] = {"machine", "socket", "die", "node",  "cache",
                                    "cluster", "core",   "cpu", "thread"};
    return names[level];
}

/* From 1, in order of appearance; 0 for none. */
static size_t number_of(struct pmk_map *map, const void *key, size_t length)
{
    bool is_new;
    struct pmk_map_entry *entry = pmk_map_put(map, key, length, &is_new);
    if (is_new)
        entry->index = map->count;
    return entry->index;
}

static size_t cgroup_number(struct pmk_places *places, const char *cgroup)
{
    return cgroup ? number_of(&places->cgroups, cgroup, strlen(cgroup)) : 0;
}

void pmk_places_init(struct pmk_places *places, struct pmk_arena *arena,
                     const struct pmk_layout *layout, const struct pmk_aggregation *aggregation)
{
    *places = (struct pmk_places){
        .arena = arena,
        .layout = layout,
        .machine = layout->plan->query->resolver.machine,
        .aggregation = *aggregation,
        .by_key = {arena},
        .cgroups = {arena},
        .nestings = {arena},
        .threads = {arena},
    };
    PMK_EACH (site, layout->sites) {
        places->has_cgroups |= cgroup_number(places, site->cgroup) != 0;
        if (aggregation->level == PMK_LEVEL_THREAD)
            (void)number_of(&places->threads, &site->thread, sizeof site->thread);
    }
}

/* A place that is new has only its cgroup set. */
static struct pmk_row_place *find(struct pmk_places *places, const struct pmk_domain *domain,
                                  size_t thread, const char *cgroup, bool *is_new)
{
    uintptr_t key[] = {(uintptr_t)domain, thread, cgroup_number(places, cgroup)};
    struct pmk_map_entry *entry = pmk_map_put(&places->by_key, key, sizeof key, is_new);
    if (*is_new)
        entry->pointer = pmk_copy(
            places->arena,
            &(struct pmk_row_place){{.cgroup = cgroup}, .domain = domain, .cgroup_order = key[2]},
            sizeof(struct pmk_row_place));
    return entry->pointer;
}

const struct pmk_row_place *pmk_place_whole(struct pmk_places *places, const char *cgroup)
{
    if (!cgroup && places->whole)
        return places->whole;
    bool is_new;
    struct pmk_row_place *place = find(places, nullptr, 0, cgroup, &is_new);
    place->scope = (struct pmk_scope){PMK_LEVEL_MACHINE, "all", places->layout->cpus, cgroup};
    if (!cgroup)
        places->whole = place;
    return place;
}

static const struct pmk_row_place *place_of_thread(struct pmk_places *places,
                                                   const struct pmk_site *site)
{
    bool is_new;
    size_t number = number_of(&places->threads, &site->thread, sizeof site->thread);
    struct pmk_row_place *place = find(places, nullptr, number, site->cgroup, &is_new);
    if (is_new) {
        place->order = number;
        place->scope.level = PMK_LEVEL_THREAD;
        place->scope.transient = site->transient;
        place->scope.label = pmk_format(places->arena, "%s-%d",
                                        site->thread_name ? site->thread_name : "", site->thread);
    }
    return place;
}

static size_t order_of(struct pmk_places *places, int cpu)
{
    enum pmk_level level = places->aggregation.level;
    if (!pmk_level_groups_cpus(level))
        return (size_t)cpu;
    int cache = places->aggregation.cache;
    const struct pmk_domain *domain = pmk_machine_domain_of(places->machine, level, cache, cpu);
    return domain ? (size_t)(domain - pmk_machine_domains(places->machine, level, cache).items) : 0;
}

static const struct pmk_row_place *
place_of_domain(struct pmk_places *places, const struct pmk_domain *domain, const char *cgroup)
{
    if (!domain || domain->level == PMK_LEVEL_MACHINE)
        return pmk_place_whole(places, cgroup);
    bool is_new;
    struct pmk_row_place *place = find(places, domain, 0, cgroup, &is_new);
    if (is_new) {
        place->scope.level = domain->level;
        place->scope.label = domain->label;
        PMK_EACH (cpu, domain->cpus)
            if (pmk_cpus_has(places->layout->cpus, *cpu))
                *pmk_push(places->arena, &place->scope.cpus) = *cpu;
        pmk_cpus cpus = place->scope.cpus.count ? place->scope.cpus : domain->cpus;
        place->order = order_of(places, cpus.items[0]);
    }
    return place;
}

/* Remembered, as every event of a PMU asks the same. */
static bool lies_within(struct pmk_places *places, const struct pmk_domain *inner,
                        const pmk_cpus *outer)
{
    if (inner->cpus.count > outer->count)
        return false;
    bool is_new;
    const void *key[] = {inner, outer};
    struct pmk_map_entry *entry =
        pmk_map_put(&places->nestings, (const void *)key, sizeof key, &is_new);
    if (is_new)
        PMK_EACH (cpu, inner->cpus)
            entry->index += !pmk_cpus_has(*outer, *cpu);
    return entry->index == 0;
}

bool pmk_places_cover(struct pmk_places *places, const struct pmk_domain *reach)
{
    return lies_within(places, reach, &places->layout->cpus);
}

const struct pmk_row_place *pmk_place_of(struct pmk_places *places, const struct pmk_site *site,
                                         const struct pmk_domain *reach, enum pmk_level level)
{
    if (level == PMK_LEVEL_THREAD && site->thread >= 0)
        return place_of_thread(places, site);
    if (level == PMK_LEVEL_MACHINE || site->cpu < 0)
        return pmk_place_whole(places, site->cgroup);
    if (level == PMK_LEVEL_THREAD)
        return place_of_domain(places, reach, site->cgroup);
    const struct pmk_domain *domain =
        pmk_machine_domain_of(places->machine, level, places->aggregation.cache, site->cpu);
    if (reach && !(domain && lies_within(places, reach, &domain->cpus)))
        domain = reach;
    return place_of_domain(places, domain, site->cgroup);
}

pmk_place_list pmk_places_measured(struct pmk_places *places, const char *cgroup)
{
    const struct pmk_layout *layout = places->layout;
    PMK_SCRATCH(scratch, places->arena);
    struct pmk_map listed = {scratch};
    pmk_place_list list = {};
    PMK_EACH (site, layout->sites) {
        bool only_for_uncore = !layout->cpus.count && site->thread < 0;
        if (only_for_uncore || (cgroup && !pmk_equal(cgroup, site->cgroup)))
            continue;
        bool is_new;
        const struct pmk_row_place *place =
            pmk_place_of(places, site, nullptr, places->aggregation.level);
        (void)pmk_map_put(&listed, (const void *)&place, sizeof place, &is_new);
        if (is_new)
            *pmk_push(places->arena, &list) = place;
    }
    if (!list.count)
        *pmk_push(places->arena, &list) = pmk_place_whole(places, cgroup);
    return list;
}
