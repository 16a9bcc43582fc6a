/* The counting loop: one pass, from opening its counters to the last read. */
#include "base/strings.h"
#include "cli/measure/coverage.h"
#include "cli/measure/session.h"
#include "cli/measure/times.h"

#include <poll.h>
#include <sys/pidfd.h>
#include <sys/timerfd.h>
#include <unistd.h>

constexpr uint64_t NEVER = UINT64_MAX;
constexpr uint64_t LOOK_FOR_TASKS_EVERY = 50 * PMK_MILLISECOND;

enum { SIGNALS, TIMER, CONTROL, TARGET, TRACER, FIRST_WATCH };

struct pass {
    struct pmk_session *session;
    struct pmk_measure *measure;
    struct pmk_counters *counters;
    struct pmk_arena *arena;
    size_t number;
    struct pmk_timekeeper times;
    struct pmk_coverage coverage;
    PMK_LIST(struct pollfd) polled;

    /* Moments on the clock of pmk_now. The origin is the end of the delay. */
    uint64_t origin, delay_end, interval_end, timeout, next_look, timer_set_for;
    long intervals;
    size_t targets_gone;
    int target_fd; /* readable once the first remaining process of -p has ended; or -1 */
    bool paused, ever_paused, ever_counted, over, ended_by_itself, last_is_shown;
    struct pmk_signal ending;
};

static void set_paused(struct pass *pass, bool paused)
{
    if (paused == pass->paused)
        return;
    (paused ? pmk_counters_pause : pmk_counters_resume)(pass->counters);
    pmk_timekeeper_mark(&pass->times, paused);
    pass->paused = paused;
    pass->ever_counted = pass->ever_paused = true;
}

static long period_of(const struct pmk_measure *measure)
{
    return measure->when.interval ? measure->when.interval : measure->when.checkpoint;
}

static bool deliver(struct pass *pass, struct pmk_sample *sample, struct pmk_error *error)
{
    struct pmk_session *session = pass->session;
    uint64_t delay = pass->origin - pmk_counters_began(pass->counters);
    sample->end = sample->end > delay ? sample->end - delay : 0;
    sample->run = session->run;
    pmk_timekeeper_fill(&pass->times, !pass->paused, sample);
    if (!pass->ever_paused && pass->times.target->kind == PMK_TARGET_COMMAND)
        pmk_coverage_check(&pass->coverage, session->set->layout, pass->number, sample);
    pmk_sample_add(session->arena, &session->total, sample);
    session->counted = session->has_counted = true;
    if (pass->measure->output.verbose > 1) {
        PMK_SCRATCH(scratch, pass->arena);
        struct pmk_read_cost cost = pmk_counters_cost(pass->counters);
        pmk_cli_tell(pass->measure->cli,
                     pmk_format(scratch, "read %zu counters with %zu system calls, %zu across CPUs",
                                sample->readings.count, cost.system_calls, cost.cross_cpu_reads));
    }
    return !period_of(pass->measure) || pmk_session_show_interval(session, sample, error);
}

/* Deadlines stay on the grid that began at the origin; those already missed are left out. */
static bool end_interval(struct pass *pass, struct pmk_error *error)
{
    const struct pmk_when_options *when = &pass->measure->when;
    uint64_t period = (uint64_t)period_of(pass->measure) * PMK_MILLISECOND;
    struct pmk_sample *sample = pmk_counters_read(pass->counters);
    uint64_t read_at = pmk_counters_began(pass->counters) + sample->end;
    pass->interval_end += ((read_at - pass->interval_end) / period + 1) * period;
    pass->over = ++pass->intervals == when->interval_count;
    bool shown = deliver(pass, sample, error);
    pass->last_is_shown = pass->over || pass->measure->stop;
    return shown;
}

static bool has_ended(struct pass *pass, int id, bool is_process)
{
    if (pass->target_fd < 0 && is_process)
        pass->target_fd = pidfd_open(id, 0);
    if (pass->target_fd < 0) {
        pass->next_look = pmk_now() + LOOK_FOR_TASKS_EVERY;
        return !pmk_task_is_alive(pass->arena, id);
    }
    if (poll(&(struct pollfd){pass->target_fd, POLLIN}, 1, 0) <= 0)
        return false;
    close(pass->target_fd);
    pass->target_fd = -1;
    return true;
}

/* With no command to say when, counting ends with the last task of -p and -t. */
static void look_for_targets(struct pass *pass)
{
    const struct pmk_target *target = &pass->measure->set.count.target;
    size_t processes = target->processes.count, all = processes + target->threads.count;
    if (pass->measure->command || !all)
        return;
    for (size_t *i = &pass->targets_gone; *i < all; ++*i) {
        pass->next_look = NEVER;
        int id =
            *i < processes ? target->processes.items[*i] : target->threads.items[*i - processes];
        if (!has_ended(pass, id, *i < processes))
            return;
    }
    pass->over = true;
}

