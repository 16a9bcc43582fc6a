/* Counter sets: events and metrics by name, counted for a thread, a process, CPUs or a cgroup.
 * See pmukit_set_new(3).
 *
 * A function that returns int gives 0, or a negated errno with a message in pmukit_set_error.
 * A set is for one thread at a time; different sets are independent. */
#ifndef PMUKIT_SET_H
#define PMUKIT_SET_H

#include <pmukit/export.h>
#include <pmukit/quality.h>
#include <stddef.h>
#include <stdint.h>

struct pmukit_set;
struct pmukit_value;

/* Of the library that is running, such as "0.1.0". */
PMUKIT_API const char *pmukit_version(void);

/* An empty set, which will count the thread that starts it. Null if memory has run out; the other
 * functions accept that null, and fail. */
PMUKIT_API struct pmukit_set *pmukit_set_new(void);
PMUKIT_API void pmukit_set_free(struct pmukit_set *set);

/* What the last failure was, and what to do about it; "" if there has been none. */
PMUKIT_API const char *pmukit_set_error(const struct pmukit_set *set);

/* Another target, chosen before anything is added: a process (0 for this one) with its threads and
 * children; CPUs such as "0-3,8" (null for all); or a cgroup, on those CPUs or on all. */
PMUKIT_API int pmukit_set_target_process(struct pmukit_set *set, int process);
PMUKIT_API int pmukit_set_target_cpus(struct pmukit_set *set, const char *cpus);
PMUKIT_API int pmukit_set_target_cgroup(struct pmukit_set *set, const char *cgroup);

/* A value for each "thread" of a process, or for each "cpu", "core", "cluster", "cache", "node",
 * "die" or "socket", in place of one total. Chosen after the target and before the start. */
PMUKIT_API int pmukit_set_split(struct pmukit_set *set, const char *level);

/* As -e, -M and --define of `pmukit stat`, before the start. */
PMUKIT_API int pmukit_set_add_events(struct pmukit_set *set, const char *events);
PMUKIT_API int pmukit_set_add_metrics(struct pmukit_set *set, const char *metrics);
PMUKIT_API int pmukit_set_define(struct pmukit_set *set, const char *definition);

/* Counts from zero. The first call opens the counters; later ones cost one read of them. */
PMUKIT_API int pmukit_set_start(struct pmukit_set *set);

/* What happens between these two is left out. */
PMUKIT_API int pmukit_set_pause(struct pmukit_set *set);
PMUKIT_API int pmukit_set_resume(struct pmukit_set *set);

/* Works out the values of all that was counted since the start. Counting goes on. */
PMUKIT_API int pmukit_set_read(struct pmukit_set *set);

/* The values of the last read, which are the set's and hold until its next. `at` gives null past
 * the end, and `find` unless exactly one value has the name. */
PMUKIT_API size_t pmukit_set_size(const struct pmukit_set *set);
PMUKIT_API const struct pmukit_value *pmukit_set_at(const struct pmukit_set *set, size_t index);
PMUKIT_API const struct pmukit_value *pmukit_set_find(struct pmukit_set *set, const char *name);

/* What the user should know, such as that only user space is counted. Null past the last. */
PMUKIT_API const char *pmukit_set_note(const struct pmukit_set *set, size_t index);

/* A null value is an unavailable one. No string is ever null. */
PMUKIT_API const char *pmukit_value_name(const struct pmukit_value *value);
PMUKIT_API const char *pmukit_value_unit(const struct pmukit_value *value);
PMUKIT_API const char *pmukit_value_scope(const struct pmukit_value *value); /* "all", "CPU3" */
PMUKIT_API const char *pmukit_value_pmu(const struct pmukit_value *value);   /* a kind of core */
PMUKIT_API double pmukit_value_number(const struct pmukit_value *value); /* NaN if unavailable */
PMUKIT_API enum pmukit_quality pmukit_value_quality(const struct pmukit_value *value);
PMUKIT_API double pmukit_value_coverage(const struct pmukit_value *value); /* from 0 to 1 */

/* Why it is unavailable or impossible; and what to bear in mind, such as "counts the whole socket".
 */
PMUKIT_API const char *pmukit_value_reason(const struct pmukit_value *value);
PMUKIT_API const char *pmukit_value_caveat(const struct pmukit_value *value);

/* "exact", "scaled", "impossible" or "unavailable". */
PMUKIT_API const char *pmukit_quality_name(enum pmukit_quality quality);

enum pmukit_kind { PMUKIT_EVENTS, PMUKIT_METRICS, PMUKIT_METRIC_GROUPS };

/* The names of one kind that this machine offers, ending with null. They are the set's, and hold
 * until it is freed. Null on failure. */
PMUKIT_API const char *const *pmukit_set_list(struct pmukit_set *set, enum pmukit_kind kind);

#endif
