/* Preloaded with FAULT="KIND N", makes the Nth call of that kind fail. At exit it prints how many
 * such calls there were, and how many blocks of memory and descriptors are still held. */
#undef _FORTIFY_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <regex.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/signalfd.h>
#include <sys/syscall.h>
#include <sys/timerfd.h>
#include <unistd.h>

/* NOLINTBEGIN(bugprone-reserved-identifier,cert-*,readability-*): libc's own names */
void *__libc_malloc(size_t), *__libc_calloc(size_t, size_t), *__libc_realloc(void *, size_t);
void __libc_free(void *);

#define REAL(name) ((typeof(name) *)dlsym(RTLD_NEXT, #name))

static char kind[16];
static long chosen, calls, blocks;

[[gnu::constructor]] static void begin(void)
{
    const char *fault = getenv("FAULT");
    if (fault && sscanf(fault, "%15s", kind) == 1)
        chosen = strtol(fault + strlen(kind), nullptr, 10);
    unsetenv("LD_PRELOAD");
}

[[gnu::destructor]] static void end(void)
{
    int descriptors = 0;
    for (int fd = 0; fd < 256; fd++)
        descriptors += fcntl(fd, F_GETFD) >= 0;
    long held = blocks;
    *kind = '\0';
    dprintf(STDOUT_FILENO, "faults: %ld %ld %d\n", calls, held, descriptors);
}

static bool fails(const char *call, int code)
{
    if (strcmp(call, kind) != 0 || ++calls != chosen)
        return false;
    errno = code;
    return true;
}

void *malloc(size_t size)
{
    return fails("allocate", ENOMEM) ? nullptr : (blocks++, __libc_malloc(size));
}

void *calloc(size_t count, size_t size)
{
    return fails("allocate", ENOMEM) ? nullptr : (blocks++, __libc_calloc(count, size));
}

void *realloc(void *old, size_t size)
{
    return fails("allocate", ENOMEM) ? nullptr : (blocks += !old, __libc_realloc(old, size));
}

void free(void *block)
{
    blocks -= block != nullptr;
    __libc_free(block);
}

/* What glibc loses in a regcomp that fails is beyond any caller's reach. */
int regcomp(regex_t *restrict regex, const char *restrict pattern, int flags)
{
    long before = blocks;
    int status = REAL(regcomp)(regex, pattern, flags);
    if (status != 0)
        blocks = before;
    return status;
}

#define WITH_ONE_MORE(type, last)   \
    va_list rest;                   \
    va_start(rest, last);           \
    type more = va_arg(rest, type); \
    va_end(rest)

int open(const char *path, int flags, ...)
{
    WITH_ONE_MORE(int, flags);
    return fails("open", ENFILE) ? -1 : REAL(open)(path, flags, more);
}

int openat(int folder, const char *path, int flags, ...)
{
    WITH_ONE_MORE(int, flags);
    return fails("open", ENFILE) ? -1 : REAL(openat)(folder, path, flags, more);
}

int signalfd(int fd, const sigset_t *signals, int flags)
{
    return fails("open", ENFILE) ? -1 : REAL(signalfd)(fd, signals, flags);
}

int timerfd_create(int clock, int flags)
{
    return fails("open", ENFILE) ? -1 : REAL(timerfd_create)(clock, flags);
}

long syscall(long number, ...)
{
    long words[6];
    va_list rest;
    va_start(rest, number);
    for (int i = 0; i < 6; i++)
        words[i] = va_arg(rest, long);
    va_end(rest);
    if (number == SYS_perf_event_open && fails("count", ENOMEM))
        return -1;
    return REAL(syscall)(number, words[0], words[1], words[2], words[3], words[4], words[5]);
}

int ioctl(int fd, unsigned long request, ...)
{
    WITH_ONE_MORE(void *, request);
    return fails("count", EIO) ? -1 : REAL(ioctl)(fd, request, more);
}

ssize_t read(int fd, void *buffer, size_t size)
{
    return fails("read", EIO) ? -1 : REAL(read)(fd, buffer, size);
}

ssize_t __read_chk(int fd, void *buffer, size_t size, size_t)
{
    return read(fd, buffer, size);
}

ssize_t write(int fd, const void *bytes, size_t size)
{
    return fails("write", ENOSPC) ? -1 : REAL(write)(fd, bytes, size);
}
/* NOLINTEND(bugprone-reserved-identifier,cert-*,readability-*) */
