/* How a table for people shows a value, and says what is wrong with it. */
#pragma once

#include "render/formats.h"
#include "render/grid.h"
#include "render/notes.h"

/* Numbered notes under a table. Start it as `{.known = {.said = {arena}}, .lines = {arena}}`. */
struct pmk_footnotes {
    struct pmk_notes known;
    struct pmk_text lines;
    size_t printed; /* of those bytes */
};

/* Adds " [N]" to the text. Null adds nothing. */
void pmk_footnotes_mark(struct pmk_footnotes *footnotes, const char *prefix, const char *sentence,
                        struct pmk_text *text);

/* Adds the notes that have been marked and not yet printed. */
void pmk_footnotes_print(struct pmk_footnotes *footnotes, struct pmk_text *out);

enum pmk_colour pmk_row_colour(const struct pmk_row *row);

/* The row's value, or perf's words for there being none. */
void pmk_text_add_row_value(struct pmk_text *text, const struct pmk_row *row, bool plain_numbers);

/* With its PMU, where the row is of one among several. */
void pmk_text_add_row_name(struct pmk_text *text, const struct pmk_row *row);

/* Such as "scaled from 25%, +-3.1 [2]": nothing for an exact value with nothing against it. */
void pmk_text_add_remarks(struct pmk_text *text, const struct pmk_row *row,
                          struct pmk_footnotes *footnotes);

/* The footnotes and the notes, and the empty lines around them. */
void pmk_text_add_ending(struct pmk_text *text, struct pmk_footnotes *footnotes, pmk_strings notes);

/* The lines of "note: ..." that end a table. */
void pmk_text_add_notes(struct pmk_text *text, pmk_strings notes);
