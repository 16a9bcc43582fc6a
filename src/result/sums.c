#include "result/sums.h"

static const struct pmk_site *site_of(const struct pmk_sums *sums, const struct pmk_tally *tally)
{
    return &sums->places.layout->sites.items[tally->site];
}

static const struct pmk_event *event_of(const struct pmk_sums *sums, size_t event)
{
    return &sums->places.layout->plan->query->events.items[event];
}

static bool is_uncore(const struct pmk_encoding *encoding)
{
    return encoding->pmu && encoding->pmu->kind == PMK_PMU_UNCORE;
}

/* Null if the counter sees only its own site. */
static const struct pmk_domain *reach_of(const struct pmk_sums *sums, const struct pmk_tally *tally)
{
    int cpu = site_of(sums, tally)->cpu;
    if (cpu >= 0 && is_uncore(tally->encoding))
        return pmk_pmu_reach(tally->encoding->pmu, cpu);
    if (cpu >= 0 && event_of(sums, tally->event)->per_package)
        return pmk_machine_domain_of(sums->places.machine, PMK_LEVEL_SOCKET, 0, cpu);
    return nullptr;
}

void pmk_sums_init(struct pmk_sums *sums, struct pmk_arena *arena, const struct pmk_layout *layout,
                   const struct pmk_aggregation *aggregation, pmk_tallies tallies)
{
    *sums = (struct pmk_sums){
        .tallies = tallies, .cuts = {arena}, .by_place = {arena}, .extents = {arena}};
    pmk_places_init(&sums->places, arena, layout, aggregation);
    int last_cpu = 0;
    PMK_EACH (site, layout->sites)
        last_cpu = site->cpu > last_cpu ? site->cpu : last_cpu;
    sums->cpu_marks = pmk_array(arena, const struct pmk_sum *, (size_t)last_cpu + 1);
    sums->of_event = pmk_array(arena, pmk_indices, layout->plan->query->events.count);
    if (aggregation->merge_hybrid)
        sums->merged = pmk_array(arena, pmk_indices, layout->plan->query->events.count);
    PMK_EACH (tally, tallies)
        sums->of_event[tally->event].capacity++;
    struct pmk_map packages = {arena};
    PMK_EACH (tally, tallies) {
        bool is_first = true;
        if (event_of(sums, tally->event)->per_package && !is_uncore(tally->encoding)) {
            const struct pmk_domain *package = reach_of(sums, tally);
            const void *key[] = {tally->encoding, package, site_of(sums, tally)->cgroup};
            if (package)
                (void)pmk_map_put(&packages, (const void *)key, sizeof key, &is_first);
        }
        pmk_indices *list = &sums->of_event[tally->event];
        if (!list->items)
            list->items = pmk_array(arena, size_t, list->capacity);
        if (is_first)
            list->items[list->count++] = (size_t)(tally - tallies.items);
    }
}

void pmk_sums_merge(struct pmk_sums *sums, size_t into, size_t from)
{
    PMK_EACH (tally, sums->of_event[from])
        *pmk_push(sums->places.arena, &sums->merged[into]) = *tally;
}

/* Fills in what does not change from sample to sample. */
static void describe(struct pmk_sums *sums, struct pmk_sum *sum)
{
    struct pmk_map pmus = {sums->places.arena};
    sum->refused = true;
    PMK_EACH (index, sum->tallies) {
        const struct pmk_tally *tally = &sums->tallies.items[*index];
        sum->user_only |= tally->user_only;
        sum->refused &= tally->refused;
        if (tally->encoding != sum->encoding)
            (void)pmk_map_put(&pmus, (const void *)&tally->encoding, sizeof tally->encoding,
                              nullptr);
        int cpu = site_of(sums, tally)->cpu;
        if (cpu < 0 || sums->cpu_marks[cpu] == sum)
            continue;
        sums->cpu_marks[cpu] = sum;
        sum->cpus++;
        const struct pmk_domain *reach = reach_of(sums, tally);
        sum->cpus_seen += reach ? reach->cpus.count : 1;
        if (reach && !sum->overreaches) {
            sum->reach = reach;
            sum->overreaches = sums->places.has_cgroups || !pmk_places_cover(&sums->places, reach);
        }
    }
    sum->operand.sources = (double)pmus.count + 1;
}

