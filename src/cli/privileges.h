/* pmukit may be granted CAP_PERFMON. That lets its user count, and nothing else. */
#pragma once

#include "base/arena.h"

/* Called first. If the program's file gave it privileges, gives up all but CAP_PERFMON. */
[[nodiscard]] bool pmk_privileges_settle(char *last_argument, struct pmk_error *error);

/* Keeps CAP_PERFMON from the program that this process is about to become. Safe after vfork. */
void pmk_privileges_withhold(void);

/* The environment for a launched program, with what the loader hides from a privileged one. */
char *const *pmk_privileges_environment(struct pmk_arena *arena);
