#include "event/inventory.h"

#include "base/map.h"
#include "base/strings.h"
#include "event/generic.h"

#include <errno.h>
#include <linux/perf_event.h>
#include <sys/syscall.h>
#include <unistd.h>

struct inventory {
    struct pmk_resolver *resolver;
    struct pmk_arena *arena;
    pmk_listing *listing;
};

/* Only the driver knows which generic events it has. A refusal for another cause says nothing. */
static bool driver_has(const struct pmk_encoding *encoding)
{
    if (!pmk_machine_is_live(encoding->pmu->machine))
        return true;
    struct perf_event_attr attr = {.size = sizeof attr,
                                   .type = encoding->type,
                                   .config = encoding->config[0],
                                   .disabled = true,
                                   .exclude_kernel = true};
    int fd = (int)syscall(SYS_perf_event_open, &attr, 0, -1, -1, PERF_FLAG_FD_CLOEXEC);
    if (fd < 0)
        return errno != ENOENT && errno != EINVAL && errno != EOPNOTSUPP;
    close(fd);
    return true;
}

static bool can_count(struct pmk_resolver *resolver, const struct pmk_generic *generic)
{
    if (generic->kind == PMK_GENERIC_CLOCK)
        return true;
    pmk_events events = {};
    struct pmk_error ignored;
    if (!pmk_events_try(resolver, generic->name, nullptr, &events, &ignored))
        return false;
    PMK_EACH (event, events)
        if (event->encodings.count &&
            (generic->kind == PMK_GENERIC_SOFTWARE || driver_has(event->encodings.items)))
            return true;
    return false;
}

static void add_generic(const struct inventory *inventory, unsigned kinds)
{
    static const enum pmk_listed_kind listed_kinds[] = {
        [PMK_GENERIC_HARDWARE] = PMK_LISTED_HARDWARE,
        [PMK_GENERIC_SOFTWARE] = PMK_LISTED_SOFTWARE,
        [PMK_GENERIC_CACHE] = PMK_LISTED_CACHE,
        [PMK_GENERIC_CLOCK] = PMK_LISTED_CLOCK};
    pmk_generics generics = pmk_generic_all(inventory->arena);
    PMK_EACH (generic, generics)
        if (kinds & listed_kinds[generic->kind] && can_count(inventory->resolver, generic))
            *pmk_push(inventory->arena, inventory->listing) =
                (struct pmk_listed){listed_kinds[generic->kind], generic->name, generic->other_name,
                                    .description = generic->description};
}

static const char *family_of(const struct pmk_pmu *pmu)
{
    bool has_siblings = pmu->kind != PMK_PMU_CORE && pmu->family != pmu->name &&
                        pmk_machine_match_pmus(pmu->machine, pmu->family).count > 1;
    return has_siblings ? pmu->family : pmu->name;
}

/* A bare name means the core's event if there is one, so another PMU's must be written in full. */
static bool core_claims(const struct inventory *inventory, const char *name)
{
    struct pmk_generic generic;
    pmk_pmus cores = pmk_machine_core_pmus(inventory->resolver->machine);
    PMK_EACH (core, cores)
        if (pmk_pmu_alias(*core, name))
            return true;
    return pmk_generic_find(inventory->arena, name, &generic);
}

static void add_defined_on(const struct inventory *inventory, const struct pmk_event_def *def,
                           const struct pmk_pmu *pmu)
{
    if (!pmk_resolver_allows(inventory->resolver, pmu))
        return;
    bool core = pmu->kind == PMK_PMU_CORE;
    struct pmk_listed listed = {PMK_LISTED_PMU, def->name, .pmu = pmu,
                                .pmu_name = core ? pmu->name : def->pmu, .def = def};
    if (!core && def->origin->layer != PMK_LAYER_VENDOR) {
        const char *in_full = pmk_listed_spelling(inventory->arena, &listed);
        *(core_claims(inventory, def->name) ? &listed.name : &listed.other_name) = in_full;
    }
    *pmk_push(inventory->arena, inventory->listing) = listed;
}

static void add_defined(const struct inventory *inventory)
{
    struct pmk_machine *machine = inventory->resolver->machine;
    pmk_event_defs defs = pmk_definitions_events(inventory->resolver->definitions, nullptr);
    PMK_EACH (def, defs) {
        pmk_pmus pmus = (*def)->pmu ? pmk_machine_match_pmus(machine, (*def)->pmu)
                                    : pmk_machine_core_pmus(machine);
        PMK_EACH (pmu, pmus)
            if (pmu == pmus.items || (*pmu)->kind == PMK_PMU_CORE ||
                !pmk_resolver_allows(inventory->resolver, pmu[-1]))
                add_defined_on(inventory, *def, *pmu);
    }
}

