/* A PMU's format/ and events/ folders. */
#include "base/strings.h"
#include "machine/internal.h"

static bool read_bit(const char **at, unsigned *bit)
{
    if (**at < '0' || **at > '9')
        return false;
    char *end;
    unsigned long number = strtoul(*at, &end, 10);
    *at = end;
    *bit = (unsigned)number;
    return number < 64;
}

bool pmk_field_parse(const char *format, struct pmk_field *field)
{
    if (!pmk_starts_with(format, "config"))
        return false;
    const char *at = format + strlen("config");
    *field = (struct pmk_field){};
    if (*at != ':' && (!read_bit(&at, &field->word) || *at != ':'))
        return false;
    do {
        unsigned first, last;
        at++;
        if (!read_bit(&at, &first))
            return false;
        last = first;
        if (*at == '-') {
            at++;
            if (!read_bit(&at, &last) || last < first)
                return false;
        }
        field->mask |= UINT64_MAX >> (63 - last) & UINT64_MAX << first;
    } while (*at == ',');
    return !*at;
}

uint64_t pmk_field_limit(const struct pmk_field *field)
{
    return UINT64_MAX >> (64 - __builtin_popcountg(field->mask));
}

uint64_t pmk_field_place(const struct pmk_field *field, uint64_t value)
{
    uint64_t placed = 0;
    for (uint64_t left = field->mask; left && value; left &= left - 1, value >>= 1)
        placed |= value & 1 ? left & -left : 0;
    return placed;
}

uint64_t pmk_field_value(const struct pmk_field *field, const uint64_t config[static 4])
{
    uint64_t value = 0, bit = 1;
    for (uint64_t left = field->mask; left; left &= left - 1, bit <<= 1)
        value |= config[field->word] & left & -left ? bit : 0;
    return value;
}

const struct pmk_field *pmk_pmu_field(const struct pmk_pmu *pmu, const char *name)
{
    struct pmk_machine *machine = pmu->machine;
    bool is_new;
    struct pmk_map_entry *entry =
        pmk_map_put(pmk_pmu_state(pmu)->fields, name, strlen(name), &is_new);
    if (!is_new || strchr(name, '/'))
        return entry->pointer;
    const char *format = pmk_machine_read(machine, PMK_DEVICES "/%s/format/%s", pmu->name, name);
    struct pmk_field field;
    if (format && pmk_field_parse(format, &field) && field.word < 4) {
        field.name = pmk_string(machine->arena, name);
        entry->pointer = pmk_copy(machine->arena, &field, sizeof field);
    }
    return entry->pointer;
}

pmk_strings pmk_pmu_field_names(const struct pmk_pmu *pmu)
{
    struct pmk_pmu_state *state = pmk_pmu_state(pmu);
    if (!state->field_names.count)
        state->field_names = pmk_machine_list(pmu->machine, PMK_DEVICES "/%s/format", pmu->name);
    return state->field_names;
}

/* The files beside an alias that say more about it. */
enum companion { SCALE, UNIT, PER_PACKAGE, SNAPSHOT, COMPANIONS };
static const char companion_endings[COMPANIONS][12] = {".scale", ".unit", ".per-pkg", ".snapshot"};

struct alias_files {
    struct pmk_alias alias; /* its terms are null until it is read */
    bool has[COMPANIONS];
};

static void note_file(struct pmk_pmu_state *state, const char *file)
{
    struct pmk_arena *arena = state->pmu.machine->arena;
    enum companion kind = 0;
    while (kind < COMPANIONS && !pmk_ends_with(file, companion_endings[kind]))
        kind++;
    size_t length = strlen(file) - (kind < COMPANIONS ? strlen(companion_endings[kind]) : 0);
    struct pmk_map_entry *entry = pmk_map_put(&state->event_files, file, length, nullptr);
    if (!entry->pointer)
        entry->pointer = pmk_new(arena, struct alias_files);
    struct alias_files *files = entry->pointer;
    if (kind < COMPANIONS) {
        files->has[kind] = true;
    } else {
        files->alias.name = file;
        *pmk_push(arena, &state->alias_names) = file;
    }
}

pmk_strings pmk_pmu_alias_names(const struct pmk_pmu *pmu)
{
    struct pmk_pmu_state *state = pmk_pmu_state(pmu);
    if (!state->aliases_listed) {
        state->event_files = (struct pmk_map){pmu->machine->arena, .any_case = true};
        pmk_strings files = pmk_machine_list(pmu->machine, PMK_DEVICES "/%s/events", pmu->name);
        PMK_EACH (file, files)
            note_file(state, *file);
        state->aliases_listed = true;
    }
    return state->alias_names;
}

static const char *read_companion(const struct pmk_pmu *pmu, const struct alias_files *files,
                                  enum companion kind)
{
    if (!files->has[kind])
        return nullptr;
    return pmk_machine_read(pmu->machine, PMK_DEVICES "/%s/events/%s%s", pmu->name,
                            files->alias.name, companion_endings[kind]);
}

const struct pmk_alias *pmk_pmu_alias(const struct pmk_pmu *pmu, const char *name)
{
    if (!pmk_pmu_alias_names(pmu).count)
        return nullptr;
    struct pmk_map_entry *entry =
        pmk_map_find(&pmk_pmu_state(pmu)->event_files, name, strlen(name));
    struct alias_files *files = entry ? entry->pointer : nullptr;
    if (!files || !files->alias.name)
        return nullptr;
    struct pmk_alias *alias = &files->alias;
    if (!alias->terms) {
        alias->terms =
            pmk_machine_read(pmu->machine, PMK_DEVICES "/%s/events/%s", pmu->name, alias->name);
        alias->unit = read_companion(pmu, files, UNIT) ?: "";
        alias->scale = pmk_read_double(read_companion(pmu, files, SCALE) ?: "1", nullptr);
        alias->per_package = files->has[PER_PACKAGE];
        alias->snapshot = files->has[SNAPSHOT];
    }
    return alias->terms ? alias : nullptr;
}
