#include "region/meter.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

pthread_mutex_t pmk_fork_lock = PTHREAD_MUTEX_INITIALIZER;

/* A program that closes every descriptor may since have opened a file under the same number. */
static bool is_a_counter(int fd)
{
    uint64_t id;
    return ioctl(fd, PERF_EVENT_IOC_ID, &id) == 0;
}

/* A descriptor stays usable above the soft limit, so that is raised only while one is made. */
static int copy_past_limit(int fd, struct rlimit limit)
{
    if (setrlimit(RLIMIT_NOFILE, &(struct rlimit){limit.rlim_max, limit.rlim_max}) != 0)
        return -1;
    int copy = fcntl(fd, F_DUPFD_CLOEXEC, (int)limit.rlim_cur);
    setrlimit(RLIMIT_NOFILE, &limit);
    return copy;
}

/* Gives the counter a high number, so that a program which closes it does not get that number for
 * a file, which the next mark would read. The last quarter under the limit is left to the program.
 */
static int move_aside(int fd)
{
    enum { HIGH = 512 };
    struct rlimit limit = {};
    pthread_mutex_lock(&pmk_fork_lock);
    getrlimit(RLIMIT_NOFILE, &limit);
    rlim_t reserve = limit.rlim_cur / 4 * 3;
    int moved = fcntl(fd, F_DUPFD_CLOEXEC, HIGH);
    if (moved >= 0 && (rlim_t)moved >= reserve) {
        close(moved);
        moved = -1;
    }
    if (moved < 0)
        moved = copy_past_limit(fd, limit);
    pthread_mutex_unlock(&pmk_fork_lock);

    bool has_moved = moved >= 0 && is_a_counter(moved);
    if (moved >= 0 && !has_moved)
        close(moved);
    if (!has_moved && (rlim_t)fd < reserve)
        return fd;
    close(fd);
    return has_moved ? moved : -EMFILE;
}

/* A descriptor, or a negated errno. */
static int ask_kernel(const struct pmk_ledger_order *order, int leader, bool user_only)
{
    union pmk_attr whole = leader < 0 ? order->as_leader : order->as_member;
    whole.attr.exclude_kernel |= user_only;
    whole.attr.exclude_hv |= user_only;
    int fd = (int)syscall(SYS_perf_event_open, &whole, order->cpu < 0 ? 0 : -1, order->cpu, leader,
                          PERF_FLAG_FD_CLOEXEC);
    return fd < 0 ? -errno : move_aside(fd);
}

static int open_order(struct pmk_ledger *ledger, const struct pmk_ledger_order *order, int leader,
                      struct pmk_ledger_outcome *outcome)
{
    int fd = ask_kernel(order, leader, false);
    bool falls_back = fd == -EACCES && order->may_fall_back;
    if (falls_back)
        fd = ask_kernel(order, leader, true);
    if (fd >= 0 && order->filter &&
        ioctl(fd, PERF_EVENT_IOC_SET_FILTER, pmk_ledger_at(ledger, order->filter)) != 0) {
        close(fd);
        fd = -EINVAL;
    }
    *outcome = (struct pmk_ledger_outcome){(int16_t)(fd < 0 ? -fd : 0), falls_back && fd >= 0};
    return fd;
}

static bool map_page(struct pmk_meter_counter *counter)
{
    void *page = mmap(nullptr, (size_t)getpagesize(), PROT_READ, MAP_SHARED, counter->fd, 0);
    counter->page = page == MAP_FAILED ? nullptr : page;
    return counter->page;
}

static void start_group(struct pmk_meter *meter, struct pmk_meter_group *group)
{
    struct pmk_meter_counter *counters = &meter->counters.items[group->first];
    for (uint32_t i = 0; i < group->span; i++)
        if (group->is_direct && counters[i].fd >= 0)
            group->is_direct = map_page(&counters[i]);
    group->is_lost = ioctl(counters->fd, PERF_EVENT_IOC_ENABLE, PERF_IOC_FLAG_GROUP) != 0;
}

void pmk_meter_open(struct pmk_meter *meter, struct pmk_arena *arena, struct pmk_ledger *ledger,
                    const struct pmk_ledger_order *orders, size_t count,
                    struct pmk_ledger_outcome *outcomes)
{
    /* Nothing is allocated once a descriptor is open. */
    struct pmk_meter_counter *counters = pmk_array(arena, struct pmk_meter_counter, count);
    struct pmk_meter_group *groups = pmk_array(arena, struct pmk_meter_group, count),
                           *group = nullptr;
    *meter = (struct pmk_meter){{counters, count}, {groups}};
    for (uint32_t i = 0; i < count; i++) {
        group = orders[i].begins_group ? nullptr : group;
        counters[i].fd = -1;
        if (orders[i].skipped)
            continue;
        int fd =
            open_order(ledger, &orders[i], group ? counters[group->first].fd : -1, &outcomes[i]);
        bool leads = !group || pmk_may_lead_instead(-fd);
        if (group && leads)
            fd = open_order(ledger, &orders[i], -1, &outcomes[i]);
        if (fd < 0)
            continue;
        if (leads) {
            group = &groups[meter->groups.count++];
            group->first = i;
            group->is_direct = PMK_HAS_DIRECT_READ;
        }
        counters[i].fd = fd;
        group->members++;
        group->span = i + 1 - group->first;
        group->is_direct &= orders[i].may_read_directly;
    }
    PMK_EACH (each, meter->groups)
        start_group(meter, each);
}

bool pmk_meter_read_directly(const struct pmk_meter_counter *counters, uint32_t span,
                             struct pmk_reading *readings)
{
    if (!pmk_user_page_read(counters->page, pmk_read_counter, pmk_read_cycles, readings))
        return false;
    for (uint32_t i = 1; i < span; i++) {
        if (counters[i].fd < 0)
            continue;
        readings[i].enabled = readings->enabled;
        readings[i].running = readings->running;
        if (!pmk_user_page_read(counters[i].page, pmk_read_counter, nullptr, &readings[i]))
            return false;
    }
    return true;
}

void pmk_meter_close(struct pmk_meter *meter, bool after_fork)
{
    for (size_t i = meter->counters.count; i-- > 0;) {
        const struct pmk_meter_counter *counter = &meter->counters.items[i];
        if (counter->page && !after_fork)
            munmap((void *)counter->page, (size_t)getpagesize());
        if (counter->fd >= 0 && is_a_counter(counter->fd))
            close(counter->fd);
    }
    *meter = (struct pmk_meter){};
}
