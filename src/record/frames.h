/* A recording as a signature and then checksummed zstd frames, each of which stands alone. */
#pragma once

#include "base/text.h"

/* It rises when a program that knows only the one before would misread the file. */
enum { PMK_RECORDING_VERSION = 1 };

/* Of one frame's content. */
enum { PMK_LARGEST_FRAME = 256 << 20 };

struct pmk_frame_writer;

/* Refuses a path at which there is already something to lose. */
[[nodiscard]] bool pmk_frames_create(struct pmk_arena *arena, const char *path,
                                     struct pmk_frame_writer **writer, struct pmk_error *error);

/* After a failure nothing more is written. */
[[nodiscard]] bool pmk_frames_write(struct pmk_frame_writer *writer, const struct pmk_text *content,
                                    struct pmk_error *error);

/* Removes the file if it is one that the writer made. */
void pmk_frames_discard(struct pmk_frame_writer *writer);

[[nodiscard]] bool pmk_frames_close(struct pmk_frame_writer *writer, struct pmk_error *error);

struct pmk_frame_reader;

/* The code is ENOEXEC for a file that is no recording at all. */
[[nodiscard]] bool pmk_frames_open(struct pmk_arena *arena, const char *path,
                                   struct pmk_frame_reader **reader, struct pmk_error *error);

struct pmk_frame {
    const unsigned char *bytes; /* until the next is read; null at the end of the file */
    size_t size;
    uint64_t skipped; /* bytes before it that were no sound frame */
};

/* Fails only if the file cannot be read. */
[[nodiscard]] bool pmk_frames_read(struct pmk_frame_reader *reader, struct pmk_frame *frame,
                                   struct pmk_error *error);

/* Whether this is a plain file that begins as a recording does. */
bool pmk_is_recording(const char *path);
