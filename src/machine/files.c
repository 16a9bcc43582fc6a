/* Reads a machine's files, from the kernel or from a description. */
#include "base/directory.h"
#include "base/strings.h"
#include "machine/internal.h"

#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <unistd.h>

enum { PAGE = 4096 };

/* Declares `path` and fills it from the function's variable arguments. */
#define FORMAT_PATH(path, format)                    \
    char path[PATH_MAX];                             \
    va_list arguments;                               \
    va_start(arguments);                             \
    vsnprintf(path, sizeof path, format, arguments); \
    va_end(arguments)

struct pmk_machine *pmk_machine_live(struct pmk_arena *arena)
{
    struct pmk_machine *machine = pmk_new(arena, struct pmk_machine);
    *machine = (struct pmk_machine){.arena = arena, .live = true};
    return machine;
}

bool pmk_machine_is_live(const struct pmk_machine *machine)
{
    return machine->live;
}

/* The index of the first described file whose path is not before this one. */
static size_t first_from(const struct pmk_machine *machine, const char *path)
{
    size_t low = 0, high = machine->files.count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (strcmp(machine->files.items[middle].path, path) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static const char *read_described(const struct pmk_machine *machine, const char *path)
{
    size_t at = first_from(machine, path);
    bool found = at < machine->files.count && pmk_equal(machine->files.items[at].path, path);
    return found ? machine->files.items[at].content : nullptr;
}

/* Goes on with a file whose first page has been read, and closes it. */
static char *read_rest(struct pmk_arena *arena, int fd, const char *page, size_t length,
                       const char *end)
{
    PMK_SCRATCH(scratch, arena);
    pmk_arena_own_fd(scratch, fd);
    struct pmk_text text = {scratch};
    pmk_text_add_bytes(&text, page, length);
    ssize_t got = 0;
    while (!(end && strstr(pmk_text_string(&text), end)) &&
           (got = read(fd, pmk_text_room(&text, PAGE), PAGE)) > 0)
        text.length += (size_t)got;
    return got < 0 ? nullptr : pmk_string(arena, pmk_text_string(&text));
}

static const char *read_live(struct pmk_arena *arena, const char *path, const char *end)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return nullptr;
    char page[PAGE], *text;
    ssize_t got = read(fd, page, sizeof page);
    /* An attribute comes whole in one read, but procfs stops short at the end of a record. */
    if (got == PAGE || (got > 0 && pmk_starts_with(path, "/proc/") && !strchr(path + 6, '/'))) {
        text = read_rest(arena, fd, page, (size_t)got, end);
    } else {
        close(fd);
        text = got < 0 ? nullptr : pmk_substring(arena, page, (size_t)got);
    }
    if (text && pmk_ends_with(text, "\n"))
        text[strlen(text) - 1] = '\0';
    return text;
}

const char *pmk_machine_read_until(struct pmk_machine *machine, const char *path, const char *end)
{
    return machine->live ? read_live(machine->arena, path, end) : read_described(machine, path);
}

const char *pmk_machine_read(struct pmk_machine *machine, const char *format, ...)
{
    FORMAT_PATH(path, format);
    return pmk_machine_read_until(machine, path, nullptr);
}

static pmk_strings list_described(struct pmk_machine *machine, const char *folder)
{
    pmk_strings names = {};
    const char *prefix = pmk_format(machine->arena, "%s/", pmk_equal(folder, "/") ? "" : folder);
    for (size_t at = first_from(machine, prefix); at < machine->files.count; at++) {
        const char *path = machine->files.items[at].path;
        if (!pmk_starts_with(path, prefix))
            break;
        const char *name = path + strlen(prefix);
        const char *last = names.count ? names.items[names.count - 1] : "";
        size_t length = strcspn(name, "/");
        if (strlen(last) != length || memcmp(last, name, length) != 0)
            *pmk_push(machine->arena, &names) = pmk_substring(machine->arena, name, length);
    }
    return names;
}

static pmk_strings list_live(struct pmk_arena *arena, const char *folder)
{
    pmk_strings names = {};
    struct pmk_error absent;
    (void)pmk_directory_read(arena, folder, PMK_VISIBLE_ENTRIES, &names, &absent);
    return names;
}

pmk_strings pmk_machine_list(struct pmk_machine *machine, const char *format, ...)
{
    FORMAT_PATH(path, format);
    pmk_strings names =
        machine->live ? list_live(machine->arena, path) : list_described(machine, path);
    pmk_sort(names, pmk_compare_names);
    return names;
}

bool pmk_machine_has(struct pmk_machine *machine, const char *format, ...)
{
    FORMAT_PATH(path, format);
    if (machine->live)
        return access(path, F_OK) == 0;
    return read_described(machine, path) || list_described(machine, path).count;
}

pmk_cpus pmk_machine_parse_cpus(struct pmk_machine *machine, const char *list)
{
    pmk_cpus cpus;
    struct pmk_error ignored;
    return list && pmk_cpus_parse(machine->arena, list, &cpus, &ignored) ? cpus : (pmk_cpus){};
}
