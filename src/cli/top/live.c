/* Counts only what the page on show needs, so that nothing is multiplexed for a page that nobody
 * sees. A recording needs one set of counters throughout, and so counts for all pages at once. */
#include "base/strings.h"
#include "cli/top/top.h"

#include <poll.h>
#include <signal.h>
#include <unistd.h>

/* The top two levels, which hold the services and containers of most systems. */
#define USUAL_CGROUPS "(/|[^/]+|[^/]+/[^/]+)$"

struct live {
    struct pmk_observer observer;
    struct pmk_top *top;
    const struct pmk_layout *layout;
    struct pmk_evaluator *evaluator;
    enum pmk_top_page counted_page;
    bool is_idle; /* the page cannot be counted; the loop runs only to wait for keys */
};

struct keyboard {
    struct pmk_watch watch;
    struct live *live;
};

static bool begin(struct pmk_observer *self, struct pmk_measure *measure,
                  const struct pmk_layout *layout, struct pmk_error *error)
{
    struct live *live = (struct live *)self;
    struct pmk_top *top = live->top;
    live->layout = layout;
    live->evaluator = nullptr;
    top->subject = measure->style.subject;
    top->has_cpus = measure->set.count.target.kind == PMK_TARGET_CPUS;
    if (!top->screen.window && !pmk_screen_open(measure->cli->arena, &top->screen, error))
        return false;
    pmk_top_draw(top);
    return true;
}

static bool take_sample(struct pmk_observer *self, const struct pmk_sample *sample,
                        struct pmk_error *)
{
    struct live *live = (struct live *)self;
    struct pmk_top *top = live->top;
    if (live->is_idle || top->measure->stop || (top->paused && top->result))
        return true;
    if (!live->evaluator) {
        struct pmk_aggregation aggregation = pmk_top_aggregation(top);
        live->evaluator = pmk_evaluator_new(top->arena, live->layout, &aggregation);
    }
    pmk_top_show(top, pmk_evaluate(live->evaluator, sample));
    pmk_top_draw(top);
    return true;
}

static bool take_keys(struct pmk_watch *self, struct pmk_measure *measure, struct pmk_error *)
{
    struct live *live = ((struct keyboard *)self)->live;
    struct pmk_top *top = live->top;
    for (int key; (key = pmk_screen_key(&top->screen, 0)) != PMK_NO_KEY;)
        pmk_top_press(top, key);
    struct pollfd terminal = {STDIN_FILENO};
    top->quit |= poll(&terminal, 1, 0) > 0; /* it has hung up */
    measure->stop |= top->quit || (top->page != live->counted_page && !measure->output.record);
    if (measure->stop)
        return true;
    if (top->changed && !live->is_idle) {
        pmk_top_turn_page(top);
        live->evaluator = nullptr;
    }
    top->changed = false;
    pmk_top_draw(top);
    return true;
}

static bool ask_usual(struct pmk_query *query, struct pmk_error *error)
{
    if (!pmk_machine_core_pmus(query->resolver.machine).count)
        return pmk_query_add_events(query, "cpu-clock,context-switches,cpu-migrations,page-faults",
                                    error);
    return pmk_query_add_events(query, "cycles,cpu-clock,context-switches,page-faults", error) &&
           pmk_query_define(query, "IPC = instructions / cycles", error);
}

static bool ask(struct pmk_view *view, struct pmk_measure *measure, struct pmk_query *query,
                struct pmk_error *error)
{
    struct pmk_top *top = (struct pmk_top *)view;
    top->traffic = nullptr;
    if (top->message)
        return true;
    if (!measure->output.record && !pmk_top_is_board(top))
        return pmk_top_ask(top, top->page, query, error);
    if (!query->events.count && !query->metrics.count && !ask_usual(query, error))
        return false;
    struct pmk_error lacking; /* a machine need not have these pages */
    if (measure->output.record) {
        (void)pmk_top_ask(top, PMK_TOP_TOPDOWN, query, &lacking);
        (void)pmk_top_ask(top, PMK_TOP_TRAFFIC, query, &lacking);
    }
    return true;
}

static bool count_page(struct live *live, struct pmk_measure options, struct pmk_error *error)
{
    struct pmk_top *top = live->top;
    struct pmk_measure *measure = top->measure;
    PMK_SCRATCH(arena, measure->cli->arena);
    measure->what =
        pmk_top_is_board(top) && !live->is_idle ? options.what : (struct pmk_what_options){};
    measure->where = options.where;
    measure->set.count.target = options.set.count.target;
    if (live->is_idle)
        measure->where.each_cgroup = nullptr;
    else if (top->page == PMK_TOP_CGROUPS && !measure->where.each_cgroup)
        measure->where.each_cgroup = USUAL_CGROUPS;
    measure->stop = false;
    measure->resolver =
        (struct pmk_resolver){arena, options.resolver.machine, options.resolver.definitions};
    live->counted_page = top->page;
    struct pmk_query *query;
    bool well = pmk_measure_query(measure, &query, error) && pmk_measure_run(measure, query, error);
    pmk_top_turn_page(top);
    return well;
}

bool pmk_top_live(struct pmk_top *top, struct pmk_error *error)
{
    struct pmk_measure *measure = top->measure;
    struct pmk_cli *cli = measure->cli;
    struct live live = {{begin, take_sample}, top};
    struct keyboard keyboard = {{STDIN_FILENO, SIGWINCH, take_keys}, &live};
    *pmk_push(cli->arena, &measure->observers) = &live.observer;
    *pmk_push(cli->arena, &measure->watches) = &keyboard.watch;
    top->view.ask = ask;
    if (!pmk_knowledge_load(cli, &measure->knowledge, &measure->resolver, error))
        return false;
    const struct pmk_target *target = &measure->set.count.target;
    if (target->processes.count || target->threads.count) {
        measure->set.aggregation.level = top->levels[PMK_TOP_CPUS] = PMK_LEVEL_THREAD;
        top->levels[PMK_TOP_TRAFFIC] = PMK_LEVEL_MACHINE;
    }
    const struct pmk_measure options = *measure;
    do {
        live.is_idle = false;
        if (count_page(&live, options, error))
            continue;
        if (!top->screen.window || measure->output.record)
            return false;
        top->message = pmk_string(top->arena, error->message);
        cli->status = 0;
        live.is_idle = true;
        if (!count_page(&live, options, error))
            return false;
    } while (!top->quit && !cli->status && top->page != live.counted_page &&
             !measure->output.record);
    return true;
}
