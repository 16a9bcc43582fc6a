#include "cli/top/history.h"

#include "result/rate.h"

struct pmk_trace *pmk_history_of(struct pmk_history *history, const struct pmk_row *row)
{
    const void *key[] = {row->event, row->metric, row->scope, row->pmu};
    bool is_new;
    struct pmk_map_entry *entry = pmk_map_put(&history->traces, key, sizeof key, &is_new);
    if (is_new) {
        struct pmk_trace *trace = entry->pointer = pmk_new(history->traces.arena, struct pmk_trace);
        for (size_t i = 0; i < PMK_HISTORY_LENGTH; i++)
            trace->values[i] = NAN;
    }
    return entry->pointer;
}

void pmk_history_add(struct pmk_history *history, const struct pmk_result *result)
{
    PMK_EACH (row, result->rows) {
        if (!row->shown)
            continue;
        float *values = pmk_history_of(history, row)->values;
        struct pmk_value value = pmk_row_rate(row, result);
        memmove(values, values + 1, (PMK_HISTORY_LENGTH - 1) * sizeof *values);
        values[PMK_HISTORY_LENGTH - 1] = value.quality <= PMUKIT_SCALED ? (float)value.number : NAN;
    }
}

double pmk_trace_peak(const struct pmk_trace *trace, size_t length)
{
    double peak = 0;
    for (size_t i = PMK_HISTORY_LENGTH - length; i < PMK_HISTORY_LENGTH; i++)
        peak = trace->values[i] > peak ? trace->values[i] : peak;
    return peak;
}

void pmk_text_add_spark(struct pmk_text *text, double value, double peak, bool unicode)
{
    static const char blocks[][4] = {"▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
    double share = value > 0 && peak > 0 ? value / peak : 0;
    size_t height = share < 1 ? (size_t)(share * 8) : 7;
    if (isnan(value))
        pmk_text_add_char(text, ' ');
    else if (unicode)
        pmk_text_add(text, blocks[height]);
    else
        pmk_text_add_char(text, "_.-:=+*#"[height]);
}

void pmk_text_add_sparkline(struct pmk_text *text, const struct pmk_trace *trace, size_t length,
                            double peak, bool unicode)
{
    for (size_t i = PMK_HISTORY_LENGTH - length; i < PMK_HISTORY_LENGTH; i++)
        pmk_text_add_spark(text, trace->values[i], peak, unicode);
}
