#include "result/estimate.h"

#include "result/tallies.h"

/* The kernel's times for a task's kinds of core add up to within this share of the whole. */
constexpr double TIME_SLACK = 1e-3;

/* As a share of the cycles at all sites. */
constexpr double NEGLIGIBLE = 0.01;

static const struct pmk_reading *reading_of(const struct pmk_sample *sample, uint32_t counter)
{
    static const struct pmk_reading not_yet_open = {};
    return counter < sample->readings.count ? &sample->readings.items[counter] : &not_yet_open;
}

static double smaller(double a, double b)
{
    return a < b ? a : b;
}

static double larger(double a, double b)
{
    return a > b ? a : b;
}

static struct pmk_amounts amounts_of(const struct pmk_turn *turn, const struct pmk_sample *sample)
{
    if (turn->cycles == PMK_NONE || reading_of(sample, turn->cycles)->trouble)
        return (struct pmk_amounts){};
    const struct pmk_reading *cycles = reading_of(sample, turn->cycles);
    return (struct pmk_amounts){(double)cycles->running, (double)cycles->count,
                                (double)reading_of(sample, turn->work)->count};
}

static void sum_turns(struct pmk_estimator *estimator, const struct pmk_sample *sample)
{
    estimator->cycles = 0;
    PMK_EACH (rota, estimator->rotas)
        *rota = (struct pmk_rota){rota->site, rota->pass, rota->roams, rota->kin};
    PMK_EACH (turn, estimator->turns) {
        const struct pmk_reading *reading = reading_of(sample, turn->first);
        turn->amounts = amounts_of(turn, sample);
        if (turn->rota == PMK_NONE || turn->first == PMK_NONE || reading->trouble)
            continue;
        struct pmk_rota *rota = &estimator->rotas.items[turn->rota];
        rota->enabled = larger(rota->enabled, (double)reading->enabled);
        rota->longest = larger(rota->longest, (double)reading->running);
        rota->running += (double)reading->running;
        rota->planned += turn->group->coverage;
        rota->has_constant |= turn->group->coverage >= 1;
        rota->anchored.time += turn->amounts.time;
        rota->anchored.cycles += turn->amounts.cycles;
        estimator->cycles += turn->amounts.cycles;
        rota->anchored.work += turn->amounts.work;
        rota->anchored_turns += turn->amounts.time > 0;
    }
}

/* The kernel counts a task's time on other kinds of core as enabled but not running, just as it
 * does multiplexing. The plan's coverage tells the two apart. Time that no kind accounts for was
 * lost to another user of the counters, and is shared out. */
static void place_roaming_tasks(struct pmk_estimator *estimator)
{
    PMK_EACH (rota, estimator->rotas) {
        if (!rota->roams)
            continue;
        double by_plan =
            rota->has_constant || rota->planned <= 0 ? 0 : rota->running / rota->planned;
        rota->present = smaller(rota->enabled, larger(rota->longest, by_plan));
        estimator->rotas.items[rota->kin].kin_present += rota->present;
        estimator->rotas.items[rota->kin].kin_count += rota->enabled > 0;
    }
    PMK_EACH (rota, estimator->rotas) {
        const struct pmk_rota *kin = &estimator->rotas.items[rota->kin];
        if (!rota->roams)
            continue;
        bool short_of_time = kin->kin_present < rota->enabled * (1 - TIME_SLACK);
        if (kin->kin_present == 0)
            rota->present = rota->enabled;
        else if (short_of_time && kin->kin_count == estimator->core_kinds)
            rota->present *= rota->enabled / kin->kin_present;
    }
}

/* The sums over the counters of one tally. */
struct pool {
    uint64_t count, running;
    double enabled;                 /* the longest of its counters' */
    uint64_t full_count, full_time; /* of the counters that ran all of the time */
    struct pmk_amounts amounts;     /* of the anchors that were counted with it */
    unsigned counters, full;
    const char *reason;
};

static const char *fault_of(const struct pmk_counter *counter, const struct pmk_group *group,
                            const struct pmk_sample *sample, const struct pmk_reading *reading)
{
    if (counter->refusal)
        return counter->refusal;
    if (sample->passes_done && group->pass >= sample->passes_done)
        return "its pass was not finished";
    switch (reading->trouble) {
    case PMK_READ_FAILED:
        return "the counter could not be read: the program closed it, or it was pinned and "
               "another user had taken its place";
    case PMK_COUNT_LOST:
        return "the driver lost the count";
    case PMK_CPU_WENT_OFFLINE:
        return "its CPU went offline";
    case PMK_NOT_COUNTING:
        return "counting was off";
    case PMK_NOT_FOLLOWED:
        return "the kernel does not count a program that is set-user-ID, has capabilities or "
               "cannot be read; count whole CPUs with -a";
    case PMK_NO_TROUBLE:
        break;
    }
    const struct pmk_traits *traits = counter->encoding->traits;
    if ((traits->restart_loses || traits->one_group) && reading->running < reading->enabled)
        return "another user of this PMU made its events take turns, which loses counts";
    return nullptr;
}

