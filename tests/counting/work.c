/* Does known work. Each step is a word and a number:
 *
 *   faults N    touches N new pages         calls N     calls getppid N times
 *   spin MS     uses that much CPU time     exit N      ends with that status
 *   wait 0      prints a line, then waits for one
 *   threads N   runs N threads in turn; "late-K" makes 100 * K calls and touches as many pages
 *   crowd N     starts N threads that stay, among as many that end at once
 *   release N   lets each thread of the crowd make N calls, and waits for them
 *   churn N     from now on, N threads keep starting threads that end at once */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <time.h>
#include <unistd.h>

enum { MOST_THREADS = 4096, STACK = 256 * 1024, SHARE = 100 };

static pthread_t crowd[MOST_THREADS];
static long crowd_size, calls_each;
static pthread_rwlock_t gate = PTHREAD_RWLOCK_INITIALIZER;

static void faults(long count)
{
    size_t page = (size_t)getpagesize(), size = (size_t)count * page;
    char *memory = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (memory == MAP_FAILED)
        abort();
    madvise(memory, size, MADV_NOHUGEPAGE);
    for (size_t at = 0; at < size; at += page)
        ((volatile char *)memory)[at] = 1;
    munmap(memory, size);
}

static void calls(long count)
{
    while (count--)
        (void)getppid();
}

static void spin(long milliseconds)
{
    for (clock_t end = clock() + milliseconds * (CLOCKS_PER_SEC / 1000); clock() < end;)
        for (volatile int i = 0; i < 100'000; i++) {
        }
}

static void leave(long status)
{
    exit((int)status);
}

static void await(long)
{
    char letter = 0;
    if (write(STDOUT_FILENO, "ready\n", strlen("ready\n")) < 0)
        abort();
    while (letter != '\n' && read(STDIN_FILENO, &letter, 1) == 1) {
    }
}

static pthread_t start(void *(*work)(void *), void *argument)
{
    pthread_attr_t settings;
    pthread_t thread;
    pthread_attr_init(&settings);
    pthread_attr_setstacksize(&settings, STACK);
    if (pthread_create(&thread, &settings, work, argument) != 0)
        abort();
    return thread;
}

static void *late_thread(void *context)
{
    long number = *(long *)context;
    char name[32];
    calls(SHARE * number);
    faults(SHARE * number);
    snprintf(name, sizeof name, "late-%ld", number);
    prctl(PR_SET_NAME, name);
    return nullptr;
}

static void threads(long count)
{
    for (long number = 1; number <= count; number++)
        pthread_join(start(late_thread, &number), nullptr);
}

static void *brief_thread(void *)
{
    return nullptr;
}

static void *crowd_thread(void *)
{
    pthread_rwlock_rdlock(&gate);
    calls(calls_each);
    return nullptr;
}

static void gather(long count)
{
    pthread_rwlock_wrlock(&gate);
    for (; crowd_size < count && crowd_size < MOST_THREADS; crowd_size++) {
        pthread_detach(start(brief_thread, nullptr));
        crowd[crowd_size] = start(crowd_thread, nullptr);
        usleep(100);
    }
}

static void release(long count)
{
    calls_each = count;
    pthread_rwlock_unlock(&gate);
    while (crowd_size)
        pthread_join(crowd[--crowd_size], nullptr);
}

static void *churning_thread(void *)
{
    while (pthread_join(start(brief_thread, nullptr), nullptr) == 0)
        usleep(200);
    return nullptr;
}

static void churn(long count)
{
    while (count--)
        pthread_detach(start(churning_thread, nullptr));
}

int main(int count, char **words)
{
    static const struct {
        const char *name;
        void (*take)(long);
    } steps[] = {{"faults", faults}, {"calls", calls},     {"spin", spin},
                 {"exit", leave},    {"wait", await},      {"threads", threads},
                 {"crowd", gather},  {"release", release}, {"churn", churn}};
    for (int i = 1; i + 1 < count; i += 2) {
        size_t step = 0;
        while (strcmp(steps[step].name, words[i]) != 0)
            if (++step == sizeof steps / sizeof *steps)
                abort();
        steps[step].take(strtol(words[i + 1], nullptr, 10));
    }
    return 0;
}
