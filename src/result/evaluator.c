/* Puts the rows in order, and fills them in for each sample. */
#include "result/mapping.h"

struct pmk_evaluator {
    const struct pmk_layout *layout;
    struct pmk_aggregation aggregation;
    struct pmk_estimator *estimator;
    struct pmk_arena *arena; /* of the mapping and the rows; cleared when the layout grows */
    struct pmk_mapping mapping;
    size_t sites; /* that it was made for */
    size_t shapes;
    struct pmk_result result;
};

struct pmk_evaluator *pmk_evaluator_new(struct pmk_arena *arena, const struct pmk_layout *layout,
                                        const struct pmk_aggregation *aggregation)
{
    struct pmk_evaluator *evaluator = pmk_new(arena, struct pmk_evaluator);
    *evaluator = (struct pmk_evaluator){layout, *aggregation, pmk_estimator_new(arena, layout),
                                        pmk_arena_new(arena)};
    return evaluator;
}

struct pmk_recipe *pmk_mapping_add(struct pmk_mapping *mapping, const struct pmk_recipe *recipe)
{
    struct pmk_recipe *copy = pmk_copy(mapping->arena, recipe, sizeof *recipe);
    copy->row.scope = &recipe->place->scope;
    copy->position = mapping->recipes.count;
    *pmk_push(mapping->arena, &mapping->recipes) = copy;
    return copy;
}

void pmk_mapping_add_everywhere(struct pmk_mapping *mapping, const struct pmk_recipe *recipe,
                                const char *cgroup)
{
    struct pmk_places *places = &mapping->sums.places;
    if (!cgroup && !mapping->measured.count)
        mapping->measured = pmk_places_measured(places, nullptr);
    pmk_place_list list = cgroup ? pmk_places_measured(places, cgroup) : mapping->measured;
    struct pmk_recipe copy = *recipe;
    PMK_EACH (place, list) {
        copy.place = *place;
        copy.row.cpus = (unsigned)(*place)->scope.cpus.count;
        (void)pmk_mapping_add(mapping, &copy);
    }
}

struct ordering {
    bool cgroups_first, places_first;
};

static int compare_recipes(const void *left, const void *right, void *context)
{
    const struct ordering *ordering = context;
    size_t keys[2][6];
    for (int side = 0; side < 2; side++) {
        const struct pmk_recipe *recipe = *(struct pmk_recipe *const *)(side ? right : left);
        size_t *key = keys[side];
        key[0] = ordering->cgroups_first ? recipe->place->cgroup_order - 1 : 0;
        key[1] = ordering->places_first ? recipe->place->order : 0;
        key[2] = recipe->after;
        /* Each PMU's rows are together, but a metric is right under its input's row. */
        key[3] = recipe->rank;
        key[4] = recipe->place->order;
        key[5] = recipe->position;
    }
    for (size_t i = 0; i < PMK_COUNT(keys[0]); i++)
        if (keys[0][i] != keys[1][i])
            return keys[0][i] < keys[1][i] ? -1 : 1;
    return 0;
}

/* perf's order. Under --for-each-cgroup the sites name the cgroups, and under -G the events do. */
static void sort_recipes(struct pmk_mapping *mapping)
{
    const struct pmk_places *places = &mapping->sums.places;
    struct ordering ordering = {places->has_cgroups,
                                pmk_level_groups_cpus(places->aggregation.level)};
    PMK_EACH (event, mapping->query->events)
        ordering.cgroups_first &= !event->cgroup;
    if (mapping->recipes.count)
        qsort_r((void *)mapping->recipes.items, mapping->recipes.count,
                sizeof *mapping->recipes.items, compare_recipes, &ordering);
}

static void make_rows(struct pmk_evaluator *evaluator, pmk_tallies tallies)
{
    struct pmk_arena *arena = evaluator->arena;
    struct pmk_mapping *mapping = &evaluator->mapping;
    const struct pmk_query *query = evaluator->layout->plan->query;
    pmk_arena_clear(arena);
    *mapping = (struct pmk_mapping){
        arena, query, .operands = pmk_array(arena, struct pmk_operand, query->events.count)};
    pmk_sums_init(&mapping->sums, arena, evaluator->layout, &evaluator->aggregation, tallies);
    pmk_map_events(mapping);
    pmk_map_ratios(mapping);
    pmk_map_metrics(mapping);
    sort_recipes(mapping);

    size_t count = mapping->recipes.count;
    struct pmk_row *rows = pmk_array(arena, struct pmk_row, count);
    for (size_t i = 0; i < count; i++) {
        mapping->recipes.items[i]->position = i;
        rows[i] = mapping->recipes.items[i]->row;
    }
    evaluator->result = (struct pmk_result){.query = query, .rows = {rows, count, count}};
    evaluator->shapes++;
    evaluator->sites = evaluator->layout->sites.count;
}

static void fill_rows(struct pmk_evaluator *evaluator, const struct pmk_sample *sample)
{
    struct pmk_mapping *mapping = &evaluator->mapping;
    struct pmk_row *rows = evaluator->result.rows.items;
    for (size_t i = 0; i < mapping->recipes.count; i++) {
        const struct pmk_recipe *recipe = mapping->recipes.items[i];
        if (recipe->row.value.quality == PMUKIT_UNAVAILABLE)
            continue;
        if (recipe->row.metric)
            pmk_fill_metric(mapping, evaluator->estimator, recipe, sample, &rows[i]);
        else
            pmk_fill_event(recipe, sample, &rows[i]);
        if (recipe->rule)
            pmk_fill_ratio(recipe, sample, &rows[i]);
    }
    for (size_t i = 0; mapping->query->metrics.count && i < mapping->recipes.count; i++) {
        const struct pmk_recipe *recipe = mapping->recipes.items[i];
        if (!recipe->bound)
            continue;
        pmk_check_part(&rows[i].value, &rows[recipe->bound->position].value, recipe->range);
        if (rows[i].value.quality == PMUKIT_IMPOSSIBLE)
            rows[i].has_threshold = rows[i].over_threshold = false;
    }
}

struct pmk_result *pmk_evaluate(struct pmk_evaluator *evaluator, const struct pmk_sample *sample)
{
    pmk_tallies tallies = pmk_estimator_run(evaluator->estimator, sample);
    struct pmk_mapping *mapping = &evaluator->mapping;
    if (!mapping->query || tallies.count != mapping->sums.tallies.count ||
        evaluator->sites != evaluator->layout->sites.count)
        make_rows(evaluator, tallies);
    pmk_sums_update(&mapping->sums, tallies);
    fill_rows(evaluator, sample);
    evaluator->result = (struct pmk_result){
        .query = mapping->query,
        .end = sample->end,
        .duration = sample->duration,
        .user_time = sample->user_time,
        .system_time = sample->system_time,
        .has_cpu_times = sample->has_cpu_times,
        .runs = 1,
        .rows = evaluator->result.rows,
        .shape = evaluator->shapes,
    };
    return &evaluator->result;
}
