#include "base/strings.h"
#include "machine/internal.h"

#include <unistd.h>

enum { DEEPEST_CACHE = 4 };

/* The online CPUs, divided at one level. */
struct division {
    pmk_domains domains;
    struct placed {
        int socket, die, id; /* what it is sorted by */
        struct pmk_domain domain;
    } **of_cpu;             /* by CPU number */
    uint32_t *index_of_cpu; /* into domains, plus one; 0 for an offline CPU */
};

struct pmk_topology {
    pmk_cpus online, present;
    size_t cpu_limit;
    struct division levels[PMK_LEVEL_THREAD + 1], caches[DEEPEST_CACHE + 1];
};

/* What one CPU's files say about the domain that it is in. */
struct sighting {
    struct placed place;
    const char *siblings; /* null if the kernel gives no list: then equal labels are one domain */
};

static struct pmk_topology *topology_of(struct pmk_machine *machine)
{
    if (machine->topology)
        return machine->topology;
    pmk_cpus online =
        pmk_machine_parse_cpus(machine, pmk_machine_read(machine, PMK_CPU_FOLDER "/online"));
    if (!online.count) { /* a container without /sys */
        long count = machine->live ? sysconf(_SC_NPROCESSORS_ONLN) : 1;
        online = pmk_machine_parse_cpus(machine, pmk_format(machine->arena, "0-%ld", count - 1));
    }
    machine->topology = pmk_new(machine->arena, struct pmk_topology);
    machine->topology->online = online;
    machine->topology->cpu_limit = (size_t)online.items[online.count - 1] + 1;
    return machine->topology;
}

pmk_cpus pmk_machine_online(struct pmk_machine *machine)
{
    return topology_of(machine)->online;
}

pmk_cpus pmk_machine_present(struct pmk_machine *machine)
{
    struct pmk_topology *topology = topology_of(machine);
    if (!topology->present.count)
        topology->present =
            pmk_machine_parse_cpus(machine, pmk_machine_read(machine, PMK_CPU_FOLDER "/present"));
    if (!topology->present.count)
        topology->present = topology->online;
    return topology->present;
}

static const char *read_topology(struct pmk_machine *machine, int cpu, const char *file)
{
    return pmk_machine_read(machine, PMK_CPU_FOLDER "/cpu%d/topology/%s", cpu, file);
}

/* An id that the kernel does not know is absent or -1. */
static int id_or(const char *text, int otherwise)
{
    uint64_t id;
    return pmk_parse_unsigned(text, &id) && id <= INT32_MAX ? (int)id : otherwise;
}

static struct division *divide(struct pmk_machine *machine, enum pmk_level level, int cache);

/* Starts a sighting inside the CPU's socket or die. */
static struct sighting within(struct pmk_machine *machine, enum pmk_level outer, int cpu)
{
    return (struct sighting){.place = *divide(machine, outer, 0)->of_cpu[cpu]};
}

static void extend_label(struct pmk_machine *machine, struct sighting *seen, const char *letters,
                         int id)
{
    const char **label = &seen->place.domain.label;
    *label = pmk_format(machine->arena, "%s-%s%d", *label, letters, id);
    seen->place.id = id;
}

static const char *list_of(struct pmk_machine *machine, pmk_cpus cpus)
{
    struct pmk_text list = {machine->arena};
    pmk_text_add_cpus(&list, cpus);
    return pmk_text_string(&list);
}

static struct sighting see_socket(struct pmk_machine *machine, int cpu)
{
    int id = id_or(read_topology(machine, cpu, "physical_package_id"), 0);
    return (struct sighting){
        .place = {.socket = id, .domain.label = pmk_format(machine->arena, "S%d", id)},
        .siblings = read_topology(machine, cpu, "package_cpus_list")
                        ?: read_topology(machine, cpu, "core_siblings_list")};
}

