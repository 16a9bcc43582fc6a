/* Walks through a recording and gives its results, in memory that does not grow with its length.
 * See record/recording.h for the steps before. */
#pragma once

#include "record/recording.h"

/* Times are nanoseconds. Zeroed, it gives one total for the whole machine, and then the regions. */
struct pmk_replay_options {
    struct pmk_aggregation aggregation;
    uint64_t interval; /* 0 for none; recorded intervals are joined until they are this long */
    uint64_t from, to; /* keep the intervals whose middle lies between; a `to` of 0 is the end */
    bool summary;      /* a total after the intervals */
    bool each_run;     /* a result for each run of -r, in place of their mean */
};

/* Those that give what the live run gave. */
struct pmk_replay_options pmk_replay_as_live(const struct pmk_recording *recording);

struct pmk_replay;

/* `query` is from pmk_recording_query; add nothing to it from now on. What the user should know,
 * such as that the file was cut, goes into its notes as it is met. The code is EINVAL for options
 * that the recording cannot serve. */
[[nodiscard]] bool pmk_replay_open(struct pmk_arena *arena, const struct pmk_recording *recording,
                                   struct pmk_query *query,
                                   const struct pmk_replay_options *options,
                                   struct pmk_replay **replay, struct pmk_error *error);

/* The intervals, the whole run or their summary, and then each region; null after the last. A
 * result holds until the next call. It is an error (ENODATA) if there is not even one. */
[[nodiscard]] bool pmk_replay_next(struct pmk_replay *replay, const struct pmk_result **result,
                                   struct pmk_error *error);

/* The ways in which the file has been found cut or damaged so far. They are notes as well. */
pmk_strings pmk_replay_flaws(const struct pmk_replay *replay);
