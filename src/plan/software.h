/* Groups for the events that need no counter. */
#pragma once

#include "plan/draft.h"

/* Adds their groups to the plan, and fills in the planner's `riders`. */
void pmk_plan_software(struct pmk_planner *planner, struct pmk_arena *scratch);