/* A die or a cluster. Where the kernel knows none, it is all of what lies round it. */
static struct sighting see_part(struct pmk_machine *machine, int cpu, enum pmk_level outer,
                                const char *kind, const char *letters)
{
    struct sighting seen = within(machine, outer, cpu);
    int id = id_or(read_topology(machine, cpu, pmk_format(machine->arena, "%s_id", kind)), -1);
    extend_label(machine, &seen, letters, id < 0 ? 0 : id);
    seen.siblings =
        id < 0 ? list_of(machine, seen.place.domain.cpus)
               : read_topology(machine, cpu, pmk_format(machine->arena, "%s_cpus_list", kind));
    if (outer == PMK_LEVEL_SOCKET)
        seen.place.die = seen.place.id;
    return seen;
}

static struct sighting see_core(struct pmk_machine *machine, int cpu)
{
    struct sighting seen = within(machine, PMK_LEVEL_DIE, cpu);
    extend_label(machine, &seen, "C", id_or(read_topology(machine, cpu, "core_id"), cpu));
    seen.siblings = read_topology(machine, cpu, "core_cpus_list")
                        ?: read_topology(machine, cpu, "thread_siblings_list");
    return seen;
}

/* As in perf, a cache's id is its first CPU, or -1 if the CPU has no such cache. */
static struct sighting see_cache(struct pmk_machine *machine, int cpu, int wanted)
{
    static constexpr char file[] = PMK_CPU_FOLDER "/cpu%d/cache/index%d/%s";
    struct sighting seen = within(machine, PMK_LEVEL_DIE, cpu);
    int chosen = -1, level = 0;
    for (int index = 0, found;
         (!wanted || level != wanted) &&
         (found = id_or(pmk_machine_read(machine, file, cpu, index, "level"), 0));
         index++)
        if (wanted ? found == wanted : found > level)
            chosen = index, level = found;
    if (chosen >= 0)
        seen.siblings = pmk_machine_read(machine, file, cpu, chosen, "shared_cpu_list");
    pmk_cpus sharing = pmk_machine_parse_cpus(machine, seen.siblings);
    extend_label(machine, &seen, "L", wanted ? wanted : level);
    extend_label(machine, &seen, "ID", sharing.count ? sharing.items[0] : -1);
    return seen;
}

static struct sighting see(struct pmk_machine *machine, enum pmk_level level, int cache, int cpu)
{
    switch (level) {
    case PMK_LEVEL_SOCKET:
        return see_socket(machine, cpu);
    case PMK_LEVEL_DIE:
        return see_part(machine, cpu, PMK_LEVEL_SOCKET, "die", "D");
    case PMK_LEVEL_CLUSTER:
        return see_part(machine, cpu, PMK_LEVEL_DIE, "cluster", "CLS");
    case PMK_LEVEL_CACHE:
        return see_cache(machine, cpu, cache);
    case PMK_LEVEL_CORE:
        return see_core(machine, cpu);
    case PMK_LEVEL_NODE: /* a CPU that no node lists, as on a kernel without NUMA */
        return (struct sighting){.place.domain.label = "N0"};
    case PMK_LEVEL_MACHINE:
        return (struct sighting){.place.domain.label = "all"};
    default:
        return (struct sighting){
            .place = {.id = cpu, .domain.label = pmk_format(machine->arena, "CPU%d", cpu)}};
    }
}

struct survey {
    struct pmk_machine *machine;
    struct placed **of_cpu;
    struct pmk_map by_label;
};

