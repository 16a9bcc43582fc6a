/* Rows to text. A renderer adds to a pmk_text; writing that out is the caller's job. */
#pragma once

#include "result/result.h"

enum pmk_format {
    PMK_FORMAT_TABLE,
    PMK_FORMAT_CSV,
    PMK_FORMAT_JSON,
    PMK_FORMAT_PERF_CSV,  /* -x */
    PMK_FORMAT_PERF_JSON, /* -j */
};

/* Zeroed, it is a plain table. */
struct pmk_style {
    enum pmk_format format;
    struct pmk_aggregation aggregation;
    const char *separator; /* of -x */
    const char *subject;   /* what was measured: "'gzip -k file'", "'system wide'" */
    const char *part_title, *members_title; /* in place of the level's name and "cpus"; or null */
    bool colour, plain_numbers, metric_only, hide_zeros, no_csv_summary, clear_screen;
    bool repeated, list_runs; /* -r; --table */
    bool verbose;
    unsigned columns; /* the terminal's width; 0 if it is not one */
};

struct pmk_renderer {
    /* Called for each interval, summary, whole run or region, in order. */
    void (*add)(struct pmk_renderer *self, const struct pmk_result *result, struct pmk_text *out);
    /* Called once at the end, with the query's notes. May be null. */
    void (*finish)(struct pmk_renderer *self, pmk_strings notes, struct pmk_text *out);
};

/* The renderer of `stat` for the style's format. The style is copied. */
[[gnu::returns_nonnull]] struct pmk_renderer *pmk_renderer_new(struct pmk_arena *arena,
                                                               const struct pmk_style *style);
