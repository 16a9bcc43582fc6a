/* A dumped device buffer, checked. Its layout is in device/etsoc1/pmukit/etsoc1_buffer.h. */
#pragma once

#include "base/list.h"

#include <pmukit/etsoc1_buffer.h>

enum pmk_area_state : uint8_t {
    PMK_AREA_UNWRITTEN, /* or left from another launch */
    PMK_AREA_UNFINISHED,
    PMK_AREA_FINISHED,
};

struct pmk_buffer {
    const char *path;
    const struct pmukit_etsoc1_header *header;
    pmk_strings regions;
    size_t area_count;
    enum pmk_area_state *states;
};

/* `bytes` is aligned to 8, and must outlive the buffer. */
[[nodiscard]] bool pmk_buffer_parse(struct pmk_arena *arena, const char *path, const void *bytes,
                                    size_t size, struct pmk_buffer *buffer,
                                    struct pmk_error *error);

[[nodiscard]] bool pmk_buffer_read(struct pmk_arena *arena, const char *path,
                                   struct pmk_buffer *buffer, struct pmk_error *error);

const struct pmukit_etsoc1_head *pmk_buffer_head(const struct pmk_buffer *buffer, size_t area);

/* Null unless the area was finished. */
const struct pmukit_etsoc1_slot *pmk_buffer_slot(const struct pmk_buffer *buffer, size_t area,
                                                 size_t region);

/* The area of a hart, of a bank and of a memory shire; SIZE_MAX for one that has none. */
size_t pmk_buffer_hart_area(const struct pmk_buffer *buffer, size_t hart);
size_t pmk_buffer_bank_area(const struct pmk_buffer *buffer, size_t shire, size_t bank);
size_t pmk_buffer_memory_area(const struct pmk_buffer *buffer, size_t memory_shire);

enum pmk_area_state pmk_buffer_state(const struct pmk_buffer *buffer, size_t area);
