#include "count/attr.h"

union pmk_attr pmk_attr_of(const struct pmk_event *event, const struct pmk_encoding *encoding,
                           bool leads)
{
    const struct pmk_modifiers *modifiers = &event->modifiers;
    union pmk_attr whole = {};
    whole.attr = (struct perf_event_attr){
        .size = PERF_ATTR_SIZE_VER7 + sizeof *whole.words,
        .type = encoding->type,
        .bp_type = encoding->breakpoint_type,
        .config = encoding->config[0],
        .config1 = encoding->config[1],
        .config2 = encoding->config[2],
        .read_format =
            PERF_FORMAT_GROUP | PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING,
        .disabled = leads || encoding->traits->open_disabled,
        .pinned = leads && modifiers->pinned,
        .exclusive = leads && modifiers->exclusive,
        .exclude_user = modifiers->exclude_user,
        .exclude_kernel = modifiers->exclude_kernel,
        .exclude_hv = modifiers->exclude_hv,
        .exclude_idle = modifiers->exclude_idle,
        .exclude_host = modifiers->exclude_host,
        .exclude_guest = modifiers->exclude_guest,
        .precise_ip = modifiers->precise & 3U,
    };
    whole.words[PERF_ATTR_SIZE_VER7 / sizeof *whole.words] = encoding->config[3];
    return whole;
}

/* In user space alone, an event that happens only in the kernel would read as a sound zero. */
bool pmk_may_fall_back(const struct pmk_event *event, const struct pmk_encoding *encoding)
{
    const struct pmk_modifiers *modifiers = &event->modifiers;
    bool only_in_kernel = encoding->type == PERF_TYPE_TRACEPOINT ||
                          (encoding->type == PERF_TYPE_SOFTWARE &&
                           (encoding->config[0] == PERF_COUNT_SW_CONTEXT_SWITCHES ||
                            encoding->config[0] == PERF_COUNT_SW_CPU_MIGRATIONS ||
                            encoding->config[0] == PERF_COUNT_SW_CGROUP_SWITCHES));
    return !only_in_kernel && !modifiers->privilege_given && !modifiers->exclude_kernel &&
           !modifiers->exclude_user;
}
