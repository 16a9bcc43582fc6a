#include "result/repeats.h"

#include "base/map.h"
#include "base/strings.h"
#include "result/mapping.h"
#include "result/moments.h"

/* One value over the runs that had it. */
struct series {
    struct pmk_moments numbers;
    double least_coverage, squared_margins;
    enum pmukit_quality quality;
    const char *reason; /* of the worst run with a number, or else of one without */
};

struct history {
    struct pmk_row row;
    struct series value, ratio, stalls;
    double running;
    size_t judged, over_threshold;
};

struct pmk_repeats {
    struct pmk_arena *arena;
    struct pmk_map positions, scopes;
    struct pmk_text key;
    PMK_LIST(struct history) histories;
    PMK_LIST(uint64_t) durations;
    struct pmk_moments duration, user_time, system_time;
    struct pmk_result mean;
};

struct pmk_repeats *pmk_repeats_new(struct pmk_arena *arena)
{
    struct pmk_repeats *repeats = pmk_new(arena, struct pmk_repeats);
    *repeats = (struct pmk_repeats){arena, {arena}, {arena}, {arena}};
    return repeats;
}

static const char *keep(struct pmk_repeats *repeats, const char *text)
{
    return text ? pmk_string(repeats->arena, text) : nullptr;
}

static void add_value(struct pmk_repeats *repeats, struct series *series, struct pmk_value value)
{
    if (value.quality == PMUKIT_UNAVAILABLE) {
        if (!series->numbers.count && !series->reason)
            series->reason = keep(repeats, value.reason);
        return;
    }
    bool is_first = series->numbers.count == 0;
    if (is_first || value.coverage < series->least_coverage)
        series->least_coverage = value.coverage;
    if (is_first || value.quality > series->quality) {
        series->quality = value.quality;
        series->reason = keep(repeats, value.reason);
    }
    series->squared_margins += value.margin * value.margin;
    pmk_moments_add(&series->numbers, value.number);
}

static struct pmk_value mean_of(const struct series *series)
{
    if (!series->numbers.count)
        return pmk_unavailable(series->reason);
    return (struct pmk_value){series->numbers.mean, series->least_coverage,
                              sqrt(series->squared_margins) / (double)series->numbers.count,
                              series->quality, series->reason};
}

static double spread_of(const struct pmk_moments *moments)
{
    return moments->mean != 0 ? pmk_moments_error(moments) / fabs(moments->mean) : 0;
}

static void add_to_key(struct pmk_text *key, const char *part)
{
    pmk_text_add_bytes(key, part ? part : "", part ? strlen(part) + 1 : 1);
}

static const struct pmk_scope *keep_scope(struct pmk_repeats *repeats,
                                          const struct pmk_scope *scope, size_t key_length)
{
    struct pmk_map_entry *entry =
        pmk_map_put(&repeats->scopes, repeats->key.bytes, key_length, nullptr);
    if (!entry->pointer) {
        struct pmk_scope copy = {scope->level, keep(repeats, scope->label),
                                 .cgroup = keep(repeats, scope->cgroup)};
        PMK_EACH (cpu, scope->cpus)
            *pmk_push(repeats->arena, &copy.cpus) = *cpu;
        entry->pointer = pmk_copy(repeats->arena, &copy, sizeof copy);
    }
    return entry->pointer;
}

static struct history *history_of(struct pmk_repeats *repeats, const struct pmk_row *row)
{
    struct pmk_text *key = &repeats->key;
    key->length = 0;
    add_to_key(key, row->scope->label);
    add_to_key(key, row->scope->cgroup);
    size_t scope_length = key->length;
    add_to_key(key, row->pmu);
    const void *definition[] = {row->event, row->metric};
    pmk_text_add_bytes(key, (const void *)definition, sizeof definition);
    bool is_new;
    struct pmk_map_entry *entry =
        pmk_map_put(&repeats->positions, key->bytes, key->length, &is_new);
    if (is_new) {
        entry->index = repeats->histories.count;
        struct pmk_row *kept = &pmk_push(repeats->arena, &repeats->histories)->row;
        *kept = *row;
        kept->inputs = row->inputs ? pmk_inputs_new(repeats->arena, row->metric) : nullptr;
        kept->name = keep(repeats, row->name);
        kept->pmu = keep(repeats, row->pmu);
        kept->caveat = keep(repeats, row->caveat);
        kept->scope = keep_scope(repeats, row->scope, scope_length);
    }
    return &repeats->histories.items[entry->index];
}

