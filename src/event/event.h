/* Event strings, in perf's syntax, to what perf_event_open needs. */
#pragma once

#include "base/suggest.h"
#include "event/traits.h"

/* The `unavailable` of a generic or raw event where there is no core PMU. */
#define PMK_NO_HARDWARE_PMU "this machine has no hardware PMU"

/* Times that pmukit takes itself. Such an event has no encoding. */
enum pmk_clock { PMK_NO_CLOCK, PMK_DURATION_TIME, PMK_USER_TIME, PMK_SYSTEM_TIME };

struct pmk_modifiers {
    bool exclude_user, exclude_kernel, exclude_hv, exclude_idle, exclude_host, exclude_guest;
    bool privilege_given;   /* u, k or h was written, so there is no falling back to user space */
    bool side_given;        /* G or H was written */
    bool pinned, exclusive; /* set on every event of a group, and opened on its leader only */
    bool weak, keep_group;
    uint8_t precise;
};

/* An event on one PMU. */
struct pmk_encoding {
    const struct pmk_pmu *pmu;
    const struct pmk_traits *traits; /* never null */
    uint32_t type;                   /* not the PMU's for generic hardware and cache events */
    uint32_t breakpoint_type;
    uint64_t config[4]; /* a breakpoint's address and length are config[1] and config[2] */
    const struct pmk_field *filters[3]; /* a field that was used in each later word, for showing */
};

/* A correction of ours that was applied to a vendor's definition. */
struct pmk_correction {
    const char *name, *reason;
    const char *before, *after;
};
typedef PMK_LIST(struct pmk_correction) pmk_corrections;

/* One line of perf stat's output: on a hybrid machine `cycles` makes two of these, and
 * `cas_count_read` makes one with an encoding for each memory controller. */
struct pmk_event {
    const char *name; /* as shown: "cycles:u", "cpu_atom/cycles/", or from name= */
    const char *base; /* the same on each kind of core, without modifiers: "cycles" */
    const char *unit; /* "" for a plain count */
    double scale;
    enum pmk_clock clock;
    PMK_LIST(struct pmk_encoding) encodings;
    struct pmk_modifiers modifiers;
    size_t braces;           /* events written in the same braces share a number; 0 for none */
    bool per_core;           /* percore=1 */
    bool per_package;        /* count once in each package */
    bool snapshot;           /* a level and not a count: no differences are taken */
    bool from_sysfs;         /* its driver names it */
    bool shown;              /* asked for by itself, and not only as an input */
    const char *cgroup;      /* from -G */
    const char *filter;      /* from --filter */
    const char *unavailable; /* why it cannot be counted here; it then has no encodings */
    const char *caveat;      /* to be shown with it, such as an unconfirmed code */
    const struct pmk_event_def *def; /* null unless the catalog defined it */
    pmk_corrections corrections;
};

typedef PMK_LIST(struct pmk_event) pmk_events;

/* What names are resolved against. Set the public fields; the rest starts zeroed. */
struct pmk_resolver {
    struct pmk_arena *arena;
    struct pmk_machine *machine;
    struct pmk_definitions *definitions;
    const char *only_pmu; /* --cputype or --pmu-filter */
    pmk_strings notes;    /* what the user should know, from every step; add with pmk_add_once */
    size_t braces_seen;
    struct pmk_resolver_cache *cache;
};

/* Appends the events of a list such as "{cycles,instructions}:u,imc/event=4/". `core_pmu`, if not
 * null, keeps core events to that kind of core. The code is ENOENT for a name or a PMU that this
 * machine lacks, and EINVAL for other faults. On failure nothing is appended. */
[[nodiscard]] bool pmk_events_parse(struct pmk_resolver *resolver, const char *text,
                                    const char *core_pmu, pmk_events *events,
                                    struct pmk_error *error);

/* As pmk_events_parse, but spends no time on suggestions: for formulas, which try many names. */
[[nodiscard]] bool pmk_events_try(struct pmk_resolver *resolver, const char *text,
                                  const char *core_pmu, pmk_events *events,
                                  struct pmk_error *error);

/* The event that a definition makes on one PMU, with no name. */
[[nodiscard]] bool pmk_event_from_def(struct pmk_resolver *resolver,
                                      const struct pmk_event_def *def, const struct pmk_pmu *pmu,
                                      struct pmk_event *event, struct pmk_error *error);

/* Whether `only_pmu` lets this PMU be used. */
bool pmk_resolver_allows(struct pmk_resolver *resolver, const struct pmk_pmu *pmu);

/* For a PMU that this machine lacks: "; did you mean ...?", or the families that it has. */
const char *pmk_resolver_pmu_hint(struct pmk_resolver *resolver, const char *name);

/* Whether the definition is one for this PMU. */
bool pmk_event_def_applies(const struct pmk_event_def *def, const struct pmk_pmu *pmu);

/* Offers the name of every event but the tracepoints. */
void pmk_events_offer_names(struct pmk_resolver *resolver, struct pmk_suggester *suggester);

/* Adds the encoding in the PMU's own terms: "event=0x3c,any=0x1". */
void pmk_text_add_encoding(struct pmk_text *text, const struct pmk_encoding *encoding);
