/* The lines above and below the table of a run. */
#pragma once

#include "render/render.h"

/* What was measured, or which region. */
void pmk_text_add_title(struct pmk_text *text, const struct pmk_style *style,
                        const struct pmk_result *result);

/* Elapsed, user and system time, and with --table each run's. */
void pmk_text_add_times(struct pmk_text *text, const struct pmk_style *style,
                        const struct pmk_result *result);
