/* How the errors of estimates combine. */
#include "result/tallies.h"

double pmk_margin_of_sum(double margin, double other)
{
    return sqrt((margin * margin) + (other * other));
}

double pmk_margin_of_metric(const struct pmk_estimator *, const struct pmk_metric *metric,
                            struct pmk_operand *operands, const struct pmk_extent *extent)
{
    double centre = pmk_program_run(metric->program, operands, extent).number;
    double margin = 0;
    PMK_EACH (input, metric->inputs) {
        struct pmk_value *value = &operands[*input].value;
        if (value->quality == PMUKIT_UNAVAILABLE || value->margin == 0)
            continue;
        double number = value->number;
        value->number += value->margin;
        margin = pmk_margin_of_sum(
            margin, pmk_program_run(metric->program, operands, extent).number - centre);
        value->number = number;
    }
    return margin;
}
