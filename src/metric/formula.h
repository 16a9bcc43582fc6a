/* The metric language: text to a tree. It knows no machine. */
#pragma once

#include "base/text.h"

enum {
    PMK_FORMULA_MOST_LENGTH = 65536,
    PMK_FORMULA_MOST_NESTING = 256, /* of brackets, calls and conditions */
    PMK_FORMULA_MOST_HEIGHT = 2048, /* of the tree, to which each term of a sum adds one */
};

enum pmk_operation : uint8_t {
    PMK_NUMBER,
    PMK_NAME,    /* an event or a metric, unescaped, with '/' for '@' */
    PMK_LITERAL, /* the name after '#' */
    PMK_IF,      /* operands: the condition, then, else */
    PMK_OR,
    PMK_XOR,
    PMK_AND,
    PMK_LESS,
    PMK_GREATER,
    PMK_ADD,
    PMK_SUBTRACT,
    PMK_MULTIPLY,
    PMK_DIVIDE,
    PMK_REMAINDER,
    PMK_NEGATE,
    PMK_MIN,
    PMK_MAX,
    PMK_D_RATIO,
    /* These take a name, not an operand. */
    PMK_SOURCE_COUNT,
    PMK_SECONDS_COUNTED, /* ours: the time enabled, summed over the counters that were summed */
    PMK_HAS_EVENT,
    PMK_CPU_MATCHES,
};

struct pmk_formula {
    enum pmk_operation operation;
    uint16_t height; /* 1 for a leaf */
    uint32_t column; /* from 1 */
    double number;
    const char *name;
    const struct pmk_formula *operands[3];
};

/* The message names the column. `warning`, if not null, is set for a slip that perf lets pass. */
[[nodiscard]] bool pmk_formula_parse(struct pmk_arena *arena, const char *text,
                                     const struct pmk_formula **formula, const char **warning,
                                     struct pmk_error *error);

/* Writes it as perf would read it, with no more brackets than it needs. */
void pmk_text_add_formula(struct pmk_text *text, const struct pmk_formula *formula);

/* Writes an event's name as a formula needs it: escaped, with '@' for '/'. */
void pmk_text_add_formula_name(struct pmk_text *text, const char *name);

/* The length of the name that starts here, as written in a formula; 0 if none does. */
size_t pmk_formula_name_length(const char *text);

/* An operation from PMK_OR to PMK_D_RATIO on numbers that are not NaN. NaN for a divisor of 0. */
double pmk_operation_apply(enum pmk_operation operation, double a, double b);
