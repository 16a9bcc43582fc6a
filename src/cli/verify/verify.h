/* The two halves of `verify`. */
#pragma once

#include "cli/checkup.h"
#include "event/event.h"

/* Runs each built-in loop, and compares what was counted with what is known. */
void pmk_verify_known_answers(struct pmk_checkup *checkup, const struct pmk_resolver *known);

/* Opens every event, metric and metric group of this machine once. */
void pmk_verify_everything_opens(struct pmk_checkup *checkup, struct pmk_resolver *known);
