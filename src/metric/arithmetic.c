#include "metric/formula.h"

#include <math.h>

static double remainder_of(double a, double b)
{
    constexpr double largest = 0x1p63;
    bool defined = fabs(a) < largest && fabs(b) < largest && fabs(b) >= 1;
    return defined ? (double)((int64_t)a % (int64_t)b) : NAN;
}

double pmk_operation_apply(enum pmk_operation operation, double a, double b)
{
    switch (operation) {
    case PMK_OR:
        return a != 0 || b != 0;
    case PMK_XOR:
        return (a != 0) != (b != 0);
    case PMK_AND:
        return a != 0 && b != 0;
    case PMK_LESS:
        return a < b;
    case PMK_GREATER:
        return a > b;
    case PMK_ADD:
        return a + b;
    case PMK_SUBTRACT:
        return a - b;
    case PMK_MULTIPLY:
        return a * b;
    case PMK_REMAINDER:
        return remainder_of(a, b);
    case PMK_MIN:
        return a < b ? a : b;
    case PMK_MAX:
        return a > b ? a : b;
    case PMK_NEGATE:
        return -a;
    default:
        return b != 0 ? a / b : operation == PMK_D_RATIO ? 0 : NAN;
    }
}
