/* The rows of metrics: each is worked out over the widest scope among its inputs. */
#include "base/strings.h"
#include "result/mapping.h"

struct binding {
    struct pmk_mapping *mapping;
    const struct pmk_metric *metric;
    struct pmk_cut cut; /* of its inputs, but for the event */
};

static const struct pmk_event *event_of(const struct binding *binding, size_t event)
{
    return &binding->mapping->query->events.items[event];
}

static pmk_sum_list sums_of(struct binding *binding, size_t event)
{
    binding->cut.event = event;
    return pmk_sums_of(&binding->mapping->sums, binding->cut);
}

static const struct pmk_sum *sum_at(struct binding *binding, size_t event,
                                    const struct pmk_row_place *place)
{
    binding->cut.event = event;
    return pmk_sum_at(&binding->mapping->sums, binding->cut, place);
}

static size_t width_of(const struct pmk_row_place *place)
{
    if (place->domain)
        return place->domain->cpus.count;
    return place->scope.level == PMK_LEVEL_THREAD ? 0 : SIZE_MAX;
}

/* The widest of the inputs' places that is not of the cut's level; null if they all are. */
static const struct pmk_row_place *widest_misfit(struct binding *binding)
{
    const struct pmk_row_place *widest = nullptr;
    PMK_EACH (input, binding->metric->inputs) {
        pmk_sum_list sums = sums_of(binding, *input);
        PMK_EACH (sum, sums) {
            const struct pmk_row_place *place = (*sum)->place;
            if (place->scope.level != binding->cut.level &&
                (!widest || width_of(place) > width_of(widest)))
                widest = place;
        }
    }
    return widest;
}

/* The places of the input that has the fewest; only there can all of them be. */
static pmk_sum_list rarest_input(struct binding *binding)
{
    pmk_sum_list rarest = {};
    PMK_EACH (input, binding->metric->inputs) {
        pmk_sum_list sums = sums_of(binding, *input);
        if (sums.count && (!rarest.count || sums.count < rarest.count))
            rarest = sums;
    }
    return rarest;
}

/* The first input that is counted elsewhere but not here; null if there is none. */
static const struct pmk_event *input_missing_at(struct binding *binding,
                                                const struct pmk_row_place *place)
{
    PMK_EACH (input, binding->metric->inputs)
        if (!sum_at(binding, *input, place) && sums_of(binding, *input).count)
            return event_of(binding, *input);
    return nullptr;
}

static bool inputs_meet(struct binding *binding)
{
    pmk_sum_list sums = rarest_input(binding);
    PMK_EACH (sum, sums)
        if (!input_missing_at(binding, (*sum)->place))
            return true;
    return false;
}

static void choose_level(struct binding *binding)
{
    if (binding->cut.level == PMK_LEVEL_MACHINE)
        return;
    const struct pmk_row_place *widest = widest_misfit(binding);
    if (widest) {
        /* A task's counters belong to no part of the machine. */
        bool by_thread = binding->cut.level == PMK_LEVEL_THREAD;
        binding->cut.level = widest->scope.level;
        /* Nodes, dies and clusters need not lie within each other, but all lie within sockets. */
        if (!by_thread && widest_misfit(binding))
            binding->cut.level = PMK_LEVEL_SOCKET;
    }
    if (widest_misfit(binding) || !inputs_meet(binding))
        binding->cut.level = PMK_LEVEL_MACHINE;
}

/* What a row's inputs see, taken together. */
struct view {
    const struct pmk_sum *own,
        *shared; /* one that sees only its CPUs or tasks; one that sees more */
    bool has_core_input, user_only, uneven;
};

static struct view view_of(const struct pmk_recipe *recipe)
{
    struct view view = {};
    const struct pmk_sum *first = nullptr;
    for (size_t i = 0; i < recipe->row.metric->inputs.count; i++) {
        const struct pmk_sum *sum = recipe->inputs[i];
        if (!sum)
            continue;
        first = first ? first : sum;
        view.uneven |= sum->cpus_seen != first->cpus_seen;
        view.user_only |= sum->user_only;
        if (sum->reach && !(view.shared && view.shared->overreaches))
            view.shared = sum;
        if (!sum->reach && !(view.own && view.own->cpus >= sum->cpus))
            view.own = sum;
        view.has_core_input |= !sum->reach && sum->encoding->pmu->kind == PMK_PMU_CORE;
    }
    return view;
}

