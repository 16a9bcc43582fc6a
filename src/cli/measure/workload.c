#include "cli/measure/workload.h"

#include "cli/privileges.h"
#include "count/counters.h"

#include <errno.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum { CANNOT_RUN = 255, LOOK_AGAIN_MILLISECONDS = 20 };

/* `timeout` sends its signal twice, which is not a user who has run out of patience. */
constexpr uint64_t ECHO_TIME = 500 * PMK_MILLISECOND;

static char *const *environment_of(const struct pmk_workload *workload)
{
    char *const *given = pmk_privileges_environment(workload->arena);
    if (!workload->variable)
        return given;
    size_t count = 0, name = strcspn(workload->variable, "=") + 1;
    while (given[count])
        count++;
    char **environment = pmk_array(workload->arena, char *, count + 2), **next = environment;
    for (; *given; given++)
        if (strncmp(*given, workload->variable, name) != 0)
            *next++ = *given;
    *next = (char *)workload->variable;
    return environment;
}

/* Runs in the child, perhaps in the parent's memory: system calls only. Returns the errno. */
static int become_command(const struct pmk_workload *workload, char *const *environment)
{
    const struct pmk_inheritance *inheritance = &workload->signals->inheritance;
    pmk_privileges_withhold();
    setrlimit(RLIMIT_NOFILE, &inheritance->descriptors);
    if (inheritance->ignored_children)
        signal(SIGCHLD, SIG_IGN);
    sigprocmask(SIG_SETMASK, &inheritance->blocked, nullptr);
    execvpe(workload->command[0], workload->command, environment);
    return errno;
}

bool pmk_workload_hold(struct pmk_workload *workload, struct pmk_error *error)
{
    char *const *environment = environment_of(workload);
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) != 0)
        return pmk_fail(error, errno, "cannot start %s: %m", workload->command[0]);
    pid_t child = fork();
    int code = errno;
    if (child == 0) {
        close(ends[0]);
        prctl(PR_SET_PTRACER, (long)getppid()); /* for the tracer, which is not an ancestor */
        if (send(ends[1], &code, sizeof code, MSG_NOSIGNAL) > 0 &&
            recv(ends[1], &code, sizeof code, 0) > 0) {
            prctl(PR_SET_PTRACER, 0L);
            code = become_command(workload, environment);
            send(ends[1], &code, sizeof code, MSG_NOSIGNAL);
        }
        _exit(CANNOT_RUN);
    }
    close(ends[1]);
    if (child < 0) {
        close(ends[0]);
        return pmk_fail(error, code, "cannot start %s: %s", workload->command[0], strerror(code));
    }
    workload->id = child;
    workload->gate = ends[0];
    workload->held = true;
    recv(workload->gate, &code, sizeof code, 0); /* until it is ready */
    return true;
}

static void close_gate(struct pmk_workload *workload)
{
    if (workload->held)
        close(workload->gate);
    workload->held = false;
}

static int release(struct pmk_workload *workload)
{
    int code = 0;
    if (send(workload->gate, &code, sizeof code, MSG_NOSIGNAL) < 0 ||
        recv(workload->gate, &code, sizeof code, 0) < 0)
        code = errno;
    close_gate(workload);
    return code;
}

/* posix_spawn cannot restore limits or drop capabilities, and fork takes a third of a short run. */
static int launch(struct pmk_workload *workload)
{
    char *const *environment = environment_of(workload);
    volatile int code = 0;
    /* NOLINTBEGIN(clang-analyzer-*fork,bugprone-unsafe-functions): see become_command */
    pid_t child = vfork();
    if (child == 0) {
        code = become_command(workload, environment);
        _exit(CANNOT_RUN);
    }
    /* NOLINTEND(clang-analyzer-*fork,bugprone-unsafe-functions) */
    if (child < 0)
        return errno;
    workload->id = child;
    return code;
}

bool pmk_workload_start(struct pmk_workload *workload, struct pmk_error *error)
{
    int code = workload->held ? release(workload) : launch(workload);
    if (!code)
        return true;
    pmk_workload_abandon(workload);
    return pmk_fail(error, code, "cannot run %s: %s", workload->command[0], strerror(code));
}

static uint64_t nanoseconds(struct timeval time)
{
    return (uint64_t)time.tv_sec * PMK_SECOND + (uint64_t)time.tv_usec * 1000;
}

