/* Terms to config words, and back. */
#include "base/strings.h"
#include "event/corrections.h"
#include "event/resolver.h"

#include <errno.h>
#include <inttypes.h>

static const char word_names[4][8] = {"config", "config1", "config2", "config3"};

struct pmk_resolver_cache *pmk_resolver_cache(struct pmk_resolver *resolver)
{
    if (!resolver->cache) {
        resolver->cache = pmk_new(resolver->arena, struct pmk_resolver_cache);
        resolver->cache->traits.arena = resolver->arena;
    }
    return resolver->cache;
}

struct pmk_encoding pmk_encoding_new(struct pmk_resolver *resolver, const struct pmk_pmu *pmu)
{
    struct pmk_map_entry *entry =
        pmk_map_put(&pmk_resolver_cache(resolver)->traits, pmu->name, strlen(pmu->name), nullptr);
    if (!entry->pointer)
        entry->pointer = (void *)pmk_traits_of(resolver->arena, resolver->definitions, pmu);
    return (struct pmk_encoding){.pmu = pmu, .traits = entry->pointer, .type = pmu->type};
}

struct pmk_event pmk_event_of(struct pmk_arena *arena, struct pmk_encoding encoding)
{
    return (struct pmk_event){
        .unit = "", .scale = 1, .encodings = {pmk_copy(arena, &encoding, sizeof encoding), 1}};
}

bool pmk_raw_code(const char *word, uint64_t *code)
{
    if (*word++ != 'r')
        return false;
    if (word[0] == '0' && pmk_ascii_lower(word[1]) == 'x')
        word += 2;
    size_t digits = strspn(word, "0123456789abcdefABCDEF");
    *code = strtoull(word, nullptr, 16);
    return digits && digits <= 16 && !word[digits];
}

/* One list of terms, as bits. Fields may overlap, so within a list their values are ORed. */
struct layer {
    uint64_t words[4], replaced[4]; /* from config=, config1= and so on */
    uint64_t bits[4], covered[4];   /* from fields */
};

struct encoder {
    const struct pmk_request *request;
    struct pmk_encoding *encoding;
    pmk_terms written;
};

static bool read_number(const struct encoder *encoder, const struct pmk_term *term, uint64_t *value)
{
    return pmk_parse_unsigned(term->value ?: "1", value) ||
           pmk_fault(encoder->request->fault, term->at, EINVAL,
                     "'%.80s' takes a number of up to 64 bits, decimal or with 0x, not '%.80s'",
                     term->key, term->value);
}

static bool add_field(const struct encoder *encoder, const struct pmk_term *term,
                      const struct pmk_field *field, struct layer *layer)
{
    uint64_t value;
    if (!read_number(encoder, term, &value))
        return false;
    if (value > pmk_field_limit(field))
        return pmk_fault(encoder->request->fault, term->at, EINVAL,
                         "%s=%.80s is too large: on %s the most is 0x%" PRIx64, term->key,
                         term->value, encoder->encoding->pmu->name, pmk_field_limit(field));
    layer->bits[field->word] |= pmk_field_place(field, value);
    layer->covered[field->word] |= field->mask;
    if (field->word && value)
        encoder->encoding->filters[field->word - 1] = field;
    return true;
}

static bool add_term(const struct encoder *encoder, const struct pmk_term *term,
                     struct layer *layer)
{
    for (size_t word = 0; word < PMK_COUNT(word_names); word++) {
        if (pmk_equal(term->key, word_names[word])) {
            layer->replaced[word] = UINT64_MAX;
            return read_number(encoder, term, &layer->words[word]);
        }
    }
    const struct pmk_pmu *pmu = encoder->encoding->pmu;
    const struct pmk_field *field =
        pmk_pmu_field(pmu, term->key)
            ?: pmk_pmu_field(pmu, pmk_lower_case(encoder->request->resolver->arena, term->key));
    if (field)
        return add_field(encoder, term, field, layer);
    if (!term->value && pmk_raw_code(term->key, &layer->words[0])) {
        layer->replaced[0] = UINT64_MAX;
        return true;
    }
    bool allowed;
    if (pmk_quirks_know_term(encoder->request, encoder->encoding, term, &allowed))
        return allowed;
    return pmk_unknown_term(encoder->request, pmu, term);
}

