/* --per-thread: gives counters to each thread that the tracer announces. */
#include "cli/measure/session.h"
#include "cli/measure/tracer.h"

#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum { NEWS_AT_ONCE = 64 };

struct errand {
    struct pmk_session *session;
    struct pmk_target target;
    int socket;
};

static bool trace(void *context, struct pmk_error *)
{
    const struct errand *errand = context;
    /* Out of the terminal's reach, and holding nothing open that pmukit may want to close. */
    setsid();
    int signals = errand->session->measure->signals->fd;
    int kept[] = {signals < errand->socket ? signals : errand->socket,
                  signals < errand->socket ? errand->socket : signals};
    unsigned from = 0;
    for (size_t i = 0; i < PMK_COUNT(kept); from = (unsigned)kept[i++] + 1)
        while (from < (unsigned)kept[i])
            close((int)from++);
    closefrom((int)from);
    pmk_trace(errand->session->arena, &errand->target, errand->socket, signals);
    return true;
}

void pmk_session_unfollow(void *context)
{
    struct pmk_session *session = context;
    if (session->tracer_fd < 0)
        return;
    close(session->tracer_fd);
    session->tracer_fd = -1;
    if (session->tracer > 0)
        waitpid(session->tracer, nullptr, 0);
}

/* Returns an errno. */
static int start_tracer(struct pmk_session *session)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) != 0)
        return errno;
    struct errand errand = {session, session->measure->set.count.target, ends[1]};
    if (errand.target.kind == PMK_TARGET_COMMAND)
        errand.target.threads = (pmk_ids){&session->workload.id, 1};
    session->tracer_fd = ends[0];
    session->tracer = fork();
    if (session->tracer == 0) {
        struct pmk_error error;
        _exit(!pmk_guard(trace, &errand, &error));
    }
    struct pmk_news ready = {.code = session->tracer < 0 ? errno : ECHILD};
    close(ends[1]);
    recv(ends[0], &ready, sizeof ready, 0);
    return ready.code;
}

void pmk_session_follow(struct pmk_session *session)
{
    const struct pmk_target *target = &session->measure->set.count.target;
    if (!target->per_thread || target->no_inherit || session->begun)
        return;
    static const char shared[] = "Each row includes the threads that its thread started later";
    if (target->kind == PMK_TARGET_ATTACHED && !target->processes.count && !target->threads.count) {
        pmk_session_note(session, "%s.", shared);
        return;
    }
    int code = start_tracer(session);
    if (!code) {
        pmk_counters_follow(session->set->counters);
        return;
    }
    pmk_session_unfollow(session);
    pmk_session_note(session,
                     "%s: to follow them takes ptrace, which failed (%s). A debugger may "
                     "be attached, or kernel.yama.ptrace_scope may forbid it.",
                     shared, strerror(code));
}

static bool act_on(struct pmk_session *session, const struct pmk_news *news,
                   struct pmk_error *error)
{
    struct pmk_counters *counters = session->set->counters;
    bool missed = news->some_were_lost;
    if (news->kind == PMK_THREAD_ENDED) {
        pmk_counters_end_thread(counters, news->thread, news->name);
    } else {
        bool late;
        if (!pmk_counters_add_thread(counters, news->thread, news->held_until, &late, error))
            return false;
        missed |= late;
        send(session->tracer_fd, &news->thread, sizeof news->thread, MSG_NOSIGNAL);
    }
    if (missed)
        pmk_session_note(session, "Some threads began while pmukit was held up, and are missing.");
    return true;
}

bool pmk_session_take_news(struct pmk_session *session, struct pmk_error *error)
{
    struct pmk_news news;
    for (int i = 0; i < NEWS_AT_ONCE && session->tracer_fd >= 0; i++) {
        ssize_t got = recv(session->tracer_fd, &news, sizeof news, MSG_DONTWAIT);
        if (got < 0 && errno == EAGAIN)
            break;
        if (got != sizeof news) {
            pmk_session_unfollow(session);
            return pmk_fail(error, ECHILD, "the process that follows new threads has died");
        }
        if (!act_on(session, &news, error))
            return false;
    }
    return true;
}
