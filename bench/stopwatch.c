/* stopwatch RUNS -- COMMAND... [::: COMMAND...]...
 *
 * Runs the commands in turn, RUNS times over, so that a change in the machine's speed falls on all
 * alike. Prints a line for each: median wall seconds, median CPU seconds, peak memory in KiB. It is
 * small and in C because a child's peak memory starts from its parent's. */
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { MOST_COMMANDS = 8, MOST_RUNS = 5000 };

static struct entrant {
    char **words;
    double wall[MOST_RUNS], cpu[MOST_RUNS], memory[MOST_RUNS];
} entrants[MOST_COMMANDS];

/* Straight from the kernel, since a pretend machine stops libc's clock. */
static double now(void)
{
    struct timespec time;
    syscall(SYS_clock_gettime, CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

static double seconds(struct timeval time)
{
    return (double)time.tv_sec + (double)time.tv_usec / 1e6;
}

static bool run_once(struct entrant *entrant, long run, int sink)
{
    if (!entrant->words[0])
        return false;
    double start = now();
    pid_t child = fork();
    if (child == 0) {
        dup2(sink, STDOUT_FILENO);
        dup2(sink, STDERR_FILENO);
        execvp(entrant->words[0], entrant->words);
        _exit(127);
    }
    int status;
    struct rusage usage;
    if (child < 0 || wait4(child, &status, 0, &usage) < 0 || status != 0)
        return false;
    entrant->wall[run] = now() - start;
    entrant->cpu[run] = seconds(usage.ru_utime) + seconds(usage.ru_stime);
    entrant->memory[run] = (double)usage.ru_maxrss;
    return true;
}

static int compare(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static double median(double *values, long count)
{
    qsort(values, (size_t)count, sizeof *values, compare);
    return values[count / 2];
}

int main(int word_count, char **words)
{
    long runs = word_count > 3 ? strtol(words[1], nullptr, 10) : 0;
    if (runs < 1 || runs > MOST_RUNS) {
        fputs("usage: stopwatch RUNS -- COMMAND... [::: COMMAND...]...\n", stderr);
        return 2;
    }
    int count = 0;
    for (int i = 2; i < word_count - 1 && count < MOST_COMMANDS; i++)
        if (i == 2 || strcmp(words[i], ":::") == 0) {
            words[i] = nullptr;
            entrants[count++].words = &words[i + 1];
        }
    int sink = open("/dev/null", O_WRONLY | O_CLOEXEC);
    for (long run = 0; run < runs; run++)
        for (int i = 0; i < count; i++)
            if (sink < 0 || !run_once(&entrants[i], run, sink)) {
                fprintf(stderr, "stopwatch: command %d failed\n", i + 1);
                return 1;
            }
    for (int i = 0; i < count; i++)
        printf("%.9f %.9f %.0f\n", median(entrants[i].wall, runs), median(entrants[i].cpu, runs),
               median(entrants[i].memory, runs));
    return 0;
}
