/* Finds the PMUs that a name or a PMU prefix stands for, and makes an event for each kind. */
#include "base/strings.h"
#include "event/resolver.h"

#include <errno.h>
#include <linux/perf_event.h>

bool pmk_resolver_allows(struct pmk_resolver *resolver, const struct pmk_pmu *pmu)
{
    const char *only = resolver->only_pmu;
    if (!only || pmu->kind == PMK_PMU_SOFTWARE)
        return true;
    pmk_pmus cores = pmk_machine_core_pmus(resolver->machine);
    PMK_EACH (core, cores) /* a kind of core, such as "atom", leaves the uncore alone */
        if (pmk_equal((*core)->name, only) ||
            (pmk_starts_with((*core)->name, "cpu_") && pmk_equal((*core)->name + 4, only)))
            return pmu == *core || pmu->kind != PMK_PMU_CORE;
    return pmk_pmu_name_matches(pmu->name, only);
}

static pmk_pmus allowed(const struct pmk_request *request, pmk_pmus pmus)
{
    struct pmk_resolver *resolver = request->resolver;
    if (!resolver->only_pmu && !request->core_pmu)
        return pmus;
    pmk_pmus kept = {};
    PMK_EACH (pmu, pmus) {
        bool other_core = (*pmu)->kind == PMK_PMU_CORE && request->core_pmu &&
                          !pmk_equal((*pmu)->name, request->core_pmu);
        if (!other_core && pmk_resolver_allows(resolver, *pmu))
            *pmk_push(resolver->arena, &kept) = *pmu;
    }
    return kept;
}

/* Units of one kind are summed. Kinds never are, as one name can mean other things on each. */
static void merge(struct pmk_arena *arena, pmk_events *events, struct pmk_event event,
                  bool one_kind)
{
    const struct pmk_pmu *pmu = event.encodings.items->pmu;
    for (size_t i = events->count; i-- > 0 && pmu->kind != PMK_PMU_CORE;) {
        struct pmk_event *other = &events->items[i];
        if ((one_kind || pmk_equal(other->encodings.items->pmu->family, pmu->family)) &&
            other->scale == event.scale) {
            *pmk_push(arena, &other->encodings) = *event.encodings.items;
            return;
        }
    }
    *pmk_push(arena, events) = event;
}

static struct pmk_event generic_event(struct pmk_resolver *resolver, const struct pmk_pmu *pmu,
                                      const struct pmk_generic *generic)
{
    struct pmk_encoding encoding = pmk_encoding_new(resolver, pmu);
    encoding.config[0] = generic->config;
    if (generic->kind != PMK_GENERIC_SOFTWARE) {
        encoding.type =
            generic->kind == PMK_GENERIC_CACHE ? PERF_TYPE_HW_CACHE : PERF_TYPE_HARDWARE;
        if (pmk_machine_core_pmus(resolver->machine).count > 1)
            encoding.config[0] |= (uint64_t)pmu->type << PERF_PMU_TYPE_SHIFT;
    }
    struct pmk_event event = pmk_event_of(resolver->arena, encoding);
    if (generic->kind == PMK_GENERIC_SOFTWARE && generic->config <= PERF_COUNT_SW_TASK_CLOCK)
        event.unit = "msec", event.scale = 1e-6;
    return event;
}

static bool takes_no_terms(const struct pmk_request *request, const char *name, pmk_terms terms)
{
    return !terms.count ||
           pmk_fault(request->fault, terms.items->at, EINVAL,
                     "%s is a generic event, which has no field '%.80s'", name, terms.items->key);
}

/* A generic event has no fields, so with terms it is taken by the PMU's own name for it. */
static bool encode_generic(const struct pmk_request *request, const struct pmk_pmu *pmu,
                           const struct pmk_generic *generic, pmk_terms terms,
                           struct pmk_event *event)
{
    const struct pmk_alias *alias = terms.count ? pmk_pmu_alias(pmu, generic->name) : nullptr;
    if (alias)
        return pmk_encode(request, pmu, (struct pmk_meaning){.alias = alias}, terms, event);
    *event = generic_event(request->resolver, pmu, generic);
    return takes_no_terms(request, generic->name, terms);
}

static bool generic_fits(const struct pmk_generic *generic, const struct pmk_pmu *pmu)
{
    if (generic->kind == PMK_GENERIC_SOFTWARE)
        return pmu->type == PERF_TYPE_SOFTWARE;
    return generic->kind != PMK_GENERIC_CLOCK && pmu->kind == PMK_PMU_CORE;
}

