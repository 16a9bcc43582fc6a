/* Numbers as text, the same in every locale. */
#pragma once

#include "base/text.h"

/* For programs: a finite number, to at least nine significant digits, as JSON writes one. */
void pmk_text_add_number(struct pmk_text *text, double number);

/* With nine decimals. */
void pmk_text_add_seconds(struct pmk_text *text, uint64_t nanoseconds);

/* Puts commas between the thousands of the number that was added from `start` on. */
void pmk_text_group_digits(struct pmk_text *text, size_t start);

/* For people: no more decimals than are worth reading, and never a zero for what is not one. */
void pmk_text_add_readable(struct pmk_text *text, double number);

/* Brings a rate down to 1000 or less, and returns its unit: "/sec", "K/sec", "M/sec" or "G/sec". */
const char *pmk_shorten_rate(double *rate);
