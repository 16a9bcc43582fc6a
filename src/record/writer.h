/* Makes a recording. */
#pragma once

#include "record/recording.h"
#include "region/region.h"

struct pmk_writer;

/* Writes the header. The layout's query must stay until the writer is closed. */
[[nodiscard]] bool pmk_writer_create(struct pmk_arena *arena, const char *path,
                                     const struct pmk_occasion *occasion,
                                     const struct pmk_layout *layout, struct pmk_writer **writer,
                                     struct pmk_error *error);

/* A sample is in the file within a second of its end, if the next ones come on time. The layout is
 * the first one, grown or made again. `cut_short` marks the last sample of an interrupted run. */
[[nodiscard]] bool pmk_writer_add(struct pmk_writer *writer, const struct pmk_layout *layout,
                                  const struct pmk_sample *sample, bool cut_short,
                                  struct pmk_error *error);

[[nodiscard]] bool pmk_writer_add_region(struct pmk_writer *writer, const struct pmk_region *region,
                                         uint32_t run, struct pmk_error *error);

[[nodiscard]] bool pmk_writer_close(struct pmk_writer *writer, struct pmk_error *error);
