#include "metric/formula.h"

#include "base/strings.h"
#include "metric/grammar.h"

#include <errno.h>
#include <math.h>

struct parser {
    struct pmk_arena *arena;
    const char *text, *at;
    const char *warning;
    unsigned nesting;
    struct pmk_error *error;
};

static uint32_t column_of(const struct parser *parser, const char *at)
{
    return (uint32_t)(at - parser->text) + 1;
}

static bool is_digit(char character)
{
    return character >= '0' && character <= '9';
}

static bool is_word_character(char character)
{
    char lower = pmk_ascii_lower(character);
    return (lower >= 'a' && lower <= 'z') || is_digit(character) || character == '_';
}

size_t pmk_formula_name_length(const char *text)
{
    const char *at = text;
    for (bool in_terms = false;; at++) {
        in_terms ^= *at == '@';
        if (in_terms && *at == '=')
            continue;
        if (at[0] == '\\' && at[1] && strchr("-,=", at[1]))
            at++;
        else if (!is_word_character(*at) && !(*at && strchr(".:@?", *at)))
            return (size_t)(at - text);
    }
}

static size_t number_length(const char *text)
{
    static const char digits[] = "0123456789";
    size_t whole = strspn(text, digits);
    size_t fraction = text[whole] == '.' ? strspn(text + whole + 1, digits) : 0;
    if (!whole && !fraction)
        return 0;
    const char *at = text + whole + (text[whole] == '.') + fraction;
    if (pmk_ascii_lower(*at) == 'e') {
        const char *exponent = at + 1 + (at[1] == '-' || at[1] == '+');
        if (is_digit(*exponent))
            at = exponent + strspn(exponent, digits);
    }
    return (size_t)(at - text);
}

static void skip_space(struct parser *parser)
{
    while (*parser->at == ' ' || (*parser->at >= '\t' && *parser->at <= '\r'))
        parser->at++;
}

static const struct pmk_formula *expected(struct parser *parser, const char *what)
{
    const char *at = parser->at;
    size_t length = pmk_formula_name_length(at);
    const char *found = "a character that formulas do not use";
    if (!*at)
        found = "the end";
    else if (length || (*at > ' ' && *at < 0x7f))
        found = pmk_format(parser->arena, "'%.*s'",
                           length > 80 ? 80
                           : length    ? (int)length
                                       : 1,
                           at);
    const char *hint = *at && strchr("=!", *at) ? "; the only comparisons are < and >, and = in an "
                                                  "event is written \\="
                                                : "";
    pmk_error_set(parser->error, EINVAL, "column %u: expected %s, found %s%s",
                  column_of(parser, at), what, found, hint);
    return nullptr;
}

static bool take(struct parser *parser, char character)
{
    skip_space(parser);
    if (*parser->at != character)
        return false;
    parser->at++;
    return true;
}

static bool is_keyword(const char *at, const char *keyword)
{
    return *at == *keyword && pmk_starts_with(at, keyword) &&
           pmk_formula_name_length(at) == strlen(keyword);
}

static bool take_keyword(struct parser *parser, const char *keyword)
{
    skip_space(parser);
    if (!is_keyword(parser->at, keyword))
        return false;
    parser->at += strlen(keyword);
    return true;
}

static const struct pmk_formula *too_deep(struct parser *parser, const char *at, int limit)
{
    pmk_error_set(parser->error, E2BIG, "column %u: nested more than %d deep",
                  column_of(parser, at), limit);
    return nullptr;
}

static const struct pmk_formula *make(struct parser *parser, const char *at,
                                      struct pmk_formula node)
{
    node.column = column_of(parser, at);
    node.height = 1;
    for (size_t i = 0; i < PMK_COUNT(node.operands) && node.operands[i]; i++)
        if (node.operands[i]->height >= node.height)
            node.height = node.operands[i]->height + 1;
    if (node.height > PMK_FORMULA_MOST_HEIGHT)
        return too_deep(parser, at, PMK_FORMULA_MOST_HEIGHT);
    return pmk_copy(parser->arena, &node, sizeof node);
}

static const char *take_name(struct parser *parser, size_t length)
{
    char *name = pmk_array(parser->arena, char, length + 1);
    char *out = name;
    for (const char *end = parser->at + length; parser->at < end; parser->at++)
        if (*parser->at != '\\')
            *out++ = (char)(*parser->at == '@' ? '/' : *parser->at);
    return name;
}

static const struct pmk_formula *parse_above(struct parser *parser, int looser);

static const struct pmk_formula *parse_until(struct parser *parser, char closer)
{
    const struct pmk_formula *inner = parse_above(parser, 0);
    if (inner && !take(parser, closer))
        return expected(parser, closer == ',' ? "','" : "')'");
    return inner;
}