static bool is_written(const struct encoder *encoder, const char *key)
{
    PMK_EACH (term, encoder->written)
        if (pmk_equal_any_case(term->key, key))
            return true;
    return false;
}

static bool add_defined_terms(const struct encoder *encoder, const char *text, struct layer *layer)
{
    const struct pmk_request *request = encoder->request;
    pmk_terms terms = {};
    if (!pmk_syntax_read_terms(request->resolver->arena, text, &terms, request->fault))
        return false;
    PMK_EACH (term, terms) {
        if (pmk_equal(term->key, "period") || is_written(encoder, term->key))
            continue;
        if (pmk_equal(term->value, "?"))
            return pmk_fail(request->fault->error, EINVAL, "it needs a value, as in %s=0",
                            term->key);
        if (!add_term(encoder, term, layer))
            return false;
    }
    return true;
}

/* Where the user's terms and a name's meet, the user's replace the name's. */
static bool encode_terms(const struct encoder *encoder, const char *name, const char *defined)
{
    struct pmk_fault *fault = encoder->request->fault;
    struct layer under = {}, over = {};
    struct pmk_request quiet = *encoder->request;
    quiet.suggest = false;
    if (name && !add_defined_terms(&(struct encoder){&quiet, encoder->encoding, encoder->written},
                                   defined, &under)) {
        fault->at = quiet.written->at;
        fault->error->code = ENOENT; /* no fault of the user's: this kernel cannot count it */
        return pmk_fail_at(fault->error, "%.200s is defined as %.200s", name, defined);
    }
    PMK_EACH (term, encoder->written)
        if (!add_term(encoder, term, &over))
            return false;
    for (size_t word = 0; word < PMK_COUNT(word_names); word++) {
        uint64_t kept = (under.words[word] | under.bits[word]) & ~over.replaced[word];
        encoder->encoding->config[word] =
            ((kept | over.words[word]) & ~over.covered[word]) | over.bits[word];
    }
    return true;
}

bool pmk_event_def_applies(const struct pmk_event_def *def, const struct pmk_pmu *pmu)
{
    return def->pmu ? pmk_pmu_name_matches(pmu->name, def->pmu) : pmu->kind == PMK_PMU_CORE;
}

bool pmk_meaning_find(const struct pmk_pmu *pmu, const char *name, pmk_event_defs defs,
                      struct pmk_meaning *meaning)
{
    *meaning = (struct pmk_meaning){};
    for (size_t i = 0; i < defs.count; i++) {
        const struct pmk_event_def *def = defs.items[i], *best = meaning->def;
        if (pmk_event_def_applies(def, pmu) &&
            (!best || def->origin->layer > best->origin->layer ||
             (def->origin->layer == best->origin->layer && def->pmu)))
            meaning->def = def;
    }
    if (!defs.count || !strchr(name, '.')) /* such a name is the vendor's and not the driver's */
        meaning->alias = pmk_pmu_alias(pmu, name);
    return meaning->def || meaning->alias;
}