static bool is_defined(const struct inventory *inventory, const struct pmk_pmu *pmu,
                       const char *name)
{
    pmk_event_defs defs = pmk_definitions_events(inventory->resolver->definitions, name);
    PMK_EACH (def, defs)
        if (pmk_event_def_applies(*def, pmu))
            return true;
    return false;
}

static void add_aliases(const struct inventory *inventory, const struct pmk_pmu *pmu,
                        const char *pmu_name)
{
    pmk_strings names = pmk_pmu_alias_names(pmu);
    PMK_EACH (name, names) {
        if (is_defined(inventory, pmu, *name))
            continue;
        const char *in_full = pmk_format(inventory->arena, "%s/%s/", pmu_name, *name);
        bool core = pmu->kind == PMK_PMU_CORE;
        *pmk_push(inventory->arena, inventory->listing) = (struct pmk_listed){
            PMK_LISTED_PMU, core ? *name : in_full, core ? in_full : nullptr, pmu, pmu_name};
    }
}

static void add_form(const struct inventory *inventory, const struct pmk_pmu *pmu, const char *name,
                     const char *description)
{
    *pmk_push(inventory->arena, inventory->listing) = (struct pmk_listed){
        PMK_LISTED_FORM, name, .pmu = pmu, .pmu_name = family_of(pmu), .description = description};
}

static void add_forms(const struct inventory *inventory, const struct pmk_pmu *pmu)
{
    struct pmk_arena *arena = inventory->arena;
    pmk_strings fields = pmk_pmu_field_names(pmu);
    if (pmu->type == PERF_TYPE_RAW)
        add_form(inventory, pmu, "rNNN", "A core event by its code, in hexadecimal");
    if (pmk_equal(pmu->name, "breakpoint"))
        add_form(inventory, pmu, "mem:ADDRESS[/LENGTH][:ACCESS]",
                 "Accesses to an address; ACCESS is r, w, rw or x");
    if (fields.count)
        add_form(inventory, pmu, pmk_format(arena, "%s/FIELD=VALUE,.../", family_of(pmu)),
                 pmk_format(arena, "The fields are %s", pmk_join(arena, fields, ", ")));
}

static int compare_texts(const char *a, const char *b)
{
    return a == b ? 0 : strcmp(a ?: "", b ?: "");
}

/* Names from sysfs come before those with a topic, and the core's before other PMUs'. */
static int compare_listed(const void *left, const void *right)
{
    const struct pmk_listed *a = left, *b = right;
    int order = (int)a->kind - (int)b->kind;
    order = order ?: compare_texts(a->def ? a->def->topic : "", b->def ? b->def->topic : "");
    if (!order && a->pmu != b->pmu)
        order = (b->pmu->kind == PMK_PMU_CORE) - (a->pmu->kind == PMK_PMU_CORE)
                    ?: pmk_compare_names(&a->pmu_name, &b->pmu_name);
    return order ?: strcmp(a->name, b->name);
}

void pmk_inventory_take(struct pmk_resolver *resolver, unsigned kinds, bool each_unit,
                        pmk_listing *listing)
{
    const struct inventory inventory = {resolver, resolver->arena, listing};
    add_generic(&inventory, kinds);
    if (kinds & PMK_LISTED_PMU) {
        add_defined(&inventory);
        bool apart = each_unit || resolver->only_pmu;
        pmk_pmus pmus = apart ? pmk_machine_match_pmus(resolver->machine, "*")
                              : pmk_machine_pmu_families(resolver->machine);
        PMK_EACH (pmu, pmus)
            if (pmk_resolver_allows(resolver, *pmu))
                add_aliases(&inventory, *pmu, apart ? (*pmu)->name : family_of(*pmu));
    }
    pmk_pmus families =
        kinds & PMK_LISTED_FORM ? pmk_machine_pmu_families(resolver->machine) : (pmk_pmus){};
    PMK_EACH (pmu, families)
        if (pmk_resolver_allows(resolver, *pmu))
            add_forms(&inventory, *pmu);
    pmk_sort(*listing, compare_listed);
}

const char *pmk_listed_spelling(struct pmk_arena *arena, const struct pmk_listed *listed)
{
    if (listed->def)
        return pmk_format(arena, "%s/%s/", family_of(listed->pmu), listed->def->name);
    return listed->pmu && listed->other_name ? listed->other_name : listed->name;
}