static const struct pmk_formula *parse_call(struct parser *parser, const char *start,
                                            const char *name)
{
    struct pmk_formula call = {.operation = PMK_MIN};
    while (!pmk_equal_any_case(name, pmk_grammar_of(call.operation)->spelling))
        if (call.operation++ == PMK_CPU_MATCHES) {
            pmk_error_set(parser->error, EINVAL,
                          "column %u: there is no function '%.80s'; there are min, max, d_ratio, "
                          "source_count, seconds_counted, has_event and strcmp_cpuid_str",
                          column_of(parser, start), name);
            return nullptr;
        }
    if (call.operation < PMK_SOURCE_COUNT) {
        call.operands[0] = parse_until(parser, ',');
        call.operands[1] = call.operands[0] ? parse_until(parser, ')') : nullptr;
        return call.operands[1] ? make(parser, start, call) : nullptr;
    }
    skip_space(parser);
    size_t length = pmk_formula_name_length(parser->at);
    if (!length)
        return expected(parser, "a name");
    call.name = take_name(parser, length);
    return take(parser, ')') ? make(parser, start, call) : expected(parser, "')'");
}

static const struct pmk_formula *parse_number(struct parser *parser, size_t length)
{
    const char *start = parser->at;
    const char *end;
    double number = pmk_read_double(start, &end);
    if (isinf(number))
        return expected(parser, "a number below 1e308");
    parser->at += length;
    return make(parser, start, (struct pmk_formula){.operation = PMK_NUMBER, .number = number});
}

/* After the '#'. */
static const struct pmk_formula *parse_literal(struct parser *parser)
{
    const char *start = parser->at - 1;
    size_t length = 0;
    while (is_word_character(parser->at[length]))
        length++;
    if (length)
        return make(
            parser, start,
            (struct pmk_formula){.operation = PMK_LITERAL, .name = take_name(parser, length)});
    if (!take(parser, '('))
        return expected(parser, "a name after '#'");
    parser->warning = pmk_format(parser->arena, "column %u: stray '#' before a bracket",
                                 column_of(parser, start));
    return parse_until(parser, ')');
}

static const struct pmk_formula *parse_operand(struct parser *parser)
{
    skip_space(parser);
    const char *start = parser->at;
    if (take(parser, '('))
        return parse_until(parser, ')');
    if (take(parser, '#'))
        return parse_literal(parser);
    if (take(parser, '-')) {
        struct pmk_formula negation = {.operation = PMK_NEGATE};
        negation.operands[0] = parse_above(parser, pmk_grammar_of(PMK_MULTIPLY)->binding);
        return negation.operands[0] ? make(parser, start, negation) : nullptr;
    }
    size_t length = pmk_formula_name_length(start);
    size_t digits = number_length(start);
    if (digits && digits >= length)
        return parse_number(parser, digits);
    if (take_keyword(parser, "NaN"))
        return make(parser, start, (struct pmk_formula){.operation = PMK_NUMBER, .number = NAN});
    if (!length || is_keyword(start, "if") || is_keyword(start, "else"))
        return expected(parser, "a number, a name or '('");
    const char *name = take_name(parser, length);
    if (take(parser, '('))
        return parse_call(parser, start, name);
    return make(parser, start, (struct pmk_formula){.operation = PMK_NAME, .name = name});
}

/* After the `if`. */
static const struct pmk_formula *parse_choice(struct parser *parser, const char *start,
                                              const struct pmk_formula *then)
{
    const struct pmk_formula *condition = parse_above(parser, pmk_grammar_of(PMK_IF)->binding);
    if (!condition)
        return nullptr;
    if (!take_keyword(parser, "else"))
        return expected(parser, "'else'");
    const struct pmk_formula *otherwise = parse_above(parser, 0);
    if (!otherwise)
        return nullptr;
    return make(
        parser, start,
        (struct pmk_formula){.operation = PMK_IF, .operands = {condition, then, otherwise}});
}

/* An expression whose operators all bind more tightly than `looser`. */
static const struct pmk_formula *parse_above(struct parser *parser, int looser)
{
    if (++parser->nesting > PMK_FORMULA_MOST_NESTING)
        return too_deep(parser, parser->at, PMK_FORMULA_MOST_NESTING);
    const struct pmk_formula *left = parse_operand(parser);
    while (left) {
        skip_space(parser);
        const char *start = parser->at;
        if (!looser && take_keyword(parser, "if")) {
            left = parse_choice(parser, start, left);
            break;
        }
        enum pmk_operation operation = PMK_OR;
        while (operation <= PMK_REMAINDER && *pmk_grammar_of(operation)->spelling != *start)
            operation++;
        if (operation > PMK_REMAINDER || pmk_grammar_of(operation)->binding <= looser)
            break;
        parser->at++;
        struct pmk_formula node = {.operation = operation, .operands = {left}};
        node.operands[1] = parse_above(parser, pmk_grammar_of(operation)->binding);
        left = node.operands[1] ? make(parser, start, node) : nullptr;
    }
    parser->nesting--;
    return left;
}

bool pmk_formula_parse(struct pmk_arena *arena, const char *text,
                       const struct pmk_formula **formula, const char **warning,
                       struct pmk_error *error)
{
    if (strnlen(text, PMK_FORMULA_MOST_LENGTH + 1) > PMK_FORMULA_MOST_LENGTH)
        return pmk_fail(error, E2BIG, "column %d: a formula may have at most %d characters",
                        PMK_FORMULA_MOST_LENGTH + 1, PMK_FORMULA_MOST_LENGTH);
    struct parser parser = {.arena = arena, .text = text, .at = text, .error = error};
    *formula = parse_above(&parser, 0);
    if (*formula && *parser.at)
        *formula = expected(&parser, "an operator");
    if (warning)
        *warning = parser.warning;
    return *formula;
}
