/* Breaks lines between words, for people. Words are made printable. */
#pragma once

#include "base/text.h"

/* The present line and every later one begin at `indent`. With 0 columns, only a line break in the
 * words breaks a line. */
void pmk_text_add_wrapped(struct pmk_text *text, const char *words, size_t columns, size_t indent);

/* Whole lines, each indented. */
void pmk_text_add_paragraph(struct pmk_text *text, const char *words, size_t columns,
                            size_t indent);
