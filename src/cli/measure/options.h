/* The tables of the options that measuring commands share. */
#pragma once

#include "cli/measure.h"

/* The view's options and those of the chosen pmk_option_sets, as pmk_options_parse takes them. */
const struct pmk_option_set *pmk_measure_option_sets(struct pmk_measure *measure, unsigned sets);
