/* Works out how much of the machine an uncore counter sees. sysfs says so only by implication. */
#include "base/strings.h"
#include "machine/internal.h"

/* Where two levels divide the machine alike, the earlier is the more usual name for it. */
static const enum pmk_level candidates[] = {PMK_LEVEL_SOCKET, PMK_LEVEL_DIE,     PMK_LEVEL_CORE,
                                            PMK_LEVEL_CACHE,  PMK_LEVEL_CLUSTER, PMK_LEVEL_NODE,
                                            PMK_LEVEL_CPU};

static size_t count_touched(struct pmk_machine *machine, enum pmk_level level, pmk_cpus cpus)
{
    PMK_SCRATCH(scratch, machine->arena);
    pmk_domains domains = pmk_machine_domains(machine, level, 0);
    bool *touched = pmk_array(scratch, bool, domains.count);
    size_t count = 0;
    PMK_EACH (cpu, cpus) {
        const struct pmk_domain *domain = pmk_machine_domain_of(machine, level, 0, *cpu);
        if (domain && !touched[domain - domains.items]) {
            touched[domain - domains.items] = true;
            count++;
        }
    }
    return count;
}

/* The level of the smallest domain that holds all these CPUs, which are online. */
static enum pmk_level level_holding(struct pmk_machine *machine, pmk_cpus cpus)
{
    enum pmk_level best = PMK_LEVEL_MACHINE;
    size_t smallest = SIZE_MAX;
    for (size_t i = 0; i < PMK_COUNT(candidates) && smallest != cpus.count; i++) {
        size_t size = pmk_machine_domain_of(machine, candidates[i], 0, cpus.items[0])->cpus.count;
        if (size < smallest && count_touched(machine, candidates[i], cpus) == 1)
            best = candidates[i], smallest = size;
    }
    return best;
}

/* A mask names one CPU of each part: the coarsest level that keeps them all apart. */
static enum pmk_level level_of_mask(struct pmk_machine *machine, pmk_cpus mask)
{
    enum pmk_level best = PMK_LEVEL_CPU;
    size_t fewest = SIZE_MAX;
    for (size_t i = 0; i < PMK_COUNT(candidates) && fewest != mask.count; i++) {
        size_t count = pmk_machine_domains(machine, candidates[i], 0).count;
        if (count < fewest && count_touched(machine, candidates[i], mask) == mask.count)
            best = candidates[i], fewest = count;
    }
    return best;
}

/* One CPU in the mask may be just the CPU that loaded the driver. It stands for its socket only if
 * there is no other, or if the family's units are spread over the sockets. */
static enum pmk_level level_of_lone_cpu(const struct pmk_pmu *pmu)
{
    struct pmk_machine *machine = pmu->machine;
    if (pmk_machine_domains(machine, PMK_LEVEL_SOCKET, 0).count == 1)
        return PMK_LEVEL_SOCKET;
    PMK_SCRATCH(scratch, machine->arena);
    pmk_cpus used = {};
    pmk_pmus units = pmk_machine_match_pmus(machine, pmu->family);
    PMK_EACH (unit, units)
        if ((*unit)->cpus.count)
            *pmk_push(scratch, &used) = (*unit)->cpus.items[0];
    return count_touched(machine, PMK_LEVEL_SOCKET, used) > 1 ? PMK_LEVEL_SOCKET
                                                              : PMK_LEVEL_MACHINE;
}

static enum pmk_level level_of(const struct pmk_pmu *pmu)
{
    struct pmk_machine *machine = pmu->machine;
    if (pmu->cpus.count > 1)
        return level_of_mask(machine, pmu->cpus);
    pmk_cpus associated = pmk_cpus_intersect(
        machine->arena, pmk_machine_parse_cpus(machine, pmk_pmu_read(pmu, "associated_cpus")),
        pmk_machine_online(machine));
    return associated.count ? level_holding(machine, associated) : level_of_lone_cpu(pmu);
}

/* Which of a socket's nodes the unit serves, by a map such as "2=1,1,0,0;3=even". */
static bool find_node_rank(const struct pmk_pmu *pmu, struct pmk_arena *scratch, size_t nodes,
                           uint64_t *rank)
{
    uint64_t unit, stated;
    if (pmk_equal(pmu->name, pmu->family) ||
        !pmk_parse_unsigned(pmu->name + strlen(pmu->family) + 1, &unit))
        return false;
    pmk_strings cases = pmk_split(scratch, pmk_pmu_state(pmu)->node_map, ";");
    PMK_EACH (each, cases) {
        pmk_strings words = pmk_split(scratch, *each, "=,");
        if (words.count < 2 || !pmk_parse_unsigned(words.items[0], &stated) || stated != nodes)
            continue;
        if (!pmk_equal(words.items[1], "even"))
            return unit < words.count - 1 && pmk_parse_unsigned(words.items[unit + 1], rank);
        size_t units = pmk_machine_match_pmus(pmu->machine, pmu->family).count;
        if (!units || !nodes || units % nodes)
            return false;
        *rank = unit * nodes / units;
        return true;
    }
    return false;
}

/* Null unless the domain is split into nodes and the unit's own is known. */
static const struct pmk_domain *node_served(const struct pmk_pmu *pmu,
                                            const struct pmk_domain *whole)
{
    PMK_SCRATCH(scratch, pmu->machine->arena);
    PMK_LIST(const struct pmk_domain *) inside = {};
    pmk_domains nodes = pmk_machine_domains(pmu->machine, PMK_LEVEL_NODE, 0);
    PMK_EACH (node, nodes)
        if (pmk_cpus_has(whole->cpus, node->cpus.items[0]))
            *pmk_push(scratch, &inside) = node;
    uint64_t rank;
    bool known = find_node_rank(pmu, scratch, inside.count, &rank) && rank < inside.count;
    return known ? inside.items[rank] : nullptr;
}

void pmk_pmu_map_nodes(const struct pmk_pmu *pmu, const char *map)
{
    pmk_pmu_state(pmu)->node_map = map;
}

const struct pmk_domain *pmk_pmu_reach(const struct pmk_pmu *pmu, int cpu)
{
    struct pmk_pmu_state *state = pmk_pmu_state(pmu);
    if (!state->reach_known)
        state->reach = pmu->kind == PMK_PMU_UNCORE ? level_of(pmu) : PMK_LEVEL_CPU;
    state->reach_known = true;
    const struct pmk_domain *domain = pmk_machine_domain_of(pmu->machine, state->reach, 0, cpu);
    return domain && state->node_map ? node_served(pmu, domain) ?: domain : domain;
}
