/* The least that a counting tool can do, to show how far pmukit is from the bare system calls.
 *
 *   floor launch COMMAND...   three software counters around a command
 *   floor intervals EVENTS    EVENTS counters on each CPU, one read each, 300 times in 3 s */
#include <linux/perf_event.h>
#include <spawn.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { MOST_CPUS = 4096, MOST_EVENTS = 1000, INTERVALS = 300, PERIOD_NS = 10'000'000 };

static uint64_t reading[3 + MOST_EVENTS];

static int open_group(const uint64_t *configs, size_t kinds, long count, int pid, int cpu)
{
    int leader = -1;
    for (long i = 0; i < count; i++) {
        struct perf_event_attr attr = {
            .type = PERF_TYPE_SOFTWARE,
            .size = sizeof attr,
            .config = configs[(size_t)i % kinds],
            .read_format =
                PERF_FORMAT_GROUP | PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING,
            .inherit = pid == 0,
            .disabled = pid == 0 && i == 0,
            .enable_on_exec = pid == 0 && i == 0,
        };
        int fd = (int)syscall(SYS_perf_event_open, &attr, pid, cpu, leader, PERF_FLAG_FD_CLOEXEC);
        if (fd < 0) {
            perror("perf_event_open");
            exit(1);
        }
        leader = i == 0 ? fd : leader;
    }
    return leader;
}

static int launch(char **command)
{
    const uint64_t configs[] = {PERF_COUNT_SW_TASK_CLOCK, PERF_COUNT_SW_PAGE_FAULTS,
                                PERF_COUNT_SW_CONTEXT_SWITCHES};
    int leader = open_group(configs, 3, 3, 0, -1), status;
    pid_t child;
    if (posix_spawnp(&child, command[0], nullptr, nullptr, command, environ) != 0 ||
        waitpid(child, &status, 0) < 0 || read(leader, reading, sizeof reading) < 0)
        return 1;
    fprintf(stderr, "%lu %lu %lu\n", reading[3], reading[4], reading[5]);
    return 0;
}

static int intervals(long events)
{
    static int leaders[MOST_CPUS];
    const uint64_t configs[] = {PERF_COUNT_SW_PAGE_FAULTS, PERF_COUNT_SW_CONTEXT_SWITCHES};
    long cpus = sysconf(_SC_NPROCESSORS_ONLN);
    if (cpus > MOST_CPUS || events > MOST_EVENTS)
        return 1;
    for (int cpu = 0; cpu < cpus; cpu++)
        leaders[cpu] = open_group(configs, 2, events, -1, cpu);
    struct timespec deadline;
    clock_gettime(CLOCK_MONOTONIC, &deadline);
    for (int i = 0; i < INTERVALS; i++) {
        deadline.tv_nsec += PERIOD_NS;
        deadline.tv_sec += deadline.tv_nsec / 1'000'000'000;
        deadline.tv_nsec %= 1'000'000'000;
        clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &deadline, nullptr);
        for (int cpu = 0; cpu < cpus; cpu++)
            if (read(leaders[cpu], reading, sizeof reading) < 0)
                return 1;
    }
    return 0;
}

int main(int count, char **words)
{
    if (count > 2 && strcmp(words[1], "launch") == 0)
        return launch(words + 2);
    if (count == 3 && strcmp(words[1], "intervals") == 0)
        return intervals(strtol(words[2], nullptr, 10));
    fputs("usage: floor launch COMMAND... | floor intervals EVENTS\n", stderr);
    return 2;
}
