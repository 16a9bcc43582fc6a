/* Finds the bottleneck in one tree. */
#pragma once

#include "topdown/tree.h"

/* Whether the node deserves attention. Its parent has been judged. */
bool pmk_topdown_matters(const struct pmk_topdown_node *node);

/* Follows the greatest node that matters, from these siblings down, and marks the path. */
struct pmk_verdict pmk_topdown_search(struct pmk_topdown_node *first);