/* Moves the mean of the inputs towards those of the latest of so many runs. */
static void add_inputs(struct pmk_inputs *mean, const struct pmk_row *row, size_t runs)
{
    mean->extent = row->inputs->extent;
    for (size_t i = 0; i < row->metric->inputs.count; i++) {
        struct pmk_operand *kept = &mean->operands[i], latest = row->inputs->operands[i];
        latest.value.number =
            kept->value.number + ((latest.value.number - kept->value.number) / (double)runs);
        latest.seconds = kept->seconds + ((latest.seconds - kept->seconds) / (double)runs);
        if (kept->value.quality > latest.value.quality)
            latest.value.quality = kept->value.quality;
        latest.value.reason = latest.value.quality > PMUKIT_SCALED ? "an input is so" : nullptr;
        *kept = latest;
    }
}

void pmk_repeats_add(struct pmk_repeats *repeats, const struct pmk_result *run)
{
    if (!repeats->durations.count)
        repeats->mean = (struct pmk_result){
            .query = run->query, .has_cpu_times = true, .region = keep(repeats, run->region)};
    repeats->mean.has_cpu_times &= run->has_cpu_times;
    repeats->mean.calls = run->calls;
    *pmk_push(repeats->arena, &repeats->durations) = run->duration;
    pmk_moments_add(&repeats->duration, (double)run->duration);
    pmk_moments_add(&repeats->user_time, (double)run->user_time);
    pmk_moments_add(&repeats->system_time, (double)run->system_time);
    PMK_EACH (row, run->rows) {
        struct history *history = history_of(repeats, row);
        add_value(repeats, &history->value, row->value);
        if (history->row.inputs && row->inputs && row->value.quality != PMUKIT_UNAVAILABLE)
            add_inputs(history->row.inputs, row, history->value.numbers.count);
        if (row->ratio_unit)
            add_value(repeats, &history->ratio, row->ratio);
        if (row->has_stalls)
            add_value(repeats, &history->stalls, row->stalls_per_instruction);
        history->running += (double)row->running;
        history->judged += row->has_threshold;
        history->over_threshold += row->over_threshold;
    }
}

static struct pmk_row mean_row(struct pmk_repeats *repeats, const struct history *history)
{
    struct pmk_row row = history->row;
    size_t runs = repeats->durations.count, had = history->value.numbers.count;
    row.value = mean_of(&history->value);
    row.ratio = mean_of(&history->ratio);
    row.stalls_per_instruction = mean_of(&history->stalls);
    row.spread = spread_of(&history->value.numbers);
    row.is_count &= runs == 1;
    row.running = pmk_nearest_count(history->running / (double)(had ? had : runs));
    row.has_threshold = history->judged && row.value.quality < PMUKIT_IMPOSSIBLE;
    row.over_threshold = row.has_threshold && 2 * history->over_threshold > history->judged;
    if (had && had < runs)
        row.caveat = pmk_join_caveats(
            repeats->arena, row.caveat,
            pmk_format(repeats->arena, "had a value in only %zu of the %zu runs", had, runs));
    return row;
}

struct pmk_result *pmk_repeats_mean(struct pmk_repeats *repeats)
{
    if (!repeats->durations.count)
        return nullptr;
    struct pmk_result *mean = &repeats->mean;
    mean->runs = repeats->durations.count;
    mean->run_durations = repeats->durations.items;
    mean->end = mean->duration = pmk_nearest_count(repeats->duration.mean);
    mean->user_time = pmk_nearest_count(repeats->user_time.mean);
    mean->system_time = pmk_nearest_count(repeats->system_time.mean);
    mean->duration_spread = spread_of(&repeats->duration);
    mean->rows.count = 0;
    PMK_EACH (history, repeats->histories)
        *pmk_push(repeats->arena, &mean->rows) = mean_row(repeats, history);
    return mean;
}
