/* What every command is given, and how it reports. */
#pragma once

#include "base/list.h"
#include "base/text.h"

#include <errno.h>

/* Exit statuses besides 0 and the workload's own. The last two are perf's. */
enum { PMK_EXIT_FAILURE = 1, PMK_EXIT_USAGE = 129, PMK_EXIT_CANNOT_RUN = 255 };

struct pmk_cli {
    struct pmk_arena *arena; /* lasts as long as the command */
    const struct pmk_command *command;
    char **command_line; /* as typed, from the program's name on; ends with null */
    char **arguments;    /* the words after the command's name; after parsing, the operands */
    int status;          /* to exit with; if the command fails and leaves it 0, PMK_EXIT_FAILURE */
    PMK_LIST(struct pmk_given {
        const struct pmk_option *option;
        const char *value;
    }) given;         /* the options parsed so far, in order */
    bool interrupted; /* by Ctrl-C at the terminal */
};

/* The file src/cli/commands/NAME.c defines one of these as pmk_command_NAME. */
struct pmk_command {
    const char *name;     /* one word or two: "stat", "catalog build" */
    const char *operands; /* for the usage line: "[OPTION]... NAME" */
    const char *summary;  /* one line */
    int rank;             /* its place in `pmukit --help` */
    /* On failure the error is printed, unless its message is empty. */
    bool (*run)(struct pmk_cli *cli, struct pmk_error *error);
    /* For a command as which `pmukit report` can show a recording: a new view (cli/measure.h). */
    struct pmk_view *(*view)(struct pmk_arena *arena);
};

/* For `return pmk_fail_usage(...)`: fails with the status of a bad option or event. */
#define pmk_fail_usage(cli, error, ...) \
    ((cli)->status = PMK_EXIT_USAGE, pmk_fail(error, EINVAL, __VA_ARGS__))

/* Prints "pmukit: MESSAGE" on standard error, with nothing in it that a terminal acts on. */
void pmk_cli_tell(struct pmk_cli *cli, const char *message);

/* Writes the text to standard output and empties it. */
[[nodiscard]] bool pmk_cli_print(struct pmk_text *text, struct pmk_error *error);

/* Whether this descriptor is a terminal on which colour is welcome. */
bool pmk_cli_wants_colour(int fd);

/* The width of the terminal; 0 if the descriptor is not one. */
unsigned pmk_cli_columns(int fd);
