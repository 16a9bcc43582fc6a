/* Opens, enables and closes the kernel's groups. */
#include "base/strings.h"
#include "count/attr.h"
#include "count/limit.h"
#include "count/state.h"

#include <errno.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <unistd.h>

/* One counter on its way to the kernel. */
struct request {
    struct pmk_counters *counters;
    const struct pmk_batch *batch;
    struct pmk_counter *counter;
    const struct pmk_event *event;
    const struct pmk_site *site;
    struct perf_event_attr attr;
};

static bool waits_for_exec(const struct pmk_counters *counters, const struct pmk_site *site)
{
    return counters->options.target.kind == PMK_TARGET_COMMAND &&
           (site->thread == 0 || site->thread == counters->command);
}

static union pmk_attr attributes(const struct request *request, bool leads)
{
    union pmk_attr whole = pmk_attr_of(request->event, request->counter->encoding, leads);
    struct perf_event_attr *attr = &whole.attr;
    attr->enable_on_exec = attr->disabled && waits_for_exec(request->counters, request->site);
    attr->pinned |= leads && pmk_batch_group(request->counters, request->batch)->pinned;
    attr->inherit = request->site->thread >= 0 && !request->counters->options.target.no_inherit;
    attr->exclude_kernel |= request->counter->user_only;
    attr->exclude_hv |= request->counter->user_only;
    return whole;
}

static int task_of(const struct request *request)
{
    return request->site->thread ? request->site->thread : request->counters->command;
}

/* A descriptor, or a negated errno. */
static int ask_kernel(struct request *request, int leader)
{
    union pmk_attr whole = attributes(request, leader < 0);
    request->attr = whole.attr;
    int cgroup = request->batch->cgroup_fd;
    long fd = syscall(SYS_perf_event_open, &whole, cgroup < 0 ? task_of(request) : cgroup,
                      request->site->cpu, leader,
                      PERF_FLAG_FD_CLOEXEC | (cgroup < 0 ? 0 : PERF_FLAG_PID_CGROUP));
    return fd < 0 ? -errno : (int)fd;
}

static struct pmk_diagnosis diagnose(const struct request *request, int code)
{
    struct pmk_refusal refusal = {code, &request->attr, request->counter->encoding->pmu,
                                  task_of(request), request->site->cpu};
    return pmk_diagnose(request->counters->arena, request->counters->resolver->machine, &refusal);
}

void pmk_counters_note(struct pmk_counters *counters, const char *note)
{
    struct pmk_arena *arena = counters->resolver->arena;
    pmk_add_once(arena, &counters->resolver->notes, pmk_string(arena, note));
}

static int open_in_user_space(struct request *request, int leader)
{
    struct pmk_counters *counters = request->counters;
    request->counter->user_only = true;
    int fd = ask_kernel(request, leader);
    request->counter->user_only = fd >= 0;
    if (fd != -EACCES) /* what was refused at first is the thing to explain */
        request->attr.exclude_kernel = false;
    if (fd >= 0 && !counters->user_only) {
        counters->user_only = true;
        pmk_counters_note(
            counters, pmk_format(counters->arena, "Counted in user space only (:u): %s",
                                 pmk_diagnosis_text(counters->arena, diagnose(request, EACCES))));
    }
    /* A PMU that cannot leave the kernel out would have counted with permission. */
    return fd == -EINVAL && request->counter->encoding->pmu->kind != PMK_PMU_CORE ? -EACCES : fd;
}

static int open_counter(struct request *request, int leader)
{
    request->counter->user_only = false;
    int fd = ask_kernel(request, leader);
    if (fd == -EACCES && request->site->thread >= 0 &&
        pmk_may_fall_back(request->event, request->counter->encoding))
        fd = open_in_user_space(request, leader);
    return fd;
}

static int open_with_room(struct request *request, int leader)
{
    int fd = open_counter(request, leader);
    if (fd == -EMFILE && request->counters->options.may_raise_limit && pmk_limit_raise())
        fd = open_counter(request, leader);
    return fd;
}

/* Marks the counter as refused, or fails where going on makes no sense. */
static bool refuse(struct request *request, int code, struct pmk_error *error)
{
    struct pmk_counters *counters = request->counters;
    struct pmk_known_refusal *known = &counters->refusals[request->counter->event];
    if (code == ESRCH)
        return pmk_fail(error, ESRCH, "there is no task %d", task_of(request));
    if (code == ENODEV && request->site->cpu >= 0 &&
        diagnose(request, code).cause == PMK_CAUSE_CPU_OFFLINE)
        return pmk_fail(error, ENODEV, "CPU %d has gone offline", request->site->cpu);
    if (known->code != code) {
        known->code = code;
        known->diagnosis = diagnose(request, code);
        known->text = pmk_diagnosis_text(counters->resolver->arena, known->diagnosis);
    }
    enum pmk_cause cause = known->diagnosis.cause;
    if (cause == PMK_CAUSE_DESCRIPTORS)
        return pmk_fail(error, code, "%zu counters need a descriptor each, but %s",
                        counters->slots.count, known->text);
    /* A metric of an uncore PMU is shown as unavailable, with the cause. */
    if (cause <= PMK_CAUSE_NO_SYSCALL && (request->counter->encoding->pmu->kind != PMK_PMU_UNCORE ||
                                          !counters->layout.plan->query->metrics.count))
        counters->forbidden = known->text;
    request->counter->refusal = known->text;
    return true;
}