struct key {
    uintptr_t event, level, kind, flags, place, encoding;
};

static struct key key_of(struct pmk_cut cut, const struct pmk_row_place *place,
                         const struct pmk_encoding *encoding)
{
    return (struct key){cut.event,           cut.level,
                        (uintptr_t)cut.kind, cut.by_pmu + 2U * cut.merged,
                        (uintptr_t)place,    cut.by_pmu ? (uintptr_t)encoding : 0};
}

static struct pmk_sum *sum_for(struct pmk_sums *sums, struct pmk_cut cut,
                               const struct pmk_row_place *place,
                               const struct pmk_encoding *encoding, pmk_sum_list *list)
{
    struct pmk_arena *arena = sums->places.arena;
    struct key key = key_of(cut, place, encoding);
    struct pmk_map_entry *entry = pmk_map_put(&sums->by_place, &key, sizeof key, nullptr);
    if (!entry->pointer) {
        struct pmk_sum *sum = entry->pointer = pmk_new(arena, struct pmk_sum);
        *sum = (struct pmk_sum){place, encoding};
        *pmk_push(arena, list) = sum;
        *pmk_push(arena, &sums->all) = sum;
    }
    return entry->pointer;
}

static pmk_sum_list divide(struct pmk_sums *sums, struct pmk_cut cut)
{
    pmk_sum_list list = {};
    struct pmk_sum *sum = nullptr;
    enum pmk_level level = cut.level;
    if (level == PMK_LEVEL_CPU && event_of(sums, cut.event)->per_core)
        level = PMK_LEVEL_CORE;
    pmk_indices tallies = cut.merged ? sums->merged[cut.event] : sums->of_event[cut.event];
    PMK_EACH (index, tallies) {
        const struct pmk_tally *tally = &sums->tallies.items[*index];
        const struct pmk_site *site = site_of(sums, tally);
        if (cut.kind && site->cpu >= 0 && !pmk_cpus_has(cut.kind->cpus, site->cpu))
            continue;
        const struct pmk_domain *reach =
            level == PMK_LEVEL_MACHINE ? nullptr : reach_of(sums, tally);
        const struct pmk_row_place *place = pmk_place_of(&sums->places, site, reach, level);
        if (!sum || sum->place != place || (cut.by_pmu && sum->encoding != tally->encoding))
            sum = sum_for(sums, cut, place, tally->encoding, &list);
        *pmk_push(sums->places.arena, &sum->tallies) = *index;
    }
    PMK_EACH (made, list)
        describe(sums, *made);
    return list;
}

/* Drops what makes no difference for this event, so that equal cuts share their sums. */
static struct pmk_cut simplest(const struct pmk_sums *sums, struct pmk_cut cut)
{
    const struct pmk_event *event = event_of(sums, cut.event);
    const struct pmk_pmu *pmu = event->encodings.count ? event->encodings.items[0].pmu : nullptr;
    cut.by_pmu &= event->encodings.count > 1;
    if (!pmu || pmu->kind != PMK_PMU_SOFTWARE)
        cut.kind = nullptr;
    return cut;
}

pmk_sum_list pmk_sums_of(struct pmk_sums *sums, struct pmk_cut cut)
{
    cut = simplest(sums, cut);
    struct key key = key_of(cut, nullptr, nullptr);
    struct pmk_map_entry *entry = pmk_map_put(&sums->cuts, &key, sizeof key, nullptr);
    if (!entry->pointer) {
        pmk_sum_list list = divide(sums, cut);
        entry->pointer = pmk_copy(sums->places.arena, &list, sizeof list);
    }
    return *(pmk_sum_list *)entry->pointer;
}

const struct pmk_sum *pmk_sum_at(struct pmk_sums *sums, struct pmk_cut cut,
                                 const struct pmk_row_place *place)
{
    pmk_sum_list list = pmk_sums_of(sums, cut);
    if (list.count <= 1)
        return list.count && list.items[0]->place == place ? list.items[0] : nullptr;
    struct key key = key_of(simplest(sums, cut), place, nullptr);
    struct pmk_map_entry *entry = pmk_map_find(&sums->by_place, &key, sizeof key);
    return entry ? entry->pointer : nullptr;
}

