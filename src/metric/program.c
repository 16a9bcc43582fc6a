/* Evaluation: a bound formula as a list of steps, each of which uses earlier ones. */
#include "base/strings.h"
#include "metric/node.h"

enum { MOST_TERMS_WRITTEN = 20000 };

struct step {
    enum pmk_operation operation;
    uint16_t operands[3];
    union {
        double number;
        size_t index;       /* of the event, or of the extent's member */
        const char *reason; /* for a divisor of zero */
    };
    const char *missing;
};

struct pmk_program {
    const struct pmk_node *root;
    size_t count;
    struct step *steps;
};

int pmk_extent_member(const char *literal)
{
    static const char names[][16] = {"num_packages", "num_dies", "num_cores", "num_cpus_online"};
    for (int i = 0; i < (int)PMK_COUNT(names); i++)
        if (pmk_equal_any_case(literal, names[i]))
            return i;
    return -1;
}

static struct step make_step(const struct pmk_node *node, size_t event)
{
    struct step step = {.operation = node->formula.operation};
    for (size_t i = 0; i < PMK_COUNT(node->operands) && node->operands[i]; i++)
        step.operands[i] = (uint16_t)node->operands[i]->step;
    if (node->operands[0]) {
        const char *reason = node->operands[1] ? node->operands[1]->if_zero : nullptr;
        step.reason = reason ? reason : "division by zero";
    } else if (node->gap) {
        step.missing = node->gap->reason;
    } else if (node->event) {
        step.index = event;
        step.missing = event == SIZE_MAX ? "an input was not counted" : nullptr;
    } else if (step.operation == PMK_LITERAL) {
        step.index = (size_t)pmk_extent_member(node->formula.name);
    } else {
        step.number = node->formula.number;
        step.missing = isnan(step.number) ? "the formula gives no value in this case" : nullptr;
    }
    return step;
}

const struct pmk_program *pmk_program_make(struct pmk_arena *arena, pmk_nodes order,
                                           const size_t *events)
{
    struct pmk_program *program = pmk_new(arena, struct pmk_program);
    program->root = order.items[order.count - 1];
    program->count = order.count;
    program->steps = pmk_array(arena, struct step, order.count);
    for (size_t i = 0; i < order.count; i++)
        program->steps[i] = make_step(order.items[i], events ? events[i] : SIZE_MAX);
    return program;
}

static bool is_missing(const struct pmk_value *value)
{
    return value->quality == PMUKIT_UNAVAILABLE;
}

/* The number, as trustworthy as the worse of the two values that it came from. */
static struct pmk_value derive(double number, const struct pmk_value *a, const struct pmk_value *b)
{
    struct pmk_value value = b->quality > a->quality ? *b : *a;
    value.coverage = a->coverage < b->coverage ? a->coverage : b->coverage;
    if (is_missing(&value))
        return value;
    if (!isfinite(number))
        return pmk_unavailable("the result is too large");
    value.number = number;
    return value;
}

static struct pmk_value combine(const struct step *step, const struct pmk_value *a,
                                const struct pmk_value *b)
{
    enum pmk_operation operation = step->operation;
    if (is_missing(a) || is_missing(b)) {
        /* One true side settles |, and one false side settles &, whatever the other would be. */
        const struct pmk_value *known = is_missing(a) ? b : a;
        bool truth = known->number != 0;
        if (!is_missing(known) && operation == (truth ? PMK_OR : PMK_AND))
            return derive(truth, known, known);
        return derive(NAN, a, b);
    }
    if ((operation == PMK_DIVIDE && b->number == 0) ||
        (operation == PMK_REMAINDER && fabs(b->number) < 1))
        return pmk_unavailable(step->reason);
    return derive(pmk_operation_apply(operation, a->number, b->number), a, b);
}

static struct pmk_value fact_about(const struct pmk_operand *operand, double fact)
{
    return fact == 0 && is_missing(&operand->value) ? operand->value : pmk_exact(fact);
}

static struct pmk_value run_step(const struct step *step, const struct pmk_value *earlier,
                                 const struct pmk_operand *operands,
                                 const struct pmk_extent *extent)
{
    if (step->missing)
        return pmk_unavailable(step->missing);
    const struct pmk_value *first = &earlier[step->operands[0]];
    switch (step->operation) {
    case PMK_NUMBER:
        return pmk_exact(step->number);
    case PMK_NAME:
        return operands[step->index].value;
    case PMK_SOURCE_COUNT:
        return fact_about(&operands[step->index], operands[step->index].sources);
    case PMK_SECONDS_COUNTED:
        return fact_about(&operands[step->index], operands[step->index].seconds);
    case PMK_LITERAL:
        return pmk_exact(
            (double[]){extent->packages, extent->dies, extent->cores, extent->cpus}[step->index]);
    case PMK_NEGATE:
        return derive(-first->number, first, first);
    case PMK_IF: {
        const struct pmk_value *taken = &earlier[step->operands[first->number != 0 ? 1 : 2]];
        return derive(taken->number, first, taken);
    }
    default:
        return combine(step, first, &earlier[step->operands[1]]);
    }
}

struct pmk_value pmk_program_run(const struct pmk_program *program,
                                 const struct pmk_operand *operands,
                                 const struct pmk_extent *extent)
{
    struct pmk_value values[PMK_MOST_STEPS];
    struct pmk_value result = {};
    for (size_t i = 0; i < program->count; i++)
        result = values[i] = run_step(&program->steps[i], values, operands, extent);
    result.number += 0.0; /* -0 becomes 0 */
    result.margin = result.quality == PMUKIT_EXACT ? 0 : NAN;
    return result;
}

void pmk_text_add_program(struct pmk_text *text, const struct pmk_program *program)
{
    if (program->root->terms > MOST_TERMS_WRITTEN)
        pmk_text_printf(text, "(more than %d terms when written out)", MOST_TERMS_WRITTEN);
    else
        pmk_text_add_formula(text, &program->root->formula);
}
