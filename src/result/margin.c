/* How large the error of an estimate may be, and how errors combine. docs/planner.md gives the
 * method; bench/multiplexing.py is what the constants were fitted on and are checked by. */
#include "base/strings.h"
#include "result/tallies.h"

/* These are squared relative margins for one tick's worth of counting. With anchors for cycles and
 * instructions: multiples of the unrest that they show, and a least amount for what they do not. */
constexpr double PER_WORK_UNREST = 2.5;
constexpr double PER_BUSY_UNREST = 0.3;
constexpr double UNSEEN_UNREST = 0.07;
/* With an anchor for cycles only, and with none: what programs commonly have. */
constexpr double COMMON_CYCLE_UNREST = 1.2;
constexpr double COMMON_UNREST = 14;
/* What no length of run wears down, where anchors cannot show a program in step with the turns. */
constexpr double IN_STEP = 0.003;

/* Without anchors, this share of the variance is common to a group, and cancels in a ratio. */
constexpr double SHARED_IN_GROUP = 0.85;

/* The square of 1.96, for the chance variation of a small count. */
constexpr double PER_COUNT = 3.84;

enum { USUAL_TICK_MS = 4 };

static double square(double number)
{
    return number * number;
}

static double clamp(double number, double least, double most)
{
    return number < least ? least : number > most ? most : number;
}

/* Returns by how many instructions (or, lacking those, cycles) the turn strayed from the rest. */
static double gauge_turn(struct pmk_rota *rota, struct pmk_amounts own)
{
    struct pmk_amounts all = rota->anchored;
    double share = own.time / all.time;
    double weight = own.time / (1 - share) / (rota->anchored_turns - 1);
    double cycles_stray = own.cycles - (all.cycles * share);
    rota->busy_unrest += weight * square(cycles_stray / (all.cycles * share));
    if (all.work <= 0)
        return cycles_stray;
    double work_stray = own.work - (all.work * own.cycles / all.cycles);
    rota->work_unrest += weight * square(work_stray / (all.work * share));
    return work_stray;
}

/* The threads of a parallel program change their behaviour together, so a group that misses a phase
 * on one CPU misses it on all. That shows in strays that add up and do not cancel. */
void pmk_estimator_gauge(struct pmk_estimator *estimator)
{
    const struct pmk_plan *plan = estimator->layout->plan;
    memset(estimator->strays, 0, plan->groups.count * sizeof *estimator->strays);
    PMK_EACH (turn, estimator->turns) {
        if (turn->amounts.time <= 0)
            continue;
        struct pmk_rota *rota = &estimator->rotas.items[turn->rota];
        if (rota->anchored_turns < 2 || rota->anchored.cycles <= 0)
            continue;
        double stray = gauge_turn(rota, turn->amounts);
        estimator->strays[turn->group - plan->groups.items] += stray;
        rota->squared_strays += square(stray);
    }
    double seen = 0;
    double if_apart = 0;
    double lengths = 0;
    for (size_t group = 0; group < plan->groups.count; group++)
        seen += square(estimator->strays[group]);
    PMK_EACH (rota, estimator->rotas) {
        if_apart += rota->squared_strays;
        lengths += sqrt(rota->squared_strays);
    }
    double room = square(lengths) - if_apart;
    estimator->together = room > 0 ? clamp((seen - if_apart) / room, 0, 1) : 1;
}

static double tick_of(struct pmk_estimator *estimator, const struct pmk_pmu *pmu)
{
    if (estimator->tick <= 0) {
        uint64_t ms = 0;
        bool known = pmk_parse_unsigned(pmk_pmu_read(pmu, "perf_event_mux_interval_ms"), &ms) && ms;
        estimator->tick = 1e6 * (known ? (double)ms : USUAL_TICK_MS);
    }
    return estimator->tick;
}

/* An event that is rare varies more, as a share of itself, than one that comes every cycle. */
static double rarity_of(double count, double cycles)
{
    double gap = clamp(cycles / (count + 1), 0.5, 400);
    return gap / (sqrt(gap) + 4);
}

