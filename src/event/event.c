/* Takes each written event to the code that resolves its kind, and names the results. */
#include "base/strings.h"
#include "event/resolver.h"

#include <errno.h>

enum { LONGEST_QUOTE = 160, MOST_TERMS = 64 };

static bool is_for_sampling(const char *key)
{
    static const char keys[][16] = {"freq",           "time",      "branch_type",  "call-graph",
                                    "stack-size",     "max-stack", "nr",           "inherit",
                                    "no-inherit",     "overwrite", "no-overwrite", "aux-output",
                                    "aux-sample-size"};
    for (size_t i = 0; i < PMK_COUNT(keys); i++)
        if (pmk_equal(key, keys[i]))
            return true;
    return false;
}

/* Sets apart the terms that are about the event's row, and not its encoding. */
static bool sort_terms(struct pmk_request *request)
{
    pmk_terms terms = request->written->terms;
    if (terms.count > MOST_TERMS)
        return pmk_fault(request->fault, terms.items[MOST_TERMS].at, EINVAL,
                         "an event can have %d terms at most", MOST_TERMS);
    PMK_EACH (term, terms) {
        const char *value = term->value ?: "1";
        for (const struct pmk_term *earlier = terms.items; earlier < term; earlier++)
            if (pmk_equal_any_case(earlier->key, term->key) &&
                !pmk_equal(earlier->value ?: "1", value))
                return pmk_fault(request->fault, term->at, EINVAL, "'%.80s' is given two values",
                                 term->key);
        if (pmk_equal(term->key, "name")) {
            if (!(request->label = term->value))
                return pmk_fault(request->fault, term->at, EINVAL, "'name' needs a value");
        } else if (pmk_equal(term->key, "percore")) {
            uint64_t flag;
            if (!pmk_parse_unsigned(value, &flag) || flag > 1)
                return pmk_fault(request->fault, term->at, EINVAL, "'percore' is 0 or 1");
            request->per_core = flag;
        } else if (is_for_sampling(term->key)) {
            return pmk_fault(request->fault, term->at, EINVAL,
                             "'%s' is for sampling, which perf record does", term->key);
        } else if (!pmk_equal(term->key, "period") && !pmk_equal(term->key, "metric-id")) {
            *pmk_push(request->resolver->arena, &request->terms) = *term;
        }
    }
    return true;
}

/* "cycles:z" reads as a tracepoint, and is a known event with a bad modifier. */
static bool blame_modifier(const struct pmk_request *request)
{
    const struct pmk_written *written = request->written;
    struct pmk_error ignored;
    struct pmk_request as_event = *request;
    as_event.suggest = false;
    as_event.fault = &(struct pmk_fault){&ignored};
    if (written->inner || !pmk_resolve_on_pmus(&as_event, &(pmk_events){}))
        return false;
    const char *letters = written->at + strlen(written->head) + 1;
    return pmk_modifiers_add(&(struct pmk_modifiers){}, letters, strlen(written->tail),
                             request->fault) &&
           pmk_fault(request->fault, letters + strlen(written->tail), EINVAL,
                     "modifiers go together after one colon, as in cycles:uk");
}

static bool resolve(const struct pmk_request *request, pmk_events *found)
{
    const struct pmk_written *written = request->written;
    if (!written->tail)
        return pmk_resolve_on_pmus(request, found);
    if (request->terms.count)
        return pmk_fault(request->fault, request->terms.items->at, EINVAL,
                         "tracepoints and breakpoints have no field '%.80s'",
                         request->terms.items->key);
    if (pmk_equal(written->head, "mem"))
        return pmk_resolve_breakpoint(request, found);
    return pmk_resolve_tracepoints(request, found) || blame_modifier(request);
}

/* The event without its PMU: "cycles", "event=0x3c", "inst_retired.any,cmask=1". */
static const char *core_of_name(const struct pmk_request *request, const struct pmk_pmu *pmu)
{
    const struct pmk_written *written = request->written;
    if (request->label)
        return request->label;
    if (!written->inner)
        return written->head;
    if (pmk_equal(written->head, "cpu") || pmk_pmu_name_matches(pmu->name, written->head))
        return written->inner;
    return pmk_format(request->resolver->arena, "%s,%s", written->head, written->inner);
}

