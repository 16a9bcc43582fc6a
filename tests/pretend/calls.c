/* The system calls on counters. */
#include "fakepmu.h"

static pthread_mutex_t lock = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
static struct event *by_fd[MAX_FDS];
static u64 last_id;

static struct event *event_of(int fd)
{
    return fd >= 0 && fd < MAX_FDS ? by_fd[fd] : nullptr;
}

static int join(struct event *e, struct event *leader)
{
    struct pmu *pmu = group_pmu(leader);
    if (leader->leader != leader || leader->cpu != e->cpu || leader->pid != e->pid ||
        e->attr.pinned || e->attr.exclusive || (pmu && !is_software(e) && pmu != e->pmu))
        return EINVAL;
    return add_group(&(struct load){}, leader, e) ? 0 : EINVAL;
}

static void log_open(struct event *e)
{
    const struct perf_event_attr *a = &e->attr;
    char exclude[8], flags[8], line[256];
#define IF(condition, letter) ((condition) ? letter : "")
    sprintf(exclude, "%s%s%s%s%s%s", IF(a->exclude_user, "u"), IF(a->exclude_kernel, "k"),
            IF(a->exclude_hv, "h"), IF(a->exclude_idle, "i"), IF(a->exclude_host, "H"),
            IF(a->exclude_guest, "G"));
    sprintf(flags, "%s%s%.*s", IF(a->pinned, "D"), IF(a->exclusive, "e"), (int)a->precise_ip,
            "ppp");
    int length = snprintf(
        line, sizeof line, "%s\t%#lx\t%#lx\t%#llx\t%s\t%d\t%s\t%lu\t%lu\t%s\t%u:%#llx\tn\n",
        e->pmu->name, e->config, e->config1, a->config2, *exclude ? exclude : "-", e->cpu,
        e->pid == -1                        ? "all"
        : e->pid == 0 || e->pid == getpid() ? "self"
                                            : "task",
        e->leader->id, e->id, *flags ? flags : "-", a->type, a->config);
    if (log_append >= 0 && write(log_append, line, length) == length)
        e->log_flag = lseek(log_append, 0, SEEK_CUR) - 2;
}

/* Returns a descriptor or a negated errno. */
static int open_event(const struct perf_event_attr *attr, int pid, int cpu, int group_fd,
                      unsigned long flags)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load_machine);
    if (!attr)
        return -EFAULT;
    struct event draft = {.pid = flags & PERF_FLAG_PID_CGROUP ? -1 : pid, .cpu = cpu};
    size_t size = attr->size ?: PERF_ATTR_SIZE_VER0;
    if (size < PERF_ATTR_SIZE_VER0 || size > 4096)
        return -E2BIG;
    memcpy(&draft.attr, attr, size < sizeof *attr ? size : sizeof *attr);
    struct event *leader = event_of(group_fd);
    int error = group_fd != -1 && !leader ? EBADF : prepare(&draft);
    if (!error && is_topdown(&draft) &&
        !(leader && leader->pmu == draft.pmu && leader->config == 0x400))
        error = EINVAL;
    if (error || (leader && (error = join(&draft, leader))))
        return -error;
    int fd = eventfd(0, flags & PERF_FLAG_FD_CLOEXEC ? EFD_CLOEXEC : 0);
    if (fd < 0)
        return -errno;
    static int next_bare_fd = FIRST_BARE_FD;
    if (fd >= REAL_FDS)
        close(fd), fd = next_bare_fd++;
    struct event *e = fd < MAX_FDS ? malloc(sizeof *e) : nullptr, **link;
    if (!e)
        return close(fd), -ENOMEM;
    settle(draft.cpu);
    *(by_fd[fd] = e) = draft;
    e->id = ++last_id;
    e->leader = leader ?: e;
    e->on =
        !attr->disabled || (attr->enable_on_exec && (e->pid > 0 || (e->pid == 0 && attr->inherit)));
    if (leader) {
        for (link = &leader->sibling; *link;)
            link = &(*link)->sibling;
        *link = e;
    }
    for (link = &queues[e->cpu + 1].first; *link;)
        link = &(*link)->next;
    *link = e;
    log_open(e);
    return fd;
}

/* Not llround, which would bring libm into every program that this is loaded in. */
static u64 nearest(double positive)
{
    double shifted = positive + 0.5;
    return (u64)shifted;
}

