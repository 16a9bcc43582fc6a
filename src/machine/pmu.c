/* Finds PMUs by name, pattern and kind. */
#include "base/strings.h"
#include "machine/internal.h"

#include <fnmatch.h>
#include <linux/perf_event.h>

struct pmk_pmu_table {
    struct pmk_map by_name, by_pattern, fields_by_family;
    PMK_LIST(struct pmk_pmu_state *) all;
    pmk_pmus cores;
    bool listed, cores_known;
};

static constexpr char digits[] = "0123456789";
static constexpr char hex_digits[] = "0123456789abcdef";
static constexpr char uncore_prefix[] = "uncore_";

static struct pmk_pmu_table *table_of(struct pmk_machine *machine)
{
    struct pmk_arena *arena = machine->arena;
    if (!machine->pmus) {
        machine->pmus = pmk_new(arena, struct pmk_pmu_table);
        *machine->pmus = (struct pmk_pmu_table){{arena}, {arena}, {arena}};
    }
    return machine->pmus;
}

/* A unit's number, or its address. Short words such as the "df" of amd_df are not addresses. */
static bool is_instance(const char *suffix)
{
    size_t length = strlen(suffix);
    return length && (strspn(suffix, digits) == length ||
                      (length >= 3 && strspn(suffix, hex_digits) == length));
}

static struct pmk_pmu_state *state_named(struct pmk_machine *machine, const char *name)
{
    struct pmk_arena *arena = machine->arena;
    struct pmk_map_entry *entry =
        pmk_map_put(&table_of(machine)->by_name, name, strlen(name), nullptr);
    if (!entry->pointer) {
        struct pmk_pmu_state *state = pmk_new(arena, struct pmk_pmu_state);
        const char *last = strrchr(name, '_');
        state->pmu = (struct pmk_pmu){.machine = machine, .name = pmk_string(arena, name)};
        state->pmu.family = last && is_instance(last + 1)
                                ? pmk_substring(arena, name, (size_t)(last - name))
                                : state->pmu.name;
        entry->pointer = state;
    }
    return entry->pointer;
}

/* Every kernel has these, under the same numbers. */
static bool load_fixed(struct pmk_pmu *pmu)
{
    static const struct {
        char name[12];
        uint32_t type;
    } fixed[] = {{"software", PERF_TYPE_SOFTWARE},
                 {"tracepoint", PERF_TYPE_TRACEPOINT},
                 {"breakpoint", PERF_TYPE_BREAKPOINT}};
    for (size_t i = 0; pmu->machine->live && i < PMK_COUNT(fixed); i++) {
        if (pmk_equal(pmu->name, fixed[i].name)) {
            pmu->type = fixed[i].type;
            return true;
        }
    }
    return false;
}

/* A machine with one kind of core may give its PMU no `cpus` file. */
static bool is_sole_core(const char *name)
{
    return pmk_equal(name, "cpu") || pmk_equal(name, "cpum_cf");
}

static bool load_from_files(struct pmk_pmu *pmu)
{
    struct pmk_machine *machine = pmu->machine;
    uint64_t type;
    if (*pmu->name == '.' || strchr(pmu->name, '/') ||
        !pmk_parse_unsigned(pmk_pmu_read(pmu, "type"), &type))
        return false;
    pmu->type = (uint32_t)type;
    const char *list = nullptr;
    if (is_sole_core(pmu->name)) {
        pmu->kind = PMK_PMU_CORE;
        pmu->cpus = pmk_machine_online(machine);
    } else if ((list = pmk_pmu_read(pmu, "cpumask"))) {
        pmu->kind = PMK_PMU_UNCORE;
    } else if ((list = pmk_pmu_read(pmu, "cpus"))) {
        pmu->kind = PMK_PMU_CORE;
    }
    if (list)
        pmu->cpus = pmk_cpus_intersect(machine->arena, pmk_machine_parse_cpus(machine, list),
                                       pmk_machine_online(machine));
    return true;
}

