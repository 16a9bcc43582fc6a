#include "result/merge.h"

#include "base/strings.h"
#include "result/mapping.h"
#include "result/moments.h"
#include "result/row_key.h"

/* A value stands apart if it is this many robust standard deviations from the median, and this
 * share of it: among nearly equal counts, the least difference would otherwise do. */
constexpr double OUTLIER_DEVIATIONS = 3.5;
constexpr double OUTLIER_SHARE = 0.1;
constexpr double DEVIATION_PER_MEDIAN_DISTANCE = 1.4826;

/* What one part measured, and when. */
struct presence {
    const struct pmk_merge_part *part;
    uint64_t duration;
    pmk_cpus cpus; /* empty for tasks */
};

struct share {
    const struct presence *presence;
    double number;
};

typedef PMK_LIST(struct share) shares;

struct pooled_row {
    struct pmk_row row; /* an event's value and count are the totals so far */
    const struct pmk_query *query;
    const char *privilege, *formula;
    struct pmk_operand *operands; /* beside a metric's inputs */
    struct pmk_extent extent;
    shares shares;
    PMK_LIST(const struct presence *) sharers; /* those whose shared counters are in the totals */
    const struct presence *last;
    bool was_doubled, formulas_differ, privileges_differ;
    const char *reason; /* of a part that had no value */
};

/* The whole run, or one region. */
struct section {
    struct pmk_result totals;
    PMK_LIST(struct pooled_row) rows;
    shares durations;
};

struct pmk_merge {
    struct pmk_arena *arena;
    PMK_LIST(struct section) sections;
    struct pmk_map section_of, row_of;
    struct pmk_text key;
};

struct pmk_merge *pmk_merge_new(struct pmk_arena *arena)
{
    struct pmk_merge *merge = pmk_new(arena, struct pmk_merge);
    *merge = (struct pmk_merge){arena, .section_of = {arena}, .row_of = {arena}, .key = {arena}};
    return merge;
}

static bool ran_together(const struct presence *a, const struct presence *b)
{
    return a->part->started < b->part->started + b->duration &&
           b->part->started < a->part->started + a->duration &&
           pmk_equal(a->part->host, b->part->host);
}

static bool share_a_cpu(pmk_cpus a, pmk_cpus b)
{
    PMK_EACH (cpu, a)
        if (pmk_cpus_has(b, *cpu))
            return true;
    return false;
}

/* Whether another part that is in the totals watched the same hardware at the same time. */
static bool is_doubled(const struct pooled_row *pooled, const struct presence *presence,
                       const struct pmk_event *event)
{
    const struct pmk_pmu *pmu = pmk_event_pmu(event);
    bool is_uncore = pmu && (pmu->kind == PMK_PMU_UNCORE || event->per_package);
    if (is_uncore || (pmu && presence->cpus.count))
        PMK_EACH (other, pooled->sharers)
            if (ran_together(*other, presence) &&
                (is_uncore || share_a_cpu((*other)->cpus, presence->cpus)))
                return true;
    return false;
}

static void add_value(struct pmk_value *total, const struct pmk_value *value)
{
    total->number += value->number;
    total->margin = pmk_margin_of_sum(total->margin, value->margin);
    total->coverage = value->coverage < total->coverage ? value->coverage : total->coverage;
    if (value->quality > total->quality) {
        total->quality = value->quality;
        total->reason = value->quality == PMUKIT_SCALED ? nullptr : "one of its parts is so";
    }
}

static bool pool_event(struct pooled_row *pooled, const struct presence *presence,
                       const struct pmk_row *row)
{
    if (is_doubled(pooled, presence, row->event))
        return true;
    add_value(&pooled->row.value, &row->value);
    pooled->row.is_count &= row->is_count;
    pooled->row.count += row->count;
    pooled->row.running += row->running;
    return false;
}

