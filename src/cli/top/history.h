/* The latest values of each figure on a page, for sparklines. */
#pragma once

#include "base/map.h"
#include "result/result.h"

enum { PMK_HISTORY_LENGTH = 40 };

struct pmk_trace {
    float values[PMK_HISTORY_LENGTH]; /* the newest is last; NaN where there was no sound one */
};

/* Start it as `{{arena}}`. */
struct pmk_history {
    struct pmk_map traces;
};

void pmk_history_add(struct pmk_history *history, const struct pmk_result *result);

[[gnu::returns_nonnull]] struct pmk_trace *pmk_history_of(struct pmk_history *history,
                                                          const struct pmk_row *row);

/* The largest of the latest `length` values; 0 if there is none. */
double pmk_trace_peak(const struct pmk_trace *trace, size_t length);

/* One character whose height is the value's share of `peak`; a space for NaN. */
void pmk_text_add_spark(struct pmk_text *text, double value, double peak, bool unicode);
void pmk_text_add_sparkline(struct pmk_text *text, const struct pmk_trace *trace, size_t length,
                            double peak, bool unicode);
