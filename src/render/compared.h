/* A comparison, as a table, CSV or JSON. */
#pragma once

#include "render/render.h"
#include "result/comparison.h"

/* `labels` says what each side is, from the baseline on. */
void pmk_text_add_compared(struct pmk_text *out, const struct pmk_style *style, pmk_strings labels,
                           struct pmk_contrasts contrasts, pmk_strings notes);

/* A share as a percentage with its sign, such as "+3.2%". */
void pmk_text_add_change(struct pmk_text *text, double share);
