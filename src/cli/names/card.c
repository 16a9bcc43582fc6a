/* From events, metrics and PMUs to the facts of a card. */
#include "cli/names/card.h"

#include "base/strings.h"
#include "metric/formula.h"

#include <inttypes.h>

static const char *unless_empty(const char *text)
{
    return text && *text ? text : nullptr;
}

static const char *lines_of(struct pmk_arena *arena, pmk_strings lines)
{
    return unless_empty(pmk_join(arena, lines, "\n"));
}

bool pmk_card_describe(struct pmk_describer *describer, struct pmk_description description,
                       struct pmk_card *card, struct pmk_error *error)
{
    struct pmk_description_text text = {};
    if (describer->reader && !pmk_description_read(describer->reader, description, &text, error))
        return false;
    card->description = text.brief ?: text.full ?: card->description;
    card->long_description = pmk_equal(text.full, card->description) ? nullptr : text.full;
    return true;
}

bool pmk_card_describe_group(struct pmk_describer *describer, struct pmk_card *card,
                             struct pmk_error *error)
{
    pmk_records records =
        pmk_definitions_records(describer->query.resolver.definitions, "group", card->name);
    return !records.count ||
           pmk_card_describe(describer, records.items[0]->description, card, error);
}

static void add_origin(const struct pmk_origin *origin, struct pmk_card *card)
{
    card->source = origin->source;
    card->model = unless_empty(origin->model);
    card->version = origin->version;
}

static void add_scale(struct pmk_arena *arena, double scale, const char *unit,
                      struct pmk_card *card)
{
    card->unit = unless_empty(unit);
    card->scale = scale != 1 && scale != 0 ? pmk_format(arena, "%.15g", scale) : nullptr;
}

static void add_counter_list(struct pmk_text *text, uint64_t counters)
{
    pmk_cpus numbers = {};
    for (; counters; counters &= counters - 1)
        *pmk_push(text->arena, &numbers) = __builtin_ctzg(counters);
    pmk_text_add_cpus(text, numbers);
}

static const char *counters_of(struct pmk_arena *arena, const struct pmk_event_def *def)
{
    struct pmk_text text = {arena};
    add_counter_list(&text, def->counters);
    pmk_text_add(&text, pmk_attribute(def->extra, "Counter") ?: "");
    if (def->counters_without_smt && def->counters_without_smt != def->counters) {
        pmk_text_add(&text, "; with SMT off, ");
        add_counter_list(&text, def->counters_without_smt);
    }
    if (def->taken_alone)
        pmk_text_add(&text, text.length ? "; to be taken alone" : "to be taken alone");
    return unless_empty(pmk_text_string(&text));
}

void pmk_card_add_event_def(struct pmk_arena *arena, const struct pmk_event_def *def,
                            struct pmk_card *card)
{
    card->topic = def->topic;
    card->errata = def->errata;
    card->unconfirmed = pmk_attribute(def->extra, "Unconfirmed");
    card->deprecated = def->deprecated ? "yes" : nullptr;
    card->experimental = def->experimental ? "yes" : nullptr;
    card->counters = counters_of(arena, def);
    add_scale(arena, def->scale, def->unit, card);
    add_origin(def->origin, card);
}

static void add_corrections(struct pmk_arena *arena, pmk_corrections corrections,
                            struct pmk_card *card)
{
    pmk_strings lines = {};
    PMK_EACH (correction, corrections)
        *pmk_push(arena, &lines) =
            pmk_format(arena, "%s: %s\nwas: %s\nnow: %s", correction->name, correction->reason,
                       correction->before, correction->after);
    card->corrections = lines_of(arena, lines);
}

static bool repeats_last(const struct pmk_event *event, const struct pmk_encoding *encoding)
{
    return encoding > event->encodings.items &&
           pmk_equal(encoding[-1].pmu->family, encoding->pmu->family) &&
           memcmp(encoding[-1].config, encoding->config, sizeof encoding->config) == 0;
}

/* As -e would take it. Units that are counted together go by their family's name. */
static const char *encodings_of(struct pmk_arena *arena, const struct pmk_event *event,
                                bool for_family, const char *separator)
{
    pmk_strings distinct = {};
    PMK_EACH (encoding, event->encodings) {
        if (repeats_last(event, encoding))
            continue;
        struct pmk_text text = {arena};
        pmk_text_add(&text, for_family ? encoding->pmu->family : encoding->pmu->name);
        pmk_text_add_char(&text, '/');
        pmk_text_add_encoding(&text, encoding);
        pmk_text_add_char(&text, '/');
        pmk_add_once(arena, &distinct, pmk_text_string(&text));
    }
    return unless_empty(pmk_join(arena, distinct, separator));
}

static const char *attributes_of(struct pmk_arena *arena, const struct pmk_event *event,
                                 bool for_family)
{
    pmk_strings distinct = {};
    PMK_EACH (encoding, event->encodings) {
        if (repeats_last(event, encoding))
            continue;
        struct pmk_text text = {arena};
        if (!for_family)
            pmk_text_printf(&text, "type=%" PRIu32 " ", encoding->type);
        pmk_text_printf(&text, "config=0x%" PRIx64, encoding->config[0]);
        for (size_t word = 1; word < PMK_COUNT(encoding->config); word++)
            if (encoding->config[word])
                pmk_text_printf(&text, " config%zu=0x%" PRIx64, word, encoding->config[word]);
        pmk_add_once(arena, &distinct, pmk_text_string(&text));
    }
    return lines_of(arena, distinct);
}