/* Gives the siblings their domain, and returns it. */
static struct placed *settle(struct survey *survey, struct sighting seen)
{
    struct pmk_machine *machine = survey->machine;
    const char *label = seen.place.domain.label;
    struct pmk_map_entry *entry = pmk_map_put(&survey->by_label, label, strlen(label), nullptr);
    seen.place.domain.cpus = (pmk_cpus){};
    if (!entry->pointer || seen.siblings) /* core ids may repeat from one cluster to the next */
        entry->pointer = pmk_copy(machine->arena, &seen.place, sizeof seen.place);
    pmk_cpus siblings = pmk_machine_parse_cpus(machine, seen.siblings);
    PMK_EACH (cpu, siblings)
        if ((size_t)*cpu < machine->topology->cpu_limit && !survey->of_cpu[*cpu])
            survey->of_cpu[*cpu] = entry->pointer;
    return entry->pointer;
}

static void settle_nodes(struct survey *survey)
{
    struct pmk_machine *machine = survey->machine;
    pmk_strings names = pmk_machine_list(machine, PMK_NODE_FOLDER);
    PMK_EACH (name, names) {
        int id = pmk_starts_with(*name, "node") ? id_or(*name + strlen("node"), -1) : -1;
        if (id < 0)
            continue;
        struct sighting seen = {
            .place = {.id = id, .domain.label = pmk_format(machine->arena, "N%d", id)},
            .siblings = pmk_machine_read(machine, PMK_NODE_FOLDER "/%s/cpulist", *name)};
        settle(survey, seen);
    }
}

static int compare_places(const void *a, const void *b)
{
    const struct placed *left = *(struct placed *const *)a, *right = *(struct placed *const *)b;
    if (left->socket != right->socket)
        return left->socket < right->socket ? -1 : 1;
    if (left->die != right->die)
        return left->die < right->die ? -1 : 1;
    if (left->id != right->id)
        return left->id < right->id ? -1 : 1;
    return left->domain.cpus.items[0] - right->domain.cpus.items[0];
}

/* Reads the files of one CPU in each domain: its sibling list stands for the others. */
static struct division *divide(struct pmk_machine *machine, enum pmk_level level, int cache)
{
    struct pmk_arena *arena = machine->arena;
    struct pmk_topology *topology = topology_of(machine);
    cache = cache < 0 || cache > DEEPEST_CACHE ? 0 : cache;
    struct division *division =
        level == PMK_LEVEL_CACHE ? &topology->caches[cache] : &topology->levels[level];
    if (division->of_cpu)
        return division;

    struct survey survey = {
        machine, pmk_array(arena, struct placed *, topology->cpu_limit), {arena}};
    if (level == PMK_LEVEL_NODE)
        settle_nodes(&survey);
    PMK_LIST(struct placed *) places = {};
    PMK_EACH (cpu, topology->online) {
        if (!survey.of_cpu[*cpu])
            survey.of_cpu[*cpu] = settle(&survey, see(machine, level, cache, *cpu));
        struct placed *place = survey.of_cpu[*cpu];
        if (!place->domain.cpus.count)
            *pmk_push(arena, &places) = place;
        *pmk_push(arena, &place->domain.cpus) = *cpu;
    }
    pmk_sort(places, compare_places);
    division->index_of_cpu = pmk_array(arena, uint32_t, topology->cpu_limit);
    PMK_EACH (place, places) {
        (*place)->domain.level = level;
        *pmk_push(arena, &division->domains) = (*place)->domain;
        PMK_EACH (cpu, (*place)->domain.cpus)
            division->index_of_cpu[*cpu] = (uint32_t)division->domains.count;
    }
    division->of_cpu = survey.of_cpu;
    return division;
}

pmk_domains pmk_machine_domains(struct pmk_machine *machine, enum pmk_level level, int cache)
{
    return divide(machine, level, cache)->domains;
}

const struct pmk_domain *pmk_machine_domain_of(struct pmk_machine *machine, enum pmk_level level,
                                               int cache, int cpu)
{
    const struct division *division = divide(machine, level, cache);
    if (cpu < 0 || (size_t)cpu >= machine->topology->cpu_limit || !division->index_of_cpu[cpu])
        return nullptr;
    return &division->domains.items[division->index_of_cpu[cpu] - 1];
}