static bool meet_deadlines(struct pass *pass, struct pmk_error *error)
{
    uint64_t now = pmk_now();
    if (now >= pass->delay_end) {
        pass->delay_end = NEVER;
        set_paused(pass, false);
    }
    if (now >= pass->next_look)
        look_for_targets(pass);
    pass->over |= now >= pass->timeout;
    return pass->over || now < pass->interval_end || end_interval(pass, error);
}

static uint64_t earlier(uint64_t a, uint64_t b)
{
    return a < b ? a : b;
}

/* A timer is punctual, where the kernel lets a poll's own timeout run late by a thousandth. */
static bool set_timer(struct pass *pass, struct pmk_error *error)
{
    struct pmk_session *session = pass->session;
    uint64_t deadline = earlier(earlier(pass->delay_end, pass->interval_end),
                                earlier(pass->timeout, pass->next_look));
    if (deadline == pass->timer_set_for)
        return true;
    pass->timer_set_for = deadline;
    uint64_t now = pmk_now(), wait = deadline > now ? deadline - now : 1;
    struct itimerspec setting = {
        .it_value = {(time_t)(wait / PMK_SECOND), (long)(wait % PMK_SECOND)}};
    return deadline == NEVER || timerfd_settime(session->timer, 0, &setting, nullptr) == 0 ||
           pmk_fail(error, errno, "cannot set a timer: %m");
}

static void obey_control(struct pass *pass)
{
    struct pmk_control *control = &pass->session->control;
    pmk_control_receive(control);
    for (enum pmk_order order; (order = pmk_control_next(control));) {
        if (order == PMK_ORDER_UNKNOWN)
            pmk_session_note(pass->session, "--control ignored an order: it knows 'enable', "
                                            "'disable' and 'ping', each for all events.");
        else if (order != PMK_ORDER_PING)
            set_paused(pass, order == PMK_ORDER_DISABLE);
        pmk_control_acknowledge(control);
    }
}

static bool take_signal(struct pass *pass, struct pmk_error *error)
{
    struct pmk_session *session = pass->session;
    struct pmk_signal signal = pmk_signals_next(pass->measure->signals);
    bool watched = !signal.number;
    PMK_EACH (watch, pass->measure->watches)
        if (signal.number && (*watch)->signal == signal.number) {
            watched = true;
            if (!(*watch)->ready(*watch, pass->measure, error))
                return false;
        }
    if (signal.number == SIGCHLD && session->tracer_fd < 0) /* reaping takes the name away */
        pmk_counters_name_threads(pass->counters);
    if (signal.number == SIGCHLD && session->workload.id && pmk_workload_reap(&session->workload)) {
        session->status = session->workload.status;
        pass->over = pass->ended_by_itself = true;
    } else if (!watched && pmk_session_is_ended_by(session, signal)) {
        pass->ending = signal;
    }
    return true;
}

static bool wait_and_act(struct pass *pass, struct pmk_error *error)
{
    struct pmk_measure *measure = pass->measure;
    if (!set_timer(pass, error))
        return false;
    const int own[FIRST_WATCH] = {
        [SIGNALS] = measure->signals->fd,
        [TIMER] = pass->timer_set_for == NEVER ? -1 : pass->session->timer,
        [CONTROL] = pass->session->control.fd,
        [TARGET] = pass->target_fd,
        [TRACER] = pass->session->tracer_fd,
    };
    pass->polled.count = 0;
    for (size_t i = 0; i < FIRST_WATCH + measure->watches.count; i++)
        *pmk_push(pass->arena, &pass->polled) = (struct pollfd){
            i < FIRST_WATCH ? own[i] : measure->watches.items[i - FIRST_WATCH]->fd, POLLIN};
    const struct pollfd *polled = pass->polled.items;
    if (poll(pass->polled.items, pass->polled.count, -1) < 0)
        return errno == EINTR || pmk_fail(error, errno, "cannot wait: %m");

    if (polled[TRACER].revents && !pmk_session_take_news(pass->session, error))
        return false;
    if (polled[CONTROL].revents)
        obey_control(pass);
    if (polled[TARGET].revents)
        look_for_targets(pass);
    if (polled[SIGNALS].revents && !take_signal(pass, error))
        return false;
    for (size_t i = FIRST_WATCH; i < pass->polled.count; i++) {
        struct pmk_watch *watch = measure->watches.items[i - FIRST_WATCH];
        if (polled[i].revents && !watch->ready(watch, measure, error))
            return false;
    }
    if (!polled[TIMER].revents || pass->over || measure->stop)
        return true;
    pass->timer_set_for = 0;
    return meet_deadlines(pass, error);
}

