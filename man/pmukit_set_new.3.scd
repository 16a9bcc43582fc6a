pmukit_set_new(3)

# NAME

pmukit_set_new - count events and metrics for a thread, a process, CPUs or a cgroup

# SYNOPSIS

```
#include <pmukit/pmukit.h>

struct pmukit_set *pmukit_set_new(void);
void pmukit_set_free(struct pmukit_set *set);
const char *pmukit_set_error(const struct pmukit_set *set);

int pmukit_set_target_process(struct pmukit_set *set, int process);
int pmukit_set_target_cpus(struct pmukit_set *set, const char *cpus);
int pmukit_set_target_cgroup(struct pmukit_set *set, const char *cgroup);
int pmukit_set_split(struct pmukit_set *set, const char *level);

int pmukit_set_add_events(struct pmukit_set *set, const char *events);
int pmukit_set_add_metrics(struct pmukit_set *set, const char *metrics);
int pmukit_set_define(struct pmukit_set *set, const char *definition);

int pmukit_set_start(struct pmukit_set *set);
int pmukit_set_pause(struct pmukit_set *set);
int pmukit_set_resume(struct pmukit_set *set);
int pmukit_set_read(struct pmukit_set *set);

size_t pmukit_set_size(const struct pmukit_set *set);
const struct pmukit_value *pmukit_set_at(const struct pmukit_set *set, size_t index);
const struct pmukit_value *pmukit_set_find(struct pmukit_set *set, const char *name);
const char *pmukit_set_note(const struct pmukit_set *set, size_t index);
const char *const *pmukit_set_list(struct pmukit_set *set, enum pmukit_kind kind);

const char *pmukit_value_name(const struct pmukit_value *value);
const char *pmukit_value_unit(const struct pmukit_value *value);
const char *pmukit_value_scope(const struct pmukit_value *value);
const char *pmukit_value_pmu(const struct pmukit_value *value);
double pmukit_value_number(const struct pmukit_value *value);
enum pmukit_quality pmukit_value_quality(const struct pmukit_value *value);
double pmukit_value_coverage(const struct pmukit_value *value);
const char *pmukit_value_reason(const struct pmukit_value *value);
const char *pmukit_value_caveat(const struct pmukit_value *value);
const char *pmukit_quality_name(enum pmukit_quality quality);
```

# DESCRIPTION

The groups of calls above are made in that order. A set is for one thread at a
time, and different sets are independent. A forked child may only free its
parent's sets.

## Target

A new set counts the thread that last started it, and not that thread's children.
Another target is a process (0 for this one) with its threads and children; a
list of CPUs such as "0-3,8" (null for all); or a cgroup, on all CPUs unless some
are chosen too.

*pmukit_set_split*() gives a value for each "thread" of a process, or for each
"cpu", "core", "cluster", "cache", "node", "die" or "socket". The threads are those that
exist at the first start; each one's value includes the threads that it starts
later, and a note says so.

## What to count

The three calls take what *-e*, *-M* and *--define* of *pmukit-stat*(1) take.
*pmukit_set_list*() gives the names of the *PMUKIT_EVENTS*, *PMUKIT_METRICS* or
*PMUKIT_METRIC_GROUPS* that this machine offers for the target, ending with
null. They hold until the set is freed. Tracepoints are not listed.

## Counting

*pmukit_set_start*() counts from zero; the first call opens the counters.
*pmukit_set_read*() works out the values of all that has been counted since,
leaving out the pauses. Counting goes on.

## Values

They belong to the set, and hold until its next read. *pmukit_set_at*() gives
null past the last, and *pmukit_set_find*() unless exactly one has the name. A
null value is an unavailable one, and no string of a value is ever null.

*PMUKIT_EXACT*
	Counted all of the time.

*PMUKIT_SCALED*
	Counted for the share of the time that is its coverage, and estimated for
	the rest.

*PMUKIT_IMPOSSIBLE*
	Outside what the hardware can produce. The number is kept, with a reason.

*PMUKIT_UNAVAILABLE*
	The number is NaN, and there is a reason.

With several kinds of core, an event has one value for them all, and a metric
one for each kind, which *pmukit_value_pmu*() names. A caveat is something to
bear in mind, such as that a value is a whole socket's. *pmukit_set_note*() gives
remarks on the set as a whole, and null past the last.

# RETURN VALUE

A function that returns int gives 0 or a negated errno, and *pmukit_set_error*()
then says what failed and what to do. *pmukit_set_new*() gives null if memory
has run out; the other functions accept that null. After *-ENOMEM* a set can only
be freed.

*-ENOENT*
	This machine has no such event, metric or cgroup.

*-EINVAL*
	A bad argument, or a call before the start that needs it.

*-EBUSY*
	It is too late to change that.

*-EACCES*, *-ESRCH*, *-EMFILE*
	Nothing may be counted; there is no such process; or too few descriptors
	are left. The library does not raise limits.

An event that the kernel refuses while others can be counted is no error. Its
value is unavailable.

# SEE ALSO

*libpmukit*(3), *pmukit_region_begin*(3), *pmukit-list*(1)