/* The event that one of the terms names, as in cpu/instructions,cmask=1/. */
struct naming {
    const struct pmk_term *term;
    struct pmk_meaning meaning;
    struct pmk_generic generic; /* if there is no meaning */
};

static bool names_event(const struct pmk_request *request, const struct pmk_pmu *pmu,
                        const struct pmk_term *term, struct naming *naming)
{
    struct pmk_resolver *resolver = request->resolver;
    bool worded = term->value && (*term->value < '0' || *term->value > '9');
    if (term->value ? !worded || !pmk_equal(term->key, "event")
                    : !strchr(term->key, '.') && pmk_pmu_field(pmu, term->key))
        return false;
    const char *name = term->value ?: term->key;
    naming->term = term;
    return pmk_meaning_find(pmu, name, pmk_definitions_events(resolver->definitions, name),
                            &naming->meaning) ||
           (pmk_generic_find(resolver->arena, name, &naming->generic) &&
            generic_fits(&naming->generic, pmu));
}

static bool encode_prefixed(const struct pmk_request *request, const struct pmk_pmu *pmu,
                            struct pmk_event *event)
{
    struct naming chosen = {}, found = {};
    pmk_terms rest = {};
    PMK_EACH (term, request->terms) {
        if (!names_event(request, pmu, term, &found))
            *pmk_push(request->resolver->arena, &rest) = *term;
        else if (chosen.term)
            return pmk_fault(request->fault, term->at, EINVAL,
                             "'%.80s' and '%.80s' are two events; give each its own %s/.../",
                             chosen.term->key, term->key, request->written->head);
        else
            chosen = found;
    }
    if (chosen.term && !chosen.meaning.def && !chosen.meaning.alias)
        return encode_generic(request, pmu, &chosen.generic, rest, event);
    return pmk_encode(request, pmu, chosen.meaning, rest, event);
}

/* PMU/TERMS/. Of several PMUs, those that lack the name or a field are passed over. */
static bool resolve_prefixed(const struct pmk_request *request, pmk_pmus pmus, pmk_events *events)
{
    bool one_kind = !strpbrk(request->written->head, "*?[");
    struct pmk_request quiet = *request;
    quiet.suggest = false;
    struct pmk_event event;
    PMK_EACH (pmu, pmus) {
        if (encode_prefixed(&quiet, *pmu, &event))
            merge(request->resolver->arena, events, event, one_kind);
        else if (request->fault->error->code != ENOENT)
            return false;
    }
    return events->count || encode_prefixed(request, pmus.items[0], &event); /* to say why */
}

static bool add_where_known(const struct pmk_request *request, pmk_pmus pmus, pmk_event_defs defs,
                            bool one_kind, pmk_events *events)
{
    struct pmk_arena *arena = request->resolver->arena;
    pmk_events found = {};
    pmus = allowed(request, pmus);
    PMK_EACH (pmu, pmus) {
        struct pmk_meaning meaning;
        struct pmk_event event;
        if (!pmk_meaning_find(*pmu, request->written->head, defs, &meaning))
            continue;
        if (!pmk_encode(request, *pmu, meaning, request->terms, &event))
            return false;
        merge(arena, &found, event, one_kind);
    }
    PMK_EACH (event, found)
        *pmk_push(arena, events) = *event;
    return true;
}

/* The PMUs that the definitions are for, each once. */
static pmk_pmus pmus_defining(struct pmk_resolver *resolver, pmk_event_defs defs)
{
    if (defs.count == 1 && defs.items[0]->pmu)
        return pmk_machine_match_pmus(resolver->machine, defs.items[0]->pmu);
    pmk_pmus all = {};
    struct pmk_map seen = {resolver->arena};
    PMK_EACH (def, defs) {
        pmk_pmus pmus =
            (*def)->pmu ? pmk_machine_match_pmus(resolver->machine, (*def)->pmu) : (pmk_pmus){};
        PMK_EACH (pmu, pmus) {
            bool is_new;
            pmk_map_put(&seen, (*pmu)->name, strlen((*pmu)->name), &is_new);
            if (is_new)
                *pmk_push(resolver->arena, &all) = *pmu;
        }
    }
    return all;
}

/* A name that the core has means the core, even if other PMUs have it too. */
static bool resolve_name(const struct pmk_request *request, pmk_event_defs defs, pmk_events *events)
{
    struct pmk_machine *machine = request->resolver->machine;
    if (!add_where_known(request, pmk_machine_core_pmus(machine), defs, false, events))
        return false;
    if (!events->count && !add_where_known(request, pmus_defining(request->resolver, defs), defs,
                                           defs.count == 1, events))
        return false;
    return events->count ||
           add_where_known(request, pmk_machine_pmus_with_alias(machine, request->written->head),
                           defs, false, events);
}