/* Where one text gives several rows, or may on a hybrid machine, each is named with its PMU. */
static void name_event(const struct pmk_request *request, size_t siblings, struct pmk_event *event)
{
    const struct pmk_written *written = request->written;
    struct pmk_resolver *resolver = request->resolver;
    if (event->base) { /* a tracepoint that a glob found */
        event->name = pmk_format(resolver->arena, "%s%s%s", event->base,
                                 *written->letters ? ":" : "", written->letters);
        return;
    }
    event->name = request->label ?: written->whole;
    event->base = request->label ?: written->plain;
    const struct pmk_pmu *pmu = event->encodings.count ? event->encodings.items->pmu : nullptr;
    if (!pmu || written->tail)
        return;
    bool core = pmu->kind == PMK_PMU_CORE;
    if (core)
        event->base = core_of_name(request, pmu);
    uint64_t code;
    bool hybrid = core && !request->label && !pmk_raw_code(written->head, &code) &&
                  pmk_machine_core_pmus(resolver->machine).count > 1;
    if (hybrid || siblings > 1)
        event->name = pmk_format(
            resolver->arena, "%s/%s/%s", event->encodings.count > 1 ? pmu->family : pmu->name,
            core_of_name(request, pmu), request->label ? "" : written->letters);
    if (!core && siblings > 1)
        event->base = event->name;
}

static bool add_written(struct pmk_request request, pmk_events *events)
{
    struct pmk_resolver *resolver = request.resolver;
    const struct pmk_written *written = request.written;
    pmk_events found = {};
    if (!sort_terms(&request) || !resolve(&request, &found))
        return false;
    PMK_EACH (event, found) {
        name_event(&request, found.count, event);
        event->modifiers = written->modifiers;
        /* As in perf, a group's D and e go to one leader: that of the first kind of core. */
        if (written->braces && event > found.items) {
            event->modifiers.pinned = written->own_modifiers.pinned;
            event->modifiers.exclusive = written->own_modifiers.exclusive;
        }
        event->braces = written->braces ? resolver->braces_seen + written->braces : 0;
        event->per_core = request.per_core;
        *pmk_push(resolver->arena, events) = *event;
    }
    return true;
}

/* Quotes the list, or of a long one the part that ends at the fault. */
static void add_place(struct pmk_error *error, const char *text, const char *at)
{
    size_t length = strlen(text), column = (size_t)(at - text) + 1;
    if (at == text && !strpbrk(text, ",{"))
        return;
    size_t start =
        length > LONGEST_QUOTE && column > LONGEST_QUOTE / 2 ? column - LONGEST_QUOTE / 2 : 0;
    pmk_error_place(error, "'%s%.*s%s', column %zu", start ? "..." : "", LONGEST_QUOTE,
                    text + start, length - start > LONGEST_QUOTE ? "..." : "", column);
}

static bool parse(struct pmk_request request, const char *text, pmk_events *events,
                  struct pmk_error *error)
{
    struct pmk_resolver *resolver = request.resolver;
    struct pmk_fault fault = {error, text};
    request.fault = &fault;
    pmk_written_list list = {};
    size_t before = events->count, braces = 0;
    bool done = pmk_syntax_read_list(resolver->arena, text, &list, &fault);
    for (size_t i = 0; done && i < list.count; i++) {
        request.written = &list.items[i];
        braces = request.written->braces ?: braces;
        done = add_written(request, events);
    }
    if (!done && (request.suggest || error->code != ENOENT))
        add_place(error, text, fault.at);
    if (!pmk_definitions_sound(resolver->definitions, error) || !done) {
        events->count = before;
        return false;
    }
    resolver->braces_seen += braces;
    return true;
}

bool pmk_events_parse(struct pmk_resolver *resolver, const char *text, const char *core_pmu,
                      pmk_events *events, struct pmk_error *error)
{
    return parse((struct pmk_request){resolver, .core_pmu = core_pmu, .suggest = true}, text,
                 events, error);
}

bool pmk_events_try(struct pmk_resolver *resolver, const char *text, const char *core_pmu,
                    pmk_events *events, struct pmk_error *error)
{
    return parse((struct pmk_request){resolver, .core_pmu = core_pmu}, text, events, error);
}
