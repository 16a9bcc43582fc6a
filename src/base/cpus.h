/* Sets of CPU numbers, in rising order. A number is a label, never an index. */
#pragma once

#include "base/list.h"
#include "base/text.h"

enum { PMK_MAX_CPUS = 65536 };

typedef PMK_LIST(int) pmk_cpus;

/* Reads a list such as "0-3,8". An empty text is an empty set. With null `cpus`, only checks it. */
[[nodiscard]] bool pmk_cpus_parse(struct pmk_arena *arena, const char *list, pmk_cpus *cpus,
                                  struct pmk_error *error);

bool pmk_cpus_has(pmk_cpus cpus, int cpu);
pmk_cpus pmk_cpus_intersect(struct pmk_arena *arena, pmk_cpus a, pmk_cpus b);

/* Writes the set as pmk_cpus_parse reads it. */
void pmk_text_add_cpus(struct pmk_text *text, pmk_cpus cpus);