static ssize_t read_event(struct event *self, void *buffer, size_t size)
{
    settle(self->cpu);
    u64 format = self->attr.read_format, words[2048], *at = words;
    bool group = format & PERF_FORMAT_GROUP;
    struct event *first = group ? self->leader : self;
    if (group)
        *at++ = 0;
    for (struct event *e = first; e && at < words + COUNT(words) - 5;
         e = group ? e->sibling : nullptr) {
        u64 value =
            nearest(is_in_story(e) ? e->told : e->rate * ((e->running - e->reset_at) / SECOND));
        if (!group)
            *at++ = value;
        if (e == first && format & PERF_FORMAT_TOTAL_TIME_ENABLED)
            *at++ = nearest(e->enabled);
        if (e == first && format & PERF_FORMAT_TOTAL_TIME_RUNNING)
            *at++ = nearest(e->running);
        if (group)
            *at++ = value, words[0]++;
        if (format & PERF_FORMAT_ID)
            *at++ = e->id;
        if (format & PERF_FORMAT_LOST)
            *at++ = 0;
        if (e->log_flag && e->enabled &&
            pwrite(log_patch, e->running ? "y" : "0", 1, e->log_flag) == 1 && e->running)
            e->log_flag = 0;
    }
    size_t length = (at - words) * sizeof *at;
    if (size < length)
        return -ENOSPC;
    memcpy(buffer, words, length);
    return (ssize_t)length;
}

static int control_event(struct event *self, unsigned request, void *argument)
{
    if (request == PERF_EVENT_IOC_ID)
        return *(u64 *)argument = self->id, 0;
    if (request != PERF_EVENT_IOC_ENABLE && request != PERF_EVENT_IOC_DISABLE &&
        request != PERF_EVENT_IOC_RESET)
        return -ENOTTY;
    settle(self->cpu);
    bool group = (uintptr_t)argument & PERF_IOC_FLAG_GROUP;
    for (struct event *e = group ? self->leader : self; e; e = group ? e->sibling : nullptr)
        if (request == PERF_EVENT_IOC_RESET)
            e->reset_at = e->running, e->told = 0;
        else
            e->on = request == PERF_EVENT_IOC_ENABLE;
    return 0;
}

static int close_event(int fd)
{
    struct event *e = by_fd[fd], **link;
    settle(e->cpu);
    for (link = &queues[e->cpu + 1].first; *link != e;)
        link = &(*link)->next;
    *link = e->next;
    if (e->leader != e) {
        for (link = &e->leader->sibling; *link != e;)
            link = &(*link)->sibling;
        *link = e->sibling;
    } else { /* the members carry on, each by itself */
        for (struct event *member = e->sibling, *after; member; member = after) {
            after = member->sibling;
            member->leader = member;
            member->sibling = nullptr;
        }
    }
    by_fd[fd] = nullptr;
    free(e);
    return 0;
}

#define LOCKED(call)                                 \
    ({                                               \
        pthread_mutex_lock(&lock);                   \
        long result = (call);                        \
        pthread_mutex_unlock(&lock);                 \
        result < 0 ? (errno = -result, -1) : result; \
    })

long syscall(long number, ...)
{
    long a[6];
    va_list args;
    va_start(args, number);
    for (int i = 0; i < 6; i++)
        a[i] = va_arg(args, long);
    va_end(args);
    if (number == SYS_perf_event_open)
        return LOCKED(open_event((void *)a[0], a[1], a[2], a[3], (unsigned)a[4]));
    return REAL(syscall)(number, a[0], a[1], a[2], a[3], a[4], a[5]);
}

ssize_t read(int fd, void *buffer, size_t size)
{
    return event_of(fd) ? LOCKED(read_event(by_fd[fd], buffer, size))
                        : REAL(read)(fd, buffer, size);
}

ssize_t __read_chk(int fd, void *buffer, size_t size, size_t room)
{
    return size <= room ? read(fd, buffer, size) : REAL(__read_chk)(fd, buffer, size, room);
}

int ioctl(int fd, unsigned long request, ...)
{
    va_list args;
    va_start(args, request);
    void *argument = va_arg(args, void *);
    va_end(args);
    return event_of(fd) ? (int)LOCKED(control_event(by_fd[fd], request, argument))
                        : REAL(ioctl)(fd, request, argument);
}

int close(int fd)
{
    bool bare = event_of(fd) && !LOCKED(close_event(fd)) && fd >= FIRST_BARE_FD;
    return bare ? 0 : REAL(close)(fd);
}

/* An event maps as zeroes: no samples, and cap_user_rdpmc off, so a reader must use read().
 * This goes straight to the kernel because allocators call it before dlsym can work. */
void *mmap(void *address, size_t size, int protection, int flags, int fd, off_t offset)
{
    if (event_of(fd))
        flags |= MAP_ANONYMOUS, fd = -1, offset = 0;
    return (void *)syscall(SYS_mmap, address, size, (long)protection, (long)flags, (long)fd,
                           offset);
}
[[gnu::alias("mmap")]] void *mmap64(void *, size_t, int, int, int, off64_t);
