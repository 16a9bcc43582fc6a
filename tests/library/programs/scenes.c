/* scenes STEP...: does what its arguments say, in order, so that each test reads as a program.
 *
 *   +NAME  -NAME         begins or ends a region       work NAME AMOUNT UNIT
 *   touch N              causes N page faults          sleep MS    say TEXT    exit STATUS
 *   times N ... .        the steps up to the dot, N times over
 *   threads N ... .      the same in N threads at once; also `openmp N`, `forks N`, `daemons N`
 *
 * The other steps are in `actions` below. */
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <locale.h>
#include <malloc.h>
#include <pmukit/pmukit.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/shm.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MOST_THREADS = 256 };

static void play(char **step);

static void insist(bool condition, const char *what)
{
    if (!condition) {
        perror(what);
        _exit(99);
    }
}

static long number(const char *text)
{
    return strtol(text, nullptr, 10);
}

[[gnu::no_sanitize("address", "thread")]] static void touch(char **argument)
{
    size_t page = (size_t)getpagesize(), size = (size_t)number(*argument) * page;
    volatile char *memory =
        mmap(nullptr, size + page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    insist(memory != MAP_FAILED, "mmap");
    madvise((void *)memory, size + page, MADV_NOHUGEPAGE);
    for (size_t at = 0; at < size; at += page)
        memory[at] = 1;
    munmap((void *)memory, size + page);
}

static void work(char **argument)
{
    pmukit_region_work(argument[0], (uint64_t)number(argument[1]), argument[2]);
}

static void nap(char **argument)
{
    usleep((useconds_t)number(*argument) * 1000);
}

static void say(char **argument)
{
    puts(*argument);
    (void)fflush(stdout);
}

static void leave(char **argument)
{
    exit((int)number(*argument));
}

static void crash(char **)
{
    (void)raise(SIGKILL);
}

static void execute(char **argument)
{
    execv("/proc/self/exe", argument - 1);
    insist(false, "exec");
}

static void change_directory(char **argument)
{
    insist(chdir(*argument) == 0, "chdir");
}

static void set_locale(char **)
{
    insist(setlocale(LC_ALL, "") && *localeconv()->decimal_point == ',', "a decimal comma");
}

static void mark_null(char **)
{
    pmukit_region_begin(nullptr);
    pmukit_region_work(nullptr, 1, nullptr);
    pmukit_region_end(nullptr);
}

/* From one buffer, whose address says nothing of the name. */
static void mark_numbered(char **argument)
{
    char name[32];
    for (long i = 0; i < number(*argument); i++) {
        (void)snprintf(name, sizeof name, "n%ld", i);
        PMUKIT_REGION(name);
    }
}

static void say_descriptors(char **)
{
    DIR *folder = opendir("/proc/self/fd");
    insist(folder, "opendir");
    int count = 0;
    while (readdir(folder))
        count++;
    closedir(folder);
    printf("descriptors %d\n", count);
    (void)fflush(stdout);
}

static void say_heap(char **)
{
    printf("heap %zu\n", mallinfo2().uordblks);
}

/* As a daemon does; the numbers then go to files of the program's. */
static void replace_descriptors(char **)
{
    close_range(3, ~0U, 0);
    int ends[2];
    for (int i = 0; i < 4; i++)
        insist(pipe(ends) == 0, "pipe"); /* which a mark would wait on for ever */
}

/* Writes over the shared memory after its first page, as a wild pointer might. */
static void scribble(char **argument)
{
    const char *address = getenv("PMUKIT_REGIONS");
    insist(address, "PMUKIT_REGIONS");
    unsigned *words = shmat((int)number(address), nullptr, 0), seed = (unsigned)number(*argument);
    insist(words != MAP_FAILED, "shmat");
    for (size_t i = 1024; i < 20000; i++)
        if (words[i] && rand_r(&seed) % 4 == 0)
            words[i] = rand_r(&seed) % 2 ? (unsigned)rand_r(&seed) : (unsigned)i * 4 / 64 * 64;
    _exit(0);
}

static void use_a_set(char **)
{
    struct pmukit_set *set = pmukit_set_new();
    insist(!pmukit_set_add_events(set, "page-faults") && !pmukit_set_start(set) &&
               !pmukit_set_read(set) && pmukit_set_size(set) == 1,
           pmukit_set_error(set));
    pmukit_set_free(set);
}

static const struct action {
    const char *name;
    int arguments;
    void (*act)(char **argument);
} actions[] = {
    {"touch", 1, touch},
    {"work", 3, work},
    {"sleep", 1, nap},
    {"say", 1, say},
    {"exit", 1, leave},
    {"crash", 0, crash},
    {"exec", 0, execute},
    {"cd", 1, change_directory},
    {"locale", 0, set_locale},
    {"null", 0, mark_null},
    {"numbered", 1, mark_numbered},
    {"descriptors", 0, say_descriptors},
    {"heap", 0, say_heap},
    {"replace-descriptors", 0, replace_descriptors},
    {"scribble", 1, scribble},
    {"set", 0, use_a_set},
    {},
};

/* Brings in the pages of the steps' own code and stack first, so that only `touch` causes faults.
 */
static void play_afresh(char **steps)
{
    static char pages[] = "1";
    static void (*volatile const warm_up)(char **) = touch;
    warm_up((char *[]){pages});
    play(steps);
}

static void *play_in_thread(void *steps)
{
    play_afresh(steps);
    return nullptr;
}

static void repeat(long count, char **steps)
{
    while (count--)
        play(steps);
}

static void in_threads(long count, char **steps)
{
    pthread_t threads[MOST_THREADS];
    for (long i = 0; i < count; i++)
        insist(pthread_create(&threads[i], nullptr, play_in_thread, (void *)steps) == 0, "thread");
    for (long i = 0; i < count; i++)
        pthread_join(threads[i], nullptr);
}

static void in_daemons(long count, char **steps)
{
    for (pthread_t thread; count--; pthread_detach(thread))
        insist(pthread_create(&thread, nullptr, play_in_thread, (void *)steps) == 0, "thread");
}

static void in_openmp([[maybe_unused]] long count, char **steps)
{
#pragma omp parallel num_threads(count)
    play_afresh(steps);
}

static void in_children(long count, char **steps)
{
    for (long i = 0; i < count; i++)
        if (fork() == 0) {
            play_afresh(steps);
            exit(0);
        }
    for (int status; count--;)
        insist(wait(&status) > 0 && status == 0, "a child");
}

static const struct block {
    const char *name;
    void (*run)(long count, char **steps);
} blocks[] = {{"times", repeat},     {"threads", in_threads}, {"daemons", in_daemons},
              {"openmp", in_openmp}, {"forks", in_children},  {}};

static const struct block *block_named(const char *name)
{
    for (const struct block *block = blocks; block->name; block++)
        if (strcmp(block->name, name) == 0)
            return block;
    return nullptr;
}

static char **after_block(char **step)
{
    for (int depth = 1; depth && *step; step++)
        depth += block_named(*step) ? 1 : -(strcmp(*step, ".") == 0);
    return step;
}

static char **take_step(char **step)
{
    if (**step == '+' || **step == '-') {
        errno = EDOM;
        if (**step == '+')
            pmukit_region_begin(*step + 1);
        else
            pmukit_region_end(*step + 1);
        insist(errno == EDOM, "errno was changed");
        return step + 1;
    }
    const struct block *block = block_named(*step);
    if (block) {
        block->run(number(step[1]), step + 2);
        return after_block(step + 2);
    }
    const struct action *action = actions;
    while (action->name && strcmp(action->name, *step) != 0)
        action++;
    insist(action->name, *step);
    action->act(step + 1);
    return step + 1 + action->arguments;
}

static void play(char **step)
{
    while (*step && strcmp(*step, ".") != 0)
        step = take_step(step);
}

int main(int, char **argv)
{
    play_afresh(argv + 1);
}
