/* An input stands in for the frame of a sound recording that has the same number, and so gets past
 * the checksums. After a first byte of 255, it is a whole file. */
#include "base/file.h"
#include "base/strings.h"
#include "record/frames.h"
#include "record/replay.h"
#include "support.h"

#include <sys/mman.h>

enum { WHOLE_FILE = 255, MOST_RESULTS = 50 };

static struct input current;

bool __real_pmk_frames_read(struct pmk_frame_reader *reader, struct pmk_frame *frame,
                            struct pmk_error *error);
bool __wrap_pmk_frames_read(struct pmk_frame_reader *reader, struct pmk_frame *frame,
                            struct pmk_error *error);

/* A frame begins with its number. */
bool __wrap_pmk_frames_read(struct pmk_frame_reader *reader, struct pmk_frame *frame,
                            struct pmk_error *error)
{
    if (!__real_pmk_frames_read(reader, frame, error))
        return false;
    if (frame->size && frame->bytes[0] == (unsigned char)current.bytes[0])
        *frame = (struct pmk_frame){(unsigned char *)current.bytes, current.size};
    return true;
}

static bool replay(struct pmk_arena *arena, const char *path, enum pmk_level level,
                   struct pmk_error *error)
{
    struct pmk_recording *recording;
    if (!pmk_recording_open(arena, path, &recording, error))
        return false;
    struct pmk_query *query = pmk_recording_query(arena, recording);
    struct pmk_replay_options options = pmk_replay_as_live(recording);
    options.aggregation.level = level ? level : options.aggregation.level;
    struct pmk_replay *walk;
    if (!pmk_recording_ask(recording, query, error) ||
        !pmk_replay_open(arena, recording, query, &options, &walk, error))
        return false;
    for (int i = 0; i < MOST_RESULTS; i++) {
        const struct pmk_result *result;
        if (!pmk_replay_next(walk, &result, error))
            return false;
        if (!result)
            break;
        render_every_way(arena, result);
    }
    return true;
}

bool try_input(struct input input, struct pmk_error *error)
{
    current = input;
    const char *path = getenv("PMUKIT_FUZZ_RECORDING");
    if ((unsigned char)input.bytes[0] == WHOLE_FILE) {
        int fd = memfd_create("recording", 0);
        pmk_arena_own_fd(input.arena, fd);
        path = pmk_format(input.arena, "/proc/self/fd/%d", fd);
        if (!pmk_file_write(fd, path, input.bytes + 1, input.size - 1, error))
            return false;
    }
    return replay(input.arena, path, input.size % 2 ? PMK_LEVEL_CORE : PMK_LEVEL_MACHINE, error);
}
