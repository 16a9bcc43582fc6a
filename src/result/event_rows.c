/* The rows of events. */
#include "base/strings.h"
#include "result/mapping.h"

bool pmk_event_is_hybrid(const struct pmk_event *event)
{
    const struct pmk_pmu *pmu = pmk_event_pmu(event);
    return pmu && pmu->kind == PMK_PMU_CORE && pmk_machine_core_pmus(pmu->machine).count > 1;
}

/* The letters after "cycles:" or "cpu_core/cycles/"; "" if there are none. */
static const char *modifiers_of(const struct pmk_event *event)
{
    const char *slash = strrchr(event->name, '/');
    const char *colon = strrchr(event->name, ':');
    if (slash && (!colon || colon < slash))
        return slash + 1;
    if (!colon || pmk_equal(event->name, event->base))
        return "";
    return colon[1 + strspn(colon + 1, "ukhIGHpPSDWeX")] == '\0' ? colon + 1 : "";
}

static const char *user_space_name(struct pmk_arena *arena, const struct pmk_event *event,
                                   const char *name)
{
    bool takes_letter = pmk_ends_with(name, "/") || *modifiers_of(event);
    return pmk_format(arena, "%s%s", name, takes_letter ? "u" : ":u");
}

/* What stands for one event, or under --hybrid-merge for the same event on every kind of core. */
struct line {
    const char *name, *unavailable;
    bool is_merged, is_taken;
};

static const char *merged_name(struct pmk_arena *arena, const struct pmk_event *event)
{
    const char *modifiers = modifiers_of(event);
    if (!strchr(event->name, '/'))
        return event->name;
    return pmk_format(arena, "%s%s%s", event->base, *modifiers ? ":" : "", modifiers);
}

/* A kind of core that lacks the event has no encoding, but is named all the same. */
static bool names_a_kind_of_core(const struct pmk_mapping *mapping, const struct pmk_event *event)
{
    if (!event->unavailable)
        return pmk_event_is_hybrid(event);
    pmk_pmus kinds = pmk_machine_core_pmus(mapping->sums.places.machine);
    PMK_EACH (kind, kinds)
        if (kinds.count > 1 && pmk_starts_with(event->name, (*kind)->name))
            return true;
    return false;
}

static void merge_kinds_of_core(struct pmk_mapping *mapping, struct line *lines)
{
    struct pmk_arena *arena = mapping->arena;
    struct pmk_map firsts = {arena}, occurrences = {arena};
    pmk_events events = mapping->query->events;
    for (size_t i = 0; i < events.count; i++) {
        const struct pmk_event *event = &events.items[i];
        if (!event->shown || !names_a_kind_of_core(mapping, event))
            continue;
        /* An event that is named twice makes two merged rows. */
        const char *cgroup = event->cgroup ? event->cgroup : "";
        const char *own = pmk_format(arena, "%s %s", event->name, cgroup);
        size_t occurrence = pmk_map_put(&occurrences, own, strlen(own), nullptr)->index++;
        const char *name = merged_name(arena, event);
        const char *key = pmk_format(arena, "%zu %s %s", occurrence, name, cgroup);
        bool is_new;
        struct pmk_map_entry *first = pmk_map_put(&firsts, key, strlen(key), &is_new);
        if (is_new) {
            first->index = i;
            continue;
        }
        struct line *line = &lines[first->index];
        if (!line->is_merged)
            pmk_sums_merge(&mapping->sums, first->index, first->index);
        pmk_sums_merge(&mapping->sums, first->index, i);
        *line =
            (struct line){name, line->unavailable ? line->unavailable : event->unavailable, true};
        lines[i].is_taken = true;
    }
}

static double bound_of(const struct pmk_event *event, const char *key, double otherwise)
{
    const char *text = event->def ? pmk_attribute(event->def->extra, key) : nullptr;
    return text ? pmk_read_double(text, &text) : otherwise;
}

/* --percore-show-thread: the core's sum, under the name of each of its CPUs. */
static void add_for_each_cpu(struct pmk_mapping *mapping, struct pmk_recipe recipe)
{
    const struct pmk_scope *core = &recipe.place->scope;
    recipe.row.caveat =
        pmk_join_caveats(mapping->arena, recipe.row.caveat, "counts the whole core");
    PMK_EACH (cpu, core->cpus) {
        struct pmk_site site = {.cpu = *cpu, .thread = -1, .cgroup = core->cgroup};
        recipe.place = pmk_place_of(&mapping->sums.places, &site, nullptr, PMK_LEVEL_CPU);
        (void)pmk_mapping_add(mapping, &recipe);
    }
}

