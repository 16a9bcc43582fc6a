/* A metric bound to one machine's events, and its evaluation. */
#pragma once

#include "base/value.h"
#include "event/event.h"

/* A formula with other metrics substituted, constant conditions folded, and names as indices. */
struct pmk_program;

struct pmk_metric {
    const char *name;
    const char *core_pmu; /* the kind of core, on a hybrid machine; otherwise null */
    const char *unit;     /* "" if none */
    double scale;         /* what is shown is the formula's value times this */
    double least, most;   /* its possible range as shown; infinite where there is no bound */
    const struct pmk_program *program;   /* null if unavailable */
    const struct pmk_program *threshold; /* may be null; unavailable if it cannot be decided */
    pmk_indices inputs;                  /* of `program`, into the query's events, each once */
    pmk_indices threshold_inputs;
    const char *unavailable; /* what this machine lacks */
    const char *caveat;      /* unconfirmed facts that it rests on, its events' too */
    const char *errata;      /* of its events */
    const char *heading;     /* for a default metric, the group that it is shown under */
    bool apart;              /* the vendor says not to count its inputs as one group here */
    bool shown;
    bool uses_extent; /* it or its threshold reads the pmk_extent */
    /* Its place in the top-down tree. */
    int level;          /* from 1; 0 if it is not a node */
    const char *parent; /* a metric's name */
    const char *domain; /* what it is a share of, as Intel's CountDomain; null if not known */
    bool may_overcount; /* its vendor says that it can exceed its parent */
    bool is_work;       /* it is work done, and not a stall */
    bool of_parent;     /* its value is a share of its parent, and not of the whole */
    size_t within;      /* 1 + the index of the query's metric that it cannot exceed; else 0 */
    const struct pmk_metric_def *def;
    pmk_corrections corrections;
};

typedef PMK_LIST(struct pmk_metric) pmk_metrics;

/* The origin of what --define makes. No correction or trait applies to those. */
extern const struct pmk_origin pmk_command_line;

/* What one row knows of an event. */
struct pmk_operand {
    struct pmk_value value; /* without the event's own scale; clocks are in seconds */
    double sources;         /* PMU instances merged, not times sockets */
    double seconds;         /* time enabled, summed over the counters */
};

/* How much of the machine one row covers. The #num_ literals mean these, so that a formula gives
 * the same answer in every aggregation mode. */
struct pmk_extent {
    double packages, dies, cores, cpus;
};

/* `operands` is indexed like the query's events. The value has the worst quality and the least
 * coverage of the inputs that it used, and is not yet multiplied by the metric's scale. */
struct pmk_value pmk_program_run(const struct pmk_program *program,
                                 const struct pmk_operand *operands,
                                 const struct pmk_extent *extent);

/* Writes the formula with everything substituted. */
void pmk_text_add_program(struct pmk_text *text, const struct pmk_program *program);
