/* What signals do to a session and to the programs that it has launched. */
#include "base/strings.h"
#include "cli/measure/session.h"

#include <poll.h>

bool pmk_session_is_ended_by(struct pmk_session *session, struct pmk_signal signal)
{
    if (!pmk_signal_is_fatal(signal.number))
        return false;
    /* A batch system warns a job with such a signal. If the workload dies of it, the run ends. */
    if (session->workload.id && !session->workload.held && !pmk_signal_asks_to_end(signal.number)) {
        kill(session->workload.id, signal.number);
        session->passed_on = signal.number;
        return false;
    }
    session->measure->stop = true;
    session->measure->cli->interrupted = signal.from_terminal && signal.number == SIGINT;
    session->cut_short = true;
    session->status = PMK_STATUS_OF_SIGNALS + signal.number;
    return true;
}

void pmk_session_end_workload(struct pmk_session *session, struct pmk_signal signal)
{
    struct pmk_workload *workload = &session->workload;
    if (!workload->id) {
        if (workload->killer && workload->killer == session->passed_on)
            session->measure->stop = session->cut_short = true;
        return;
    }
    if (signal.from_terminal)
        pmk_measure_progress(session->measure, "waiting for the command; Ctrl-C again kills it");
    if (!pmk_workload_end(workload, signal.number ? signal : (struct pmk_signal){SIGTERM}))
        pmk_session_note(session, "%s did not end when asked to, and was killed.",
                         workload->command[0]);
    if (signal.number && !workload->id)
        session->status = workload->status;
}

bool pmk_session_must_stop(struct pmk_session *session)
{
    struct pmk_measure *measure = session->measure;
    for (struct pmk_signal signal;
         !measure->stop && (signal = pmk_signals_next(measure->signals)).number;)
        if (pmk_session_is_ended_by(session, signal) && !measure->cli->status)
            measure->cli->status = session->status;
    return measure->stop;
}

bool pmk_session_run_hook(struct pmk_session *session, const char *option, const char *line,
                          struct pmk_error *error)
{
    if (!line)
        return true;
    struct pmk_measure *measure = session->measure;
    struct pmk_workload *hook = &session->workload;
    PMK_SCRATCH(scratch, session->arena);
    char *command[] = {pmk_string(scratch, "/bin/sh"), pmk_string(scratch, "-c"),
                       pmk_string(scratch, line), nullptr};
    *hook = (struct pmk_workload){scratch, measure->signals, command};
    if (!pmk_workload_start(hook, error))
        return pmk_fail_at(error, "%s", option);
    struct pmk_signal signal = {};
    while (!pmk_workload_reap(hook)) {
        poll(&(struct pollfd){measure->signals->fd, POLLIN}, 1, -1);
        signal = pmk_signals_next(measure->signals);
        if (signal.number && pmk_session_is_ended_by(session, signal))
            break;
    }
    pmk_session_end_workload(session, signal);
    if (!measure->cli->status)
        measure->cli->status = hook->status;
    return measure->stop || !hook->status ||
           pmk_fail(error, ECHILD, "the command of %s failed with status %d", option, hook->status);
}
