#include "cli/update/process.h"

#include "base/file.h"
#include "base/strings.h"

#include <errno.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MOST_OUTPUT = 1 << 20 };

/* The environment, without what is set when pmukit is run from a hook of some other repository. */
static char **own_environment(struct pmk_arena *arena)
{
    static const char *const misleading[] = {"GIT_DIR=", "GIT_WORK_TREE=", "GIT_INDEX_FILE=",
                                             "GIT_OBJECT_DIRECTORY=", "GIT_COMMON_DIR="};
    PMK_LIST(char *) kept = {};
    for (char **variable = environ; *variable; variable++) {
        size_t i = 0;
        while (i < PMK_COUNT(misleading) && !pmk_starts_with(*variable, misleading[i]))
            i++;
        if (i == PMK_COUNT(misleading))
            *pmk_push(arena, &kept) = *variable;
    }
    *pmk_push(arena, &kept) = nullptr;
    return kept.items;
}

static bool start(struct pmk_arena *arena, const char *const *words, int output, pid_t *child,
                  struct pmk_error *error)
{
    char **environment = own_environment(arena);
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    int code =
        posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO)
            ?: posix_spawnp(child, words[0], &actions, nullptr, (char *const *)words, environment);
    posix_spawn_file_actions_destroy(&actions);
    return !code || pmk_fail(error, code, "cannot run %s: %s", words[0], strerror(code));
}

static bool wait_for(pid_t child, const char *name, struct pmk_error *error)
{
    int status;
    while (waitpid(child, &status, 0) < 0)
        if (errno != EINTR)
            return pmk_fail(error, errno, "cannot wait for %s: %m", name);
    if (WIFSIGNALED(status))
        return pmk_fail(error, EINTR, "%s was ended by signal %d", name, WTERMSIG(status));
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
    pid_t child;
    if (!start(scratch, words, fd, &child, error))
        return false;
    char path[32];
    snprintf(path, sizeof path, "/proc/self/fd/%d", fd);
    if (!wait_for(child, words[0], error) ||
        (output && !pmk_file_read(path, MOST_OUTPUT, output, error)))
        return false;
    while (output && output->length && output->bytes[output->length - 1] == '\n')
        output->length--;
    return true;
}
