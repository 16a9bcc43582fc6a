/* Reads the .machine format: on each line an absolute path, a tab and that file's content. */
#include "base/file.h"
#include "base/strings.h"
#include "machine/built_in.h"
#include "machine/internal.h"

#include <errno.h>
#include <fnmatch.h>

enum { LARGEST_FILE = 256 << 20 };

static void unescape(char *text)
{
    char *to = strchr(text, '\\');
    if (!to)
        return;
    for (const char *from = to; *from; from++) {
        if (*from != '\\' || !from[1]) {
            *to++ = *from;
            continue;
        }
        from++;
        *to++ = (char)(*from == 'n' ? '\n' : *from == 't' ? '\t' : *from);
    }
    *to = '\0';
}

static bool is_cpu_list(const char *path)
{
    static const char endings[][20] = {"/cpus",       "/cpumask",     "/associated_cpus",
                                       "/cpu/online", "/cpu/present", "/cpulist",
                                       "_list"};
    for (size_t i = 0; i < PMK_COUNT(endings); i++)
        if (pmk_ends_with(path, endings[i]))
            return true;
    return false;
}

/* What is read later is read lazily and cannot fail, so faults are looked for here. */
static bool check_content(struct pmk_arena *scratch, const char *path, const char *content,
                          struct pmk_error *error)
{
    const char *of_pmu =
        pmk_starts_with(path, PMK_DEVICES "/") ? strchr(path + sizeof PMK_DEVICES, '/') : nullptr;
    uint64_t type;
    if (pmk_equal(of_pmu, "/type") && (!pmk_parse_unsigned(content, &type) || type > UINT32_MAX))
        return pmk_fail(error, EINVAL, "a PMU's type is a number, not '%.80s'", content);
    if (of_pmu && pmk_starts_with(of_pmu, "/format/"))
        return pmk_field_parse(content, &(struct pmk_field){}) ||
               pmk_fail(error, EINVAL, "'%.80s' is not a format such as config1:0-7,32", content);
    if (of_pmu && fnmatch("/events/*.scale", of_pmu, 0) == 0) {
        const char *end;
        return (pmk_read_double(content, &end) > 0 && !*end) ||
               pmk_fail(error, EINVAL, "a scale is a positive number, not '%.80s'", content);
    }
    if ((of_pmu || pmk_starts_with(path, "/sys/devices/system/")) && is_cpu_list(path)) {
        pmk_arena_clear(scratch);
        return pmk_cpus_parse(scratch, content, nullptr, error);
    }
    return true;
}

static bool add_line(struct pmk_machine *machine, struct pmk_arena *scratch, char *line,
                     size_t number, struct pmk_error *error)
{
    line += strspn(line, " \t");
    for (size_t length = strlen(line); length && strchr(" \t\r", line[length - 1]);)
        line[--length] = '\0';
    if (!*line || *line == '#')
        return true;
    /* Editors turn the tab into spaces, and drop it before an empty content. */
    char *gap = line + strcspn(line, " \t"), *content = gap + strspn(gap, " \t");
    *gap = '\0';
    if (*line != '/' || strstr(line, "/../") || strstr(line, "//") || pmk_ends_with(line, "/"))
        return pmk_fail(error, EINVAL, "expected a file's absolute path, a tab and its content");
    unescape(content);
    *pmk_push(machine->arena, &machine->files) = (struct pmk_described_file){line, content, number};
    return check_content(scratch, line, content, error);
}

/* Of two lines with one path the later comes first, and so is the one that is found. */
static int compare_files(const void *a, const void *b)
{
    const struct pmk_described_file *left = a, *right = b;
    int order = strcmp(left->path, right->path);
    return order ? order : (left->line < right->line) - (left->line > right->line);
}

bool pmk_machine_parse(struct pmk_arena *arena, const char *name, const char *text,
                       struct pmk_machine **machine, struct pmk_error *error)
{
    PMK_SCRATCH(scratch, arena);
    struct pmk_machine *described = pmk_new(arena, struct pmk_machine);
    described->arena = arena;
    size_t number = 1;
    for (char *rest = pmk_string(arena, text); rest; number++)
        if (!add_line(described, scratch, strsep(&rest, "\n"), number, error))
            return pmk_fail_at(error, "%s:%zu", name, number);
    if (!described->files.count)
        return pmk_fail(error, EINVAL, "%s describes no file; `pmukit snapshot` writes a machine",
                        name);
    size_t sorted = 1; /* a snapshot is in order already */
    while (sorted < described->files.count &&
           compare_files(&described->files.items[sorted - 1], &described->files.items[sorted]) < 0)
        sorted++;
    if (sorted < described->files.count)
        pmk_sort(described->files, compare_files);
    *machine = described;
    return true;
}

bool pmk_machine_load(struct pmk_arena *arena, const char *path, struct pmk_machine **machine,
                      struct pmk_error *error)
{
    const char *built_in = pmk_built_in_machine(path);
    if (built_in)
        return pmk_machine_parse(arena, path, built_in, machine, error);
    PMK_SCRATCH(scratch, arena);
    char *text;
    return pmk_file_read_text(scratch, path, LARGEST_FILE, &text, error) &&
           pmk_machine_parse(arena, path, text, machine, error);
}