static bool pool_metric(struct pmk_merge *merge, struct pooled_row *pooled,
                        const struct presence *presence, const struct pmk_result *result,
                        const struct pmk_row *row)
{
    PMK_SCRATCH(scratch, merge->arena);
    pmk_indices inputs = row->metric->inputs;
    pooled->formulas_differ |= !row->inputs || inputs.count != pooled->row.metric->inputs.count ||
                               !pmk_equal(pooled->formula, pmk_row_formula(scratch, row));
    bool was_doubled = false, is_new_host = true;
    for (size_t i = 0; !pooled->formulas_differ && i < inputs.count; i++) {
        if (is_doubled(pooled, presence, &result->query->events.items[inputs.items[i]])) {
            was_doubled = true;
            continue;
        }
        add_value(&pooled->operands[i].value, &row->inputs->operands[i].value);
        pooled->operands[i].seconds += row->inputs->operands[i].seconds;
        pooled->operands[i].sources = row->inputs->operands[i].sources;
    }
    PMK_EACH (other, pooled->sharers)
        is_new_host &= !pmk_equal((*other)->part->host, presence->part->host) ||
                       (presence->cpus.count && !share_a_cpu((*other)->cpus, presence->cpus));
    if (is_new_host && row->inputs) {
        pooled->extent.packages += row->inputs->extent.packages;
        pooled->extent.dies += row->inputs->extent.dies;
        pooled->extent.cores += row->inputs->extent.cores;
        pooled->extent.cpus += row->inputs->extent.cpus;
    }
    return was_doubled;
}

static void begin_row(struct pmk_merge *merge, struct pooled_row *pooled,
                      const struct pmk_result *result, const struct pmk_row *row)
{
    *pooled = (struct pooled_row){pmk_row_keep(merge->arena, row), result->query,
                                  pmk_row_privilege(result, row)};
    pooled->row.value = pmk_exact(0);
    pooled->row.count = pooled->row.running = 0;
    pooled->row.spread = 0;
    pooled->row.has_threshold = pooled->row.over_threshold = false;
    if (!row->metric)
        return;
    pooled->formula = pmk_row_formula(merge->arena, row);
    pooled->operands = pmk_array(merge->arena, struct pmk_operand, row->metric->inputs.count);
    for (size_t i = 0; i < row->metric->inputs.count; i++)
        pooled->operands[i].value = pmk_exact(0);
}

static bool add_row(struct pmk_merge *merge, struct section *section,
                    const struct presence *presence, const struct pmk_result *result,
                    const struct pmk_row *row)
{
    bool is_new, has_value = row->value.quality != PMUKIT_UNAVAILABLE;
    pmk_row_key(&merge->key, result, row);
    struct pmk_map_entry *entry =
        pmk_map_put(&merge->row_of, merge->key.bytes, merge->key.length, &is_new);
    if (is_new) {
        entry->index = section->rows.count;
        (void)pmk_push(merge->arena, &section->rows);
    }
    struct pooled_row *pooled = &section->rows.items[entry->index];
    if (pooled->last == presence) /* the same event was asked for twice */
        return false;
    bool leads = is_new || (has_value && !pooled->shares.count);
    if (leads)
        begin_row(merge, pooled, result, row);
    pooled->last = presence;
    pooled->row.shown |= row->shown;
    if (!has_value) {
        pooled->reason =
            pooled->reason ? pooled->reason : pmk_string(merge->arena, row->value.reason);
        return leads;
    }
    pooled->privileges_differ |= !pmk_equal(pooled->privilege, pmk_row_privilege(result, row));
    *pmk_push(merge->arena, &pooled->shares) = (struct share){presence, row->value.number};
    bool was_doubled = row->event ? pool_event(pooled, presence, row)
                                  : pool_metric(merge, pooled, presence, result, row);
    pooled->was_doubled |= was_doubled;
    if (!was_doubled)
        *pmk_push(merge->arena, &pooled->sharers) = presence;
    return leads;
}

static struct section *section_of(struct pmk_merge *merge, const struct pmk_result *result)
{
    bool is_new;
    const char *region = result->region ? result->region : "";
    struct pmk_map_entry *entry =
        pmk_map_put(&merge->section_of, region, strlen(region) + !!result->region, &is_new);
    if (is_new) {
        entry->index = merge->sections.count;
        pmk_push(merge->arena, &merge->sections)->totals = (struct pmk_result){
            result->query, .has_cpu_times = true, .runs = 1,
            .region = result->region ? pmk_string(merge->arena, region) : nullptr};
    }
    return &merge->sections.items[entry->index];
}

