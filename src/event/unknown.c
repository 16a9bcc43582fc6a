/* What to say about a name that this machine lacks. */
#include "base/strings.h"
#include "base/suggest.h"
#include "event/resolver.h"

#include <errno.h>

static void offer_all(struct pmk_suggester *suggester, pmk_strings names)
{
    PMK_EACH (name, names)
        pmk_suggester_offer(suggester, *name);
}

/* With a null PMU, those of every PMU. */
static void offer_defined(struct pmk_resolver *resolver, const struct pmk_pmu *pmu,
                          struct pmk_suggester *suggester)
{
    pmk_event_defs defs = pmk_definitions_events(resolver->definitions, nullptr);
    PMK_EACH (def, defs)
        if (!pmu || pmk_event_def_applies(*def, pmu))
            pmk_suggester_offer(suggester, (*def)->name);
}

void pmk_events_offer_names(struct pmk_resolver *resolver, struct pmk_suggester *suggester)
{
    pmk_generics generics = pmk_generic_all(resolver->arena);
    PMK_EACH (generic, generics) {
        pmk_suggester_offer(suggester, generic->name);
        if (generic->other_name)
            pmk_suggester_offer(suggester, generic->other_name);
    }
    pmk_pmus families = pmk_machine_pmu_families(resolver->machine);
    PMK_EACH (pmu, families)
        offer_all(suggester, pmk_pmu_alias_names(*pmu));
    offer_defined(resolver, nullptr, suggester);
}

static const char *catalog_advice(const struct pmk_request *request)
{
    const char *advice = pmk_definitions_advice(request->resolver->definitions);
    return advice ? pmk_format(request->resolver->arena, "\n%s", advice) : "";
}

static const char *module_of(struct pmk_resolver *resolver, const char *pmu)
{
    return pmk_attribute(pmk_traits_named(resolver->arena, resolver->definitions, pmu), "Module");
}

/* Null if it is not known, or has given this machine other PMUs and so is loaded. */
static const char *missing_module(struct pmk_resolver *resolver, const char *pmu)
{
    const char *module =
        module_of(resolver, pmu) ?: module_of(resolver, pmk_format(resolver->arena, "%s_0", pmu));
    pmk_pmus present = module ? pmk_machine_pmu_families(resolver->machine) : (pmk_pmus){};
    PMK_EACH (other, present)
        if (pmk_equal(module_of(resolver, (*other)->name), module))
            return nullptr;
    return module;
}

/* Why a PMU is not there, if that is known. */
static const char *absence(struct pmk_resolver *resolver, const char *pmu)
{
    struct pmk_arena *arena = resolver->arena;
    if (pmk_machine_match_pmus(resolver->machine, pmu).count)
        return pmk_format(arena, " among those that --cputype or --pmu-filter allows");
    const char *module = missing_module(resolver, pmu);
    const char *virtual =
        pmk_machine_core_pmus(resolver->machine).count
            ? ""
            : " (it has no hardware PMU at all, as is usual in a virtual machine)";
    if (module)
        return pmk_format(arena, "%s; %sload its driver with `modprobe %s%s`", virtual,
                          *virtual ? "on real hardware, " : "", strchr(module, ' ') ? "-a " : "",
                          module);
    return virtual;
}

bool pmk_unknown_event(const struct pmk_request *request, pmk_event_defs defs)
{
    struct pmk_resolver *resolver = request->resolver;
    const char *name = request->written->head, *at = request->written->at;
    if (defs.count) {
        const char *pmu = defs.items[0]->pmu ?: "cpu";
        if (request->core_pmu && pmk_machine_match_pmus(resolver->machine, pmu).count)
            return pmk_fault(request->fault, at, ENOENT, "%s has no event '%.200s'",
                             request->core_pmu, name);
        return pmk_fault(request->fault, at, ENOENT,
                         "'%.200s' needs the PMU %s, which this machine does not have%s", name, pmu,
                         absence(resolver, pmu));
    }
    if (!request->suggest)
        return pmk_fault(request->fault, at, ENOENT, "this machine has no event '%.200s'", name);
    if (pmk_definitions_metrics(resolver->definitions, name).count)
        return pmk_fault(request->fault, at, ENOENT,
                         "'%.200s' is a metric and not an event; ask for it with -M", name);
    if (pmk_machine_match_pmus(resolver->machine, name).count && !strpbrk(name, "*?["))
        return pmk_fault(request->fault, at, ENOENT,
                         "'%.200s' is a PMU; its events are written %.200s/EVENT/", name, name);
    struct pmk_suggester suggester = {.typed = name};
    pmk_events_offer_names(resolver, &suggester);
    return pmk_fault(request->fault, at, ENOENT, "unknown event '%.200s'%s%s%s", name,
                     resolver->only_pmu ? " on the PMUs that --cputype or --pmu-filter allows" : "",
                     suggester.count ? pmk_suggester_hint(resolver->arena, &suggester)
                                     : "; `pmukit list` shows what this machine has",
                     catalog_advice(request));
}

const char *pmk_resolver_pmu_hint(struct pmk_resolver *resolver, const char *name)
{
    struct pmk_suggester suggester = {.typed = name};
    pmk_strings families = {};
    pmk_pmus firsts = pmk_machine_pmu_families(resolver->machine);
    PMK_EACH (pmu, firsts)
        *pmk_push(resolver->arena, &families) =
            (*pmu)->kind == PMK_PMU_CORE ? (*pmu)->name : (*pmu)->family;
    offer_all(&suggester, families);
    pmk_pmus all = pmk_machine_match_pmus(resolver->machine, "*");
    PMK_EACH (pmu, all)
        pmk_suggester_offer(&suggester, (*pmu)->name);
    return suggester.count ? pmk_suggester_hint(resolver->arena, &suggester)
                           : pmk_format(resolver->arena, "; it has %s",
                                        pmk_join(resolver->arena, families, ", "));
}

bool pmk_unknown_pmu(const struct pmk_request *request)
{
    const char *name = request->written->head, *why = absence(request->resolver, name);
    if (request->suggest && !*why)
        why = pmk_resolver_pmu_hint(request->resolver, name);
    return pmk_fault(request->fault, request->written->at, ENOENT,
                     "this machine has no PMU '%.200s'%s", name, why);
}

bool pmk_unknown_term(const struct pmk_request *request, const struct pmk_pmu *pmu,
                      const struct pmk_term *term)
{
    struct pmk_resolver *resolver = request->resolver;
    const char *hint = "";
    if (request->suggest) {
        struct pmk_suggester suggester = {.typed = term->key};
        pmk_strings fields = pmk_pmu_field_names(pmu);
        offer_all(&suggester, fields);
        if (!term->value) {
            offer_all(&suggester, pmk_pmu_alias_names(pmu));
            offer_defined(resolver, pmu, &suggester);
        }
        hint = suggester.count || !fields.count
                   ? pmk_suggester_hint(resolver->arena, &suggester)
                   : pmk_format(resolver->arena, "; its fields are %s",
                                pmk_join(resolver->arena, fields, ", "));
    }
    return pmk_fault(request->fault, term->at, ENOENT, "%s has no %s '%.200s'%s%s", pmu->name,
                     term->value ? "field" : "event or field", term->key, hint,
                     request->suggest && !term->value ? catalog_advice(request) : "");
}
