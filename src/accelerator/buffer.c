#include "accelerator/buffer.h"

#include "accelerator/accelerator.h"
#include "base/file.h"
#include "base/map.h"
#include "base/strings.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

static constexpr size_t LARGEST_BUFFER = 512 << 20; /* 1,024 regions on every hart need 297 MB */

static bool is_blank(const unsigned char *bytes, size_t size)
{
    return size >= PMUKIT_ETSOC1_LINE && memcmp(bytes, bytes + 1, PMUKIT_ETSOC1_LINE - 1) == 0;
}

static bool has_magic(const void *bytes, size_t size)
{
    const uint64_t magic = PMUKIT_ETSOC1_MAGIC;
    return size >= sizeof magic && memcmp(bytes, &magic, sizeof magic) == 0;
}

/* A pipe is left unread: it can be read only once, and may be a recording. */
static size_t peek(const char *path, struct pmukit_etsoc1_header *header)
{
    struct stat status;
    bool is_file = stat(path, &status) == 0 && S_ISREG(status.st_mode);
    int fd = is_file ? open(path, O_RDONLY | O_CLOEXEC) : -1;
    if (fd < 0)
        return 0;
    ssize_t size = read(fd, header, sizeof *header);
    close(fd);
    return size > 0 ? (size_t)size : 0;
}

bool pmk_launches_recognise(const char *path)
{
    struct pmukit_etsoc1_header header = {};
    size_t size = peek(path, &header);
    return has_magic(&header, size) || is_blank((const unsigned char *)&header, size);
}

pmk_launch_runs pmk_launches_into_runs(struct pmk_arena *arena, pmk_strings paths)
{
    pmk_launch_runs runs = {};
    struct pmk_map seen = {arena};
    PMK_EACH (path, paths) {
        struct pmukit_etsoc1_header header = {};
        (void)peek(*path, &header);
        size_t run = pmk_map_put(&seen, header.events, sizeof header.events, nullptr)->index++;
        while (run >= runs.count)
            (void)pmk_push(arena, &runs);
        *pmk_push(arena, &runs.items[run]) = *path;
    }
    return runs;
}

static bool check_header(const void *bytes, size_t size, struct pmk_error *error)
{
    const struct pmukit_etsoc1_header *header = bytes;
    if (!has_magic(bytes, size)) {
        if (is_blank(bytes, size))
            return pmk_fail(error, EINVAL,
                            "this buffer was never written; the launch's first hart must call "
                            "pmukit_etsoc1_attach, and the dump must come after the kernel ends");
        return pmk_fail(error, EINVAL, "this is not an ET-SoC-1 buffer");
    }
    if (size < sizeof *header)
        return pmk_fail(error, EINVAL, "the buffer is cut short, within its header");
    if (header->version != PMUKIT_ETSOC1_VERSION)
        return pmk_fail(error, EINVAL,
                        "the buffer is of version %u, and this pmukit reads version %d",
                        header->version, PMUKIT_ETSOC1_VERSION);
    if (header->stamp != pmukit_etsoc1_stamp(header) || !header->hart_count ||
        header->first_hart + header->hart_count > PMUKIT_ETSOC1_HARTS ||
        header->region_count > PMUKIT_ETSOC1_MAX_REGIONS ||
        header->region_count > header->regions_named)
        return pmk_fail(error, EINVAL, "the buffer is corrupt: its header fails its check");
    return true;
}

static bool read_names(struct pmk_arena *arena, struct pmk_buffer *buffer, struct pmk_error *error)
{
    const char *names = (const char *)(buffer->header + 1);
    size_t size = (size_t)buffer->header->region_count * PMUKIT_ETSOC1_NAME_SIZE;
    if (pmukit_etsoc1_checksum(names, size) != buffer->header->names_checksum)
        return pmk_fail(error, EINVAL,
                        "the buffer is corrupt: its regions' names fail their check");
    for (const char *name = names; name < names + size; name += PMUKIT_ETSOC1_NAME_SIZE) {
        const char *copy = pmk_substring(arena, name, strnlen(name, PMUKIT_ETSOC1_NAME_SIZE));
        *pmk_push(arena, &buffer->regions) = copy;
    }
    return true;
}

static bool check_area(struct pmk_buffer *buffer, size_t area, struct pmk_error *error)
{
    const struct pmukit_etsoc1_head *head = pmk_buffer_head(buffer, area);
    bool of_this_launch = head->stamp == buffer->header->stamp;
    bool sealed = head->state == PMUKIT_ETSOC1_FINISHED && head->area == area;
    bool intact =
        sealed && head->checksum == pmukit_etsoc1_area_checksum(head, buffer->regions.count);
    if (of_this_launch && head->state == PMUKIT_ETSOC1_ATTACHED && head->area == area)
        buffer->states[area] = PMK_AREA_UNFINISHED;
    else if (of_this_launch && intact)
        buffer->states[area] = PMK_AREA_FINISHED;
    else if (of_this_launch || (sealed && !intact))
        return area < buffer->header->hart_count
                   ? pmk_fail(error, EINVAL,
                              "the buffer is corrupt: the records of hart %zu fail their check",
                              buffer->header->first_hart + area)
                   : pmk_fail(error, EINVAL,
                              "the buffer is corrupt: its traffic records fail their check");
    return true;
}