bool pmk_merge_add(struct pmk_merge *merge, const struct pmk_merge_part *part,
                   const struct pmk_result *result)
{
    struct section *section = section_of(merge, result);
    struct presence *presence = pmk_new(merge->arena, struct presence);
    *presence =
        (struct presence){part, result->duration, result->region ? (pmk_cpus){} : part->cpus};
    *pmk_push(merge->arena, &section->durations) =
        (struct share){presence, (double)result->duration};
    section->totals.calls += result->calls;
    section->totals.user_time += result->user_time;
    section->totals.system_time += result->system_time;
    section->totals.has_cpu_times &= result->has_cpu_times;
    bool needs_query = section->totals.query == result->query;
    PMK_EACH (row, result->rows)
        needs_query |= add_row(merge, section, presence, result, row);
    return needs_query;
}

static int compare_numbers(const void *left, const void *right)
{
    double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

static double median_of(double *numbers, size_t count)
{
    qsort(numbers, count, sizeof *numbers, compare_numbers);
    return (numbers[(count - 1) / 2] + numbers[count / 2]) / 2;
}

static void find_outlier(struct pmk_arena *arena, shares all, struct pmk_spread *spread)
{
    PMK_SCRATCH(scratch, arena);
    double *numbers = pmk_array(scratch, double, all.count);
    for (size_t i = 0; i < all.count; i++)
        numbers[i] = all.items[i].number;
    spread->median = median_of(numbers, all.count);
    for (size_t i = 0; i < all.count; i++)
        numbers[i] = fabs(numbers[i] - spread->median);
    double usual = DEVIATION_PER_MEDIAN_DISTANCE * median_of(numbers, all.count);
    double farthest = numbers[all.count - 1];
    if (all.count < 3 || farthest <= OUTLIER_DEVIATIONS * usual ||
        farthest <= OUTLIER_SHARE * fabs(spread->median))
        return;
    bool is_high = spread->most - spread->median >= spread->median - spread->least;
    spread->outlier = is_high ? spread->highest : spread->lowest;
    spread->outlier_value = is_high ? spread->most : spread->least;
}

static struct pmk_spread spread_of(struct pmk_arena *arena, shares all)
{
    struct pmk_spread spread = {all.count, NAN, NAN, NAN, NAN};
    struct pmk_moments moments = {};
    PMK_EACH (share, all) {
        pmk_moments_add(&moments, share->number);
        if (!spread.lowest || share->number < spread.least)
            spread.least = share->number, spread.lowest = share->presence->part;
        if (!spread.highest || share->number > spread.most)
            spread.most = share->number, spread.highest = share->presence->part;
    }
    if (all.count) {
        spread.mean = moments.mean;
        spread.deviation = sqrt(pmk_moments_variance(&moments));
        find_outlier(arena, all, &spread);
    }
    return spread;
}

static int compare_starts(const void *left, const void *right)
{
    const struct pmk_merge_part *a = ((const struct share *)left)->presence->part;
    const struct pmk_merge_part *b = ((const struct share *)right)->presence->part;
    int order = strcmp(a->host, b->host);
    return order ? order : (a->started > b->started) - (a->started < b->started);
}

/* For how long the busiest host had anything being measured. Hosts' clocks are never compared. */
static uint64_t time_covered(shares durations)
{
    pmk_sort(durations, compare_starts);
    uint64_t longest = 0, covered = 0, reached = 0;
    PMK_EACH (share, durations) {
        const struct pmk_merge_part *part = share->presence->part;
        if (share != durations.items && !pmk_equal(share[-1].presence->part->host, part->host))
            covered = reached = 0;
        uint64_t end = part->started + share->presence->duration;
        if (end > reached) {
            covered += end - (part->started > reached ? part->started : reached);
            reached = end;
        }
        longest = covered > longest ? covered : longest;
    }
    return longest;
}

/* Of a region's work, which adds up, or of a figure for each unit of it, which does not. */
static struct pmk_value total_of_figure(const struct pooled_row *pooled,
                                        const struct pmk_spread *spread)
{
    return pooled->row.is_count ? pmk_exact(spread->mean * (double)spread->parts)
                                : pmk_unavailable("it does not add up, so see its mean");
}

/* The formula, on the parts' inputs added up: rates add, and ratios are weighted as they should be.
 */
static struct pmk_value total_of_metric(struct pmk_arena *arena, const struct pooled_row *pooled,
                                        uint64_t duration, const struct pmk_spread *spread)
{
    const struct pmk_metric *metric = pooled->row.metric;
    if (!metric->program)
        return total_of_figure(pooled, spread);
    if (pooled->formulas_differ)
        return pmk_unavailable("its formula is not the same on all of these machines");
    PMK_SCRATCH(scratch, arena);
    pmk_events events = pooled->query->events;
    struct pmk_operand *operands = pmk_array(scratch, struct pmk_operand, events.count);
    for (size_t i = 0; i < metric->inputs.count; i++) {
        struct pmk_operand *operand = &operands[metric->inputs.items[i]];
        *operand = pooled->operands[i];
        if (events.items[metric->inputs.items[i]].clock == PMK_DURATION_TIME)
            operand->value.number = operand->seconds = (double)duration / 1e9;
    }
    struct pmk_value value = pmk_program_run(metric->program, operands, &pooled->extent);
    if (value.quality != PMUKIT_UNAVAILABLE && value.coverage < 1)
        value.margin = pmk_margin_of_metric(nullptr, metric, operands, &pooled->extent);
    value = pmk_value_times(value, metric->scale);
    value.reason = value.reason ? pmk_string(arena, value.reason) : nullptr;
    /* A share of one machine's peak does not add up over several. */
    if (*metric->unit == '%' && value.number > spread->most + (0.05 * fabs(spread->most)))
        return pmk_unavailable("its parts are shares that do not add up, so see their mean");
    pmk_check_range(&value, (struct pmk_range){metric->least, metric->most});
    return value;
}

static struct pmk_row total_of(struct pmk_arena *arena, const struct section *section,
                               const struct pooled_row *pooled, const struct pmk_spread *spread)
{
    struct pmk_row row = pooled->row;
    uint64_t duration = section->totals.duration;
    if (!spread->parts || pooled->privileges_differ) {
        row.value = pmk_unavailable(spread->parts ? PMK_PRIVILEGES_DIFFER : pooled->reason);
        row.is_count = false;
        return row;
    }
    if (row.metric) {
        row.value = total_of_metric(arena, pooled, duration, spread);
        row.is_count = false;
    } else if (row.event->clock == PMK_DURATION_TIME) {
        row.value.number = (double)(row.count = duration) * row.event->scale;
    }
    if (pooled->was_doubled)
        row.caveat = pmk_join_caveats(arena, row.caveat,
                                      "recordings that were made together on one host saw the same "
                                      "hardware, which is in the total only once");
    if (spread->parts < section->durations.count)
        row.caveat = pmk_join_caveats(arena, row.caveat,
                                      pmk_format(arena, "only %zu of the %zu recordings have it",
                                                 spread->parts, section->durations.count));
    return row;
}

pmk_merged_list pmk_merge_finish(struct pmk_merge *merge)
{
    struct pmk_arena *arena = merge->arena;
    pmk_merged_list all = {};
    PMK_EACH (section, merge->sections) {
        struct pmk_merged *merged = pmk_push(arena, &all);
        merged->duration = spread_of(arena, section->durations);
        section->totals.end = section->totals.duration = time_covered(section->durations);
        merged->totals = section->totals;
        merged->spreads = pmk_array(arena, struct pmk_spread, section->rows.count);
        PMK_EACH (pooled, section->rows) {
            struct pmk_spread *spread = &merged->spreads[merged->totals.rows.count];
            *spread = spread_of(arena, pooled->shares);
            *pmk_push(arena, &merged->totals.rows) = total_of(arena, section, pooled, spread);
        }
    }
    return all;
}
