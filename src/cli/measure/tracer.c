#include "cli/measure/tracer.h"

#include "count/counters.h"
#include "count/tasks.h"

#include <errno.h>
#include <poll.h>
#include <stdio.h>
#include <sys/ptrace.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

/* How long a new thread waits for its counters. Another's process must not be held up. */
constexpr uint64_t PATIENCE_FOR_ATTACHED = 500 * PMK_MILLISECOND;
constexpr uint64_t PATIENCE_FOR_LAUNCHED = 1000 * PMK_SECOND;

struct tracer {
    struct pmk_arena *arena;
    int socket;
    bool launched, lost_news;
    size_t unanswered;
};

static long request(enum __ptrace_request what, int thread, long data)
{
    return ptrace(what, thread, nullptr, data);
}

static int seize(int thread)
{
    long options = PTRACE_O_TRACECLONE | PTRACE_O_TRACEFORK | PTRACE_O_TRACEVFORK;
    return request(PTRACE_SEIZE, thread, options) == 0 ? 0 : errno;
}

/* A thread whose creator is traced is traced from birth, and seizing it again fails. */
static int seize_process(struct pmk_arena *arena, int process)
{
    int code = 0;
    for (size_t seized = 0, before = 1; seized != before;) {
        PMK_SCRATCH(scratch, arena);
        pmk_ids threads = {};
        pmk_tasks_threads(scratch, process, &threads);
        before = seized;
        PMK_EACH (thread, threads) {
            int answer = seize(*thread);
            seized += !answer;
            code = seized ? 0 : answer;
        }
    }
    return code;
}

static int seize_target(struct pmk_arena *arena, const struct pmk_target *target)
{
    int code = 0;
    PMK_EACH (thread, target->threads)
        code = code ? code : seize(*thread);
    PMK_EACH (process, target->processes)
        code = code ? code : seize_process(arena, *process);
    return code;
}

static bool tell(struct tracer *tracer, struct pmk_news news)
{
    news.some_were_lost = tracer->lost_news;
    tracer->lost_news = send(tracer->socket, &news, sizeof news,
                             MSG_NOSIGNAL | (tracer->launched ? 0 : MSG_DONTWAIT)) < 0;
    return !tracer->lost_news;
}

/* False once pmukit has gone. */
static bool take_answer(struct tracer *tracer)
{
    int thread;
    if (recv(tracer->socket, &thread, sizeof thread, 0) <= 0)
        return false;
    tracer->unanswered--;
    return true;
}

/* While pmukit is behind with its answers, no further thread is held. */
static void hold(struct tracer *tracer, int thread)
{
    uint64_t patience = tracer->launched ? PATIENCE_FOR_LAUNCHED : PATIENCE_FOR_ATTACHED;
    patience = tracer->unanswered ? 0 : patience;
    if (!tell(tracer, (struct pmk_news){PMK_THREAD_BORN, .thread = thread,
                                        .held_until = pmk_now() + patience}))
        return;
    tracer->unanswered++;
    if (poll(&(struct pollfd){tracer->socket, POLLIN}, 1, (int)(patience / PMK_MILLISECOND)) > 0)
        (void)take_answer(tracer);
}

/* A traced thread stays a zombie, with its last name, until its tracer has waited for it. */
static void report_end(struct tracer *tracer, int thread)
{
    PMK_SCRATCH(scratch, tracer->arena);
    struct pmk_news news = {PMK_THREAD_ENDED, .thread = thread};
    const char *name = pmk_task_name(scratch, thread);
    snprintf(news.name, sizeof news.name, "%s", name ? name : "");
    (void)tell(tracer, news);
}

static void resume(struct tracer *tracer, int thread, int status)
{
    int event = status >> 16, signal = WSTOPSIG(status);
    /* A first stop looks like one of job control; pmukit knows which threads are new. */
    if (event == PTRACE_EVENT_STOP)
        hold(tracer, thread);
    if (event == PTRACE_EVENT_STOP && signal != SIGTRAP)
        request(PTRACE_LISTEN, thread, 0);
    else
        request(PTRACE_CONT, thread, event ? 0 : signal);
}

/* False if no thread needs it. */
static bool serve_one(struct tracer *tracer)
{
    siginfo_t next = {};
    if (waitid(P_ALL, 0, &next, WEXITED | WNOHANG | WNOWAIT | __WALL) != 0 || !next.si_pid)
        return false;
    if (next.si_code != CLD_TRAPPED && next.si_code != CLD_STOPPED)
        report_end(tracer, next.si_pid);
    int status;
    if (waitpid(next.si_pid, &status, WNOHANG | __WALL) > 0 && WIFSTOPPED(status))
        resume(tracer, next.si_pid, status);
    return true;
}

void pmk_trace(struct pmk_arena *arena, const struct pmk_target *target, int socket, int signals)
{
    struct tracer tracer = {arena, socket, target->kind == PMK_TARGET_COMMAND};
    int code = seize_target(arena, target);
    if (!tell(&tracer, (struct pmk_news){PMK_TRACER_READY, code}) || code)
        return;
    for (;;) {
        struct pollfd polled[] = {{socket, POLLIN}, {signals, POLLIN}};
        poll(polled, PMK_COUNT(polled), serve_one(&tracer) ? 0 : -1);
        struct signalfd_siginfo signal;
        if ((polled[0].revents && !take_answer(&tracer)) ||
            (polled[1].revents && read(signals, &signal, sizeof signal) < 0 && errno != EAGAIN))
            return;
    }
}
