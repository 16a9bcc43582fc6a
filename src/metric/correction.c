#include "metric/correction.h"

#include "base/strings.h"

#include <fnmatch.h>

struct rule {
    const struct pmk_record *record;
    pmk_strings metrics;
    const struct pmk_formula *faulty, *right; /* parsed when a name first matches */
};

/* What a ?variable of a rule stood for. */
struct capture {
    const char *variable;
    const struct pmk_formula *part;
};

struct pmk_corrector {
    struct pmk_resolver *resolver;
    PMK_LIST(struct rule) rules;
    PMK_LIST(struct capture) captures;
};

bool pmk_name_matches(pmk_strings globs, const char *name)
{
    PMK_EACH (glob, globs) {
        /* Most differ early, and fnmatch is slow to start. */
        size_t same = 0;
        while (name[same] && (name[same] == (*glob)[same] ||
                              pmk_ascii_lower(name[same]) == pmk_ascii_lower((*glob)[same])))
            same++;
        char next = (*glob)[same];
        bool is_wild = next == '*' || next == '?' || next == '[';
        if (next ? is_wild && !fnmatch(*glob, name, FNM_CASEFOLD) : !name[same])
            return true;
    }
    return false;
}

struct pmk_corrector *pmk_corrector_new(struct pmk_resolver *resolver)
{
    struct pmk_corrector *corrector = pmk_new(resolver->arena, struct pmk_corrector);
    corrector->resolver = resolver;
    pmk_records records =
        pmk_definitions_records(resolver->definitions, "metric-correction", nullptr);
    PMK_EACH (record, records) {
        const char *metrics = pmk_attribute((*record)->attributes, "Metrics");
        *pmk_push(resolver->arena, &corrector->rules) =
            (struct rule){*record, pmk_split(resolver->arena, metrics, ";")};
    }
    return corrector;
}

/* The same formula can be right with one ScaleUnit and faulty with another. */
static bool suits_scale(const struct rule *rule, const struct pmk_metric_def *def)
{
    const char *scale = pmk_attribute(rule->record->attributes, "FaultyScale");
    return !scale || pmk_read_double(scale, nullptr) == def->scale;
}

static bool is_variable(const struct pmk_formula *formula)
{
    return formula->name && formula->name[0] == '?';
}

static const struct pmk_formula *captured(const struct pmk_corrector *corrector,
                                          const char *variable)
{
    PMK_EACH (capture, corrector->captures)
        if (pmk_equal(capture->variable, variable))
            return capture->part;
    return nullptr;
}

/* With no rule, the pattern has no variables. */
static bool matches(struct pmk_corrector *corrector, const struct rule *rule,
                    const struct pmk_formula *pattern, const struct pmk_formula *formula)
{
    struct pmk_arena *arena = corrector->resolver->arena;
    if (rule && pattern->operation == PMK_NAME && is_variable(pattern)) {
        const struct pmk_formula *earlier = captured(corrector, pattern->name);
        if (earlier)
            return matches(corrector, nullptr, earlier, formula);
        *pmk_push(arena, &corrector->captures) = (struct capture){pattern->name, formula};
        const char *names = pmk_attribute(rule->record->attributes, pattern->name);
        return !names || (formula->operation == PMK_NAME &&
                          pmk_name_matches(pmk_split(arena, names, ";"), formula->name));
    }
    if (pattern->operation != formula->operation || pattern->number != formula->number ||
        !pmk_equal_any_case(pattern->name, formula->name))
        return false;
    for (size_t i = 0; i < PMK_COUNT(pattern->operands) && pattern->operands[i]; i++)
        if (!matches(corrector, rule, pattern->operands[i], formula->operands[i]))
            return false;
    return true;
}

static const struct pmk_formula *fill_in(const struct pmk_corrector *corrector,
                                         const struct pmk_formula *pattern)
{
    const struct pmk_formula *part =
        is_variable(pattern) ? captured(corrector, pattern->name) : nullptr;
    if (part && pattern->operation == PMK_NAME)
        return part;
    struct pmk_formula *copy = pmk_copy(corrector->resolver->arena, pattern, sizeof *pattern);
    if (part && part->operation == PMK_NAME)
        copy->name = part->name;
    for (size_t i = 0; i < PMK_COUNT(copy->operands) && copy->operands[i]; i++)
        copy->operands[i] = fill_in(corrector, copy->operands[i]);
    return copy;
}

static bool parse_side(struct pmk_resolver *resolver, const struct pmk_record *record,
                       const char *key, const struct pmk_formula **formula)
{
    const char *text = pmk_attribute(record->attributes, key);
    struct pmk_error error;
    if (*formula || pmk_formula_parse(resolver->arena, text ? text : "", formula, nullptr, &error))
        return true;
    pmk_add_once(resolver->arena, &resolver->notes,
                 pmk_format(resolver->arena, "The correction %s was not applied: %s: %s",
                            record->name, key, error.message));
    return false;
}

const struct pmk_correction *pmk_corrector_apply(struct pmk_corrector *corrector,
                                                 const struct pmk_metric_def *def,
                                                 const struct pmk_formula **formula)
{
    struct pmk_resolver *resolver = corrector->resolver;
    PMK_EACH (rule, corrector->rules) {
        corrector->captures.count = 0;
        if (!pmk_name_matches(rule->metrics, def->name) || !suits_scale(rule, def) ||
            !parse_side(resolver, rule->record, "Faulty", &rule->faulty) ||
            !matches(corrector, rule, rule->faulty, *formula) ||
            !parse_side(resolver, rule->record, "Right", &rule->right))
            continue;
        *formula = fill_in(corrector, rule->right);
        struct pmk_text after = {resolver->arena};
        pmk_text_add_formula(&after, *formula);
        const char *reason = pmk_attribute(rule->record->attributes, "Reason");
        struct pmk_correction correction = {def->name, reason ? reason : rule->record->name,
                                            def->formula, pmk_text_string(&after)};
        return pmk_copy(resolver->arena, &correction, sizeof correction);
    }
    return nullptr;
}