void pmk_card_add_event(struct pmk_arena *arena, const struct pmk_event *event,
                        struct pmk_card *card)
{
    if (event->def)
        pmk_card_add_event_def(arena, event->def, card);
    /* A list encodes a family's first unit for them all. */
    bool for_family =
        event->encodings.count > 1 || (card->pmu && event->encodings.count &&
                                       !pmk_equal(card->pmu, event->encodings.items->pmu->name));
    pmk_strings units = {};
    PMK_EACH (encoding, event->encodings) {
        *pmk_push(arena, &units) = encoding->pmu->name;
        card->caveat = encoding->traits->caveat;
    }
    if (!card->unconfirmed && event->caveat)
        card->caveat = event->caveat;
    card->pmu = card->pmu ?: unless_empty(pmk_join(arena, units, ", "));
    card->encoding = encodings_of(arena, event, for_family, "\n");
    card->opened_as = attributes_of(arena, event, for_family);
    card->unavailable = event->unavailable;
    add_scale(arena, event->scale, event->unit, card);
    add_corrections(arena, event->corrections, card);
}

static const char *inputs_of(const struct pmk_query *query, const struct pmk_metric *metric)
{
    struct pmk_arena *arena = query->resolver.arena;
    pmk_strings lines = {};
    PMK_EACH (input, metric->inputs) {
        const struct pmk_event *event = &query->events.items[*input];
        const char *encoding = encodings_of(arena, event, event->encodings.count > 1, " + ");
        *pmk_push(arena, &lines) =
            encoding ? pmk_format(arena, "%s = %s", event->name, encoding) : event->name;
    }
    return lines_of(arena, lines);
}

static const char *range_of(struct pmk_arena *arena, const struct pmk_metric *metric)
{
    if (isfinite(metric->least) && isfinite(metric->most))
        return pmk_format(arena, "%g to %g", metric->least, metric->most);
    if (isfinite(metric->least))
        return pmk_format(arena, "%g or more", metric->least);
    return isfinite(metric->most) ? pmk_format(arena, "%g or less", metric->most) : nullptr;
}

/* A metric whose whole formula is another metric's name is a second name for that one. */
static const char *present_name_of(struct pmk_resolver *resolver, const struct pmk_metric_def *def)
{
    if (def->formula[pmk_formula_name_length(def->formula)])
        return nullptr;
    pmk_metric_defs others = pmk_definitions_metrics(resolver->definitions, def->formula);
    return others.count && others.items[0] != def ? others.items[0]->name : nullptr;
}

void pmk_card_add_metric(struct pmk_query *query, const struct pmk_metric *metric,
                         struct pmk_card *card)
{
    struct pmk_arena *arena = query->resolver.arena;
    const struct pmk_metric_def *def = metric->def;
    card->pmu = metric->core_pmu ?: def->pmu;
    card->formula = def->formula;
    PMK_EACH (correction, metric->corrections)
        if (pmk_equal(correction->name, def->name))
            card->formula = correction->after;
    if (metric->program) {
        struct pmk_text expanded = {arena};
        pmk_text_add_program(&expanded, metric->program);
        card->expanded = pmk_text_string(&expanded);
    }
    card->present_name = present_name_of(&query->resolver, def);
    card->deprecated = pmk_attribute(def->extra, "Deprecated") ? "yes" : nullptr;
    card->events = inputs_of(query, metric);
    card->range = range_of(arena, metric);
    card->threshold = unless_empty(def->threshold);
    card->level = metric->level ? pmk_format(arena, "%d", metric->level) : nullptr;
    card->parent = metric->parent;
    card->groups = unless_empty(def->groups);
    card->unavailable = metric->unavailable;
    card->unconfirmed = metric->caveat;
    card->errata = metric->errata;
    add_scale(arena, metric->scale, metric->unit, card);
    add_origin(def->origin, card);
    add_corrections(arena, metric->corrections, card);
}

void pmk_card_add_pmus(struct pmk_resolver *resolver, pmk_pmus units, struct pmk_card *card)
{
    struct pmk_arena *arena = resolver->arena;
    const struct pmk_pmu *first = units.items[0];
    pmk_strings names = {}, masks = {}, fields = {};
    PMK_EACH (unit, units) {
        struct pmk_text cpus = {arena};
        pmk_text_add_cpus(&cpus, (*unit)->cpus);
        pmk_add_once(arena, &masks, pmk_text_string(&cpus));
        *pmk_push(arena, &names) = (*unit)->name;
    }
    pmk_strings field_names = pmk_pmu_field_names(first);
    PMK_EACH (name, field_names)
        *pmk_push(arena, &fields) =
            pmk_format(arena, "%s = %s", *name,
                       pmk_pmu_read(first, pmk_format(arena, "format/%s", *name)) ?: "?");
    const struct pmk_traits *traits = pmk_traits_of(arena, resolver->definitions, first);
    card->pmu = pmk_join(arena, names, ", ");
    card->cpus = unless_empty(pmk_join(arena, masks, "; "));
    card->fields = lines_of(arena, fields);
    card->counters = pmk_attribute(traits->records, "Counters");
    card->caveat = traits->caveat;
}
