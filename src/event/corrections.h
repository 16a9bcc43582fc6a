/* Our corrections of vendors' events: the "correction" records of data/. */
#pragma once

#include "event/event.h"

/* The definition's terms as they should be. What was applied is appended to `applied`. */
const char *pmk_event_corrected_terms(struct pmk_resolver *resolver,
                                      const struct pmk_event_def *def, pmk_corrections *applied);

/* Whether a number is in a list such as "1-27,31,0x64". */
bool pmk_ranges_hold(struct pmk_arena *arena, const char *ranges, uint64_t number);