static bool set_filter(const struct request *request, int fd, struct pmk_error *error)
{
    const char *filter = request->event->filter;
    if (filter && ioctl(fd, PERF_EVENT_IOC_SET_FILTER, filter) != 0)
        return pmk_fail(error, EINVAL, "the kernel refuses the filter '%s' for %s: %m", filter,
                        request->event->name);
    return true;
}

static bool open_batch(struct pmk_counters *counters, struct pmk_batch *batch,
                       struct pmk_error *error)
{
    struct request request = {counters, batch, .site = pmk_batch_site(counters, batch)};
    struct pmk_slot *leader = nullptr;
    batch->open = true;
    for (uint32_t i = batch->first; i < batch->first + batch->count; i++) {
        struct pmk_slot *slot = &counters->slots.items[i];
        request.counter = &counters->layout.counters.items[i];
        request.event = &counters->layout.plan->query->events.items[request.counter->event];
        request.counter->refusal = nullptr;
        if (counters->options.only_software &&
            request.counter->encoding->pmu->kind != PMK_PMU_SOFTWARE) {
            request.counter->refusal = "--regions only left its counter to the regions";
            continue;
        }
        int fd = open_with_room(&request, leader ? leader->fd : -1);
        /* What the group has no room for may still lead a group of its own. */
        bool split = leader && pmk_may_lead_instead(-fd);
        if (split)
            fd = open_with_room(&request, -1);
        if (fd < 0) {
            if (!refuse(&request, -fd, error))
                return false;
            continue;
        }
        slot->fd = fd;
        if (split && pmk_batch_group(counters, batch)->binding)
            return pmk_fail(error, EINVAL,
                            "%s does not fit in its group, after %u other events; split the "
                            "group, or end it with :W to let pmukit do so",
                            request.event->name, leader->members);
        if (split || !leader)
            leader = slot;
        leader->members++;
        slot->started = waits_for_exec(counters, request.site);
        if (!set_filter(&request, fd, error))
            return false;
    }
    return true;
}

bool pmk_stop_open(struct pmk_counters *counters, const struct pmk_stop *stop,
                   struct pmk_error *error)
{
    for (uint32_t i = stop->first; i < stop->first + stop->count; i++) {
        struct pmk_batch *batch = &counters->batches.items[i];
        if (!batch->open && pmk_batch_group(counters, batch)->pass == counters->pass &&
            !open_batch(counters, batch, error))
            return false;
    }
    return true;
}

void pmk_stop_enable(struct pmk_counters *counters, const struct pmk_stop *stop)
{
    /* A child that is being born as its creator's counters are enabled can get them still off. */
    bool is_inherited = stop->cpu < 0 && !counters->options.target.no_inherit;
    for (uint32_t b = stop->first; b < stop->first + stop->count; b++) {
        const struct pmk_batch *batch = &counters->batches.items[b];
        const struct pmk_pmu *pmu = pmk_batch_group(counters, batch)->pmu;
        bool members_are_off = pmu && pmu->kind == PMK_PMU_UNCORE;
        for (uint32_t i = batch->first; i < batch->first + batch->count; i++) {
            struct pmk_slot *slot = &counters->slots.items[i];
            if (slot->members && !slot->started)
                for (int again = is_inherited; again >= 0; again--)
                    slot->off = ioctl(slot->fd, PERF_EVENT_IOC_ENABLE,
                                      members_are_off ? PERF_IOC_FLAG_GROUP : 0) != 0;
            slot->started = true;
        }
    }
}

/* Members go first: without their leader, each would be scheduled anew as a group of its own. */
void pmk_batch_close(struct pmk_counters *counters, struct pmk_batch *batch)
{
    for (uint32_t i = batch->first + batch->count; i-- > batch->first;) {
        struct pmk_slot *slot = &counters->slots.items[i];
        if (slot->fd >= 0)
            close(slot->fd);
        *slot = (struct pmk_slot){.fd = -1, .snapshot = slot->snapshot};
    }
    batch->open = false;
}

void pmk_stop_close(struct pmk_counters *counters, const struct pmk_stop *stop)
{
    for (uint32_t i = stop->first; i < stop->first + stop->count; i++)
        pmk_batch_close(counters, &counters->batches.items[i]);
}