/* Null if there is no such PMU. */
static const struct pmk_pmu *load(struct pmk_pmu_state *state)
{
    struct pmk_pmu *pmu = &state->pmu;
    if (!state->loaded) {
        struct pmk_arena *arena = pmu->machine->arena;
        state->exists = load_fixed(pmu) || load_from_files(pmu);
        const char *owner = pmu->kind == PMK_PMU_UNCORE ? pmu->family : pmu->name;
        struct pmk_map_entry *shared =
            pmk_map_put(&pmu->machine->pmus->fields_by_family, owner, strlen(owner), nullptr);
        if (!shared->pointer)
            shared->pointer = pmk_copy(arena, &(struct pmk_map){arena}, sizeof(struct pmk_map));
        state->fields = shared->pointer;
        state->loaded = true;
    }
    return state->exists ? pmu : nullptr;
}

const struct pmk_pmu *pmk_machine_pmu(struct pmk_machine *machine, const char *name)
{
    return load(state_named(machine, name));
}

static struct pmk_pmu_table *list_all(struct pmk_machine *machine)
{
    struct pmk_pmu_table *table = table_of(machine);
    if (!table->listed) {
        pmk_strings names = pmk_machine_list(machine, PMK_DEVICES);
        PMK_EACH (name, names) {
            struct pmk_pmu_state *state = state_named(machine, *name);
            *pmk_push(machine->arena, &table->all) = state;
        }
        table->listed = true;
    }
    return table;
}

static void add_loaded(pmk_pmus *pmus, struct pmk_pmu_state *state)
{
    if (load(state))
        *pmk_push(state->pmu.machine->arena, pmus) = &state->pmu;
}

static bool matches_parts(const char *name, const char *pattern)
{
    size_t length = strcspn(pattern, ",");
    if (strncmp(name, pattern, length) != 0)
        return false;
    const char *rest = name + length;
    if (pattern[length] == ',') {
        rest += strspn(rest, digits);
        return matches_parts(rest + (*rest == '_'), pattern + length + 1);
    }
    if (!*rest || (*rest == '_' && is_instance(rest + 1)))
        return true;
    /* imx8_ddr0 and hisi_sccl1_ddrc0_2, but uncore_imc_1 is not the start of uncore_imc_10. */
    size_t number = strspn(rest, digits);
    return length && number && !strchr(digits, pattern[length - 1]) &&
           (!rest[number] || (rest[number] == '_' && is_instance(rest + number + 1) &&
                              !pmk_starts_with(name, uncore_prefix)));
}

static bool matches_whole(const char *name, const char *pattern)
{
    return strpbrk(pattern, "*?[") ? fnmatch(pattern, name, 0) == 0 : matches_parts(name, pattern);
}

bool pmk_pmu_name_matches(const char *name, const char *pattern)
{
    return matches_whole(name, pattern) || (pmk_starts_with(name, uncore_prefix) &&
                                            matches_whole(name + strlen(uncore_prefix), pattern));
}

static bool is_called(const struct pmk_pmu_state *state, const char *pattern)
{
    return pmk_pmu_name_matches(state->pmu.name, pattern) ||
           (strpbrk(pattern, "*?[") && pmk_pmu_name_matches(state->pmu.family, pattern));
}

/* Only Intel's uncore driver gives second names, and then to every unit of a family. */
static pmk_pmus match_second_names(struct pmk_pmu_table *table, const char *pattern)
{
    pmk_pmus found = {};
    const char *family_without = nullptr;
    PMK_EACH (each, table->all) {
        struct pmk_pmu_state *state = *each;
        if (!pmk_starts_with(state->pmu.name, uncore_prefix) ||
            pmk_equal(state->pmu.family, family_without))
            continue;
        if (!state->second_name_read)
            state->second_name = pmk_pmu_read(&state->pmu, "alias");
        state->second_name_read = true;
        if (!state->second_name)
            family_without = state->pmu.family;
        else if (pmk_pmu_name_matches(state->second_name, pattern))
            add_loaded(&found, state);
    }
    return found;
}

