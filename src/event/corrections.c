#include "event/corrections.h"

#include "base/strings.h"
#include "event/resolver.h"

#include <fnmatch.h>
#include <inttypes.h>

bool pmk_ranges_hold(struct pmk_arena *arena, const char *ranges, uint64_t number)
{
    pmk_strings parts = pmk_split(arena, ranges, ",");
    PMK_EACH (part, parts) {
        pmk_strings ends = pmk_split(arena, *part, "-");
        uint64_t first, last;
        if (ends.count && pmk_parse_unsigned(ends.items[0], &first) &&
            pmk_parse_unsigned(ends.items[ends.count - 1], &last) && first <= number &&
            number <= last)
            return true;
    }
    return false;
}

static pmk_terms read_terms(struct pmk_arena *arena, const char *text)
{
    pmk_terms terms = {};
    struct pmk_error ignored; /* the encoder reports a definition that cannot be read */
    bool read = pmk_syntax_read_terms(arena, text ?: "", &terms, &(struct pmk_fault){&ignored});
    return read ? terms : (pmk_terms){};
}

static struct pmk_term *find_term(pmk_terms terms, const char *key)
{
    PMK_EACH (term, terms)
        if (pmk_equal(term->key, key))
            return term;
    return nullptr;
}

static uint64_t value_of(const struct pmk_term *term)
{
    uint64_t value;
    return term && pmk_parse_unsigned(term->value ?: "1", &value) ? value : 0;
}

/* A correction without Faulty would go on applying after the vendor had changed the event. */
static bool is_faulty(struct pmk_arena *arena, pmk_terms terms, const struct pmk_record *record)
{
    pmk_terms signs = read_terms(arena, pmk_attribute(record->attributes, "Faulty"));
    PMK_EACH (sign, signs)
        if (!pmk_ranges_hold(arena, sign->value, value_of(find_term(terms, sign->key))))
            return false;
    return signs.count;
}

/* "+N" sets bits, "*N" multiplies, and "N" replaces the value. */
static uint64_t changed(uint64_t value, struct pmk_term change)
{
    const char *sign = change.value ? strchr("+*", *change.value) : nullptr;
    if (!sign)
        return value_of(&change);
    change.value++;
    return *sign == '+' ? value | value_of(&change) : value * value_of(&change);
}

/* A term that becomes zero is left out. */
static const char *put_right(struct pmk_arena *arena, pmk_terms terms, const char *right)
{
    pmk_terms changes = read_terms(arena, right);
    PMK_EACH (change, changes) {
        struct pmk_term *term = find_term(terms, change->key);
        uint64_t value = changed(value_of(term), *change);
        term = term ?: pmk_push(arena, &terms);
        term->key = value || pmk_equal(change->key, "event") ? change->key : "";
        term->value = pmk_format(arena, "0x%" PRIx64, value);
    }
    struct pmk_text text = {arena};
    PMK_EACH (term, terms)
        if (*term->key)
            pmk_text_printf(&text, "%s%s=%s", text.length ? "," : "", term->key,
                            term->value ?: "1");
    return pmk_text_string(&text);
}

static void load_corrections(struct pmk_resolver *resolver, struct pmk_resolver_cache *cache)
{
    struct pmk_arena *arena = resolver->arena;
    pmk_records records = pmk_definitions_records(resolver->definitions, "correction", nullptr);
    PMK_EACH (record, records) {
        const char *events = pmk_attribute((*record)->attributes, "Events") ?: (*record)->name;
        *pmk_push(arena, &cache->corrections) =
            (struct pmk_correction_rule){*record, pmk_attribute((*record)->attributes, "Pmu"),
                                         pmk_split(arena, pmk_lower_case(arena, events), ";")};
    }
    cache->corrections_loaded = true;
}

static bool concerns(const struct pmk_correction_rule *rule, const struct pmk_event_def *def)
{
    if (rule->pmu && !pmk_equal(rule->pmu, def->pmu))
        return false;
    PMK_EACH (glob, rule->events)
        if (strncmp(*glob, def->name, strcspn(*glob, "*?[")) == 0 && !fnmatch(*glob, def->name, 0))
            return true;
    return false;
}

const char *pmk_event_corrected_terms(struct pmk_resolver *resolver,
                                      const struct pmk_event_def *def, pmk_corrections *applied)
{
    const char *text = def->terms ?: "";
    if (def->origin->layer != PMK_LAYER_VENDOR)
        return text;
    struct pmk_arena *arena = resolver->arena;
    struct pmk_resolver_cache *cache = pmk_resolver_cache(resolver);
    if (!cache->corrections_loaded)
        load_corrections(resolver, cache);
    PMK_EACH (rule, cache->corrections) {
        if (!concerns(rule, def))
            continue;
        const struct pmk_record *record = rule->record;
        pmk_terms terms = read_terms(arena, text);
        if (!is_faulty(arena, terms, record))
            continue;
        const char *right = put_right(arena, terms, pmk_attribute(record->attributes, "Right"));
        *pmk_push(arena, applied) = (struct pmk_correction){
            record->name, pmk_attribute(record->attributes, "Reason") ?: "", text, right};
        text = right;
    }
    return text;
}
