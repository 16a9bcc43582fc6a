/* What the files of src/event share. */
#pragma once

#include "base/map.h"
#include "event/generic.h"
#include "event/syntax.h"

struct pmk_correction_rule {
    const struct pmk_record *record;
    const char *pmu;
    pmk_strings events; /* globs, in lower case */
};

struct pmk_resolver_cache {
    struct pmk_map traits; /* by PMU name */
    PMK_LIST(struct pmk_correction_rule) corrections;
    bool corrections_loaded;
    const char *tracing_folder;
};

[[gnu::returns_nonnull]] struct pmk_resolver_cache *
pmk_resolver_cache(struct pmk_resolver *resolver);

/* One written event on its way to becoming events. */
struct pmk_request {
    struct pmk_resolver *resolver;
    const struct pmk_written *written;
    const char *core_pmu;
    bool suggest;
    struct pmk_fault *fault;

    /* From the written terms. */
    pmk_terms terms; /* those that go into the encoding */
    const char *label;
    bool per_core;
};

/* What a name means on one PMU. Both are null for raw terms. */
struct pmk_meaning {
    const struct pmk_event_def *def;
    const struct pmk_alias *alias;
};

/* `defs` are the definitions of the name. False if the PMU does not know it. */
bool pmk_meaning_find(const struct pmk_pmu *pmu, const char *name, pmk_event_defs defs,
                      struct pmk_meaning *meaning);

/* An encoding of this PMU with nothing selected yet. */
struct pmk_encoding pmk_encoding_new(struct pmk_resolver *resolver, const struct pmk_pmu *pmu);

/* Fills in a zeroed event, with one encoding: the meaning's, with `terms` laid over it. */
[[nodiscard]] bool pmk_encode(const struct pmk_request *request, const struct pmk_pmu *pmu,
                              struct pmk_meaning meaning, pmk_terms terms, struct pmk_event *event);

/* Fills in the default filters, and refuses a code that the driver cannot take. */
[[nodiscard]] bool pmk_quirks_apply(const struct pmk_request *request,
                                    struct pmk_encoding *encoding);

/* What to say of an event that counts nothing because a filter of its is empty; or null. */
const char *pmk_quirks_caveat(const struct pmk_request *request,
                              const struct pmk_encoding *encoding);

/* Whether this term, which the driver lacks, is one that newer drivers have. If so, `allowed` says
 * whether it can be dropped, and the fault is filled in if it cannot. */
bool pmk_quirks_know_term(const struct pmk_request *request, const struct pmk_encoding *encoding,
                          const struct pmk_term *term, bool *allowed);

/* "rNNN" or "r0xNNN". */
bool pmk_raw_code(const char *word, uint64_t *code);

/* These append events that have only `base` for a name, and that only if they differ in it. */
[[nodiscard]] bool pmk_resolve_tracepoints(const struct pmk_request *request, pmk_events *events);
[[nodiscard]] bool pmk_resolve_breakpoint(const struct pmk_request *request, pmk_events *events);
[[nodiscard]] bool pmk_resolve_on_pmus(const struct pmk_request *request, pmk_events *events);

/* A count with one encoding. */
struct pmk_event pmk_event_of(struct pmk_arena *arena, struct pmk_encoding encoding);

/* Each fails with ENOENT, and says what the user may have meant or must do. */
[[nodiscard]] bool pmk_unknown_event(const struct pmk_request *request, pmk_event_defs defs);
[[nodiscard]] bool pmk_unknown_pmu(const struct pmk_request *request);
[[nodiscard]] bool pmk_unknown_term(const struct pmk_request *request, const struct pmk_pmu *pmu,
                                    const struct pmk_term *term);
