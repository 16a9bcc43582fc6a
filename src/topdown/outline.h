/* The shape of this machine's top-down tree, known before anything is counted. */
#pragma once

#include "metric/query.h"

/* Every node's profile, level by level. */
[[nodiscard]] bool pmk_outline_load(struct pmk_query *query, pmk_metrics *outline,
                                    struct pmk_error *error);

/* The name is in any letter case, and may lack "tma_". */
[[nodiscard]] bool pmk_outline_find(struct pmk_arena *arena, pmk_metrics outline, const char *name,
                                    const struct pmk_metric **node, struct pmk_error *error);

/* Whether one is directly below the other, on the same kind of core. */
bool pmk_outline_is_child(const struct pmk_metric *child, const struct pmk_metric *parent);

/* Adds the nodes with this name, and those below them down to a level. */
void pmk_outline_branch(struct pmk_arena *arena, pmk_metrics outline, const char *name, int level,
                        pmk_metric_defs *defs);
