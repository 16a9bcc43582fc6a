#include "event/tracepoints.h"

#include "base/strings.h"
#include "base/suggest.h"
#include "event/resolver.h"

#include <errno.h>
#include <fnmatch.h>

static bool is_readable(struct pmk_machine *machine, const char *folder)
{
    return pmk_machine_has(machine, "%s/events", folder);
}

static bool find_tracefs(struct pmk_resolver *resolver, const char **folder,
                         struct pmk_error *error)
{
    struct pmk_machine *machine = resolver->machine;
    struct pmk_resolver_cache *cache = pmk_resolver_cache(resolver);
    if (!cache->tracing_folder && is_readable(machine, "/sys/kernel/tracing"))
        cache->tracing_folder = "/sys/kernel/tracing";
    const char *closed = nullptr;
    pmk_strings mounts =
        pmk_split(resolver->arena,
                  cache->tracing_folder ? "" : pmk_machine_read(machine, "/proc/mounts"), "\n");
    PMK_EACH (mount, mounts) {
        if (!strstr(*mount, " tracefs ") && !strstr(*mount, " debugfs "))
            continue;
        const char *place =
            pmk_split(resolver->arena, *mount, " ").items[strchr(*mount, ' ') ? 1 : 0];
        if (strstr(*mount, " debugfs "))
            place = pmk_format(resolver->arena, "%s/tracing", place);
        else
            closed = place;
        if (is_readable(machine, place))
            cache->tracing_folder = place;
    }
    *folder = cache->tracing_folder;
    if (*folder)
        return true;
    if (!pmk_machine_is_live(machine))
        return pmk_fail(error, ENOENT, "this machine's description has no tracepoints");
    if (closed)
        return pmk_fail(error, ENOENT,
                        "you may not read the tracepoints in %s; run as root, or let a group of "
                        "yours in with `mount -o remount,mode=750,gid=GROUP %s`",
                        closed, closed);
    return pmk_fail(error, ENOENT,
                    "tracepoints need tracefs, which is not mounted; as root, run "
                    "`mount -t tracefs tracefs /sys/kernel/tracing`");
}

/* The folder is listed only for a real glob. */
static pmk_strings entries_matching(struct pmk_resolver *resolver, const char *folder,
                                    const char *glob)
{
    pmk_strings kept = {};
    if (!strpbrk(glob, "*?[")) {
        if (*glob != '.')
            *pmk_push(resolver->arena, &kept) = glob;
        return kept;
    }
    pmk_strings names = pmk_machine_list(resolver->machine, "%s", folder);
    PMK_EACH (name, names)
        if (fnmatch(glob, *name, 0) == 0)
            *pmk_push(resolver->arena, &kept) = *name;
    return kept;
}

bool pmk_tracepoints_match(struct pmk_resolver *resolver, const char *subsystems, const char *names,
                           pmk_strings *found, struct pmk_error *error)
{
    struct pmk_arena *arena = resolver->arena;
    const char *root;
    if (!find_tracefs(resolver, &root, error))
        return false;
    pmk_strings folders =
        entries_matching(resolver, pmk_format(arena, "%s/events", root), subsystems);
    PMK_EACH (subsystem, folders) {
        const char *folder = pmk_format(arena, "%s/events/%s", root, *subsystem);
        pmk_strings entries = entries_matching(resolver, folder, names);
        PMK_EACH (name, entries)
            if (pmk_machine_has(resolver->machine, "%s/%s/id", folder, *name))
                *pmk_push(arena, found) = pmk_format(arena, "%s:%s", *subsystem, *name);
    }
    return true;
}

static bool unknown_tracepoint(const struct pmk_request *request)
{
    const struct pmk_written *written = request->written;
    struct pmk_resolver *resolver = request->resolver;
    struct pmk_suggester suggester = {
        .typed = pmk_format(resolver->arena, "%s:%s", written->head, written->tail)};
    pmk_strings all = {};
    if (request->suggest && !pmk_tracepoints_match(resolver, "*", "*", &all, request->fault->error))
        return false;
    PMK_EACH (name, all)
        pmk_suggester_offer(&suggester, *name);
    return pmk_fail(request->fault->error, ENOENT, "this kernel has no tracepoint '%.200s'%s",
                    suggester.typed, pmk_suggester_hint(resolver->arena, &suggester));
}

bool pmk_resolve_tracepoints(const struct pmk_request *request, pmk_events *events)
{
    const struct pmk_written *written = request->written;
    struct pmk_resolver *resolver = request->resolver;
    struct pmk_error *error = request->fault->error;
    request->fault->at = written->at;
    pmk_strings names = {};
    if (!pmk_tracepoints_match(resolver, written->head, written->tail, &names, error))
        return false;
    const struct pmk_pmu *pmu = pmk_machine_pmu(resolver->machine, "tracepoint");
    if (!names.count || !pmu)
        return unknown_tracepoint(request);
    PMK_EACH (name, names) {
        int subsystem = (int)strcspn(*name, ":");
        const char *path =
            pmk_format(resolver->arena, "%s/events/%.*s/%s/id", resolver->cache->tracing_folder,
                       subsystem, *name, *name + subsystem + 1);
        struct pmk_encoding encoding = pmk_encoding_new(resolver, pmu);
        if (!pmk_parse_unsigned(pmk_machine_read(resolver->machine, "%s", path), encoding.config))
            return pmk_fail(error, ENOENT, "you may not read %s; run as root", path);
        struct pmk_event *event = pmk_push(resolver->arena, events);
        *event = pmk_event_of(resolver->arena, encoding);
        event->base = strpbrk(written->plain, "*?[") ? *name : nullptr;
    }
    return true;
}
