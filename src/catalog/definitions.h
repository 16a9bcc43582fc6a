/* What names mean on one machine: the vendor's catalog, our data/ over it, the user's over both.
 *
 * Names match in any letter case. A string that a definition lacks is null. What is returned
 * lives as long as the definitions' arena. */
#pragma once

#include "base/list.h"
#include "machine/machine.h"

struct pmk_definitions;

/* Keys and values as the JSON had them. Numbers and booleans are kept as text. */
struct pmk_attribute {
    const char *key, *value;
};
typedef PMK_LIST(const struct pmk_attribute) pmk_attributes;

enum pmk_layer { PMK_LAYER_VENDOR, PMK_LAYER_BUILT_IN, PMK_LAYER_USER };

struct pmk_origin {
    enum pmk_layer layer;
    const char *source;  /* "Linux 6.12.43", "pmukit 0.1.0", or the user's folder */
    const char *model;   /* the folder: "broadwellx", "nvidia-grace" */
    const char *version; /* from mapfile.csv: "v22" */
};

/* Descriptions lie compressed in the catalog; vendor/description.h reads them. */
struct pmk_description {
    struct pmk_catalog *catalog;
    uint32_t id; /* 0 if it has none */
};

struct pmk_event_def {
    const char *name;  /* in lower case */
    const char *pmu;   /* "uncore_cbox", "cpu_atom", "hisi_sccl,ddrc"; null for any core PMU */
    const char *terms; /* "event=0xb7,umask=0x1,offcore_rsp=0x10001" */
    const char *topic, *unit, *errata;
    double scale;
    uint64_t counters, counters_without_smt; /* bit n: general counter n; 0 if not stated */
    bool per_package, deprecated, experimental, taken_alone;
    pmk_attributes extra; /* keys with no field here, such as Unconfirmed */
    struct pmk_description description;
    const struct pmk_origin *origin;
};

struct pmk_metric_def {
    const char *name; /* as its author spelt it */
    const char *pmu;  /* the kind of core that it is for, on a hybrid machine */
    const char *formula, *threshold;
    const char *groups; /* separated by ';' */
    const char *unit;   /* from ScaleUnit: "%" with a scale of 100 */
    double scale;
    pmk_attributes extra; /* MetricConstraint, DefaultMetricgroupName, CountDomain, and so on */
    struct pmk_description description;
    const struct pmk_origin *origin;
};

/* An entry of the form {"Record": KIND, "Name": NAME, ...}: a PMU's traits, a correction, a
 * route. The catalog only carries these; the folder that reads a kind gives it its meaning.
 * Each entry of metricgroups.json is a record of the kind "group", and each of counter.json one of
 * the kind "bank", named for its PMU ("core" for the core's). */
struct pmk_record {
    const char *kind, *name;
    pmk_attributes attributes;
    struct pmk_description description;
    const struct pmk_origin *origin;
};

typedef PMK_LIST(const struct pmk_event_def *) pmk_event_defs;
typedef PMK_LIST(const struct pmk_metric_def *) pmk_metric_defs;
typedef PMK_LIST(const struct pmk_record *) pmk_records;

/* Opens nothing yet. A null path means PMUKIT_CATALOG, or else the usual places. */
[[gnu::returns_nonnull]] struct pmk_definitions *
pmk_definitions_new(struct pmk_arena *arena, struct pmk_machine *machine, const char *catalog_path);

/* With data/ but no catalog file; and with neither, for a recording to add its own to. */
[[gnu::returns_nonnull]] struct pmk_definitions *
pmk_definitions_without_file(struct pmk_arena *arena, struct pmk_machine *machine);
[[gnu::returns_nonnull]] struct pmk_definitions *pmk_definitions_empty(struct pmk_arena *arena,
                                                                       struct pmk_machine *machine);

/* Lays a compiled catalog, which must outlive the definitions, over those so far. */
[[nodiscard]] bool pmk_definitions_add(struct pmk_definitions *definitions, const void *catalog,
                                       size_t size, struct pmk_error *error);

/* Look-ups map the catalog file on first use, and find nothing in one that is damaged or foreign,
 * or that was named and is missing. Call this after them: it fails if that has happened. */
[[nodiscard]] bool pmk_definitions_sound(struct pmk_definitions *definitions,
                                         struct pmk_error *error);

/* Null if a catalog file covers this CPU; otherwise a sentence on how to get one that does. */
const char *pmk_definitions_advice(struct pmk_definitions *definitions);

/* The definitions of a name, one for each `pmu`; a higher layer hides a lower one. With a null
 * name, all of them, sorted by name. */
pmk_event_defs pmk_definitions_events(struct pmk_definitions *definitions, const char *name);
pmk_metric_defs pmk_definitions_metrics(struct pmk_definitions *definitions, const char *name);

/* The fallbacks among the metrics, even if hidden: they still lend their groups to what hides them.
 */
pmk_metric_defs pmk_definitions_fallbacks(struct pmk_definitions *definitions);

/* The metrics whose `groups` has this group. */
pmk_metric_defs pmk_definitions_group(struct pmk_definitions *definitions, const char *group);

/* The records of a kind, with this name if one is given. Higher layers come first, and within a
 * layer the order is that of the files. None hides another. A null kind gives all. */
pmk_records pmk_definitions_records(struct pmk_definitions *definitions, const char *kind,
                                    const char *name);

/* The same for those whose name, as a glob, matches the subject. Only their conditions are tried,
 * so this is much cheaper than picking from all of a kind. */
pmk_records pmk_definitions_records_about(struct pmk_definitions *definitions, const char *kind,
                                          const char *subject);

/* Whether vendors' files have records of this kind. No other kind is looked for in the catalog
 * file, so that counting software events never maps it. */
bool pmk_record_is_vendors(const char *kind);

/* Whether the machine's CPU matches an identifier by the rule of mapfile.csv. */
bool pmk_definitions_cpu_matches(struct pmk_definitions *definitions, const char *identifier);

/* Null if absent. */
const char *pmk_attribute(pmk_attributes attributes, const char *key);
