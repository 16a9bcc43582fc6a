/* What is in a recording's frames, as docs/recordings.md sets it out. Each of these functions both
 * writes and reads; see record/codec.h. */
#pragma once

#include "record/codec.h"
#include "record/recording.h"
#include "region/region.h"

/* A frame starts with its number, from 0, and its kind. */
enum pmk_frame_kind {
    PMK_FRAME_HEADER,
    PMK_FRAME_LAYOUT,
    PMK_FRAME_SAMPLES,
    PMK_FRAME_REGION,
    PMK_FRAME_NOTES,
    PMK_FRAME_END,
};

/* The first part of the header. */
struct pmk_preamble {
    const char *machine; /* in the .machine format */
    const char *catalog;
    size_t catalog_size;
};

void pmk_code_preamble(struct pmk_codec *codec, struct pmk_preamble *preamble);

/* The rest of it. For reading, the query must have its machine and definitions. */
void pmk_code_recording(struct pmk_codec *codec, struct pmk_recording *recording);

/* Brings `known` up to date: with `current` when writing, where it returns false if the two did not
 * differ. When reading, `current` is null. It is bad for a counter to become another. */
bool pmk_code_layout(struct pmk_codec *codec, struct pmk_layout *known,
                     const struct pmk_layout *current);

/* `last` is the frame's previous sample, or zeroed, and becomes this one. When reading, `sample` is
 * null. */
void pmk_code_sample(struct pmk_codec *codec, const struct pmk_layout *layout,
                     struct pmk_sample *last, const struct pmk_sample *sample);

/* For reading, the region is zeroed but for its layout's plan. */
void pmk_code_region(struct pmk_codec *codec, struct pmk_region *region);

/* An encoding, as its place among those of an event. Null if it is bad. */
const struct pmk_encoding *pmk_code_encoding_of(struct pmk_codec *codec, pmk_events events,
                                                size_t event, const struct pmk_encoding *encoding);
