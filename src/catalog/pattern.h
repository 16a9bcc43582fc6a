/* The patterns by which vendors' files name CPUs and PMUs. */
#pragma once

#include "base/error.h"

/* Whether an extended regular expression matches the whole of the text. */
bool pmk_pattern_matches(const char *pattern, const char *text);

/* The rule of mapfile.csv, which depends on the architecture. That may be null. */
bool pmk_pattern_matches_cpu(const char *architecture, const char *pattern, const char *cpu_id);

/* Fails on a pattern that is not a regular expression, or is one that would be slow to compile. */
[[nodiscard]] bool pmk_pattern_check(const char *pattern, struct pmk_error *error);
