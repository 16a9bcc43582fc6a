/* The cgroups that the kernel can count in. Names are paths below the hierarchy's root. */
#pragma once

#include "base/list.h"

/* The descriptor belongs to the arena. */
[[nodiscard]] bool pmk_cgroup_open(struct pmk_arena *arena, const char *name, int *fd,
                                   struct pmk_error *error);

/* The cgroups that a list of names and regular expressions stands for, each once. As in perf, an
 * expression must match from the start of the name. */
[[nodiscard]] bool pmk_cgroups_match(struct pmk_arena *arena, const char *list, pmk_strings *names,
                                     struct pmk_error *error);
