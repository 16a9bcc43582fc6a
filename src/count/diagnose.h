/* From a refused perf_event_open to its real cause and the smallest fix. */
#pragma once

#include "machine/pmu.h"

#include <linux/perf_event.h>

enum pmk_cause {
    PMK_CAUSE_PARANOID,    /* kernel.perf_event_paranoid, and no CAP_PERFMON */
    PMK_CAUSE_NOT_OWNER,   /* another user's process */
    PMK_CAUSE_SECCOMP,     /* a container's filter */
    PMK_CAUSE_POLICY,      /* a security module or kernel lockdown */
    PMK_CAUSE_NO_SYSCALL,  /* the kernel was built without perf events */
    PMK_CAUSE_NO_PMU,      /* a virtual machine without one, or no driver for the CPU's */
    PMK_CAUSE_NO_DRIVER,   /* the PMU is gone */
    PMK_CAUSE_DESCRIPTORS, /* RLIMIT_NOFILE, or the system's table */
    PMK_CAUSE_BUSY,        /* someone else holds the PMU or its debug registers */
    PMK_CAUSE_TASK_GONE,
    PMK_CAUSE_CPU_OFFLINE,
    PMK_CAUSE_UNSUPPORTED, /* this PMU has no such event, or not with these settings */
    PMK_CAUSE_OTHER,
};

/* What was asked of the kernel, and its answer. */
struct pmk_refusal {
    int code; /* the errno */
    const struct perf_event_attr *attr;
    const struct pmk_pmu *pmu; /* may be null */
    int task, cpu;             /* as passed, but the task is -1 for a cgroup */
};

struct pmk_diagnosis {
    enum pmk_cause cause;
    const char *what; /* a clause: "this virtual machine has no hardware PMU" */
    const char *fix;  /* a clause; null if there is nothing to do */
};

struct pmk_diagnosis pmk_diagnose(struct pmk_arena *arena, struct pmk_machine *machine,
                                  const struct pmk_refusal *refusal);

/* Why pmk_machine_core_pmus gives none. */
struct pmk_diagnosis pmk_diagnose_no_pmu(struct pmk_arena *arena, struct pmk_machine *machine);

/* "WHAT; FIX". */
const char *pmk_diagnosis_text(struct pmk_arena *arena, struct pmk_diagnosis diagnosis);

/* What decides what this process may count. */
struct pmk_permissions {
    int paranoid;
    bool has_perf_events; /* false if the kernel has no paranoid setting at all */
    bool capable;         /* CAP_PERFMON or CAP_SYS_ADMIN, outside any user namespace */
    bool seccomp;         /* a filter is installed */
};

struct pmk_permissions pmk_permissions_read(struct pmk_machine *machine);