/* The squared relative margin of a count that was taken for a vanishing share of the run. */
static double unrest_of(const struct pmk_rota *rota, const struct pmk_tally *tally, double tick)
{
    double running = (double)tally->running;
    double ticks = running > tick ? running / tick : 1;
    if (!rota)
        return (COMMON_UNREST / ticks) + IN_STEP;
    double cycles = rota->anchored.cycles * (double)tally->enabled / rota->anchored.time;
    double rarity = rarity_of(tally->value.number, cycles);
    double seen = (PER_WORK_UNREST * rota->work_unrest) + (PER_BUSY_UNREST * rota->busy_unrest);
    if (rota->anchored.work <= 0 || rota->anchored_turns < 2)
        return rarity * ((seen / running) + (COMMON_CYCLE_UNREST / ticks) + IN_STEP);
    /* Few groups can agree by luck, as Student's distribution has it. */
    double doubt = 1 + (2 / (rota->anchored_turns - 1));
    return rarity * doubt * ((seen / running) + (UNSEEN_UNREST / ticks));
}

void pmk_estimator_bound(struct pmk_estimator *estimator, const struct pmk_rota *rota,
                         struct pmk_tally *tally)
{
    struct pmk_value *value = &tally->value;
    double unrest = unrest_of(rota, tally, tick_of(estimator, tally->encoding->pmu));
    double chance = PER_COUNT * ((double)tally->count + 2) / square(value->coverage);
    value->margin = sqrt((1 - value->coverage) * ((unrest * square(value->number)) + chance));
    tally->together = rota ? estimator->together : 1;
}

void pmk_errors_add(struct pmk_errors *errors, const struct pmk_tally *tally)
{
    errors->shared += sqrt(tally->together) * tally->value.margin;
    errors->squared_own += (1 - tally->together) * square(tally->value.margin);
}

double pmk_errors_margin(struct pmk_errors errors)
{
    return sqrt(square(errors.shared) + errors.squared_own);
}

double pmk_margin_of_sum(double margin, double other)
{
    return sqrt(square(margin) + square(other));
}

/* How far the metric moves when one input is off by its margin: both ways, since a formula can have
 * a max() or an `if`. The sign is that of its slope. */
static double sway(const struct pmk_metric *metric, struct pmk_operand *operands,
                   const struct pmk_extent *extent, struct pmk_value *input, double centre)
{
    double number = input->number;
    /* Down by the same factor as up, so that a count stays above zero. */
    double moves[] = {number + input->margin, square(number) / (number + input->margin)};
    for (size_t i = 0; i < PMK_COUNT(moves); i++) {
        input->number = moves[i];
        double moved = pmk_program_run(metric->program, operands, extent).number - centre;
        moves[i] = isfinite(moved) ? moved : 0;
    }
    input->number = number;
    return copysign(sqrt((square(moves[0]) + square(moves[1])) / 2), moves[0] - moves[1]);
}

/* Where to add up the sways of the event's group; null unless that is one with no anchors. */
static double *sum_of_group(const struct pmk_estimator *estimator, size_t event)
{
    uint32_t group = estimator ? estimator->bare_group[event] : 0;
    return group ? &estimator->strays[group - 1] : nullptr;
}

double pmk_margin_of_metric(const struct pmk_estimator *estimator, const struct pmk_metric *metric,
                            struct pmk_operand *operands, const struct pmk_extent *extent)
{
    PMK_EACH (input, metric->inputs) {
        double *sum = sum_of_group(estimator, *input);
        if (sum)
            *sum = 0;
    }
    double centre = pmk_program_run(metric->program, operands, extent).number;
    double variance = 0;
    PMK_EACH (input, metric->inputs) {
        struct pmk_value *value = &operands[*input].value;
        if (value->quality == PMUKIT_UNAVAILABLE || value->margin == 0)
            continue;
        if (isnan(value->margin))
            return NAN;
        double moved = sway(metric, operands, extent, value, centre);
        double *earlier = sum_of_group(estimator, *input);
        variance += square(moved);
        if (earlier) {
            variance += 2 * SHARED_IN_GROUP * moved * *earlier;
            *earlier += moved;
        }
    }
    return sqrt(variance);
}
