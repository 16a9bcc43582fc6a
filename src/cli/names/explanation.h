/* The work of `explain`: everything that a name means on one machine. */
#pragma once

#include "cli/names/card.h"

typedef PMK_LIST(struct pmk_card) pmk_cards;

/* Appends a card for each event, metric, group and PMU of this name. A name that means nothing
 * fails, with suggestions. */
[[nodiscard]] bool pmk_explain(struct pmk_describer *describer, const char *name, pmk_cards *cards,
                               struct pmk_error *error);

/* Appends a card for each of the query's metrics from this index on. */
[[nodiscard]] bool pmk_explain_metrics(struct pmk_describer *describer, size_t first,
                                       pmk_cards *cards, struct pmk_error *error);
