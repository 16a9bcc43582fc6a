/* Adds other people's text to an output so that it stays text there. */
#pragma once

#include "base/text.h"

/* With its quotes. Bytes that are not UTF-8 become U+FFFD. */
void pmk_text_add_json(struct pmk_text *text, const char *string);

/* Control characters and bytes that are not UTF-8 become \xNN. */
void pmk_text_add_printable(struct pmk_text *text, const char *string);

/* A space and then the word, quoted if a shell would take it for anything else. */
void pmk_text_add_shell_word(struct pmk_text *text, const char *word);

/* The length of the UTF-8 character at `at`, or 0 if the bytes there are not one. */
size_t pmk_utf8_length(const char *at);
