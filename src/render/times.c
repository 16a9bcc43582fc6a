#include "render/times.h"

#include "base/escape.h"
#include "render/numbers.h"

void pmk_text_add_title(struct pmk_text *text, const struct pmk_style *style,
                        const struct pmk_result *result)
{
    if (result->region) {
        pmk_text_add(text, "\n Region '");
        pmk_text_add_printable(text, result->region);
        pmk_text_printf(text, "', %lu call%s, ", result->calls, result->calls == 1 ? "" : "s");
        pmk_text_add_readable(text, (double)result->duration / 1e9);
        pmk_text_add(text, " seconds");
    } else {
        pmk_text_add(text, "\n Performance counter stats");
        pmk_text_add(text, style->subject ? " for " : "");
        pmk_text_add_printable(text, style->subject ? style->subject : "");
    }
    if (result->runs > 1)
        pmk_text_printf(text, " (%zu runs)", result->runs);
    pmk_text_add(text, ":\n\n");
}

static void add_time(struct pmk_text *text, uint64_t nanoseconds, const char *what)
{
    size_t indent = 5;
    for (uint64_t seconds = nanoseconds / 1'000'000'000; seconds >= 10 && indent > 1; seconds /= 10)
        indent--;
    pmk_text_repeat(text, ' ', indent);
    pmk_text_add_seconds(text, nanoseconds);
    pmk_text_add(text, what);
}

static void add_each_run(struct pmk_text *text, const struct pmk_result *result)
{
    uint64_t longest = 1;
    for (size_t run = 0; run < result->runs; run++)
        longest = result->run_durations[run] > longest ? result->run_durations[run] : longest;
    pmk_text_add(text, " Each run, in seconds:\n");
    for (size_t run = 0; run < result->runs; run++) {
        double duration = (double)result->run_durations[run];
        add_time(text, result->run_durations[run], "");
        pmk_text_printf(text, " (%+.9f) ", (duration - (double)result->duration) / 1e9);
        pmk_text_repeat(text, '#', 1 + (size_t)pmk_nearest_count(29 * duration / (double)longest));
        pmk_text_add_char(text, '\n');
    }
    pmk_text_add_char(text, '\n');
}

void pmk_text_add_times(struct pmk_text *text, const struct pmk_style *style,
                        const struct pmk_result *result)
{
    if (style->list_runs && result->run_durations)
        add_each_run(text, result);
    if (result->runs > 1) {
        add_time(text, result->duration, " +- ");
        pmk_text_add_seconds(text,
                             pmk_nearest_count((double)result->duration * result->duration_spread));
        pmk_text_printf(text, " seconds time elapsed  ( +- %.2f%% )\n",
                        result->duration_spread * 100);
    } else {
        add_time(text, result->duration, " seconds time elapsed\n");
    }
    if (result->has_cpu_times) {
        add_time(text, result->user_time, " seconds user\n");
        add_time(text, result->system_time, " seconds sys\n");
    }
}
