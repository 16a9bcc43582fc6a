/* A recording's samples and regions, one at a time, as they were written. */
#pragma once

#include "record/recording.h"
#include "region/region.h"

/* It holds until the next is read. At the end of the file it has neither a sample nor a region. */
struct pmk_item_read {
    const struct pmk_sample *sample;
    const struct pmk_region *region;
    bool follows_gap; /* something before this sample, or before the end, is missing */
    bool cut_short;   /* the run did not come to its own end */
};

struct pmk_reader;

/* The recorded notes, and what is wrong with the file, go into the query's notes as they are met.
 */
[[nodiscard]] bool pmk_reader_open(struct pmk_arena *arena, const struct pmk_recording *recording,
                                   struct pmk_query *query, struct pmk_reader **reader,
                                   struct pmk_error *error);

/* Of the samples. It keeps its address, and grows as they are read. */
const struct pmk_layout *pmk_reader_layout(const struct pmk_reader *reader);

[[nodiscard]] bool pmk_reader_next(struct pmk_reader *reader, struct pmk_item_read *item,
                                   struct pmk_error *error);

/* A sentence for each way in which the file has been found cut or damaged so far. */
pmk_strings pmk_reader_flaws(const struct pmk_reader *reader);