bool pmk_workload_reap(struct pmk_workload *workload)
{
    int status;
    struct rusage usage;
    if (workload->id && wait4(workload->id, &status, WNOHANG, &usage) > 0) {
        workload->id = 0;
        workload->killer = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
        workload->status =
            workload->killer ? PMK_STATUS_OF_SIGNALS + workload->killer : WEXITSTATUS(status);
        workload->times =
            (struct pmk_cpu_times){nanoseconds(usage.ru_utime), nanoseconds(usage.ru_stime)};
    }
    return !workload->id;
}

void pmk_workload_abandon(void *context)
{
    struct pmk_workload *workload = context;
    close_gate(workload);
    if (workload->id && kill(workload->id, SIGKILL) == 0)
        waitpid(workload->id, nullptr, 0);
    workload->id = 0;
}

/* A workload on its way out. Its orphans become pmukit's children, so that none is missed. */
struct ending {
    struct pmk_workload *workload;
    struct pmk_arena *arena;
    pmk_ids strangers; /* children that pmukit was started with, or that an earlier run left */
    pmk_ids told;
};

static void tell_family(struct ending *ending, int head, struct pmk_signal signal)
{
    PMK_SCRATCH(scratch, ending->arena);
    pmk_ids family = pmk_tasks_family(scratch, head, (pmk_ids){});
    PMK_EACH (id, family) {
        if (!signal.from_terminal || getpgid(*id) != getpgrp())
            kill(*id, signal.number);
        kill(*id, SIGCONT);
        *pmk_push(ending->arena, &ending->told) = *id;
    }
    pmk_ids_sort(&ending->told);
}

/* Reaps those that have ended and tells the others, once. False if none is left. */
static bool tell_the_rest(struct ending *ending, struct pmk_signal signal)
{
    PMK_SCRATCH(scratch, ending->arena);
    struct pmk_workload *workload = ending->workload;
    pmk_ids children = {};
    bool any = !pmk_workload_reap(workload);
    pmk_tasks_children(scratch, getpid(), &children);
    if (any)
        *pmk_push(scratch, &children) = workload->id;
    PMK_EACH (child, children) {
        if (pmk_ids_has(ending->strangers, *child))
            continue;
        any = true; /* even one that is reaped now may have left orphans */
        if ((*child == workload->id || waitpid(*child, nullptr, WNOHANG) == 0) &&
            !pmk_ids_has(ending->told, *child))
            tell_family(ending, *child, signal);
    }
    return any;
}

static bool is_told_again(const struct pmk_signals *signals)
{
    bool again = false;
    poll(&(struct pollfd){signals->fd, POLLIN}, 1, LOOK_AGAIN_MILLISECONDS);
    for (struct pmk_signal signal; (signal = pmk_signals_next(signals)).number;)
        again |= pmk_signal_asks_to_end(signal.number) && pmk_signal_is_fatal(signal.number);
    return again;
}

bool pmk_workload_end(struct pmk_workload *workload, struct pmk_signal signal)
{
    if (workload->held)
        pmk_workload_abandon(workload);
    if (!workload->id)
        return true;
    PMK_SCRATCH(scratch, workload->arena);
    struct ending ending = {workload, scratch};
    pmk_ids children = {};
    pmk_tasks_children(scratch, getpid(), &children);
    PMK_EACH (child, children)
        if (*child != workload->id)
            *pmk_push(scratch, &ending.strangers) = *child;
    pmk_ids_sort(&ending.strangers);
    prctl(PR_SET_CHILD_SUBREAPER, 1L);

    uint64_t began = pmk_now();
    while (tell_the_rest(&ending, signal)) {
        /* A shell starts its background jobs with SIGINT and SIGQUIT ignored. */
        if (!workload->id && (signal.number == SIGINT || signal.number == SIGQUIT)) {
            signal = (struct pmk_signal){SIGTERM};
            ending.told.count = 0;
            began = pmk_now();
        }
        bool again = is_told_again(workload->signals);
        uint64_t waited = pmk_now() - began;
        /* At a terminal the user can say when to give up. */
        bool late = !signal.from_terminal && waited > PMK_GRACE_SECONDS * PMK_SECOND;
        if (!late && !(again && waited > ECHO_TIME))
            continue;
        if (signal.number == SIGKILL) /* it is another user's by now, or stuck in the kernel */
            break;
        signal = (struct pmk_signal){SIGKILL};
        ending.told.count = 0;
        began = pmk_now();
    }
    prctl(PR_SET_CHILD_SUBREAPER, 0L);
    return signal.number != SIGKILL;
}
