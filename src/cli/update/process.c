#include "cli/update/process.h"

#include "base/file.h"
#include "base/list.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum { NOT_FOUND = 127, MOST_OUTPUT = 1 << 20 };

[[noreturn]] static void become(const char *const *words, int output, pid_t parent)
{
    /* Set when pmukit is run from a hook of some other repository. */
    static const char *const misleading[] = {"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE",
                                             "GIT_OBJECT_DIRECTORY", "GIT_COMMON_DIR"};
    for (size_t i = 0; i < PMK_COUNT(misleading); i++)
        unsetenv(misleading[i]);
    if (prctl(PR_SET_PDEATHSIG, SIGTERM) == 0 && getppid() == parent &&
        dup2(output, STDOUT_FILENO) == STDOUT_FILENO)
        execvp(words[0], (char *const *)words);
    _exit(NOT_FOUND);
}

static bool wait_for(pid_t child, const char *name, struct pmk_error *error)
{
    int status;
    while (waitpid(child, &status, 0) < 0)
        if (errno != EINTR)
            return pmk_fail(error, errno, "cannot wait for %s: %m", name);
    if (WIFSIGNALED(status))
        return pmk_fail(error, EINTR, "%s was ended by signal %d", name, WTERMSIG(status));
    if (WEXITSTATUS(status) == NOT_FOUND)
        return pmk_fail(error, ENOENT, "cannot run %s; install it", name);
    return !WEXITSTATUS(status) || pmk_fail(error, EIO, "%s failed", name);
}

bool pmk_process_run(const char *const *words, struct pmk_text *output, struct pmk_error *error)
{
    PMK_SCRATCH(scratch, output ? output->arena : nullptr);
    int fd = memfd_create("output", MFD_CLOEXEC);
    if (fd < 0)
        return pmk_fail(error, errno, "cannot run %s: %m", words[0]);
    pmk_arena_own_fd(scratch, fd);
    signal(SIGCHLD, SIG_DFL); /* if it was inherited as ignored, there would be no status */
    pid_t parent = getpid(), child = fork();
    if (child < 0)
        return pmk_fail(error, errno, "cannot run %s: %m", words[0]);
    if (child == 0)
        become(words, fd, parent);
    char path[32];
    snprintf(path, sizeof path, "/proc/self/fd/%d", fd);
    if (!wait_for(child, words[0], error) ||
        (output && !pmk_file_read(path, MOST_OUTPUT, output, error)))
        return false;
    while (output && output->length && output->bytes[output->length - 1] == '\n')
        output->length--;
    return true;
}
