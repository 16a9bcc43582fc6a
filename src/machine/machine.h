/* The files that describe a machine: this one's /sys and /proc, or a .machine file.
 *
 * Nothing is read before it is asked for. What is returned lives in the machine's arena. */
#pragma once

#include "base/list.h"
#include "base/text.h"

struct pmk_machine;

[[gnu::returns_nonnull]] struct pmk_machine *pmk_machine_live(struct pmk_arena *arena);

/* `text` is in the .machine format; `name` is for messages. */
[[nodiscard]] bool pmk_machine_parse(struct pmk_arena *arena, const char *name, const char *text,
                                     struct pmk_machine **machine, struct pmk_error *error);

/* A .machine file, or the name of a built-in machine. */
[[nodiscard]] bool pmk_machine_load(struct pmk_arena *arena, const char *path,
                                    struct pmk_machine **machine, struct pmk_error *error);

/* A machine of which nothing is known but its kind of CPU. */
[[gnu::returns_nonnull]] struct pmk_machine *
pmk_machine_of_cpu(struct pmk_arena *arena, const char *architecture, const char *cpu_id);

bool pmk_machine_is_live(const struct pmk_machine *machine);

/* The file at an absolute path, without its last newline. Null if it cannot be read. */
[[gnu::format(printf, 2, 3)]] const char *pmk_machine_read(struct pmk_machine *machine,
                                                           const char *format, ...);

/* The names in a directory, in the order of pmk_compare_names. */
[[gnu::format(printf, 2, 3)]] pmk_strings pmk_machine_list(struct pmk_machine *machine,
                                                           const char *format, ...);

[[gnu::format(printf, 2, 3)]] bool pmk_machine_has(struct pmk_machine *machine, const char *format,
                                                   ...);

/* Adds the machine in the .machine format, with no host name, user name or serial number. */
void pmk_machine_describe(struct pmk_machine *machine, struct pmk_text *text);

/* The folder under pmu-events/arch: "x86", "arm64", "riscv", "powerpc" or "s390". */
const char *pmk_machine_architecture(struct pmk_machine *machine);

/* What mapfile.csv is matched against, such as "GenuineIntel-6-4F-1"; "" if not known. */
const char *pmk_machine_cpu_id(struct pmk_machine *machine);

/* A value of the first CPU in /proc/cpuinfo, such as "model name". Null if absent. */
const char *pmk_machine_cpu_info(struct pmk_machine *machine, const char *key);

/* 0 if not known. */
double pmk_machine_tsc_hertz(struct pmk_machine *machine);

bool pmk_machine_smt_is_on(struct pmk_machine *machine);
bool pmk_machine_watchdog_is_on(struct pmk_machine *machine);
