/* A plan as text: a table for people, or a line of CSV or JSON for each group. */
#pragma once

#include "render/render.h"

void pmk_text_add_plan(struct pmk_text *out, const struct pmk_plan *plan,
                       const struct pmk_style *style);