static void judge_inputs(struct binding *binding, struct pmk_recipe *recipe)
{
    struct pmk_mapping *mapping = binding->mapping;
    struct pmk_row *row = &recipe->row;
    struct view view = view_of(recipe);
    const char *caveat = view.shared ? pmk_reach_caveat(mapping, view.shared) : nullptr;
    if (view.own && view.shared && view.shared->overreaches &&
        (view.has_core_input || !view.own->cpus || mapping->sums.places.has_cgroups)) {
        row->value = pmk_unavailable(pmk_format(
            mapping->arena, "one input %s, and another does not; measure with -a", caveat));
        return;
    }
    if (!caveat && view.uneven)
        caveat = "its inputs cover different parts of the machine";
    row->caveat = pmk_join_caveats(mapping->arena, row->caveat, caveat);
    if (view.user_only)
        row->caveat = pmk_join_caveats(mapping->arena, row->caveat, "counts user space only");
    const struct pmk_sum *leading = view.own ? view.own : view.shared;
    row->cpus = leading ? leading->cpus : 0;
    if (binding->metric->uses_extent)
        recipe->extent = pmk_sum_extent(&mapping->sums, leading);
}

static void add_at(struct binding *binding, struct pmk_recipe recipe,
                   const struct pmk_row_place *place)
{
    const struct pmk_metric *metric = binding->metric;
    struct pmk_arena *arena = binding->mapping->arena;
    recipe.place = place;
    recipe.inputs = pmk_array(arena, const struct pmk_sum *,
                              metric->inputs.count + metric->threshold_inputs.count);
    const struct pmk_sum **next = recipe.inputs;
    bool has_gap = false;
    PMK_EACH (input, metric->inputs)
        has_gap |= !(*next++ = sum_at(binding, *input, place));
    PMK_EACH (input, metric->threshold_inputs)
        *next++ = sum_at(binding, *input, place);
    const struct pmk_event *missing = has_gap ? input_missing_at(binding, place) : nullptr;
    if (missing)
        recipe.row.value = pmk_unavailable(
            pmk_format(arena, "%s is not counted where its other inputs are", missing->name));
    else
        judge_inputs(binding, &recipe);
    if (binding->mapping->sums.places.aggregation.keeps_inputs) {
        recipe.row.inputs = pmk_inputs_new(arena, metric);
        recipe.row.inputs->extent = recipe.extent;
    }
    (void)pmk_mapping_add(binding->mapping, &recipe);
}

static void add_metric(struct pmk_mapping *mapping, const struct pmk_metric *metric, size_t after)
{
    const struct pmk_places *places = &mapping->sums.places;
    struct pmk_recipe recipe = {
        .row = {metric->name, metric->unit, .pmu = metric->core_pmu, .metric = metric,
                .shown = metric->shown, .caveat = metric->caveat},
        .after = after,
        .range = {metric->least, metric->most},
    };
    if (!metric->program) {
        recipe.row.value = pmk_unavailable(metric->unavailable);
        recipe.row.not_supported = true;
        pmk_mapping_add_everywhere(mapping, &recipe, nullptr);
        return;
    }
    struct binding binding = {mapping, metric, {.level = places->aggregation.level}};
    if (metric->core_pmu)
        binding.cut.kind = pmk_machine_pmu(places->machine, metric->core_pmu);
    choose_level(&binding);
    pmk_sum_list sums = rarest_input(&binding);
    PMK_EACH (sum, sums)
        add_at(&binding, recipe, (*sum)->place);
    if (!sums.count)
        add_at(&binding, recipe, pmk_place_whole(&mapping->sums.places, nullptr));
}

static void find_bounds(struct pmk_mapping *mapping, size_t first)
{
    pmk_metrics metrics = mapping->query->metrics;
    bool *is_bound = pmk_array(mapping->arena, bool, metrics.count + 1);
    PMK_EACH (metric, metrics)
        is_bound[metric->within] = true;
    struct pmk_map bounds = {mapping->arena};
    for (int pass = 0; pass < 2; pass++) {
        for (size_t i = first; i < mapping->recipes.count; i++) {
            struct pmk_recipe *recipe = mapping->recipes.items[i];
            size_t own = (size_t)(recipe->row.metric - metrics.items) + 1;
            uintptr_t key[] = {pass ? recipe->row.metric->within : own, (uintptr_t)recipe->place};
            if (pass == 0 && is_bound[own])
                pmk_map_put(&bounds, key, sizeof key, nullptr)->pointer = recipe;
            if (pass == 1 && key[0])
                recipe->bound = pmk_map_put(&bounds, key, sizeof key, nullptr)->pointer;
        }
    }
}

