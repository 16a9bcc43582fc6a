#include "base/strings.h"
#include "cli/cli.h"
#include "cli/names/listing.h"
#include "event/inventory.h"
#include "event/tracepoints.h"

bool pmk_list_flush(struct pmk_list_job *job, struct pmk_error *error)
{
    enum { PIECE = 32 << 10 };
    struct pmk_text *out = job->lister.page.out;
    return !job->streams || out->length < PIECE || pmk_cli_print(out, error);
}

static const char *type_of(const struct pmk_listed *listed)
{
    switch (listed->kind) {
    case PMK_LISTED_HARDWARE:
        return "Hardware event";
    case PMK_LISTED_SOFTWARE:
        return "Software event";
    case PMK_LISTED_CLOCK:
        return "Tool event";
    case PMK_LISTED_CACHE:
        return "Hardware cache event";
    case PMK_LISTED_TRACEPOINT:
        return "Tracepoint event";
    case PMK_LISTED_FORM:
        return pmk_equal(listed->pmu_name, "breakpoint") ? "Hardware breakpoint"
                                                         : "Raw event descriptor";
    default:
        return "Kernel PMU event";
    }
}

static bool is_on_unit(const struct pmk_list_job *job, const struct pmk_listed *listed)
{
    const struct pmk_resolver *resolver = &job->describer.query.resolver;
    if (!job->unit)
        return true;
    pmk_pmus units = pmk_machine_match_pmus(resolver->machine, job->unit);
    PMK_EACH (unit, units) {
        bool generic = listed->kind & (PMK_LISTED_HARDWARE | PMK_LISTED_CACHE);
        if (listed->pmu ? listed->pmu == *unit
            : generic
                ? (*unit)->kind == PMK_PMU_CORE
                : pmk_equal((*unit)->name,
                            listed->kind == PMK_LISTED_TRACEPOINT ? "tracepoint" : "software"))
            return true;
    }
    return false;
}

static bool is_chosen(const struct pmk_list_job *job, const struct pmk_listed *listed)
{
    const struct pmk_selection *selection = &job->selection;
    if ((listed->def && listed->def->deprecated && !job->deprecated) || !is_on_unit(job, listed) ||
        (listed->kind == PMK_LISTED_FORM && job->lister.layout == PMK_LIST_NAMES))
        return false;
    return selection->whole_kinds & listed->kind ||
           pmk_selection_matches(selection, listed->name) ||
           pmk_selection_matches(selection, listed->other_name) ||
           (listed->def && pmk_selection_matches(selection, listed->def->topic));
}

/* What `stat` would open, so with corrections and default filters. */
static void add_encoding(struct pmk_resolver *resolver, const struct pmk_listed *listed,
                         struct pmk_card *card)
{
    pmk_events events = {};
    struct pmk_error refusal;
    bool encoded = listed->def
                       ? pmk_event_from_def(resolver, listed->def, listed->pmu,
                                            pmk_push(resolver->arena, &events), &refusal)
                       : pmk_events_try(resolver, pmk_listed_spelling(resolver->arena, listed),
                                        nullptr, &events, &refusal);
    if (!encoded)
        card->unavailable = pmk_string(resolver->arena, refusal.message);
    else if (events.count == 1)
        pmk_card_add_event(resolver->arena, events.items, card);
}

static bool add_event(struct pmk_list_job *job, const struct pmk_listed *listed,
                      struct pmk_error *error)
{
    struct pmk_resolver *resolver = &job->describer.query.resolver;
    const struct pmk_event_def *def = listed->def;
    struct pmk_card card = {.name = listed->name,
                            .kind = listed->kind == PMK_LISTED_FORM ? "form" : "event",
                            .other_name = listed->other_name,
                            .pmu = listed->pmu_name,
                            .description = job->describer.reader ? listed->description : nullptr};
    if (def) {
        card.topic = def->topic;
        card.unconfirmed = pmk_attribute(def->extra, "Unconfirmed");
        if (!pmk_card_describe(&job->describer, def->description, &card, error))
            return false;
    }
    if (pmk_list_has_details(job) && listed->kind != PMK_LISTED_FORM)
        add_encoding(resolver, listed, &card);
    pmk_lister_add_event(&job->lister, &card, type_of(listed));
    return pmk_list_flush(job, error);
}

/* Where tracefs is closed, that is worth a word only to someone who asked for tracepoints. */
static void add_tracepoints(struct pmk_list_job *job, pmk_listing *listing)
{
    struct pmk_resolver *resolver = &job->describer.query.resolver;
    pmk_strings names = {};
    struct pmk_error refusal;
    if (!pmk_tracepoints_match(resolver, "*", "*", &names, &refusal) &&
        !(pmk_selection_kinds(&job->selection) & PMK_LISTED_GROUP))
        pmk_add_once(resolver->arena, &resolver->notes,
                     pmk_string(resolver->arena, refusal.message));
    PMK_EACH (name, names)
        *pmk_push(resolver->arena, listing) = (struct pmk_listed){PMK_LISTED_TRACEPOINT, *name};
}

bool pmk_list_events(struct pmk_list_job *job, struct pmk_error *error)
{
    struct pmk_resolver *resolver = &job->describer.query.resolver;
    unsigned kinds = pmk_selection_kinds(&job->selection);
    pmk_listing listing = {};
    bool each_unit = job->lister.long_descriptions || job->lister.layout == PMK_LIST_PERF_JSON;
    pmk_inventory_take(resolver, kinds, each_unit, &listing);
    if (kinds & PMK_LISTED_TRACEPOINT)
        add_tracepoints(job, &listing);
    if (!pmk_definitions_sound(resolver->definitions, error))
        return false;
    PMK_EACH (listed, listing)
        if (is_chosen(job, listed) && !add_event(job, listed, error))
            return false;
    return true;
}
