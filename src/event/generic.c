#include "event/generic.h"

#include "base/strings.h"

#include <linux/perf_event.h>

#define HARDWARE(code) PMK_GENERIC_HARDWARE, PERF_COUNT_HW_##code
#define SOFTWARE(code) PMK_GENERIC_SOFTWARE, PERF_COUNT_SW_##code

/* Arrays and not pointers, so that the loader has nothing to relocate. */
static const struct named {
    char name[24], other_name[21];
    enum pmk_generic_kind kind;
    uint8_t config;
    char description[73];
} named[] = {
    {"branch-instructions", "branches", HARDWARE(BRANCH_INSTRUCTIONS), "Branches executed"},
    {"branch-misses", "", HARDWARE(BRANCH_MISSES), "Branches that were predicted wrongly"},
    {"bus-cycles", "", HARDWARE(BUS_CYCLES), "Cycles of the bus or crystal clock"},
    {"cache-misses", "", HARDWARE(CACHE_MISSES),
     "Cache misses: of the last level on Intel, L2 on AMD, L1 data on Arm"},
    {"cache-references", "", HARDWARE(CACHE_REFERENCES),
     "Accesses to the cache whose misses cache-misses counts"},
    {"cpu-cycles", "cycles", HARDWARE(CPU_CYCLES), "Core clock cycles, while not halted"},
    {"instructions", "", HARDWARE(INSTRUCTIONS), "Instructions retired"},
    {"ref-cycles", "", HARDWARE(REF_CPU_CYCLES), "Cycles at a fixed rate, while not halted"},
    {"stalled-cycles-backend", "idle-cycles-backend", HARDWARE(STALLED_CYCLES_BACKEND),
     "Cycles in which the back end took no work"},
    {"stalled-cycles-frontend", "idle-cycles-frontend", HARDWARE(STALLED_CYCLES_FRONTEND),
     "Cycles in which the front end supplied no work"},
    {"alignment-faults", "", SOFTWARE(ALIGNMENT_FAULTS),
     "Unaligned accesses that the kernel fixed"},
    {"bpf-output", "", SOFTWARE(BPF_OUTPUT), "Carries data from BPF programs; counts nothing"},
    {"cgroup-switches", "", SOFTWARE(CGROUP_SWITCHES), "Switches to a task of another cgroup"},
    {"context-switches", "cs", SOFTWARE(CONTEXT_SWITCHES), "Switches from one task to another"},
    {"cpu-clock", "", SOFTWARE(CPU_CLOCK), "Time on a CPU, by that CPU's timer"},
    {"cpu-migrations", "migrations", SOFTWARE(CPU_MIGRATIONS), "Moves of a task to another CPU"},
    {"dummy", "", SOFTWARE(DUMMY), "Counts nothing"},
    {"emulation-faults", "", SOFTWARE(EMULATION_FAULTS), "Instructions that the kernel emulated"},
    {"major-faults", "", SOFTWARE(PAGE_FAULTS_MAJ), "Page faults that waited for storage"},
    {"minor-faults", "", SOFTWARE(PAGE_FAULTS_MIN), "Page faults served from memory"},
    {"page-faults", "faults", SOFTWARE(PAGE_FAULTS), "Page faults of every kind"},
    {"task-clock", "", SOFTWARE(TASK_CLOCK), "Time for which the counted tasks ran"},
    {"duration_time", "", PMK_GENERIC_CLOCK, PMK_DURATION_TIME, "Time by the wall clock"},
    {"user_time", "", PMK_GENERIC_CLOCK, PMK_USER_TIME, "CPU time in user space"},
    {"system_time", "", PMK_GENERIC_CLOCK, PMK_SYSTEM_TIME, "CPU time in the kernel"},
};

