#include "record/frames.h"

#include "base/file.h"

#include <endian.h>
#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zstd.h>
#include <zstd_errors.h>

/* A frame that zstd skips, so that its tools can test and unpack a recording. */
struct signature {
    char start[16];
    uint32_t version, complement; /* the second tells a newer version from a damaged one */
};
#define SIGNATURE_START "\x5b\x2a\x4d\x18\x10\0\0\0pmukit\r\n"

static constexpr unsigned char frame_magic[] = {0x28, 0xb5, 0x2f, 0xfd};
enum { BEFORE_LINE_END = 14, HAS_CHECKSUM = 0x04, READ_STEP = 64 << 10, MOST_FALSE_STARTS = 1000 };

struct pmk_frame_writer {
    const char *path;
    int fd;
    ZSTD_CCtx *context;
    struct pmk_text packed;
    bool is_new;
};

static void release_writer(void *resource)
{
    struct pmk_frame_writer *writer = resource;
    ZSTD_freeCCtx(writer->context);
    if (writer->fd >= 0)
        close(writer->fd);
}

bool pmk_is_recording(const char *path)
{
    struct stat status;
    char start[BEFORE_LINE_END];
    int fd =
        stat(path, &status) == 0 && S_ISREG(status.st_mode) ? open(path, O_RDONLY | O_CLOEXEC) : -1;
    if (fd < 0)
        return false;
    bool is_long_enough = read(fd, start, sizeof start) == sizeof start;
    close(fd);
    return is_long_enough && memcmp(start, SIGNATURE_START, sizeof start) == 0;
}

/* A pipe, a device or an empty file from mktemp holds nothing that could be lost. */
static int open_unused(const char *path, bool *is_new)
{
    int fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    struct stat status;
    *is_new = fd >= 0;
    if (fd >= 0 || errno != EEXIST)
        return fd;
    if (stat(path, &status) == 0 && S_ISREG(status.st_mode) && status.st_size > 0) {
        errno = EEXIST;
        return -1;
    }
    return open(path, O_WRONLY | O_APPEND | O_CLOEXEC);
}

bool pmk_frames_create(struct pmk_arena *arena, const char *path, struct pmk_frame_writer **writer,
                       struct pmk_error *error)
{
    struct pmk_frame_writer *made = *writer = pmk_new(arena, struct pmk_frame_writer);
    *made = (struct pmk_frame_writer){path, -1, ZSTD_createCCtx(), {arena}};
    pmk_arena_defer(arena, release_writer, made);
    if (!made->context)
        pmk_out_of_memory();
    (void)ZSTD_CCtx_setParameter(made->context, ZSTD_c_compressionLevel, 1);
    (void)ZSTD_CCtx_setParameter(made->context, ZSTD_c_checksumFlag, 1);
    made->fd = open_unused(path, &made->is_new);
    if (made->fd < 0 && errno == EEXIST)
        return pmk_fail(error, EEXIST,
                        "%s already exists, and a recording never replaces a file; remove it or "
                        "choose another name (%%h stands for the host and %%r for the rank)",
                        path);
    if (made->fd < 0)
        return pmk_fail(error, errno, "cannot write %s: %m", path);
    struct signature signature = {.version = htole32(PMK_RECORDING_VERSION),
                                  .complement = htole32(~(uint32_t)PMK_RECORDING_VERSION)};
    memcpy(signature.start, SIGNATURE_START, sizeof signature.start);
    if (!pmk_file_write(made->fd, path, &signature, sizeof signature, error))
        return false;
    /* Two ranks may both have found the file empty. The one that wrote second gives way. */
    struct stat status;
    if (fstat(made->fd, &status) == 0 && S_ISREG(status.st_mode) &&
        lseek(made->fd, 0, SEEK_CUR) != sizeof signature)
        return pmk_fail(error, EEXIST, "another program is writing %s; put %%r in its name", path);
    return true;
}

bool pmk_frames_write(struct pmk_frame_writer *writer, const struct pmk_text *content,
                      struct pmk_error *error)
{
    if (writer->fd < 0)
        return true;
    size_t room = ZSTD_compressBound(content->length);
    if (content->length > PMK_LARGEST_FRAME) {
        pmk_error_set(error, EFBIG, "%s: one sample is larger than the limit of %d MiB",
                      writer->path, PMK_LARGEST_FRAME >> 20);
    } else {
        char *packed = pmk_text_room(&writer->packed, room);
        size_t size =
            ZSTD_compress2(writer->context, packed, room, content->bytes, content->length);
        if (ZSTD_isError(size))
            pmk_out_of_memory();
        if (pmk_file_write(writer->fd, writer->path, packed, size, error))
            return true;
    }
    close(writer->fd);
    writer->fd = -1;
    return false;
}

void pmk_frames_discard(struct pmk_frame_writer *writer)
{
    if (writer->is_new)
        unlink(writer->path);
}

bool pmk_frames_close(struct pmk_frame_writer *writer, struct pmk_error *error)
{
    int fd = writer->fd;
    writer->fd = -1;
    return fd < 0 || close(fd) == 0 || pmk_fail(error, errno, "cannot write %s: %m", writer->path);
}

struct pmk_frame_reader {
    const char *path;
    int fd;
    ZSTD_DCtx *context;
    struct pmk_text window, content;
    size_t used; /* of the window */
    bool at_end;
    unsigned false_starts;
};

static void release_context(void *context)
{
    ZSTD_freeDCtx(context);
}

