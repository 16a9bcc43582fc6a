/* --format csv and json: one writer, driven by tables of columns.
 *
 * A view with more to say gives its own table after pmk_row_columns, and passes what those columns
 * need as the line's `extra`. A view whose lines are not rows gives only its own table. */
#pragma once

#include "render/render.h"

/* In every JSON object. It rises only when a key goes or changes its meaning. */
enum { PMK_SCHEMA_VERSION = 1 };

/* Zeroed, it is absent: an empty field in CSV, and no key in JSON. */
struct pmk_cell {
    enum {
        PMK_CELL_ABSENT,
        PMK_CELL_TEXT,
        PMK_CELL_COUNT,
        PMK_CELL_NUMBER,
        PMK_CELL_FLAG,
        PMK_CELL_LIST
    } kind;
    union {
        const char *text;
        uint64_t count;
        double number; /* null in JSON unless it is finite */
        bool flag;
        const pmk_strings *list; /* an array in JSON; separated by spaces in CSV */
    };
};

struct pmk_line {
    const struct pmk_result *result;
    const struct pmk_row *row;
    const void *extra;
};

/* A table ends with a column that has no name. A later table's column replaces an earlier one of
 * the same name. */
struct pmk_column {
    const char *name;
    struct pmk_cell (*cell)(const struct pmk_line *line);
};

/* What docs/output.md promises of every row. */
extern const struct pmk_column pmk_row_columns[];

struct pmk_sheet;

/* `format` is PMK_FORMAT_CSV or PMK_FORMAT_JSON. `tables` ends with null. */
[[gnu::returns_nonnull]] struct pmk_sheet *pmk_sheet_new(struct pmk_arena *arena,
                                                         enum pmk_format format,
                                                         const struct pmk_column *const tables[]);

/* The CSV header comes before the first line. Notes of the result's query that are new go into the
 * last column, `notes`. */
void pmk_sheet_add(struct pmk_sheet *sheet, const struct pmk_line *line, struct pmk_text *out);

/* Adds a line for the notes that no line has carried, if there are any. */
void pmk_sheet_finish(struct pmk_sheet *sheet, pmk_strings notes, struct pmk_text *out);

/* Absent for null. */
static inline struct pmk_cell pmk_cell_text(const char *text)
{
    return (struct pmk_cell){text ? PMK_CELL_TEXT : PMK_CELL_ABSENT, .text = text};
}

static inline struct pmk_cell pmk_cell_count(uint64_t count)
{
    return (struct pmk_cell){PMK_CELL_COUNT, .count = count};
}

static inline struct pmk_cell pmk_cell_number(double number)
{
    return (struct pmk_cell){PMK_CELL_NUMBER, .number = number};
}

static inline struct pmk_cell pmk_cell_flag(bool flag)
{
    return (struct pmk_cell){PMK_CELL_FLAG, .flag = flag};
}

static inline struct pmk_cell pmk_cell_if(bool present, struct pmk_cell cell)
{
    return present ? cell : (struct pmk_cell){};
}
