/* A region's rows. */
#include "accelerator/state.h"
#include "base/strings.h"
#include "result/estimate.h"
#include "result/mapping.h"

/* A value that the late carry could have moved by more than this share is not called exact. */
static constexpr double NEGLIGIBLE = 1e-3;

static void judge_margin(struct pmk_row *row)
{
    struct pmk_value *value = &row->value;
    if (value->quality == PMUKIT_EXACT && value->margin > NEGLIGIBLE * fabs(value->number))
        value->quality = PMUKIT_SCALED;
    else if (value->quality == PMUKIT_EXACT)
        value->margin = 0;
}

static enum pmk_level reach_of(const struct pmk_launches *launches, size_t event)
{
    enum pmk_block block = launches->asked[event].device.block;
    if (block == PMK_BLOCK_MEMORY)
        return PMK_LEVEL_MACHINE;
    return block == PMK_BLOCK_CACHE ? PMK_LEVEL_SHIRE : PMK_LEVEL_NEIGHBOURHOOD;
}

static enum pmk_level metric_reach(const struct pmk_launches *launches,
                                   const struct pmk_metric *metric)
{
    enum pmk_level widest = PMK_LEVEL_NEIGHBOURHOOD;
    PMK_EACH (input, metric->inputs)
        widest = reach_of(launches, *input) < widest ? reach_of(launches, *input) : widest;
    return widest;
}

static void add_event(struct pmk_launches *launches, size_t index, const struct pmk_part *part)
{
    const struct pmk_event *event = &launches->query->events.items[index];
    pmk_launch_set among = launches->asked[index].launches;
    struct pmk_row row = {event->name,
                          event->unit,
                          &part->scope,
                          .event = event,
                          .value = pmk_value_times(pmk_launches_value(launches, index, part, among),
                                                   event->clock ? 1e9 : event->scale),
                          .not_supported = !among,
                          .shown = event->shown,
                          .caveat =
                              pmk_launches_caveat(launches, event->caveat, index, part, among)};
    judge_margin(&row);
    if (row.value.quality == PMUKIT_EXACT && row.value.number < 0x1p63 &&
        (event->clock || event->scale == 1)) {
        row.is_count = true;
        row.count = pmk_nearest_count(row.value.number);
    }
    *pmk_push(launches->arena, &launches->result.rows) = row;
}

/* #num_cores is the Minions that fed the counters. */
static struct pmk_extent extent_of(const struct pmk_launches *launches, const struct pmk_part *part,
                                   pmk_launch_set among)
{
    double minions = 0;
    for (size_t launch = 0; launch < launches->buffers.count; launch++) {
        for (size_t i = part->first; (among >> launch & 1) && i < part->first + part->count; i++) {
            const struct pmk_gains *gains = &launches->gains[launch].neighbourhoods[i];
            minions += gains->entered && !launches->left_out[i] ? gains->minions : 0;
        }
    }
    minions /= among ? __builtin_popcountg(among) : 1;
    return (struct pmk_extent){1, 1, minions, 2 * minions};
}

/* The launches that counted every input, or else those that counted any but a clock. */
static pmk_launch_set launches_for(const struct pmk_launches *launches,
                                   const struct pmk_metric *metric, bool *together)
{
    pmk_launch_set all = ~(pmk_launch_set)0, any = 0;
    PMK_EACH (input, metric->inputs) {
        pmk_launch_set with = launches->asked[*input].launches;
        all &= with;
        any |= launches->asked[*input].device.elapsed ? 0 : with;
    }
    *together = all != 0;
    return *together ? all : any;
}

static void add_metric(struct pmk_launches *launches, const struct pmk_metric *metric,
                       const struct pmk_part *part)
{
    struct pmk_row row = {metric->name,
                          metric->unit,
                          &part->scope,
                          .metric = metric,
                          .value = pmk_unavailable(metric->unavailable),
                          .shown = metric->shown,
                          .caveat = metric->caveat};
    bool together = true;
    if (metric->program) {
        pmk_launch_set among = launches_for(launches, metric, &together);
        PMK_EACH (input, metric->inputs) {
            pmk_launch_set with = launches->asked[*input].launches;
            with = with & among ? with & among : with;
            launches->operands[*input] =
                (struct pmk_operand){pmk_launches_value(launches, *input, part, with), 1};
            row.caveat = pmk_launches_caveat(launches, row.caveat, *input, part, with);
        }
        struct pmk_extent extent = extent_of(launches, part, among);
        row.value = pmk_program_run(metric->program, launches->operands, &extent);
        if (row.value.quality != PMUKIT_UNAVAILABLE)
            row.value.margin = pmk_margin_of_metric(nullptr, metric, launches->operands, &extent);
        row.value = pmk_value_times(row.value, metric->scale);
        double slack = isnan(row.value.margin) ? 0 : row.value.margin;
        pmk_check_range(&row.value,
                        (struct pmk_range){metric->least - slack, metric->most + slack});
        judge_margin(&row);
    }
    if (!together && row.value.quality != PMUKIT_UNAVAILABLE)
        row.caveat = pmk_join_caveats(launches->arena, row.caveat,
                                      "its events come from different launches");
    *pmk_push(launches->arena, &launches->result.rows) = row;
}

/* A count that is wider than the level asked for comes once, with its true scope. */
static void add_parts(struct pmk_launches *launches, pmk_parts parts, enum pmk_level asked)
{
    const struct pmk_query *query = launches->query;
    PMK_EACH (part, parts) {
        enum pmk_level own = part->scope.level;
        for (size_t i = 0; i < query->events.count; i++)
            if (own == asked ? reach_of(launches, i) >= own : reach_of(launches, i) == own)
                add_event(launches, i, part);
        PMK_EACH (metric, query->metrics)
            if (own == asked ? metric_reach(launches, metric) >= own
                             : metric_reach(launches, metric) == own)
                add_metric(launches, metric, part);
    }
}

static uint64_t most_calls(const struct pmk_launches *launches)
{
    uint64_t most = 0;
    PMK_EACH (part, launches->neighbourhoods) {
        uint64_t calls = launches->gains[0].neighbourhoods[part->first].calls;
        most = calls > most ? calls : most;
    }
    return most;
}

struct pmk_result *pmk_launches_evaluate(struct pmk_launches *launches, size_t region,
                                         enum pmk_level level)
{
    pmk_launches_turn_to(launches, region);
    struct pmk_result *result = &launches->result;
    result->rows.count = 0;
    if (level == PMK_LEVEL_NEIGHBOURHOOD)
        add_parts(launches, launches->neighbourhoods, level);
    if (level != PMK_LEVEL_MACHINE)
        add_parts(launches, launches->shires, level);
    add_parts(launches, launches->chip, level);

    result->query = launches->query;
    result->runs = 1;
    result->region = launches->buffers.items[0].regions.items[launches->regions.items[region]];
    result->calls = most_calls(launches);
    struct pmk_value seconds =
        pmk_launches_value(launches, launches->duration, launches->chip.items,
                           launches->asked[launches->duration].launches);
    result->duration = pmk_nearest_count(seconds.number * 1e9);
    return result;
}
