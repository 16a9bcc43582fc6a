/* The ET-SoC-1 on the host: dumped buffers to results, and plans to selections for the device. */
#pragma once

#include "result/result.h"

/* The built-in machine whose definitions give a buffer's events their meaning. */
#define PMK_ACCELERATOR_MACHINE "etsoc1"

/* The levels that a shire's and a neighbourhood's rows have. Their scopes' `cpus` are harts. */
#define PMK_LEVEL_SHIRE PMK_LEVEL_CACHE
#define PMK_LEVEL_NEIGHBOURHOOD PMK_LEVEL_CLUSTER

/* One or more launches of one kernel. */
struct pmk_launches;

/* Whether the file begins as a buffer does, or as one that was never written. */
bool pmk_launches_recognise(const char *path);

/* Sorts buffers into repeats of one measurement: the nth of each selection belongs to run n. */
typedef PMK_LIST(pmk_strings) pmk_launch_runs;
pmk_launch_runs pmk_launches_into_runs(struct pmk_arena *arena, pmk_strings paths);

/* Reads a buffer for each launch. `query` is on PMK_ACCELERATOR_MACHINE and has what the user asked
 * for; if that is nothing, all that the buffers can give is added. What the user should know goes
 * into its notes. A `clock_mhz` of 0 leaves the clock to the buffers. */
[[nodiscard]] bool pmk_launches_open(struct pmk_arena *arena, pmk_strings paths, double clock_mhz,
                                     struct pmk_query *query, struct pmk_launches **launches,
                                     struct pmk_error *error);

/* Those of the query's notes that tell of harts and regions that were not recorded in full. */
pmk_strings pmk_launches_faults(const struct pmk_launches *launches);

/* How many regions were entered; at least one. */
size_t pmk_launches_region_count(const struct pmk_launches *launches);

/* One region with its launches merged, at PMK_LEVEL_MACHINE or one of the two levels above. The
 * result holds until the next call. */
[[gnu::returns_nonnull]] struct pmk_result *
pmk_launches_evaluate(struct pmk_launches *launches, size_t region, enum pmk_level level);

/* Writes a C header with a device selection for each pass of a plan. */
[[nodiscard]] bool pmk_text_add_selections(struct pmk_text *text, const struct pmk_plan *plan,
                                           struct pmk_error *error);
