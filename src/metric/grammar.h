/* How each operation is written: shared by the parser and the printer. */
#pragma once

#include "metric/formula.h"

enum { PMK_BINDS_TIGHTEST = 9 };

struct pmk_grammar {
    char spelling[18];
    uint8_t binding; /* a higher one binds more tightly */
};

static inline const struct pmk_grammar *pmk_grammar_of(enum pmk_operation operation)
{
    static const struct pmk_grammar table[] = {
        [PMK_NUMBER] = {"", PMK_BINDS_TIGHTEST},
        [PMK_NAME] = {"", PMK_BINDS_TIGHTEST},
        [PMK_LITERAL] = {"#", PMK_BINDS_TIGHTEST},
        [PMK_IF] = {"if", 1},
        [PMK_OR] = {"|", 2},
        [PMK_XOR] = {"^", 3},
        [PMK_AND] = {"&", 4},
        [PMK_LESS] = {"<", 5},
        [PMK_GREATER] = {">", 5},
        [PMK_ADD] = {"+", 6},
        [PMK_SUBTRACT] = {"-", 6},
        [PMK_MULTIPLY] = {"*", 7},
        [PMK_DIVIDE] = {"/", 7},
        [PMK_REMAINDER] = {"%", 7},
        [PMK_NEGATE] = {"-", 8},
        [PMK_MIN] = {"min", PMK_BINDS_TIGHTEST},
        [PMK_MAX] = {"max", PMK_BINDS_TIGHTEST},
        [PMK_D_RATIO] = {"d_ratio", PMK_BINDS_TIGHTEST},
        [PMK_SOURCE_COUNT] = {"source_count", PMK_BINDS_TIGHTEST},
        [PMK_SECONDS_COUNTED] = {"seconds_counted", PMK_BINDS_TIGHTEST},
        [PMK_HAS_EVENT] = {"has_event", PMK_BINDS_TIGHTEST},
        [PMK_CPU_MATCHES] = {"strcmp_cpuid_str", PMK_BINDS_TIGHTEST},
    };
    return &table[operation];
}
