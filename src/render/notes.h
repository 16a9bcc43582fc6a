/* Remembers which sentences an output has had, so that each is said once. */
#pragma once

#include "base/list.h"
#include "base/map.h"
#include "base/text.h"

/* Start it as `struct pmk_notes notes = {.said = {arena}};`. */
struct pmk_notes {
    struct pmk_map said;
};

/* The sentence's number, from 1. `is_new` says whether this is its first use. */
size_t pmk_notes_number(struct pmk_notes *notes, const char *sentence, bool *is_new);

/* The sentences that are new, joined into one text; null if there are none. */
const char *pmk_notes_news(struct pmk_notes *notes, pmk_strings sentences);
