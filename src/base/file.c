#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

bool pmk_file_read(const char *path, size_t limit, struct pmk_text *content,
                   struct pmk_error *error)
{
    PMK_SCRATCH(scratch, content->arena);
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return pmk_fail(error, errno, "cannot read %s: %m", path);
    pmk_arena_own_fd(scratch, fd);
    struct stat status;
    size_t expected = fstat(fd, &status) == 0 ? (size_t)status.st_size : 0, total = 0;
    while (expected <= limit && total <= limit) {
        size_t step = total <= expected && expected ? expected - total + 1 : 4096 + total / 2;
        ssize_t got = read(fd, pmk_text_room(content, step), step);
        if (got == 0)
            return true;
        if (got < 0 && errno != EINTR)
            return pmk_fail(error, errno, "cannot read %s: %m", path);
        if (got > 0)
            content->length += (size_t)got, total += (size_t)got;
    }
    return pmk_fail(error, EFBIG, "%s is larger than the limit of %zu MiB", path, limit >> 20);
}

bool pmk_file_read_text(struct pmk_arena *arena, const char *path, size_t limit, char **text,
                        struct pmk_error *error)
{
    struct pmk_text content = {arena};
    if (!pmk_file_read(path, limit, &content, error))
        return false;
    char *start = pmk_text_string(&content);
    if (strlen(start) != content.length)
        return pmk_fail(error, EILSEQ, "%s is binary or UTF-16; save it as UTF-8 text", path);
    if (strncmp(start, "\xef\xbb\xbf", 3) == 0)
        start += 3;
    char *to = strchr(start, '\r');
    if (to) {
        for (const char *from = to; *from; from++)
            if (from[0] != '\r' || from[1] != '\n')
                *to++ = *from == '\r' ? '\n' : *from;
        *to = '\0';
    }
    *text = start;
    return true;
}

bool pmk_file_write(int fd, const char *name, const void *bytes, size_t length,
                    struct pmk_error *error)
{
    for (size_t done = 0; done < length;) {
        ssize_t wrote = write(fd, (const char *)bytes + done, length - done);
        if (wrote >= 0)
            done += (size_t)wrote;
        else if (errno == EAGAIN)
            poll(&(struct pollfd){.fd = fd, .events = POLLOUT}, 1, -1);
        else if (errno != EINTR)
            return pmk_fail(error, errno, "cannot write %s: %m", name);
    }
    return true;
}

static bool write_and_close(const char *path, int flags, const char *name, const void *bytes,
                            size_t length, struct pmk_error *error)
{
    int fd = open(path, O_WRONLY | O_CLOEXEC | flags, 0666);
    if (fd < 0)
        return pmk_fail(error, errno, "cannot write %s: %m", name);
    bool written = pmk_file_write(fd, name, bytes, length, error);
    if (close(fd) != 0 && written)
        return pmk_fail(error, errno, "cannot write %s: %m", name);
    return written;
}

bool pmk_file_replace(const char *path, const void *bytes, size_t length, struct pmk_error *error)
{
    struct stat status;
    if (lstat(path, &status) == 0 && !S_ISREG(status.st_mode))
        return write_and_close(path, O_CREAT | O_TRUNC, path, bytes, length, error);
    char draft[PATH_MAX + 32];
    snprintf(draft, sizeof draft, "%s.%08x.part", path, arc4random());
    if (write_and_close(draft, O_CREAT | O_EXCL, path, bytes, length, error)) {
        if (rename(draft, path) == 0)
            return true;
        pmk_error_set(error, errno, "cannot write %s: %m", path);
    }
    unlink(draft);
    return false;
}