typedef PMK_LIST(const struct pmk_metric *) metric_list;

/* That of the query, but those under one heading for one kind of core are together. */
static metric_list in_order(const struct pmk_mapping *mapping)
{
    pmk_metrics metrics = mapping->query->metrics;
    bool *is_listed = pmk_array(mapping->arena, bool, metrics.count);
    metric_list list = {};
    for (size_t first = 0; first < metrics.count; first++) {
        const struct pmk_metric *leader = &metrics.items[first];
        for (size_t i = first; i < (leader->heading ? metrics.count : first + 1); i++)
            if (!is_listed[i] && pmk_equal(metrics.items[i].heading, leader->heading) &&
                pmk_equal(metrics.items[i].core_pmu, leader->core_pmu)) {
                is_listed[i] = true;
                *pmk_push(mapping->arena, &list) = &metrics.items[i];
            }
    }
    return list;
}

void pmk_map_metrics(struct pmk_mapping *mapping)
{
    pmk_events events = mapping->query->events;
    /* As in perf, a metric follows the first input that it brought. Here it also follows the events
     * that were asked for, and the metrics keep their order. */
    size_t after = 0, brought = 0, first = mapping->recipes.count;
    for (size_t i = 0; i < events.count; i++)
        after = events.items[i].shown ? i : after;
    metric_list metrics = in_order(mapping);
    PMK_EACH (each, metrics) {
        const struct pmk_metric *metric = *each;
        size_t first_new = SIZE_MAX, known = brought;
        PMK_EACH (input, metric->inputs) {
            if (*input >= known && *input < first_new && !events.items[*input].clock)
                first_new = *input;
            brought = *input >= brought ? *input + 1 : brought;
        }
        after = first_new != SIZE_MAX && first_new > after ? first_new : after;
        add_metric(mapping, metric, after);
    }
    find_bounds(mapping, first);
}

static void load_operands(struct pmk_mapping *mapping, pmk_indices events,
                          const struct pmk_sum *const *sums, const struct pmk_sample *sample)
{
    for (size_t i = 0; i < events.count; i++) {
        const struct pmk_event *event = &mapping->query->events.items[events.items[i]];
        struct pmk_operand *operand = &mapping->operands[events.items[i]];
        if (sums[i])
            *operand = sums[i]->operand;
        else if (event->clock)
            *operand =
                (struct pmk_operand){pmk_value_times(pmk_clock_value(event->clock, sample), 1e-9),
                                     1, (double)sample->duration / 1e9};
        else
            *operand = (struct pmk_operand){pmk_unavailable(
                event->unavailable ? event->unavailable : "an input was not counted here")};
    }
}

void pmk_fill_metric(struct pmk_mapping *mapping, const struct pmk_estimator *estimator,
                     const struct pmk_recipe *recipe, const struct pmk_sample *sample,
                     struct pmk_row *row)
{
    const struct pmk_metric *metric = row->metric;
    load_operands(mapping, metric->inputs, recipe->inputs, sample);
    for (size_t i = 0; row->inputs && i < metric->inputs.count; i++)
        row->inputs->operands[i] = mapping->operands[metric->inputs.items[i]];
    struct pmk_value value = pmk_program_run(metric->program, mapping->operands, &recipe->extent);
    if (value.quality != PMUKIT_UNAVAILABLE && value.coverage < 1)
        value.margin = pmk_margin_of_metric(estimator, metric, mapping->operands, &recipe->extent);
    row->value = pmk_value_times(value, metric->scale);
    pmk_check_range(&row->value, recipe->range);
    row->running = metric->inputs.count && recipe->inputs[0] ? recipe->inputs[0]->running : 0;
    row->has_threshold = row->over_threshold = false;
    if (metric->threshold && row->value.quality < PMUKIT_IMPOSSIBLE) {
        load_operands(mapping, metric->threshold_inputs, recipe->inputs + metric->inputs.count,
                      sample);
        value = pmk_program_run(metric->threshold, mapping->operands, &recipe->extent);
        row->has_threshold = value.quality < PMUKIT_IMPOSSIBLE;
        row->over_threshold = row->has_threshold && value.number != 0;
    }
}