static bool parse(struct pmk_arena *arena, const void *bytes, size_t size,
                  struct pmk_buffer *buffer, struct pmk_error *error)
{
    if (!check_header(bytes, size, error))
        return false;
    const struct pmukit_etsoc1_header *header = buffer->header = bytes;
    buffer->area_count = (size_t)PMUKIT_ETSOC1_AREA_COUNT(
        header->first_hart, header->hart_count, header->flags & PMUKIT_ETSOC1_HAS_TRAFFIC);
    size_t needed = PMUKIT_ETSOC1_AREA_OFFSET(buffer->area_count, header->region_count);
    if (size < needed)
        return pmk_fail(error, EINVAL, "the buffer is cut short: it has %zu of its %zu bytes", size,
                        needed);
    for (size_t at = needed; at < size; at += PMUKIT_ETSOC1_LINE)
        if (has_magic((const char *)bytes + at, size - at))
            return pmk_fail(
                error, EINVAL,
                "a second buffer begins at byte %zu; give each launch a file of its own", at);
    if (!read_names(arena, buffer, error))
        return false;
    buffer->states = pmk_array(arena, enum pmk_area_state, buffer->area_count);
    for (size_t area = 0; area < buffer->area_count; area++)
        if (!check_area(buffer, area, error))
            return false;
    return true;
}

bool pmk_buffer_parse(struct pmk_arena *arena, const char *path, const void *bytes, size_t size,
                      struct pmk_buffer *buffer, struct pmk_error *error)
{
    *buffer = (struct pmk_buffer){path};
    return parse(arena, bytes, size, buffer, error) || pmk_fail_at(error, "%s", path);
}

bool pmk_buffer_read(struct pmk_arena *arena, const char *path, struct pmk_buffer *buffer,
                     struct pmk_error *error)
{
    struct pmk_text content = {arena};
    return pmk_file_read(path, LARGEST_BUFFER, &content, error) &&
           pmk_buffer_parse(arena, path, pmk_text_string(&content), content.length, buffer, error);
}

const struct pmukit_etsoc1_head *pmk_buffer_head(const struct pmk_buffer *buffer, size_t area)
{
    const char *start = (const char *)buffer->header;
    return (const void *)(start + PMUKIT_ETSOC1_AREA_OFFSET(area, buffer->header->region_count));
}

enum pmk_area_state pmk_buffer_state(const struct pmk_buffer *buffer, size_t area)
{
    return area < buffer->area_count ? buffer->states[area] : PMK_AREA_UNWRITTEN;
}

const struct pmukit_etsoc1_slot *pmk_buffer_slot(const struct pmk_buffer *buffer, size_t area,
                                                 size_t region)
{
    if (pmk_buffer_state(buffer, area) != PMK_AREA_FINISHED)
        return nullptr;
    return (const struct pmukit_etsoc1_slot *)(pmk_buffer_head(buffer, area) + 1) + region;
}

size_t pmk_buffer_hart_area(const struct pmk_buffer *buffer, size_t hart)
{
    size_t area = hart - buffer->header->first_hart;
    return area < buffer->header->hart_count ? area : SIZE_MAX;
}

size_t pmk_buffer_bank_area(const struct pmk_buffer *buffer, size_t shire, size_t bank)
{
    const struct pmukit_etsoc1_header *header = buffer->header;
    size_t shires = (size_t)PMUKIT_ETSOC1_BANK_COUNT(header->first_hart, header->hart_count) /
                    PMUKIT_ETSOC1_BANKS;
    size_t before = shire - (size_t)(header->first_hart / PMUKIT_ETSOC1_SHIRE_HARTS);
    if (!(header->flags & PMUKIT_ETSOC1_HAS_TRAFFIC) || before >= shires)
        return SIZE_MAX;
    return header->hart_count + (before * PMUKIT_ETSOC1_BANKS) + bank;
}

size_t pmk_buffer_memory_area(const struct pmk_buffer *buffer, size_t memory_shire)
{
    if (!(buffer->header->flags & PMUKIT_ETSOC1_HAS_TRAFFIC))
        return SIZE_MAX;
    return buffer->area_count - PMUKIT_ETSOC1_MEMORY_SHIRES + memory_shire;
}
