/* --define 'NAME = FORMULA'. */
#include "base/strings.h"
#include "base/suggest.h"
#include "metric/query_cache.h"

#include <errno.h>

enum { LONGEST_NAME = 200, MOST_DASHES = 4 };

const struct pmk_origin pmk_command_line = {PMK_LAYER_USER, "--define", "", ""};

static bool is_known_event(struct pmk_query *query, const char *text, size_t length)
{
    struct pmk_binder *binder = pmk_query_binder(query);
    const char *name = pmk_substring(query->resolver.arena, text, length);
    const struct pmk_gap *gap = pmk_bind_event(binder, name, (struct pmk_setting){})->gap;
    return !gap || !gap->name;
}

/* The length of the longest event with dashes that starts here, or else of the plain name. */
static size_t dashed_length(struct pmk_query *query, const char *text)
{
    size_t best = pmk_formula_name_length(text);
    size_t length = best;
    for (int dashes = 0; best && dashes < MOST_DASHES && text[length] == '-'; dashes++) {
        size_t more = pmk_formula_name_length(text + length + 1);
        if (!more)
            break;
        length += 1 + more;
        if (is_known_event(query, text, length))
            best = length;
    }
    return best;
}

/* People type page-faults and msr@event=0@ as -e takes them, without the backslashes. */
static const char *escape_events(struct pmk_query *query, const char *formula)
{
    struct pmk_text text = {query->resolver.arena};
    for (const char *at = formula; *at;) {
        size_t length = dashed_length(query, at);
        const char *opener = memchr(at, '@', length);
        const char *closer = opener ? opener + 1 + strcspn(opener + 1, "@ ()") : nullptr;
        if (closer && *closer == '@')
            length = (size_t)(closer - at) + pmk_formula_name_length(closer);
        if (!length)
            pmk_text_add_char(&text, *at++);
        for (size_t i = 0; i < length; i++) {
            if (strchr("-,=", at[i]) && !(i && at[i - 1] == '\\'))
                pmk_text_add_char(&text, '\\');
            pmk_text_add_char(&text, at[i]);
        }
        at += length;
    }
    return pmk_text_string(&text);
}

static bool mentions(const struct pmk_formula *formula, const char *name)
{
    for (size_t i = 0; i < PMK_COUNT(formula->operands) && formula->operands[i]; i++)
        if (mentions(formula->operands[i], name))
            return true;
    return pmk_equal(formula->name, name);
}

static bool refuse_name(struct pmk_query *query, const struct pmk_metric_def *def, const char *name,
                        struct pmk_error *error)
{
    struct pmk_resolver *resolver = &query->resolver;
    if (pmk_equal_any_case(name, def->name))
        return pmk_fail(error, EINVAL, "it is defined through itself");
    struct pmk_suggester suggester = {.typed = name};
    pmk_metric_defs lists[] = {pmk_query_binder(query)->defines,
                               pmk_definitions_metrics(resolver->definitions, nullptr)};
    for (size_t i = 0; i < PMK_COUNT(lists); i++)
        PMK_EACH (known, lists[i])
            if (*known != def)
                pmk_suggester_offer(&suggester, (*known)->name);
    pmk_events events = {};
    if (pmk_events_parse(resolver, name, nullptr, &events, error) ||
        (suggester.count && !strstr(error->message, "did you mean")))
        return pmk_fail(error, ENOENT, "no event or metric '%s' on this machine%s", name,
                        pmk_suggester_hint(resolver->arena, &suggester));
    return false;
}

static bool add_definition(struct pmk_query *query, const char *name, const char *formula,
                           struct pmk_error *error)
{
    struct pmk_arena *arena = query->resolver.arena;
    struct pmk_binder *binder = pmk_query_binder(query);
    if (pmk_binder_define_number(binder, name))
        return pmk_fail(error, EINVAL, "it is defined twice");
    if (strnlen(formula, PMK_FORMULA_MOST_LENGTH + 1) <= PMK_FORMULA_MOST_LENGTH)
        formula = escape_events(query, formula);
    const struct pmk_formula *tree;
    if (!pmk_formula_parse(arena, formula, &tree, nullptr, error))
        return pmk_fail_at(error, "in '%.200s'", formula);

    struct pmk_metric_def *def = pmk_new(arena, struct pmk_metric_def);
    *def = (struct pmk_metric_def){
        .name = name, .formula = formula, .scale = 1, .origin = &pmk_command_line};
    *pmk_push(arena, &binder->defines) = def;
    pmk_map_put(&binder->define_numbers, name, strlen(name), nullptr)->index =
        binder->defines.count;
    const struct pmk_gap *gap = pmk_query_admit(query, def, (struct pmk_admission){.again = true});
    if (gap && gap->is_fault)
        return pmk_fail(error, EINVAL, "%s", gap->reason);
    if (gap && gap->name && mentions(tree, gap->name))
        return refuse_name(query, def, gap->name, error);
    return pmk_definitions_sound(query->resolver.definitions, error);
}

bool pmk_query_define(struct pmk_query *query, const char *definition, struct pmk_error *error)
{
    static const char space[] = " \t\r\n";
    const char *start = definition + strspn(definition, space);
    size_t length =
        strspn(start, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_.");
    const char *sign = start + length + strspn(start + length, space);
    if (!length || length > LONGEST_NAME || *sign != '=' || strspn(start, "0123456789.") == length)
        return pmk_fail(error, EINVAL,
                        "--define '%.200s': expected NAME = FORMULA, with a name of letters, "
                        "digits, '_' and '.'",
                        definition);
    const char *name = pmk_substring(query->resolver.arena, start, length);
    return add_definition(query, name, sign + 1 + strspn(sign + 1, space), error) ||
           pmk_fail_at(error, "--define %s", name);
}
