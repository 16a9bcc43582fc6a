/* The report of a program that runs without the command, as its environment asks. */
#pragma once

#include "region/ledger.h"

struct pmk_alone;

/* Null if no report is asked for. `ledger` is left null if nothing can be counted, and the report
 * will say why. */
struct pmk_alone *pmk_alone_begin(struct pmk_arena *arena, struct pmk_ledger **ledger);

void pmk_alone_report(struct pmk_alone *alone);
