#include "base/strings.h"
#include "cli/trial.h"
#include "cli/verify/loops.h"
#include "cli/verify/verify.h"

#include <linux/mempolicy.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { PAGES = 4096, TURNS = 10'000'000, MOST_NODES = 1024, MIB = 1 << 20 };

struct answer {
    const char *subject;
    const char *event, *metric; /* one of the two */
    bool is_rate;               /* the metric is so many a second */
    void (*work)(void *loop);
    double expected, tolerance; /* the latter is a share */
    const char *unit;
};

/* "GB/s" and "GFLOP/s" are 1e9 a second. */
static double prefix_of(const char *unit)
{
    if (pmk_starts_with(unit, "Mi"))
        return MIB;
    return *unit == 'G' ? 1e9 : *unit == 'M' ? 1e6 : 1;
}

static bool ask(struct pmk_query *query, const struct answer *answer, struct pmk_error *error)
{
    if (answer->event)
        return pmk_query_add_events(query, answer->event, error);
    if (pmk_query_add_metrics(query, answer->metric, error))
        return true;
    return error->code == ENOENT &&
           pmk_fail(error, ENOENT, "this machine has no metric %s", answer->metric);
}

static struct pmk_value count(struct pmk_arena *arena, const struct pmk_resolver *known,
                              const struct answer *answer, struct pmk_loop *loop)
{
    const struct pmk_target self = {PMK_TARGET_SELF};
    struct pmk_query *query = pmk_trial_query(arena, known, &self);
    query->merge_hybrid = true;
    const struct pmk_result *result;
    struct pmk_error error;
    if (!ask(query, answer, &error) ||
        !pmk_trial_run(query, &self, answer->work, loop, &result, &error))
        return pmk_unavailable(pmk_string(arena, error.message));
    /* A hybrid machine has a row for each kind of core, and the loop may have been on only one. */
    struct pmk_value total = pmk_unavailable("nothing was counted");
    PMK_EACH (row, result->rows) {
        if (!row->shown)
            continue;
        struct pmk_value value = row->value;
        if (answer->is_rate)
            value.number *= prefix_of(row->unit) * (double)result->duration / 1e9;
        if (total.quality == PMUKIT_UNAVAILABLE)
            total = value;
        else if (value.quality != PMUKIT_UNAVAILABLE)
            total.number += value.number;
    }
    return total;
}

static void compare(struct pmk_checkup *checkup, const struct pmk_resolver *known,
                    const struct answer *answer, struct pmk_loop *loop)
{
    PMK_SCRATCH(scratch, checkup->arena);
    struct pmk_value value = count(scratch, known, answer, loop);
    if (value.quality == PMUKIT_UNAVAILABLE) {
        pmk_checkup_add(checkup, PMK_CANNOT, answer->subject, "%s", value.reason);
        return;
    }
    double off = (value.number / answer->expected) - 1;
    pmk_checkup_add(checkup, fabs(off) <= answer->tolerance ? PMK_FINE : PMK_WRONG, answer->subject,
                    "%s gave %.0f %s for %.0f: %+.2f%%, and %g%% is allowed",
                    answer->event ? answer->event : answer->metric, value.number, answer->unit,
                    answer->expected, 100 * off, 100 * answer->tolerance);
}

static void unmap(void *loop)
{
    munmap(((struct pmk_loop *)loop)->memory, ((struct pmk_loop *)loop)->size);
}

/* Null, with a finding, if the memory cannot be had. */
static struct pmk_loop *loop_with_memory(struct pmk_arena *arena, struct pmk_checkup *checkup,
                                         const char *subject, size_t size)
{
    struct pmk_loop *loop = pmk_new(arena, struct pmk_loop);
    *loop = (struct pmk_loop){.size = size};
    loop->memory = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (loop->memory == MAP_FAILED) {
        pmk_checkup_add(checkup, PMK_CANNOT, subject, "%zu MiB of memory cannot be had",
                        size / MIB);
        return nullptr;
    }
    pmk_arena_defer(arena, unmap, loop);
    return loop;
}

static void verify_page_faults(struct pmk_checkup *checkup, const struct pmk_resolver *known)
{
    static const struct answer answer = {
        "page faults", "page-faults:u", .work = pmk_loop_touch, PAGES, 0.01, "faults"};
    PMK_SCRATCH(scratch, checkup->arena);
    struct pmk_loop *loop =
        loop_with_memory(scratch, checkup, answer.subject, PAGES * (size_t)getpagesize());
    if (!loop)
        return;
    madvise(loop->memory, loop->size, MADV_NOHUGEPAGE);
    compare(checkup, known, &answer, loop);
}

