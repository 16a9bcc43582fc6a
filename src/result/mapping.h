/* What an evaluator works out once for a layout: its rows, and what each is made from. */
#pragma once

#include "result/sums.h"

struct pmk_range {
    double least, most;
};

struct pmk_ratio_rule;

/* How one row gets its value. */
struct pmk_recipe {
    struct pmk_row row; /* as it starts; a row that has a reason from the start keeps it */
    const struct pmk_row_place *place;
    size_t after;    /* the event that it is, or follows */
    size_t rank;     /* of its PMU, where an event has a row for each */
    size_t position; /* in the result */

    const struct pmk_sum *sum; /* of an event */
    struct pmk_range range;
    const struct pmk_ratio_rule *rule;
    const struct pmk_sum *divisor, *stalls[2];

    const struct pmk_sum **inputs; /* of a metric, then of its threshold; null where none is */
    struct pmk_extent extent;
    const struct pmk_recipe *bound; /* the metric that this one is a part of */
};

struct pmk_mapping {
    struct pmk_arena *arena;
    const struct pmk_query *query;
    struct pmk_sums sums;
    PMK_LIST(struct pmk_recipe *) recipes;
    struct pmk_operand *operands; /* by event */
    pmk_place_list measured;      /* with any cgroup; made on first use */
};

[[gnu::returns_nonnull]] struct pmk_recipe *pmk_mapping_add(struct pmk_mapping *mapping,
                                                            const struct pmk_recipe *recipe);

/* Adds a copy of the recipe at each place that was measured. */
void pmk_mapping_add_everywhere(struct pmk_mapping *mapping, const struct pmk_recipe *recipe,
                                const char *cgroup);

/* Either may be null. */
const char *pmk_join_caveats(struct pmk_arena *arena, const char *first, const char *second);

/* What to say of a sum that sees more than was asked for; otherwise null. */
const char *pmk_reach_caveat(const struct pmk_mapping *mapping, const struct pmk_sum *sum);

/* Makes the value impossible if it is further outside the range than can be explained. */
void pmk_check_range(struct pmk_value *value, struct pmk_range range);

void pmk_map_events(struct pmk_mapping *mapping);
void pmk_map_ratios(struct pmk_mapping *mapping);
void pmk_map_metrics(struct pmk_mapping *mapping);

/* In nanoseconds. */
struct pmk_value pmk_clock_value(enum pmk_clock clock, const struct pmk_sample *sample);

void pmk_fill_event(const struct pmk_recipe *recipe, const struct pmk_sample *sample,
                    struct pmk_row *row);
void pmk_fill_ratio(const struct pmk_recipe *recipe, const struct pmk_sample *sample,
                    struct pmk_row *row);
void pmk_fill_metric(struct pmk_mapping *mapping, const struct pmk_estimator *estimator,
                     const struct pmk_recipe *recipe, const struct pmk_sample *sample,
                     struct pmk_row *row);

/* Makes a part impossible if it is clearly more than its whole. */
void pmk_check_part(struct pmk_value *part, const struct pmk_value *whole, struct pmk_range range);

[[gnu::returns_nonnull]] static inline struct pmk_inputs *
pmk_inputs_new(struct pmk_arena *arena, const struct pmk_metric *metric)
{
    return pmk_alloc(
        arena, 1, sizeof(struct pmk_inputs) + (metric->inputs.count * sizeof(struct pmk_operand)));
}

static inline struct pmk_value pmk_value_times(struct pmk_value value, double factor)
{
    value.number *= factor;
    value.margin *= fabs(factor);
    return value;
}

static inline const struct pmk_pmu *pmk_event_pmu(const struct pmk_event *event)
{
    return event->encodings.count ? event->encodings.items[0].pmu : nullptr;
}

/* The bits of what an event leaves out, to tell whether two count the same code. */
static inline unsigned pmk_event_exclusions(const struct pmk_event *event)
{
    const struct pmk_modifiers *is = &event->modifiers;
    return is->exclude_user | is->exclude_kernel << 1 | is->exclude_hv << 2 |
           is->exclude_idle << 3 | is->exclude_host << 4;
}

/* Whether the event is of one kind of core among several. */
bool pmk_event_is_hybrid(const struct pmk_event *event);