/* Drops what has been used, and reads at least as much again as is left. */
static bool read_more(struct pmk_frame_reader *reader, struct pmk_error *error)
{
    struct pmk_text *window = &reader->window;
    window->length -= reader->used;
    if (window->length)
        memmove(window->bytes, window->bytes + reader->used, window->length);
    reader->used = 0;
    size_t step = window->length + READ_STEP;
    ssize_t got = TEMP_FAILURE_RETRY(read(reader->fd, pmk_text_room(window, step), step));
    if (got < 0)
        return pmk_fail(error, errno, "cannot read %s: %m", reader->path);
    window->length += (size_t)got;
    reader->at_end = got == 0;
    return true;
}

static bool check_signature(struct pmk_frame_reader *reader, struct pmk_error *error)
{
    const char *path = reader->path, *bytes = reader->window.bytes;
    size_t length = reader->window.length;
    struct signature signature = {};
    if (length == 0)
        return pmk_fail(error, ENODATA, "%s is empty", path);
    if (length >= 8 && !memcmp(bytes, "PERFILE2", 8))
        return pmk_fail(error, EINVAL, "%s is perf's file; read it with 'perf stat report'", path);
    if (length >= sizeof signature && !memcmp(bytes, SIGNATURE_START, BEFORE_LINE_END) &&
        memcmp(bytes, SIGNATURE_START, sizeof signature.start) != 0)
        return pmk_fail(error, EILSEQ, "%s had its line ends changed; copy it again as binary",
                        path);
    if (memcmp(bytes, SIGNATURE_START,
               length < sizeof signature.start ? length : sizeof signature.start) != 0)
        return pmk_fail(error, ENOEXEC, "%s is not a recording; --record FILE makes one", path);
    if (length < sizeof signature)
        return pmk_fail(error, ENODATA, "%s was cut before anything was recorded", path);
    memcpy(&signature, bytes, reader->used = sizeof signature);
    if (signature.version != ~signature.complement || !signature.version)
        return pmk_fail(error, EILSEQ, "%s is damaged at its very start", path);
    if (le32toh(signature.version) > PMK_RECORDING_VERSION)
        return pmk_fail(error, ENOTSUP,
                        "%s is of format version %u, and this pmukit reads up to version %d; use a "
                        "newer pmukit",
                        path, le32toh(signature.version), PMK_RECORDING_VERSION);
    return true;
}

bool pmk_frames_open(struct pmk_arena *arena, const char *path, struct pmk_frame_reader **reader,
                     struct pmk_error *error)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (fd < 0)
        return pmk_fail(error, errno, "cannot read %s: %m", path);
    pmk_arena_own_fd(arena, fd);
    struct stat status;
    if (fstat(fd, &status) != 0 || !S_ISREG(status.st_mode))
        return pmk_fail(error, EINVAL, "%s is not a plain file, which a recording must be", path);
    struct pmk_frame_reader *made = *reader = pmk_new(arena, struct pmk_frame_reader);
    *made = (struct pmk_frame_reader){path, fd, ZSTD_createDCtx(), {arena}, {arena}};
    pmk_arena_defer(arena, release_context, made->context);
    if (!made->context)
        pmk_out_of_memory();
    return read_more(made, error) && check_signature(made, error);
}

enum attempt { UNPACKED, NEEDS_MORE, UNSOUND };

static enum attempt unpack(struct pmk_frame_reader *reader, struct pmk_frame *frame)
{
    const char *start = reader->window.bytes + reader->used;
    size_t left = reader->window.length - reader->used;
    if (left <= sizeof frame_magic)
        return NEEDS_MORE;
    if (memcmp(start, frame_magic, sizeof frame_magic) != 0 ||
        !(start[sizeof frame_magic] & HAS_CHECKSUM))
        return UNSOUND;
    size_t size = ZSTD_findFrameCompressedSize(start, left);
    if (ZSTD_getErrorCode(size) == ZSTD_error_srcSize_wrong && left < PMK_LARGEST_FRAME)
        return NEEDS_MORE;
    unsigned long long room = ZSTD_getFrameContentSize(start, left);
    if (ZSTD_isError(size) || room > PMK_LARGEST_FRAME)
        return UNSOUND;
    char *content = pmk_text_room(&reader->content, room);
    if (ZSTD_decompressDCtx(reader->context, content, room, start, size) != room)
        return UNSOUND;
    frame->bytes = (const unsigned char *)content;
    frame->size = room;
    reader->used += size;
    return UNPACKED;
}

/* To where a frame may start; the last bytes are kept, as they may be the first of one. */
static void skip_damage(struct pmk_frame_reader *reader, struct pmk_frame *frame)
{
    const char *start = reader->window.bytes + reader->used;
    size_t left = reader->window.length - reader->used;
    const char *next = memmem(start + 1, left - 1, frame_magic, sizeof frame_magic);
    size_t step = next                        ? (size_t)(next - start)
                  : left > sizeof frame_magic ? left - sizeof frame_magic
                                              : left;
    reader->false_starts += next != nullptr;
    reader->used += step;
    frame->skipped += step;
}

bool pmk_frames_read(struct pmk_frame_reader *reader, struct pmk_frame *frame,
                     struct pmk_error *error)
{
    *frame = (struct pmk_frame){};
    while (reader->false_starts < MOST_FALSE_STARTS && frame->skipped <= PMK_LARGEST_FRAME) {
        enum attempt attempt = unpack(reader, frame);
        if (attempt == UNPACKED)
            break;
        if (attempt == NEEDS_MORE && !reader->at_end) {
            if (!read_more(reader, error))
                return false;
        } else if (reader->used < reader->window.length) {
            skip_damage(reader, frame);
        } else {
            break;
        }
    }
    return true;
}