static void verify_core(struct pmk_checkup *checkup, const struct pmk_resolver *known)
{
    static const struct answer answers[] = {
        {"instructions", "instructions:u", .work = pmk_loop_integers,
         (double)TURNS * PMK_LOOP_INSTRUCTIONS, 0.001, "instructions"},
        {"branches", "branches:u", .work = pmk_loop_integers, (double)TURNS * PMK_LOOP_BRANCHES,
         0.005, "branches"},
        {"floating point", nullptr, "flop_rate", true, pmk_loop_doubles,
         (double)TURNS * PMK_LOOP_FLOPS, 0.05, "operations"},
    };
    for (size_t i = 0; i < PMK_COUNT(answers); i++) {
        if (PMK_HAS_MACHINE_LOOPS)
            compare(checkup, known, &answers[i], &(struct pmk_loop){TURNS});
        else
            pmk_checkup_add(checkup, PMK_CANNOT, answers[i].subject,
                            "pmukit has no loop for this architecture");
    }
}

/* Eight times the largest cache, so that few lines are still there when they are read again. */
static size_t beyond_caches(struct pmk_machine *machine)
{
    size_t size = (size_t)256 * MIB;
    pmk_cpus online = pmk_machine_online(machine);
    for (int index = 0; online.count && index < 8; index++) {
        const char *kib = pmk_machine_read(
            machine, "/sys/devices/system/cpu/cpu%d/cache/index%d/size", online.items[0], index);
        size_t wanted = kib ? strtoul(kib, nullptr, 10) * 1024 * 8 : 0;
        size = wanted > size ? wanted : size;
    }
    return size;
}

static bool bind_to_node(const struct pmk_loop *loop, int node)
{
    enum { BITS = 8 * sizeof(unsigned long) };
    unsigned long mask[MOST_NODES / BITS] = {};
    mask[node / BITS % PMK_COUNT(mask)] = 1UL << (node % BITS);
    return syscall(SYS_mbind, loop->memory, loop->size, MPOL_BIND, mask, MOST_NODES + 1, 0) == 0;
}

static void verify_node(struct pmk_checkup *checkup, const struct pmk_resolver *known,
                        struct answer answer, int node, bool is_only_node)
{
    enum { PASSES = 4 };
    PMK_SCRATCH(scratch, checkup->arena);
    answer.subject = pmk_format(scratch, "memory of node %d", node);
    struct pmk_loop *loop =
        loop_with_memory(scratch, checkup, answer.subject, beyond_caches(known->machine));
    if (!loop)
        return;
    if (!is_only_node && !bind_to_node(loop, node)) {
        pmk_checkup_add(checkup, PMK_CANNOT, answer.subject, "memory cannot be bound to it: %s",
                        strerrordesc_np(errno));
        return;
    }
    pmk_loop_touch(loop);
    loop->turns = PASSES;
    answer.expected = (double)loop->size * PASSES;
    compare(checkup, known, &answer, loop);
}

static void verify_memory(struct pmk_checkup *checkup, const struct pmk_resolver *known)
{
    static const struct answer answer = {
        "memory", nullptr, "memory_bandwidth_read", true, pmk_loop_stream, 0, 0.2, "bytes"};
    PMK_SCRATCH(scratch, checkup->arena);
    struct pmk_value idle = count(scratch, known, &answer, &(struct pmk_loop){});
    if (idle.quality == PMUKIT_UNAVAILABLE && idle.coverage == 0) {
        pmk_checkup_add(checkup, PMK_CANNOT, answer.subject, "%s", idle.reason);
        return;
    }
    /* A node with no CPU, such as a GPU's, is not behind the memory controllers. */
    pmk_domains nodes = pmk_machine_domains(known->machine, PMK_LEVEL_NODE, 0);
    PMK_EACH (node, nodes)
        verify_node(checkup, known, answer, (int)strtol(node->label + strlen("N"), nullptr, 10),
                    nodes.count == 1);
}

void pmk_verify_known_answers(struct pmk_checkup *checkup, const struct pmk_resolver *known)
{
    verify_page_faults(checkup, known);
    verify_core(checkup, known);
    verify_memory(checkup, known);
}
