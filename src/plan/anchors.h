/* Anchors: events on fixed counters, which cost nothing, and so can be in every group that takes
 * turns. They tell how much of the program's work fell into each group's turns. */
#pragma once

#include "plan/bank.h"

struct pmk_anchor {
    struct pmk_event event;
    enum pmk_pace pace; /* what it measures; time for an anchor that is only useful as an input */
};
typedef PMK_LIST(struct pmk_anchor) pmk_anchors;

/* Those that leave all of the bank's general counters free. */
pmk_anchors pmk_anchors_find(struct pmk_query *query, const struct pmk_bank *bank);

/* By the "pace" records; cycles for an event that none names. */
enum pmk_pace pmk_pace_of(pmk_records paces, struct pmk_arena *arena,
                          const struct pmk_event *event);
