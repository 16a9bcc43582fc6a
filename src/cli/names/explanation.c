#include "cli/names/explanation.h"

#include "base/strings.h"
#include "event/corrections.h"
#include "event/generic.h"

#include <errno.h>

static struct pmk_card *new_card(struct pmk_describer *describer, pmk_cards *cards,
                                 const char *name, const char *kind)
{
    struct pmk_card *card = pmk_push(describer->query.resolver.arena, cards);
    *card = (struct pmk_card){.name = name, .kind = kind};
    return card;
}

/* A generic event's code is the driver's choice, which some drivers show in sysfs. */
static void add_generic_facts(struct pmk_resolver *resolver, const struct pmk_event *event,
                              const struct pmk_generic *generic, struct pmk_card *card)
{
    card->description = generic->description;
    card->other_name =
        pmk_equal_any_case(event->base, generic->name) ? generic->other_name : generic->name;
    card->source = generic->kind == PMK_GENERIC_CLOCK ? "pmukit" : "the kernel's generic events";
    const struct pmk_pmu *pmu = event->encodings.count ? event->encodings.items->pmu : nullptr;
    if (!pmu || event->encodings.items->type == pmu->type)
        return;
    const struct pmk_alias *alias = pmk_pmu_alias(pmu, generic->name);
    card->encoding = alias ? pmk_format(resolver->arena, "%s/%s/", pmu->name, alias->terms)
                           : "chosen by the driver";
}

static bool add_events(struct pmk_describer *describer, pmk_events events, pmk_cards *cards,
                       struct pmk_error *error)
{
    struct pmk_resolver *resolver = &describer->query.resolver;
    PMK_EACH (event, events) {
        struct pmk_card *card = new_card(describer, cards, event->name, "event");
        pmk_card_add_event(resolver->arena, event, card);
        struct pmk_generic generic;
        if (event->def && !pmk_card_describe(describer, event->def->description, card, error))
            return false;
        if (!event->def && pmk_generic_find(resolver->arena, event->base, &generic))
            add_generic_facts(resolver, event, &generic, card);
        else if (!event->def && event->from_sysfs)
            card->source = "the PMU's driver, through sysfs";
    }
    return true;
}

/* The catalog can say what an event is even where it cannot be counted. */
static bool add_uncountable(struct pmk_describer *describer, const char *name, const char *reason,
                            pmk_cards *cards, struct pmk_error *error)
{
    struct pmk_resolver *resolver = &describer->query.resolver;
    pmk_event_defs defs = pmk_definitions_events(resolver->definitions, name);
    PMK_EACH (def, defs) {
        struct pmk_card *card = new_card(describer, cards, (*def)->name, "event");
        struct pmk_event event = {.def = *def, .scale = (*def)->scale, .unit = (*def)->unit};
        const char *terms = pmk_event_corrected_terms(resolver, *def, &event.corrections);
        pmk_card_add_event(resolver->arena, &event, card);
        card->unavailable = pmk_string(resolver->arena, reason);
        card->encoding = pmk_format(resolver->arena, "%s/%s/", (*def)->pmu ?: "cpu", terms);
        if (!pmk_card_describe(describer, (*def)->description, card, error))
            return false;
    }
    return true;
}

bool pmk_explain_metrics(struct pmk_describer *describer, size_t first, pmk_cards *cards,
                         struct pmk_error *error)
{
    struct pmk_query *query = &describer->query;
    for (size_t i = first; i < query->metrics.count; i++) {
        const struct pmk_metric *metric = &query->metrics.items[i];
        struct pmk_card *card = new_card(describer, cards, metric->name, "metric");
        pmk_card_add_metric(query, metric, card);
        if (!pmk_card_describe(describer, metric->def->description, card, error))
            return false;
    }
    return true;
}

/* -M decides what a name stands for. What it adds under other names are a group's members. */
static bool add_metrics(struct pmk_describer *describer, const char *name, pmk_cards *cards,
                        struct pmk_error *error)
{
    struct pmk_query *query = &describer->query;
    struct pmk_resolver *resolver = &query->resolver;
    *query = (struct pmk_query){*resolver, query->core_wide, query->on_cpus};
    if (!pmk_query_add_metrics(query, name, error))
        return error->code == ENOENT;
    pmk_metrics named = {};
    pmk_strings members = {};
    PMK_EACH (metric, query->metrics) {
        if (pmk_equal_any_case(metric->def->name, name))
            *pmk_push(resolver->arena, &named) = *metric;
        else
            pmk_add_once(resolver->arena, &members, metric->name);
    }
    query->metrics = named;
    if (!pmk_explain_metrics(describer, 0, cards, error))
        return false;
    if (!members.count)
        return true;
    struct pmk_card *card = new_card(describer, cards, name, "group");
    card->metrics = pmk_join(resolver->arena, members, "\n");
    return pmk_card_describe_group(describer, card, error);
}

static void add_pmus(struct pmk_describer *describer, const char *name, pmk_cards *cards)
{
    struct pmk_resolver *resolver = &describer->query.resolver;
    pmk_pmus units = pmk_machine_match_pmus(resolver->machine, name);
    if (units.count && !strpbrk(name, "*?["))
        pmk_card_add_pmus(resolver, units, new_card(describer, cards, name, "pmu"));
}

static bool refuse(struct pmk_resolver *resolver, const char *name, struct pmk_error *error)
{
    struct pmk_suggester suggester = {.typed = name};
    pmk_events_offer_names(resolver, &suggester);
    pmk_metrics_offer_names(resolver, &suggester);
    const char *advice = pmk_definitions_advice(resolver->definitions);
    return pmk_fail(error, ENOENT, "this machine has no event, metric or group '%.200s'%s%s%s",
                    name,
                    suggester.count ? pmk_suggester_hint(resolver->arena, &suggester)
                                    : "; `pmukit list WORD` searches the names",
                    advice ? "\n" : "", advice ?: "");
}

bool pmk_explain(struct pmk_describer *describer, const char *name, pmk_cards *cards,
                 struct pmk_error *error)
{
    struct pmk_resolver *resolver = &describer->query.resolver;
    size_t before = cards->count;
    bool is_bare = *name && !strpbrk(name, "/:{,");
    pmk_events events = {};
    if (!is_bare)
        return pmk_events_parse(resolver, name, nullptr, &events, error) &&
               add_events(describer, events, cards, error);
    struct pmk_error refusal;
    bool done = pmk_events_try(resolver, name, nullptr, &events, &refusal)
                    ? add_events(describer, events, cards, error)
                    : add_uncountable(describer, name, refusal.message, cards, error);
    if (!done || !add_metrics(describer, name, cards, error))
        return false;
    add_pmus(describer, name, cards);
    return pmk_definitions_sound(resolver->definitions, error) &&
           (cards->count > before || refuse(resolver, name, error));
}
