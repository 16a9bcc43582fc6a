#include "count/tasks.h"

#include "base/directory.h"
#include "base/file.h"
#include "base/strings.h"
#include "count/counters.h"

#include <unistd.h>

enum { LARGEST_FILE = 16 << 20 };

/* Fields of /proc/PID/stat, counted from the one after the name. */
enum { STATE = 0, USER_TICKS = 11, SYSTEM_TICKS, CHILDREN_USER_TICKS, CHILDREN_SYSTEM_TICKS };

/* Fields of a CPU's line in /proc/stat. */
enum { CPU_USER_TICKS = 1, CPU_NICE_TICKS, CPU_SYSTEM_TICKS };

static char *read_file(struct pmk_arena *arena, const char *path)
{
    struct pmk_text text = {arena};
    struct pmk_error gone;
    return pmk_file_read(path, LARGEST_FILE, &text, &gone) ? pmk_text_string(&text) : nullptr;
}

static void add_id(struct pmk_arena *arena, const char *word, pmk_ids *ids)
{
    uint64_t id;
    if (pmk_parse_unsigned(word, &id))
        *pmk_push(arena, ids) = (int)id;
}

static void add_entries(struct pmk_arena *arena, const char *path, pmk_ids *ids)
{
    PMK_SCRATCH(scratch, arena);
    pmk_strings names = {};
    struct pmk_error gone;
    if (pmk_directory_read(scratch, path, PMK_SUBDIRECTORIES, &names, &gone))
        PMK_EACH (name, names)
            add_id(arena, *name, ids);
}

void pmk_tasks_processes(struct pmk_arena *arena, pmk_ids *ids)
{
    add_entries(arena, "/proc", ids);
}

void pmk_tasks_threads(struct pmk_arena *arena, int process, pmk_ids *ids)
{
    add_entries(arena, pmk_format(arena, "/proc/%d/task", process), ids);
}

void pmk_tasks_children(struct pmk_arena *arena, int process, pmk_ids *ids)
{
    PMK_SCRATCH(scratch, arena);
    pmk_ids threads = {};
    pmk_tasks_threads(scratch, process, &threads);
    PMK_EACH (thread, threads) {
        const char *path = pmk_format(scratch, "/proc/%d/task/%d/children", process, *thread);
        pmk_strings words = pmk_split(scratch, read_file(scratch, path), " \n");
        PMK_EACH (word, words)
            add_id(arena, *word, ids);
    }
}

static int compare_ids(const void *a, const void *b)
{
    return *(const int *)a - *(const int *)b;
}

void pmk_ids_sort(pmk_ids *ids)
{
    pmk_sort(*ids, compare_ids);
    size_t kept = 0;
    PMK_EACH (id, *ids)
        if (!kept || ids->items[kept - 1] != *id)
            ids->items[kept++] = *id;
    ids->count = kept;
}

bool pmk_ids_has(pmk_ids ids, int id)
{
    return ids.count && bsearch(&id, ids.items, ids.count, sizeof id, compare_ids);
}

const char *pmk_task_name(struct pmk_arena *arena, int thread)
{
    PMK_SCRATCH(scratch, arena);
    const char *name = read_file(scratch, pmk_format(scratch, "/proc/%d/comm", thread));
    return name && *name ? pmk_substring(arena, name, strlen(name) - 1) : nullptr;
}

/* The name can hold anything, so the fields begin at the last bracket. */
static pmk_strings read_status(struct pmk_arena *arena, const char *path)
{
    const char *text = read_file(arena, path), *end = text ? strrchr(text, ')') : nullptr;
    return pmk_split(arena, end ? end + 1 : nullptr, " ");
}

static pmk_strings read_thread_status(struct pmk_arena *arena, int thread)
{
    return read_status(arena, pmk_format(arena, "/proc/%d/task/%d/stat", thread, thread));
}

bool pmk_task_is_alive(struct pmk_arena *arena, int thread)
{
    PMK_SCRATCH(scratch, arena);
    pmk_strings fields = read_thread_status(scratch, thread);
    return fields.count && !strchr("ZX", *fields.items[STATE]);
}

static bool add_ticks(pmk_strings fields, size_t field, uint64_t *nanoseconds)
{
    uint64_t ticks;
    if (field >= fields.count || !pmk_parse_unsigned(fields.items[field], &ticks))
        return false;
    *nanoseconds += ticks * (PMK_SECOND / (uint64_t)sysconf(_SC_CLK_TCK));
    return true;
}

static bool add_process_times(struct pmk_arena *arena, int process, struct pmk_cpu_times *times)
{
    PMK_SCRATCH(scratch, arena);
    pmk_strings fields = read_status(scratch, pmk_format(scratch, "/proc/%d/stat", process));
    return add_ticks(fields, USER_TICKS, &times->user) &&
           add_ticks(fields, CHILDREN_USER_TICKS, &times->user) &&
           add_ticks(fields, SYSTEM_TICKS, &times->system) &&
           add_ticks(fields, CHILDREN_SYSTEM_TICKS, &times->system);
}

pmk_ids pmk_tasks_family(struct pmk_arena *arena, int head, pmk_ids except)
{
    pmk_ids found = {}, family = {};
    *pmk_push(arena, &found) = head;
    for (size_t i = 0; i < found.count; i++) {
        if (pmk_ids_has(except, found.items[i]))
            continue;
        *pmk_push(arena, &family) = found.items[i];
        pmk_tasks_children(arena, found.items[i], &found);
    }
    return family;
}

/* Parents are read first, so one that is reaped meanwhile is missed, and never added twice. */
bool pmk_family_add_times(struct pmk_arena *arena, int head, pmk_ids except,
                          struct pmk_cpu_times *times)
{
    enum { TRIES = 3 };
    struct pmk_cpu_times sum = {};
    bool is_whole = false;
    for (int try = 0; try < TRIES && !is_whole; try++) {
        PMK_SCRATCH(scratch, arena);
        pmk_ids family = pmk_tasks_family(scratch, head, except);
        sum = *times;
        is_whole = true;
        PMK_EACH (member, family) {
            bool is_there = add_process_times(scratch, *member, &sum);
            if (!is_there && *member == head)
                return false;
            is_whole &= is_there;
        }
    }
    *times = sum;
    return true;
}

bool pmk_thread_add_times(struct pmk_arena *arena, int thread, struct pmk_cpu_times *times)
{
    PMK_SCRATCH(scratch, arena);
    pmk_strings fields = read_thread_status(scratch, thread);
    return add_ticks(fields, USER_TICKS, &times->user) &&
           add_ticks(fields, SYSTEM_TICKS, &times->system);
}

bool pmk_cpus_add_times(struct pmk_arena *arena, pmk_cpus cpus, struct pmk_cpu_times *times)
{
    PMK_SCRATCH(scratch, arena);
    pmk_strings lines = pmk_split(scratch, read_file(scratch, "/proc/stat"), "\n");
    bool known = lines.count > 0;
    PMK_EACH (line, lines) {
        if (!pmk_starts_with(*line, "cpu"))
            break;
        pmk_strings fields = pmk_split(scratch, *line, " ");
        uint64_t cpu;
        if (pmk_parse_unsigned(fields.items[0] + strlen("cpu"), &cpu) &&
            (!cpus.count || pmk_cpus_has(cpus, (int)cpu)))
            known &= add_ticks(fields, CPU_USER_TICKS, &times->user) &&
                     add_ticks(fields, CPU_NICE_TICKS, &times->user) &&
                     add_ticks(fields, CPU_SYSTEM_TICKS, &times->system);
    }
    return known;
}
