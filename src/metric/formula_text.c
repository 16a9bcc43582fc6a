/* A formula's tree back to text. */
#include "base/strings.h"
#include "metric/grammar.h"

#include <math.h>

/* The fewest digits that read back as the same number. */
static void add_number(struct pmk_text *text, double number)
{
    if (isnan(number)) {
        pmk_text_add(text, "NaN");
        return;
    }
    size_t start = text->length;
    for (int digits = 15; digits <= 17; digits++) {
        const char *end;
        text->length = start;
        pmk_text_printf(text, "%.*g", digits, number);
        if (pmk_read_double(pmk_text_string(text) + start, &end) == number)
            break;
    }
    /* perf reads no '+' in an exponent. */
    char *plus = strchr(text->bytes + start, '+');
    if (plus) {
        memmove(plus, plus + 1, strlen(plus));
        text->length--;
    }
}

void pmk_text_add_formula_name(struct pmk_text *text, const char *name)
{
    for (; *name; name++) {
        if (strchr("-,=", *name))
            pmk_text_add_char(text, '\\');
        pmk_text_add_char(text, (char)(*name == '/' ? '@' : *name));
    }
}

static void add_part(struct pmk_text *text, const struct pmk_formula *part, int least_binding)
{
    bool brackets = pmk_grammar_of(part->operation)->binding < least_binding;
    if (brackets)
        pmk_text_add_char(text, '(');
    pmk_text_add_formula(text, part);
    if (brackets)
        pmk_text_add_char(text, ')');
}

static void add_call(struct pmk_text *text, const struct pmk_formula *call)
{
    pmk_text_printf(text, "%s(", pmk_grammar_of(call->operation)->spelling);
    if (call->operation >= PMK_SOURCE_COUNT) {
        pmk_text_add_formula_name(text, call->name);
    } else {
        int above_if = pmk_grammar_of(PMK_IF)->binding + 1;
        add_part(text, call->operands[0], above_if);
        pmk_text_add(text, ", ");
        add_part(text, call->operands[1], above_if);
    }
    pmk_text_add_char(text, ')');
}

void pmk_text_add_formula(struct pmk_text *text, const struct pmk_formula *formula)
{
    const struct pmk_grammar *grammar = pmk_grammar_of(formula->operation);
    const struct pmk_formula *const *operands = formula->operands;
    if (formula->operation == PMK_NUMBER) {
        add_number(text, formula->number);
    } else if (formula->operation == PMK_NAME || formula->operation == PMK_LITERAL) {
        pmk_text_add(text, grammar->spelling);
        pmk_text_add_formula_name(text, formula->name);
    } else if (formula->operation == PMK_IF) {
        add_part(text, operands[1], grammar->binding + 1);
        pmk_text_add(text, " if ");
        add_part(text, operands[0], grammar->binding + 1);
        pmk_text_add(text, " else ");
        add_part(text, operands[2], grammar->binding);
    } else if (formula->operation == PMK_NEGATE) {
        pmk_text_add(text, grammar->spelling);
        add_part(text, operands[0], grammar->binding);
    } else if (formula->operation >= PMK_MIN) {
        add_call(text, formula);
    } else {
        add_part(text, operands[0], grammar->binding);
        pmk_text_printf(text, " %s ", grammar->spelling);
        add_part(text, operands[1], grammar->binding + 1);
    }
}