bool pmk_encode(const struct pmk_request *request, const struct pmk_pmu *pmu,
                struct pmk_meaning meaning, pmk_terms terms, struct pmk_event *event)
{
    struct pmk_resolver *resolver = request->resolver;
    const struct pmk_event_def *def = meaning.def;
    const struct pmk_alias *alias = meaning.alias;
    *event = pmk_event_of(resolver->arena, pmk_encoding_new(resolver, pmu));
    const char *name = nullptr, *defined = nullptr;
    if (alias) {
        name = alias->name, defined = alias->terms;
        event->from_sysfs = true;
        event->unit = alias->unit, event->scale = alias->scale;
        event->per_package = alias->per_package, event->snapshot = alias->snapshot;
    }
    if (def) {
        /* data/ describes what a driver names; the driver knows the code on this very chip. */
        if (!alias || def->origin->layer != PMK_LAYER_BUILT_IN)
            name = def->name,
            defined = pmk_event_corrected_terms(resolver, def, &event->corrections);
        if ((def->unit && *def->unit) || (def->scale != 0 && def->scale != 1))
            event->unit = def->unit ?: "", event->scale = def->scale;
        event->def = def;
        event->per_package |= def->per_package;
        event->caveat = pmk_attribute(def->extra, "Unconfirmed");
    }
    struct pmk_encoding *encoding = event->encodings.items;
    if (!encode_terms(&(struct encoder){request, encoding, terms}, name, defined) ||
        !pmk_quirks_apply(request, encoding))
        return false;
    event->caveat = event->caveat ?: pmk_quirks_caveat(request, encoding);
    return true;
}

bool pmk_event_from_def(struct pmk_resolver *resolver, const struct pmk_event_def *def,
                        const struct pmk_pmu *pmu, struct pmk_event *event, struct pmk_error *error)
{
    struct pmk_request request = {resolver, &(struct pmk_written){.head = def->name},
                                  .fault = &(struct pmk_fault){error}};
    struct pmk_meaning meaning;
    pmk_meaning_find(pmu, def->name, (pmk_event_defs){&def, 1}, &meaning);
    return pmk_encode(&request, pmu, meaning, (pmk_terms){}, event);
}

/* Adds the field if it has bits that are still to be shown, and none that has been shown. */
static void show_field(struct pmk_text *text, size_t start, const struct pmk_field *field,
                       const uint64_t config[static 4], uint64_t shown[static 4])
{
    if (!field || field->mask & shown[field->word])
        return;
    uint64_t value = pmk_field_value(field, config);
    if (!value && !pmk_equal(field->name, "event"))
        return;
    pmk_text_printf(text, "%s%s=0x%" PRIx64, text->length > start ? "," : "", field->name, value);
    shown[field->word] |= field->mask;
}

void pmk_text_add_encoding(struct pmk_text *text, const struct pmk_encoding *encoding)
{
    const struct pmk_pmu *pmu = encoding->pmu;
    const uint64_t *config = encoding->config;
    uint64_t shown[4] = {};
    size_t start = text->length;
    if (encoding->type != pmu->type) {
        pmk_text_printf(text, "type=%" PRIu32, encoding->type);
    } else if (encoding->breakpoint_type) {
        pmk_text_printf(text, "bp_type=%" PRIu32, encoding->breakpoint_type);
    } else {
        show_field(text, start, pmk_pmu_field(pmu, "event"), config, shown);
        show_field(text, start, pmk_pmu_field(pmu, "umask"), config, shown);
        /* Filter fields share bits, as ldlat and offcore_rsp do: keep to the one that was used. */
        for (size_t i = 0; i < PMK_COUNT(encoding->filters); i++)
            show_field(text, start, encoding->filters[i], config, shown);
        pmk_strings names = pmk_pmu_field_names(pmu);
        PMK_EACH (name, names) {
            const struct pmk_field *field = pmk_pmu_field(pmu, *name);
            if (field && (!field->word || encoding->filters[field->word - 1]))
                show_field(text, start, field, config, shown);
        }
    }
    for (size_t word = 0; word < PMK_COUNT(word_names); word++)
        if (config[word] & ~shown[word] || (!word && !shown[word] && !encoding->breakpoint_type))
            pmk_text_printf(text, "%s%s=0x%" PRIx64, text->length > start ? "," : "",
                            word_names[word], config[word] & ~shown[word]);
}
