#include "plan/software.h"

#include "base/strings.h"

#include <linux/perf_event.h>

/* The kernel refuses a group whose read would pass 16 KiB, at up to 24 bytes a member. */
enum { MOST_MEMBERS = 512 };

enum company : uint8_t { NO_HARDWARE, THE_CORE, OTHER_HARDWARE };

/* A software event can join a group on the core PMU only if that covers every CPU. */
static enum company *find_company(const struct pmk_query *query, struct pmk_arena *scratch)
{
    enum company *company = pmk_array(scratch, enum company, query->resolver.braces_seen + 1);
    PMK_EACH (event, query->events) {
        if (!event->braces)
            continue;
        PMK_EACH (encoding, event->encodings) {
            if (encoding->pmu->kind == PMK_PMU_SOFTWARE)
                continue;
            bool everywhere = encoding->pmu->kind == PMK_PMU_CORE && !event->modifiers.weak &&
                              pmk_machine_core_pmus(query->resolver.machine).count == 1;
            company[event->braces] =
                everywhere && company[event->braces] != OTHER_HARDWARE ? THE_CORE : OTHER_HARDWARE;
        }
    }
    return company;
}

/* Breakpoints and the like can run out, and would then keep a whole group from counting. */
static bool can_share_a_group(const struct pmk_event *event, const struct pmk_encoding *encoding)
{
    return (encoding->type == PERF_TYPE_SOFTWARE || encoding->type == PERF_TYPE_TRACEPOINT) &&
           !event->modifiers.pinned && !event->modifiers.exclusive && !event->modifiers.keep_group;
}

static struct pmk_group *new_group(struct pmk_planner *planner, const struct pmk_pmu *pmu,
                                   const char *why)
{
    struct pmk_group *group = pmk_push(planner->arena, &planner->plan->groups);
    *group = (struct pmk_group){.pmu = pmu, .coverage = 1, .why = why};
    return group;
}

/* `open` maps a number of braces and a cgroup to 1 + the index of the group being filled. */
static struct pmk_group *group_for(struct pmk_planner *planner, struct pmk_map *open,
                                   const struct pmk_event *event, const struct pmk_pmu *pmu)
{
    struct pmk_text key = {open->arena};
    pmk_text_add_bytes(&key, &event->braces, sizeof event->braces);
    if (event->cgroup)
        pmk_text_add_bytes(&key, event->cgroup, strlen(event->cgroup) + 1);
    struct pmk_map_entry *entry = pmk_map_put(open, key.bytes, key.length, nullptr);
    if (entry->index) {
        struct pmk_group *group = &planner->plan->groups.items[entry->index - 1];
        if (group->binding || group->members.count < MOST_MEMBERS)
            return group;
    }
    struct pmk_group *group = new_group(
        planner, pmu, event->braces ? "written in braces" : "software events, fetched by one read");
    group->binding = event->braces && !event->modifiers.weak;
    group->software = !event->braces;
    entry->index = planner->plan->groups.count;
    return group;
}

void pmk_plan_software(struct pmk_planner *planner, struct pmk_arena *scratch)
{
    const struct pmk_query *query = planner->query;
    const enum company *company = find_company(query, scratch);
    struct pmk_map open = {scratch};
    planner->riders = pmk_array(scratch, pmk_members, query->resolver.braces_seen + 1);
    for (size_t index = 0; index < query->events.count; index++) {
        const struct pmk_event *event = &query->events.items[index];
        PMK_EACH (encoding, event->encodings) {
            if (encoding->pmu->kind != PMK_PMU_SOFTWARE)
                continue;
            struct pmk_member member = {index, encoding};
            if (company[event->braces] == THE_CORE) {
                *pmk_push(scratch, &planner->riders[event->braces]) = member;
                continue;
            }
            struct pmk_group *group = event->braces || can_share_a_group(event, encoding)
                                          ? group_for(planner, &open, event, encoding->pmu)
                                          : new_group(planner, encoding->pmu, "needs no counter");
            *pmk_push(planner->arena, &group->members) = member;
        }
    }
}