static double count_domains(struct pmk_sums *sums, pmk_cpus cpus, enum pmk_level level)
{
    struct pmk_machine *machine = sums->places.machine;
    if (cpus.count == pmk_machine_online(machine).count)
        return (double)pmk_machine_domains(machine, level, 0).count;
    if (cpus.count == 1)
        return 1;
    PMK_SCRATCH(scratch, sums->places.arena);
    struct pmk_map domains = {scratch};
    PMK_EACH (cpu, cpus) {
        const struct pmk_domain *domain = pmk_machine_domain_of(machine, level, 0, *cpu);
        (void)pmk_map_put(&domains, (const void *)&domain, sizeof domain, nullptr);
    }
    return (double)domains.count;
}

/* Each once, in no order. */
static pmk_cpus cpus_seen_by(struct pmk_sums *sums, const struct pmk_sum *sum,
                             struct pmk_arena *arena)
{
    pmk_cpus cpus = {};
    struct pmk_map met = {arena};
    PMK_EACH (index, sum->tallies) {
        const struct pmk_tally *tally = &sums->tallies.items[*index];
        const struct pmk_domain *reach = reach_of(sums, tally);
        int own = site_of(sums, tally)->cpu;
        pmk_cpus seen = reach ? reach->cpus : (pmk_cpus){&own, 1};
        PMK_EACH (cpu, seen) {
            bool is_new;
            (void)pmk_map_put(&met, cpu, sizeof *cpu, &is_new);
            if (!is_new)
                break;
            *pmk_push(arena, &cpus) = *cpu;
        }
    }
    return cpus;
}

struct pmk_extent pmk_sum_extent(struct pmk_sums *sums, const struct pmk_sum *sum)
{
    struct pmk_map_entry *entry =
        pmk_map_put(&sums->extents, (const void *)&sum, sizeof sum, nullptr);
    if (!entry->pointer) {
        PMK_SCRATCH(scratch, sums->places.arena);
        pmk_cpus cpus = sum && sum->cpus_seen ? cpus_seen_by(sums, sum, scratch)
                                              : pmk_machine_online(sums->places.machine);
        struct pmk_extent extent = {count_domains(sums, cpus, PMK_LEVEL_SOCKET),
                                    count_domains(sums, cpus, PMK_LEVEL_DIE),
                                    count_domains(sums, cpus, PMK_LEVEL_CORE), (double)cpus.count};
        entry->pointer = pmk_copy(sums->places.arena, &extent, sizeof extent);
    }
    return *(struct pmk_extent *)entry->pointer;
}

static void add_up(struct pmk_sum *sum, const struct pmk_tally *tallies, bool no_scale)
{
    struct pmk_value total = pmk_exact(0);
    uint64_t count = 0, enabled = 0, running = 0;
    double uncovered = 0;
    struct pmk_errors errors = {};
    PMK_EACH (index, sum->tallies) {
        const struct pmk_tally *tally = &tallies[*index];
        count += tally->count;
        enabled += tally->enabled;
        running += tally->running;
        total.number += tally->value.number;
        if (tally->value.quality == PMUKIT_EXACT)
            continue;
        uncovered += (1 - tally->value.coverage) * (double)tally->enabled;
        pmk_errors_add(&errors, tally);
        if (tally->value.quality > total.quality) {
            total.quality = tally->value.quality;
            total.reason = tally->value.reason;
        }
    }
    if (total.quality == PMUKIT_UNAVAILABLE) {
        total = pmk_unavailable(total.reason);
    } else if (total.quality != PMUKIT_EXACT) {
        total.margin = pmk_errors_margin(errors);
        total.coverage = enabled ? 1 - uncovered / (double)enabled : 0;
        if (no_scale)
            total =
                (struct pmk_value){(double)count, total.coverage, NAN, total.quality, total.reason};
    }
    sum->operand.value = total;
    sum->operand.seconds = (double)enabled / 1e9;
    sum->count = count;
    sum->enabled = enabled;
    sum->running = running;
}

void pmk_sums_update(struct pmk_sums *sums, pmk_tallies tallies)
{
    PMK_EACH (sum, sums->all)
        add_up(*sum, tallies.items, sums->places.aggregation.no_scale);
}
