#include "cli/measure/control.h"

#include "base/file.h"
#include "base/strings.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

/* Opened for writing too, so that it never reads as ended between two writers. */
static bool open_fifo(struct pmk_arena *arena, const char *path, int *fd, struct pmk_error *error)
{
    struct stat status;
    *fd = open(path, O_RDWR | O_NONBLOCK | O_CLOEXEC | O_NOCTTY);
    if (*fd < 0)
        return pmk_fail(error, errno, "cannot open %s: %m", path);
    pmk_arena_own_fd(arena, *fd);
    return (fstat(*fd, &status) == 0 && S_ISFIFO(status.st_mode)) ||
           pmk_fail(error, EINVAL, "%s is not a named pipe; make one with mkfifo", path);
}

static bool adopt(const char *word, int wrong_mode, int *fd, struct pmk_error *error)
{
    uint64_t number;
    if (!pmk_parse_unsigned(word, &number) || number > INT_MAX)
        return pmk_fail(error, EINVAL, "'%s' is not a descriptor's number", word);
    *fd = (int)number;
    int flags = fcntl(*fd, F_GETFL);
    /* One that closes on exec was not inherited: it is pmukit's own. */
    if (flags < 0 || (flags & O_ACCMODE) == wrong_mode || fcntl(*fd, F_GETFD) & FD_CLOEXEC)
        return pmk_fail(error, EBADF, "descriptor %d is not open for %s", *fd,
                        wrong_mode == O_RDONLY ? "writing" : "reading");
    return true;
}

bool pmk_control_open(struct pmk_arena *arena, const char *channel, struct pmk_control *control,
                      struct pmk_error *error)
{
    *control = (struct pmk_control){.fd = -1, .ack_fd = -1};
    if (!channel)
        return true;
    bool named = pmk_starts_with(channel, "fifo:");
    pmk_strings ends = {};
    if (named || pmk_starts_with(channel, "fd:"))
        ends = pmk_split(arena, strchr(channel, ':') + 1, ",");
    if (!ends.count || ends.count > 2)
        return pmk_fail(error, EINVAL, "'%s' is not fifo:PATH[,ACK-PATH] or fd:NUMBER[,ACK-NUMBER]",
                        channel);
    for (size_t i = 0; i < ends.count; i++) {
        int *fd = i ? &control->ack_fd : &control->fd;
        if (named ? !open_fifo(arena, ends.items[i], fd, error)
                  : !adopt(ends.items[i], i ? O_RDONLY : O_WRONLY, fd, error))
            return false;
    }
    return true;
}

void pmk_control_receive(struct pmk_control *control)
{
    ssize_t got = read(control->fd, control->pending + control->length,
                       sizeof control->pending - 1 - control->length);
    if (got > 0)
        control->length += (size_t)got;
    else if (got == 0 || errno != EAGAIN)
        control->fd = -1;
}

/* An order ends with a newline or a zero byte, or, as in perf, with what has been written. */
enum pmk_order pmk_control_next(struct pmk_control *control)
{
    static const char words[][8] = {
        [PMK_ORDER_ENABLE] = "enable", [PMK_ORDER_DISABLE] = "disable", [PMK_ORDER_PING] = "ping"};
    char *text = control->pending;
    while (control->length) {
        text[control->length] = '\0';
        size_t length = strcspn(text, "\r\n");
        bool ended = length < control->length;
        enum pmk_order order = length ? PMK_ORDER_UNKNOWN : PMK_NO_ORDER;
        text[length] = '\0';
        for (enum pmk_order known = PMK_ORDER_ENABLE; known <= PMK_ORDER_PING; known++)
            if (pmk_equal(text, words[known]))
                order = known;
        if (!ended && order == PMK_ORDER_UNKNOWN && length < sizeof control->pending - 1)
            break;
        control->length -= length + ended;
        memmove(text, text + length + ended, control->length);
        if (order)
            return order;
    }
    return PMK_NO_ORDER;
}

/* perf sends the zero byte too, and its clients read five bytes. One that never reads them does
 * not hold pmukit up. */
void pmk_control_acknowledge(const struct pmk_control *control)
{
    static const char ack[] = "ack\n";
    struct pmk_error nobody_listens;
    if (control->ack_fd >= 0 && poll(&(struct pollfd){control->ack_fd, POLLOUT}, 1, 0) > 0)
        (void)pmk_file_write(control->ack_fd, "", ack, sizeof ack, &nobody_listens);
}