static void add_sum(struct pmk_mapping *mapping, struct pmk_recipe recipe, struct pmk_cut cut)
{
    const struct pmk_sum *sum = recipe.sum;
    const struct pmk_event *event = recipe.row.event;
    struct pmk_arena *arena = mapping->arena;
    recipe.place = sum->place;
    recipe.row.cpus = sum->cpus;
    recipe.row.not_supported = sum->refused;
    if (sum->user_only)
        recipe.row.name = user_space_name(arena, event, recipe.row.name);
    if (cut.by_pmu && event->encodings.count > 1) {
        recipe.row.pmu = sum->encoding->pmu->name;
        recipe.rank = (size_t)(sum->encoding - event->encodings.items);
    }
    if (sum->encoding->traits)
        recipe.row.caveat = pmk_join_caveats(arena, event->caveat, sum->encoding->traits->caveat);
    recipe.row.caveat = pmk_join_caveats(arena, recipe.row.caveat, pmk_reach_caveat(mapping, sum));
    if (event->per_core && cut.level == PMK_LEVEL_CPU &&
        mapping->sums.places.aggregation.per_core_rows_for_each_cpu &&
        sum->place->scope.level == PMK_LEVEL_CORE)
        add_for_each_cpu(mapping, recipe);
    else
        (void)pmk_mapping_add(mapping, &recipe);
}

static void add_event(struct pmk_mapping *mapping, size_t index, const struct line *line)
{
    const struct pmk_event *event = &mapping->query->events.items[index];
    const struct pmk_aggregation *aggregation = &mapping->sums.places.aggregation;
    struct pmk_recipe recipe = {
        .row = {line->name, event->unit, .event = event, .shown = event->shown,
                .caveat = event->caveat},
        .after = index,
        .range = {bound_of(event, "Least", -INFINITY), bound_of(event, "Most", INFINITY)},
    };
    if (event->clock) {
        recipe.place = pmk_place_whole(&mapping->sums.places, nullptr);
        (void)pmk_mapping_add(mapping, &recipe);
        return;
    }
    if (!line->is_merged && pmk_event_is_hybrid(event))
        recipe.row.pmu = pmk_event_pmu(event)->name;
    struct pmk_cut cut = {index, aggregation->level, .by_pmu = aggregation->split_pmus,
                          .merged = line->is_merged};
    pmk_sum_list sums = line->unavailable ? (pmk_sum_list){} : pmk_sums_of(&mapping->sums, cut);
    PMK_EACH (sum, sums) {
        recipe.sum = *sum;
        add_sum(mapping, recipe, cut);
    }
    if (!sums.count) {
        recipe.row.not_supported = line->unavailable;
        recipe.row.value = pmk_unavailable(
            line->unavailable ? line->unavailable
                              : "its PMU is on none of the CPUs that were measured");
        pmk_mapping_add_everywhere(mapping, &recipe, event->cgroup);
    }
}

void pmk_map_events(struct pmk_mapping *mapping)
{
    pmk_events events = mapping->query->events;
    struct line *lines = pmk_array(mapping->arena, struct line, events.count);
    for (size_t i = 0; i < events.count; i++)
        lines[i] = (struct line){events.items[i].name, events.items[i].unavailable};
    if (mapping->sums.places.aggregation.merge_hybrid)
        merge_kinds_of_core(mapping, lines);
    for (size_t i = 0; i < events.count; i++)
        if (!lines[i].is_taken)
            add_event(mapping, i, &lines[i]);
}

static uint64_t clock_reading(enum pmk_clock clock, const struct pmk_sample *sample)
{
    return clock == PMK_DURATION_TIME ? sample->duration
           : clock == PMK_USER_TIME   ? sample->user_time
                                      : sample->system_time;
}

struct pmk_value pmk_clock_value(enum pmk_clock clock, const struct pmk_sample *sample)
{
    if (clock != PMK_DURATION_TIME && !sample->has_cpu_times)
        return pmk_unavailable("user and system time are not known for what was measured");
    return pmk_exact((double)clock_reading(clock, sample));
}

void pmk_fill_event(const struct pmk_recipe *recipe, const struct pmk_sample *sample,
                    struct pmk_row *row)
{
    const struct pmk_event *event = row->event;
    if (event->clock) {
        row->value = pmk_clock_value(event->clock, sample);
        row->running = row->count = clock_reading(event->clock, sample);
    } else {
        row->value = recipe->sum->operand.value;
        row->count = recipe->sum->count;
        row->running = recipe->sum->running;
        bool runs_throughout = recipe->sum->cpus_seen && !row->scope->cgroup;
        row->watched = runs_throughout ? recipe->sum->enabled / recipe->sum->tallies.count : 0;
    }
    row->value = pmk_value_times(row->value, event->scale);
    pmk_check_range(&row->value, recipe->range);
    row->is_count = event->scale == 1 && row->value.quality == PMUKIT_EXACT;
}