/* A cache event is CACHE[-OPERATION][-RESULT]. Each row has the spellings of one kernel code. */
typedef char spellings[5][17];
static const spellings caches[] = {
    {"L1-dcache", "l1-d", "l1d", "L1-data"},
    {"L1-icache", "l1-i", "l1i", "L1-instruction"},
    {"LLC", "L2"},
    {"dTLB", "d-tlb", "Data-TLB"},
    {"iTLB", "i-tlb", "Instruction-TLB"},
    {"branch", "branches", "bpu", "btb", "bpc"},
    {"node"},
};
static const spellings operations[] = {
    {"load", "loads", "read"},
    {"store", "stores", "write"},
    {"prefetch", "prefetches", "speculative-read", "speculative-load"},
};
static const spellings results[] = {{"refs", "reference", "ops", "access"}, {"misses", "miss"}};
static const char cache_meanings[][32] = {
    "level 1 data cache", "level 1 instruction cache", "last-level cache",  "data TLB",
    "instruction TLB",    "branch predictor",          "local memory node",
};

static struct pmk_generic from_named(const struct named *row)
{
    return (struct pmk_generic){row->name, *row->other_name ? row->other_name : nullptr, row->kind,
                                row->config, row->description};
}

/* The row that spells the next word, which is then passed over; or -1. */
static int take_word(const char **at, const spellings *rows, size_t count)
{
    for (size_t row = 0; row < count; row++) {
        for (size_t i = 0; i < PMK_COUNT(*rows) && *rows[row][i]; i++) {
            const char *word = rows[row][i], *rest = *at;
            while (*word && pmk_ascii_lower(*word) == pmk_ascii_lower(*rest))
                word++, rest++;
            if (!*word && (!*rest || (*rest == '-' && rest[1]))) {
                *at = rest + (*rest == '-');
                return (int)row;
            }
        }
    }
    return -1;
}

static bool cache_has(int cache, int operation)
{
    if (cache == PERF_COUNT_HW_CACHE_ITLB || cache == PERF_COUNT_HW_CACHE_BPU)
        return operation == PERF_COUNT_HW_CACHE_OP_READ;
    return cache != PERF_COUNT_HW_CACHE_L1I || operation != PERF_COUNT_HW_CACHE_OP_WRITE;
}

static struct pmk_generic cache_event(struct pmk_arena *arena, int cache, int operation, bool miss)
{
    const char *plural = operations[operation][1];
    return (struct pmk_generic){
        .name = miss ? pmk_format(arena, "%s-%s-misses", caches[cache][0], operations[operation][0])
                     : pmk_format(arena, "%s-%s", caches[cache][0], plural),
        .kind = PMK_GENERIC_CACHE,
        .config = (uint64_t)(cache | operation << 8 | miss << 16),
        .description = pmk_format(arena, "%c%s that %s the %s", *plural - 'a' + 'A', plural + 1,
                                  miss ? "missed" : "reached", cache_meanings[cache]),
    };
}

static bool find_cache_event(struct pmk_arena *arena, const char *at, struct pmk_generic *generic)
{
    int cache = take_word(&at, caches, PMK_COUNT(caches));
    if (cache < 0)
        return false;
    int result = take_word(&at, results, PMK_COUNT(results));
    int operation = take_word(&at, operations, PMK_COUNT(operations));
    if (result < 0)
        result = take_word(&at, results, PMK_COUNT(results));
    if (operation < 0)
        operation = PERF_COUNT_HW_CACHE_OP_READ;
    if (*at || !cache_has(cache, operation))
        return false;
    *generic = cache_event(arena, cache, operation, result == PERF_COUNT_HW_CACHE_RESULT_MISS);
    return true;
}

bool pmk_generic_find(struct pmk_arena *arena, const char *name, struct pmk_generic *generic)
{
    for (const struct named *row = named; row < named + PMK_COUNT(named); row++) {
        if (pmk_equal_any_case(name, row->name) ||
            (*row->other_name && pmk_equal_any_case(name, row->other_name))) {
            *generic = from_named(row);
            return true;
        }
    }
    return find_cache_event(arena, name, generic);
}

pmk_generics pmk_generic_all(struct pmk_arena *arena)
{
    pmk_generics all = {};
    for (size_t i = 0; i < PMK_COUNT(named); i++)
        *pmk_push(arena, &all) = from_named(&named[i]);
    for (int cache = 0; cache < (int)PMK_COUNT(caches); cache++)
        for (int operation = 0; operation < (int)PMK_COUNT(operations); operation++)
            for (int miss = 0; miss < 2 && cache_has(cache, operation); miss++)
                *pmk_push(arena, &all) = cache_event(arena, cache, operation, miss);
    return all;
}
