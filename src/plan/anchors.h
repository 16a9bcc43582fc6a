/* Anchors: events that are in every group that takes turns, mostly on fixed counters, which cost
 * nothing. They tell how much of the program's work fell into each group's turns. */
#pragma once

#include "plan/bank.h"

struct pmk_anchor {
    struct pmk_event event;
    enum pmk_pace pace; /* what it measures; time for an anchor that is only useful as an input */
};
typedef PMK_LIST(struct pmk_anchor) pmk_anchors;

/* Those that leave all of the bank's general counters free. */
pmk_anchors pmk_anchors_free(struct pmk_query *query, const struct pmk_bank *bank);

/* The same and, where they lack cycles or instructions, one on a general counter if there are so
 * many that it pays. */
pmk_anchors pmk_anchors_worthwhile(struct pmk_query *query, const struct pmk_bank *bank);

/* The "pace" records: parts of event names, and what events with such names follow. */
typedef PMK_LIST(struct pmk_pace_sign {
    const char *part;
    enum pmk_pace pace;
}) pmk_pace_signs;

pmk_pace_signs pmk_pace_signs_load(struct pmk_arena *arena, struct pmk_definitions *definitions);

/* Cycles for an event that shows no sign. */
enum pmk_pace pmk_pace_of(pmk_pace_signs signs, const struct pmk_event *event);