static bool add_coreless(const struct pmk_request *request, pmk_events *events)
{
    *pmk_push(request->resolver->arena, events) =
        (struct pmk_event){.unit = "", .scale = 1, .unavailable = PMK_NO_HARDWARE_PMU};
    return true;
}

static bool resolve_generic(const struct pmk_request *request, const struct pmk_generic *generic,
                            pmk_events *events)
{
    struct pmk_resolver *resolver = request->resolver;
    if (generic->kind == PMK_GENERIC_CLOCK) {
        *pmk_push(resolver->arena, events) =
            (struct pmk_event){.unit = "ns", .scale = 1, .clock = (enum pmk_clock)generic->config};
        return takes_no_terms(request, generic->name, request->terms);
    }
    pmk_pmus pmus = generic->kind == PMK_GENERIC_SOFTWARE
                        ? pmk_machine_match_pmus(resolver->machine, "software")
                        : pmk_machine_core_pmus(resolver->machine);
    if (!pmus.count && generic->kind != PMK_GENERIC_SOFTWARE)
        return add_coreless(request, events);
    if (!pmus.count)
        return pmk_fault(request->fault, request->written->at, ENOENT,
                         "'%s' is one of Linux's own events, which this machine does not have; "
                         "choose others with -e, or metrics with -M",
                         generic->name);
    pmus = allowed(request, pmus);
    PMK_EACH (pmu, pmus)
        if (!encode_generic(request, *pmu, generic, request->terms,
                            pmk_push(resolver->arena, events)))
            return false;
    return true;
}

/* A code means something else on each kind of core, so it goes to the one that owns the raw type.
 */
static bool resolve_raw(const struct pmk_request *request, pmk_events *events)
{
    struct pmk_resolver *resolver = request->resolver;
    pmk_pmus cores = pmk_machine_core_pmus(resolver->machine);
    if (!cores.count)
        return add_coreless(request, events);
    cores = allowed(request, cores);
    for (size_t i = 0; i < cores.count; i++)
        if (cores.items[i]->type == PERF_TYPE_RAW)
            cores = (pmk_pmus){&cores.items[i], 1};
    pmk_terms terms = {request->terms.items, request->terms.count};
    *pmk_push(resolver->arena, &terms) =
        (struct pmk_term){.key = request->written->head, .at = request->written->at};
    PMK_EACH (core, cores)
        if (!pmk_encode(request, *core, (struct pmk_meaning){}, terms,
                        pmk_push(resolver->arena, events)))
            return false;
    return events->count || pmk_unknown_event(request, (pmk_event_defs){});
}

static pmk_pmus pmus_prefixed(const struct pmk_request *request)
{
    struct pmk_machine *machine = request->resolver->machine;
    const char *head = request->written->head;
    if (request->core_pmu && pmk_equal(head, "cpu")) /* as some hybrid formulas have it */
        head = request->core_pmu;
    pmk_pmus pmus = pmk_machine_match_pmus(machine, head);
    return pmus.count == 1 && pmk_equal(pmus.items[0]->name, head) ? pmus : allowed(request, pmus);
}

bool pmk_resolve_on_pmus(const struct pmk_request *request, pmk_events *events)
{
    struct pmk_resolver *resolver = request->resolver;
    const struct pmk_written *written = request->written;
    pmk_pmus pmus = written->inner ? pmus_prefixed(request) : (pmk_pmus){};
    if (pmus.count)
        return resolve_prefixed(request, pmus, events);

    struct pmk_generic generic;
    if (pmk_generic_find(resolver->arena, written->head, &generic) &&
        !resolve_generic(request, &generic, events))
        return false;
    if (events->count)
        return true;
    uint64_t code;
    bool raw = pmk_raw_code(written->head, &code);
    if (raw && strpbrk(written->head, "0123456789")) /* without a digit it may be a word: "read" */
        return resolve_raw(request, events);
    pmk_event_defs defs = pmk_definitions_events(resolver->definitions, written->head);
    if (!resolve_name(request, defs, events))
        return false;
    if (events->count)
        return true;
    if (raw)
        return resolve_raw(request, events);
    return written->inner && !defs.count && !strchr(written->head, '.')
               ? pmk_unknown_pmu(request)
               : pmk_unknown_event(request, defs);
}