static struct pool pool_counters(const struct pmk_estimator *estimator, uint32_t first,
                                 const struct pmk_sample *sample)
{
    struct pool pool = {};
    for (uint32_t at = first; at != PMK_NONE; at = estimator->sources.items[at].next) {
        const struct pmk_turn *turn = &estimator->turns.items[estimator->sources.items[at].turn];
        const struct pmk_reading *reading = reading_of(sample, at);
        const char *fault =
            fault_of(&estimator->layout->counters.items[at], turn->group, sample, reading);
        if (fault) {
            pool.reason = fault;
            continue;
        }
        double enabled = (double)reading->enabled;
        bool full = reading->running >= reading->enabled;
        if (turn->rota != PMK_NONE && estimator->rotas.items[turn->rota].roams) {
            enabled = estimator->rotas.items[turn->rota].present;
            full |= (double)reading->running >= enabled * (1 - TIME_SLACK);
        }
        pool.counters++;
        pool.count += reading->count;
        pool.running += reading->running;
        pool.enabled = larger(pool.enabled, enabled);
        pool.amounts.time += turn->amounts.time;
        pool.amounts.cycles += turn->amounts.cycles;
        pool.amounts.work += turn->amounts.work;
        if (full) {
            pool.full++;
            pool.full_count += reading->count;
            pool.full_time += reading->running;
        }
    }
    return pool;
}

/* How many times larger the event's rate was over all turns than in its own, going by the anchors.
 */
static double pace_factor(enum pmk_pace pace, struct pmk_amounts own, struct pmk_amounts all)
{
    if (pace == PMK_PACE_TIME || own.cycles <= 0)
        return 1;
    double cycles = (all.cycles / all.time) / (own.cycles / own.time);
    double speed = own.work > 0 ? (all.work / all.cycles) / (own.work / own.cycles) : 1;
    return cycles * (pace == PMK_PACE_WORK     ? speed
                     : pace == PMK_PACE_BUSY   ? sqrt(speed)
                     : pace == PMK_PACE_STALLS ? 1 / sqrt(speed)
                                               : 1);
}

static void scale_up(struct pmk_estimator *estimator, struct pmk_tally *tally,
                     const struct pmk_source *source, const struct pool *pool)
{
    const struct pmk_rota *rota =
        pool->amounts.time > 0 ? &estimator->rotas.items[estimator->turns.items[source->turn].rota]
                               : nullptr;
    double factor =
        rota && !source->anchor ? pace_factor(source->pace, pool->amounts, rota->anchored) : 1;
    tally->value = (struct pmk_value){
        .number = factor * (double)pool->count * pool->enabled / (double)pool->running,
        .coverage = smaller(1, (double)pool->running / pool->enabled),
        .quality = PMUKIT_SCALED,
    };
    pmk_estimator_bound(estimator, rota, tally);
    if (!rota || pool->amounts.cycles > 0)
        return;
    /* It may have come in every cycle that it missed. That must not spoil a sum over many CPUs if
     * this one did next to nothing. */
    tally->value.margin += rota->anchored.cycles;
    if (rota->anchored.cycles > NEGLIGIBLE * estimator->cycles)
        tally->value = pmk_unavailable("its turns on the counters all fell into idle time");
}

static void estimate(struct pmk_estimator *estimator, struct pmk_tally *tally, uint32_t first,
                     const struct pmk_sample *sample)
{
    struct pool pool = pool_counters(estimator, first, sample);
    tally->count = pool.count;
    tally->enabled = pmk_nearest_count(pool.enabled);
    tally->running = pool.running < tally->enabled ? pool.running : tally->enabled;
    if (!pool.counters) {
        tally->value = pmk_unavailable(pool.reason);
    } else if (pool.full) {
        /* Several, in passes: the mean, as for the duration. */
        tally->count = pool.full_count / pool.full;
        tally->enabled = tally->running = pool.full_time / pool.full;
        tally->value = pmk_exact((double)tally->count);
    } else if (!pool.running) {
        tally->value = pmk_unavailable(
            "it never got a counter: the run was too short for its turn, or others hold them");
    } else if (estimator->layout->plan->query->events.items[tally->event].snapshot) {
        tally->value = pmk_exact((double)pool.count / pool.counters);
    } else {
        scale_up(estimator, tally, &estimator->sources.items[first], &pool);
    }
}

pmk_tallies pmk_estimator_run(struct pmk_estimator *estimator, const struct pmk_sample *sample)
{
    pmk_estimator_catch_up(estimator);
    if (estimator->rotas.count) {
        sum_turns(estimator, sample);
        place_roaming_tasks(estimator);
        pmk_estimator_gauge(estimator);
    }
    for (size_t i = 0; i < estimator->tallies.count; i++)
        estimate(estimator, &estimator->tallies.items[i], estimator->first_source.items[i], sample);
    return estimator->tallies;
}
