/* The traits of a PMU that change or forbid an encoding. */
#include "base/strings.h"
#include "event/corrections.h"
#include "event/resolver.h"

#include <errno.h>
#include <inttypes.h>

/* A trait of the form "port=0x3,root_port=0x3ff". */
static pmk_terms terms_of_trait(const struct pmk_request *request,
                                const struct pmk_encoding *encoding, const char *trait)
{
    pmk_terms terms = {};
    const char *text = pmk_attribute(encoding->traits->records, trait);
    struct pmk_error ignored;
    if (!text || !pmk_syntax_read_terms(request->resolver->arena, text, &terms,
                                        &(struct pmk_fault){&ignored}))
        return (pmk_terms){};
    return terms;
}

bool pmk_quirks_know_term(const struct pmk_request *request, const struct pmk_encoding *encoding,
                          const struct pmk_term *term, bool *allowed)
{
    pmk_terms newer = terms_of_trait(request, encoding, "NewerField");
    PMK_EACH (field, newer) {
        uint64_t all, asked;
        if (!pmk_equal_any_case(field->key, term->key) || !pmk_parse_unsigned(field->value, &all))
            continue;
        if (!pmk_parse_unsigned(term->value ?: "1", &asked) || asked & ~all)
            *allowed =
                pmk_fault(request->fault, term->at, EINVAL, "%s=%.80s is not a mask within %s",
                          field->key, term->value ?: "1", field->value);
        else
            *allowed = !asked || asked == all ||
                       pmk_fault(request->fault, term->at, ENOENT,
                                 "the driver of %s has no '%s' field and always counts %s=%s; "
                                 "%s=%.80s needs the driver of %s or later",
                                 encoding->pmu->name, field->key, field->key, field->value,
                                 field->key, term->value ?: "1",
                                 pmk_attribute(encoding->traits->records, "NewerDriver")
                                     ?: "a newer kernel");
        return true;
    }
    return false;
}

static void fill_default_filters(const struct pmk_request *request, struct pmk_encoding *encoding)
{
    struct pmk_resolver *resolver = request->resolver;
    pmk_terms defaults = terms_of_trait(request, encoding, "DefaultFilter");
    PMK_EACH (filter, defaults) {
        const struct pmk_field *field = pmk_pmu_field(encoding->pmu, filter->key);
        uint64_t all;
        if (!field || pmk_field_value(field, encoding->config) ||
            !pmk_parse_unsigned(filter->value, &all))
            continue;
        encoding->config[field->word] |= pmk_field_place(field, all);
        if (field->word)
            encoding->filters[field->word - 1] = field;
        PMK_EACH (term, request->terms)
            if (pmk_equal_any_case(term->key, filter->key))
                pmk_add_once(resolver->arena, &resolver->notes,
                             pmk_format(resolver->arena,
                                        "an empty %s mask selects nothing, so %s=%s is counted",
                                        filter->key, filter->key, filter->value));
    }
}

const char *pmk_quirks_caveat(const struct pmk_request *request,
                              const struct pmk_encoding *encoding)
{
    pmk_terms signs = terms_of_trait(request, encoding, "CountsNothingIf");
    PMK_EACH (sign, signs) {
        const struct pmk_field *field = pmk_pmu_field(encoding->pmu, sign->key);
        if (!field || !pmk_ranges_hold(request->resolver->arena, sign->value,
                                       pmk_field_value(field, encoding->config)))
            return nullptr;
    }
    return signs.count ? pmk_attribute(encoding->traits->records, "CountsNothingBecause") : nullptr;
}

bool pmk_quirks_apply(const struct pmk_request *request, struct pmk_encoding *encoding)
{
    if (!encoding->traits->records.count)
        return true;
    fill_default_filters(request, encoding);
    const char *valid = pmk_attribute(encoding->traits->records, "ValidCodes");
    if (!valid)
        return true;
    const struct pmk_field *field = pmk_pmu_field(encoding->pmu, "event");
    uint64_t code = field ? pmk_field_value(field, encoding->config) : encoding->config[0];
    return pmk_ranges_hold(request->resolver->arena, valid, code) ||
           pmk_fault(request->fault, request->written->at, EINVAL,
                     "%s has no event code 0x%" PRIx64 " (%" PRIu64 "); its codes are %s",
                     encoding->pmu->family, code, code, valid);
}
