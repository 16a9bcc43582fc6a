/* The kernel's tracepoints, as tracefs lists them. */
#pragma once

#include "event/event.h"

/* The "subsystem:name" of each tracepoint that matches both globs. Fails if tracefs cannot be
 * read, and says what to do about it. */
[[nodiscard]] bool pmk_tracepoints_match(struct pmk_resolver *resolver, const char *subsystems,
                                         const char *names, pmk_strings *found,
                                         struct pmk_error *error);