static pmk_pmus match(struct pmk_machine *machine, const char *pattern)
{
    pmk_pmus found = {};
    if (!table_of(machine)->listed && !strpbrk(pattern, "*?[,"))
        add_loaded(&found, state_named(machine, pattern));
    if (found.count)
        return found;
    struct pmk_pmu_table *table = list_all(machine);
    PMK_EACH (state, table->all) {
        if (pmk_equal((*state)->pmu.name, pattern)) {
            found.count = 0;
            add_loaded(&found, *state);
            break;
        }
        if (is_called(*state, pattern))
            add_loaded(&found, *state);
    }
    return found.count ? found : match_second_names(table, pattern);
}

pmk_pmus pmk_machine_match_pmus(struct pmk_machine *machine, const char *pattern)
{
    struct pmk_map_entry *entry =
        pmk_map_put(&table_of(machine)->by_pattern, pattern, strlen(pattern), nullptr);
    if (!entry->pointer) {
        pmk_pmus found = match(machine, pattern);
        found.capacity = 0; /* a caller that appends gets a copy */
        entry->pointer = pmk_copy(machine->arena, &found, sizeof found);
    }
    return *(pmk_pmus *)entry->pointer;
}

pmk_pmus pmk_machine_pmus_with_alias(struct pmk_machine *machine, const char *name)
{
    pmk_pmus found = {};
    struct pmk_pmu_table *table = list_all(machine);
    PMK_EACH (state, table->all)
        if (pmk_pmu_alias(&(*state)->pmu, name))
            add_loaded(&found, *state);
    return found;
}

pmk_pmus pmk_machine_pmu_families(struct pmk_machine *machine)
{
    PMK_SCRATCH(scratch, machine->arena);
    struct pmk_map seen = {scratch};
    pmk_pmus firsts = {};
    struct pmk_pmu_table *table = list_all(machine);
    PMK_EACH (state, table->all) {
        const struct pmk_pmu *pmu = &(*state)->pmu;
        if (pmk_map_find(&seen, pmu->family, strlen(pmu->family)))
            continue;
        add_loaded(&firsts, *state);
        if (pmu->kind != PMK_PMU_CORE)
            pmk_map_put(&seen, pmu->family, strlen(pmu->family), nullptr);
    }
    return firsts;
}

static bool sounds_like_core(const char *name)
{
    return pmk_starts_with(name, "cpu") || pmk_starts_with(name, "armv");
}

/* Tries the likely names first, and the others only if some CPU is still without a PMU. */
static void find_cores(struct pmk_machine *machine, pmk_pmus *cores)
{
    add_loaded(cores, state_named(machine, "cpu"));
    if (cores->count)
        return;
    struct pmk_pmu_table *table = list_all(machine);
    size_t covered = 0;
    for (int likely = 1; likely >= 0; likely--) {
        PMK_EACH (state, table->all) {
            const struct pmk_pmu *pmu = &(*state)->pmu;
            if (sounds_like_core(pmu->name) != likely ||
                (!likely && !pmk_machine_has(machine, PMK_DEVICES "/%s/cpus", pmu->name)))
                continue;
            if (load(*state) && pmu->kind == PMK_PMU_CORE && pmu->cpus.count) {
                *pmk_push(machine->arena, cores) = pmu;
                covered += pmu->cpus.count;
            }
        }
        if (covered && covered >= pmk_machine_online(machine).count)
            return;
    }
}

pmk_pmus pmk_machine_core_pmus(struct pmk_machine *machine)
{
    struct pmk_pmu_table *table = table_of(machine);
    if (!table->cores_known)
        find_cores(machine, &table->cores);
    table->cores_known = true;
    table->cores.capacity = 0;
    return table->cores;
}

const char *pmk_pmu_read(const struct pmk_pmu *pmu, const char *file)
{
    return pmk_machine_read(pmu->machine, PMK_DEVICES "/%s/%s", pmu->name, file);
}
