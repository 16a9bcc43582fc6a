#include "cli/measure/signals.h"

#include "base/list.h"

#include <errno.h>
#include <sys/signalfd.h>
#include <unistd.h>

bool pmk_signals_hold(struct pmk_arena *arena, struct pmk_signals **made, struct pmk_error *error)
{
    static const int left_alone[] = {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGTSTP, SIGTTIN, SIGTTOU};
    struct pmk_signals *signals = pmk_new(arena, struct pmk_signals);
    struct pmk_inheritance *inheritance = &signals->inheritance;
    sigset_t held;
    sigfillset(&held);
    for (size_t i = 0; i < PMK_COUNT(left_alone); i++)
        sigdelset(&held, left_alone[i]);
    signals->fd = signalfd(-1, &held, SFD_NONBLOCK | SFD_CLOEXEC);
    if (signals->fd < 0)
        return pmk_fail(error, errno, "cannot listen for signals: %m");
    pmk_arena_own_fd(arena, signals->fd);
    sigprocmask(SIG_BLOCK, &held, &inheritance->blocked);
    inheritance->ignored_children = signal(SIGCHLD, SIG_DFL) == SIG_IGN;
    getrlimit(RLIMIT_NOFILE, &inheritance->descriptors);
    *made = signals;
    return true;
}

struct pmk_signal pmk_signals_next(const struct pmk_signals *signals)
{
    struct signalfd_siginfo info;
    if (read(signals->fd, &info, sizeof info) != sizeof info)
        return (struct pmk_signal){};
    int number = (int)info.ssi_signo;
    /* What a failed write of our own raises is reported as that failure. */
    if ((number == SIGPIPE || number == SIGXFSZ) && (pid_t)info.ssi_pid == getpid())
        number = SIGURG;
    return (struct pmk_signal){number, info.ssi_code == SI_KERNEL &&
                                           (number == SIGINT || number == SIGQUIT)};
}

bool pmk_signal_is_fatal(int number)
{
    if (number == SIGCHLD || number == SIGCONT || number == SIGWINCH || number == SIGURG)
        return false;
    /* A shell starts a background job with SIGINT ignored, and scripts still end perf with it. */
    struct sigaction action;
    return number == SIGINT || sigaction(number, nullptr, &action) != 0 ||
           action.sa_handler != SIG_IGN;
}

bool pmk_signal_asks_to_end(int number)
{
    return number == SIGINT || number == SIGTERM || number == SIGHUP || number == SIGQUIT;
}