static bool asks_for_cpu_times(const struct pmk_query *query)
{
    PMK_EACH (event, query->events)
        if (event->clock == PMK_USER_TIME || event->clock == PMK_SYSTEM_TIME)
            return true;
    return false;
}

static uint64_t after(uint64_t origin, long milliseconds)
{
    return milliseconds > 0 ? origin + (uint64_t)milliseconds * PMK_MILLISECOND : NEVER;
}

static bool make_timer(struct pmk_session *session, struct pmk_error *error)
{
    const struct pmk_measure *measure = session->measure;
    const struct pmk_when_options *when = &measure->when;
    if (session->timer >= 0 ||
        (measure->command && !period_of(measure) && !when->timeout && when->delay <= 0))
        return true;
    session->timer = timerfd_create(CLOCK_MONOTONIC, TFD_CLOEXEC);
    if (session->timer < 0)
        return pmk_fail(error, errno, "cannot make a timer: %m");
    pmk_arena_own_fd(session->arena, session->timer);
    return true;
}

static bool get_ready(struct pass *pass, struct pmk_error *error)
{
    struct pmk_session *session = pass->session;
    struct pmk_measure *measure = pass->measure;
    struct pmk_workload *workload = &session->workload;
    *workload = (struct pmk_workload){pass->arena, measure->signals, measure->command,
                                      pmk_regions_offer(session, pass->number)};
    if (!make_timer(session, error))
        return false;
    if (pmk_counters_need_command(pass->counters) && !pmk_workload_hold(workload, error))
        return false;
    pmk_session_follow(session);
    return pmk_counters_open(pass->counters, pass->number, workload->id, error) &&
           pmk_session_begin(session, error);
}

static bool start(struct pass *pass, struct pmk_error *error)
{
    struct pmk_session *session = pass->session;
    struct pmk_measure *measure = pass->measure;
    const struct pmk_when_options *when = &measure->when;
    struct pmk_workload *workload = &session->workload;
    bool wanted = asks_for_cpu_times(session->set->query) ||
                  (measure->set.count.target.kind == PMK_TARGET_COMMAND && measure->output.record);
    pass->times = (struct pmk_timekeeper){&measure->set.count.target, workload, wanted};
    pmk_timekeeper_start(&pass->times);
    pass->paused = pass->ever_paused = when->delay != 0;
    pass->ever_counted = !pass->paused;
    pmk_counters_start(pass->counters, pass->paused);
    if (measure->command && !pmk_workload_start(workload, error)) {
        measure->cli->status = PMK_EXIT_CANNOT_RUN;
        return false;
    }
    uint64_t began = pmk_counters_began(pass->counters);
    pass->delay_end = after(began, when->delay);
    pass->origin = when->delay > 0 ? pass->delay_end : began;
    pass->interval_end = after(pass->origin, period_of(measure));
    pass->timeout = after(pass->origin, when->timeout);
    look_for_targets(pass);
    return true;
}

/* The counts are read before the workload is ended, so they do not depend on how it takes that. */
static bool count(struct pass *pass, struct pmk_error *error)
{
    struct pmk_session *session = pass->session;
    bool well = true;
    while (well && !pass->over && !pass->measure->stop)
        well = wait_and_act(pass, error);
    well = well && pmk_session_take_news(session, error);
    session->cut_short |= !well;
    struct pmk_sample *last = pass->last_is_shown ? nullptr : pmk_counters_read(pass->counters);
    if (pass->measure->when.repeat == 1)
        pmk_session_unfollow(session);
    pmk_session_end_workload(session, pass->ending);
    if (!pass->ever_counted)
        pmk_session_note(session, "Counting was never turned on: the run ended before %s.",
                         pass->measure->when.delay > 0 ? "the delay of -D did"
                                                       : "--control was told to enable it");
    struct pmk_error second;
    well = (!last || deliver(pass, last, well ? error : &second)) && well;
    if (!pass->times.target->no_inherit && !pass->ever_paused && pass->ended_by_itself &&
        pmk_coverage_has_gaps(&pass->coverage))
        pmk_session_note(
            session,
            "The counts miss part of the command's CPU time: the kernel does not count a program "
            "that is set-user-ID, such as sudo, or has capabilities. Count whole CPUs with -a.");
    return well;
}

bool pmk_session_count(struct pmk_session *session, size_t number, struct pmk_error *error)
{
    PMK_SCRATCH(scratch, session->arena);
    struct pass pass = {session, session->measure,   session->set->counters, scratch,
                        number,  .next_look = NEVER, .timer_set_for = NEVER, .target_fd = -1};
    bool well = get_ready(&pass, error);
    if (well && !(session->measure->command && pmk_session_must_stop(session)))
        well = start(&pass, error) && count(&pass, error);
    pmk_workload_abandon(&session->workload);
    pmk_counters_end_run(pass.counters);
    if (pass.target_fd >= 0)
        close(pass.target_fd);
    return well;
}
