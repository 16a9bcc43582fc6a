/* What the numbers of each region come to: its bound, its balance, and whether its launches agree.
 * The "verdict" records of data/etsoc1 are tried in order. */
#include "accelerator/state.h"
#include "base/strings.h"
#include "render/numbers.h"

static constexpr double UNEVEN_SHIRES = 1.1;
static constexpr double UNEVEN_LAUNCHES = 1.05;

static const struct pmk_row *row_named(const struct pmk_result *result, const char *name)
{
    PMK_EACH (row, result->rows)
        if (row->metric && pmk_equal_any_case(row->name, name))
            return row;
    return nullptr;
}

static void note_bound(struct pmk_launches *launches, const struct pmk_result *result,
                       pmk_records verdicts)
{
    pmk_strings missing = {};
    PMK_EACH (verdict, verdicts) {
        const char *name = pmk_attribute((*verdict)->attributes, "Metric");
        const char *above = pmk_attribute((*verdict)->attributes, "Above");
        const struct pmk_row *row = row_named(result, name);
        if (!row || !above)
            continue;
        if (row->value.quality > PMUKIT_SCALED ||
            fabs(row->value.number - pmk_read_double(above, nullptr)) < row->value.margin) {
            *pmk_push(launches->arena, &missing) = name;
        } else if (row->value.number > pmk_read_double(above, nullptr)) {
            struct pmk_text value = {launches->arena};
            pmk_text_add_readable(&value, row->value.number);
            pmk_launches_note(launches, "'%s' is bound by %s: %s is %s%s, above %s%s",
                              result->region, (*verdict)->name, name, pmk_text_string(&value),
                              row->unit, above, row->unit);
            return;
        }
    }
    if (missing.count)
        pmk_launches_note(launches, "what bounds '%s' cannot be told without a sound value of %s",
                          result->region, pmk_join(launches->arena, missing, ", "));
    else
        pmk_launches_note(launches, "'%s' neither fills its arithmetic units nor waits for data",
                          result->region);
}

struct extremes {
    double least, most;
    const char *slowest;
};

static void take_in(struct extremes *extremes, struct pmk_value cycles, const char *name)
{
    if (isnan(cycles.margin))
        cycles.margin = 0;
    if (cycles.number + cycles.margin < extremes->least)
        extremes->least = cycles.number + cycles.margin;
    if (cycles.number - cycles.margin > extremes->most)
        *extremes = (struct extremes){extremes->least, cycles.number - cycles.margin, name};
}

static void note_unevenness(struct pmk_launches *launches, const char *region)
{
    pmk_launch_set timed = pmk_launches_with(launches, launches->cycles);
    struct extremes shires = {INFINITY}, runs = {INFINITY};
    PMK_EACH (shire, launches->shires)
        take_in(&shires, pmk_launches_value(launches, launches->cycles, shire, timed),
                shire->scope.label);
    if (shires.least > 0 && shires.most > UNEVEN_SHIRES * shires.least)
        pmk_launches_note(launches,
                          "'%s' is uneven: %s takes %.0f%% longer than the quickest shire", region,
                          shires.slowest, 100 * ((shires.most / shires.least) - 1));
    for (size_t i = 0; i < launches->buffers.count; i++)
        take_in(&runs,
                pmk_launches_value(launches, launches->cycles, launches->chip.items,
                                   timed & (pmk_launch_set)1 << i),
                launches->buffers.items[i].path);
    if (runs.least > 0 && runs.most > UNEVEN_LAUNCHES * runs.least)
        pmk_launches_note(launches,
                          "the launches differ: '%s' took %.0f%% longer in %s than in the quickest",
                          region, 100 * ((runs.most / runs.least) - 1), runs.slowest);
}

static bool has_metric(const struct pmk_query *query, const char *name)
{
    PMK_EACH (metric, query->metrics)
        if (pmk_equal_any_case(metric->name, name))
            return true;
    return false;
}

bool pmk_launches_add_verdicts(struct pmk_launches *launches, struct pmk_error *error)
{
    struct pmk_query *query = launches->query;
    pmk_records verdicts = pmk_definitions_records(query->resolver.definitions, "verdict", nullptr);
    size_t asked = query->metrics.count;
    PMK_EACH (verdict, verdicts) {
        const char *name = pmk_attribute((*verdict)->attributes, "Metric");
        if (name && !has_metric(query, name) && !pmk_query_add_metrics(query, name, error))
            return false;
    }
    for (size_t i = asked; i < query->metrics.count; i++)
        query->metrics.items[i].shown = false;
    pmk_launches_settle(launches);
    for (size_t region = 0; region < launches->regions.count; region++) {
        const struct pmk_result *result =
            pmk_launches_evaluate(launches, region, PMK_LEVEL_MACHINE);
        note_bound(launches, result, verdicts);
        note_unevenness(launches, result->region);
    }
    return true;
}
