/* What a public counter set has read. Nothing here allocates. */
#include "api/set.h"
#include "base/strings.h"
#include "base/text.h"

#include <errno.h>

size_t pmukit_set_size(const struct pmukit_set *set)
{
    return set ? set->values.count : 0;
}

const struct pmukit_value *pmukit_set_at(const struct pmukit_set *set, size_t index)
{
    return index < pmukit_set_size(set) ? (const struct pmukit_value *)set->values.items[index]
                                        : nullptr;
}

static size_t count_named(const struct pmukit_set *set, const char *name, const char *ending,
                          const struct pmk_row **found)
{
    size_t matches = 0, length = strlen(name);
    PMK_EACH (row, set->values)
        if (strncasecmp_l((*row)->name, name, length, pmk_c_locale()) == 0 &&
            pmk_equal((*row)->name + length, ending)) {
            *found = *row;
            matches++;
        }
    return matches;
}

const struct pmukit_value *pmukit_set_find(struct pmukit_set *set, const char *name)
{
    if (!set || !name)
        return nullptr;
    const struct pmk_row *found = nullptr;
    size_t matches = count_named(set, name, "", &found);
    if (!matches) /* an event that fell back to user space has gained a modifier */
        matches = count_named(set, name, strpbrk(name, "/:") ? "u" : ":u", &found);
    if (matches == 1)
        return (const struct pmukit_value *)found;
    pmk_error_set(&set->error, ENOENT, "the last read gave %zu values named '%.200s'%s", matches,
                  name, matches ? "; go through them with pmukit_set_at" : "");
    return nullptr;
}

const char *pmukit_set_note(const struct pmukit_set *set, size_t index)
{
    return set && index < set->query.resolver.notes.count ? set->query.resolver.notes.items[index]
                                                          : nullptr;
}

static const struct pmk_row *row_of(const struct pmukit_value *value)
{
    static const struct pmk_scope nowhere = {};
    static const struct pmk_row none = {
        .scope = &nowhere,
        .value = {.number = NAN, .quality = PMUKIT_UNAVAILABLE, .reason = "there is no such value"},
    };
    return value ? (const struct pmk_row *)value : &none;
}

static const char *or_empty(const char *text)
{
    return text ? text : "";
}

const char *pmukit_value_name(const struct pmukit_value *value)
{
    return or_empty(row_of(value)->name);
}

const char *pmukit_value_unit(const struct pmukit_value *value)
{
    return or_empty(row_of(value)->unit);
}

const char *pmukit_value_scope(const struct pmukit_value *value)
{
    return or_empty(row_of(value)->scope->label);
}

const char *pmukit_value_pmu(const struct pmukit_value *value)
{
    return or_empty(row_of(value)->pmu);
}

double pmukit_value_number(const struct pmukit_value *value)
{
    return row_of(value)->value.number;
}

enum pmukit_quality pmukit_value_quality(const struct pmukit_value *value)
{
    return row_of(value)->value.quality;
}

double pmukit_value_coverage(const struct pmukit_value *value)
{
    return row_of(value)->value.coverage;
}

const char *pmukit_value_reason(const struct pmukit_value *value)
{
    return or_empty(row_of(value)->value.reason);
}

const char *pmukit_value_caveat(const struct pmukit_value *value)
{
    return or_empty(row_of(value)->caveat);
}

const char *pmukit_quality_name(enum pmukit_quality quality)
{
    return (unsigned)quality <= PMUKIT_UNAVAILABLE ? pmk_quality_name(quality) : "";
}
