/* The fields that perf 6.12's -x and -j layouts share, with and without --metric-only. */
#pragma once

#include "render/formats.h"
#include "render/notes.h"

struct pmk_perf_writer {
    struct pmk_renderer renderer;
    struct pmk_style style;
    bool is_json;
    size_t separator_length;
    bool needs_care[256]; /* the bytes that can make a field need quotes */
    struct pmk_notes notes;
    struct pmk_text scratch;
    struct pmk_figures *figures;
    /* Of the result that is being written. */
    const struct pmk_result *result;
    struct pmk_text *out;
    struct pmk_text opening; /* what each of its lines starts with */
    const struct pmk_scope *first_scope;
    bool has_cgroups;
    /* The text of each row that is the same in every interval; see perf_rows.c. */
    struct pmk_text fixed;
    PMK_LIST(struct pmk_perf_stencil {
        size_t place; /* these are offsets into `fixed` */
        size_t naming;
        size_t end;
    }) stencils;
    const struct pmk_row *stencilled_rows;
    size_t stencilled_shape;
};

/* A field is followed by its separator, which the end of the line takes back. `key` is as -j has
 * it, with its quotes and colon. */
#define PMK_KEY(name) "\"" name "\" : "

void pmk_perf_begin_line(struct pmk_perf_writer *writer, const struct pmk_row *row);
void pmk_perf_add_place(struct pmk_perf_writer *writer, const struct pmk_row *row);
void pmk_perf_add_text(struct pmk_perf_writer *writer, const char *key, const char *text);
void pmk_perf_end_line(struct pmk_perf_writer *writer);

static inline void pmk_perf_end_field(struct pmk_perf_writer *writer)
{
    if (writer->separator_length == 1)
        pmk_text_add_char(writer->out, *writer->style.separator);
    else
        pmk_text_add_bytes(writer->out, writer->style.separator, writer->separator_length);
}

/* A row's metric or ratio as perf writes it. The unit holds until the next call. */
struct pmk_perf_figure {
    struct pmk_value value;
    const char *unit;
    int decimals;
};
struct pmk_perf_figure pmk_perf_figure_of(struct pmk_perf_writer *writer, const struct pmk_row *row,
                                          bool with_kind);

/* Under -x, the comment lines for an impossible value and for a caveat that is new. */
void pmk_perf_add_comments(struct pmk_perf_writer *writer, const struct pmk_row *row);

/* Under -j, the query's notes that are new. */
void pmk_perf_add_news(struct pmk_perf_writer *writer);

void pmk_perf_add_rows(struct pmk_perf_writer *writer);
void pmk_perf_add_figures(struct pmk_perf_writer *writer);
