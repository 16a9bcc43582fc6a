/* Tables of options: one row gives an option its parsing and its line in --help. */
#pragma once

#include "cli/cli.h"

enum pmk_option_kind : uint8_t {
    PMK_OPTION_ON,       /* sets a bool */
    PMK_OPTION_OFF,      /* clears a bool */
    PMK_OPTION_REPEATED, /* adds one to an int */
    PMK_OPTION_STRING,   /* sets a const char * */
    PMK_OPTION_STRINGS,  /* appends to a pmk_strings */
    PMK_OPTION_NUMBER,   /* sets a long, from `least` to `most` */
    PMK_OPTION_CALL,     /* calls `take` */
    PMK_OPTION_REFUSED,  /* an option of perf's that we lack: `help` says what to use; not listed */
};

struct pmk_option {
    char letter;          /* 0 if it has none */
    const char *name;     /* without the dashes */
    const char *argument; /* "FILE"; "[=LEVEL]" if it is optional; null if it takes none */
    const char *help;     /* null hides it */
    enum pmk_option_kind kind;
    size_t offset; /* of its field in the set's state */
    long least, most;
    bool (*take)(struct pmk_cli *cli, void *state, const struct pmk_option *option,
                 const char *value, struct pmk_error *error);
    bool live_only; /* a view's option that `pmukit report` neither takes nor replays */
};

struct pmk_option_set {
    const char *title;
    const struct pmk_option *options; /* ends with a row that has no name */
    void *state;
};

/* Whether options end at the first operand, which begins a workload's own command line. */
enum pmk_operands { PMK_OPERANDS_ANYWHERE, PMK_OPERANDS_ARE_A_COMMAND };

/* Parses cli->arguments and leaves the operands there. `sets` ends with a null `options`; where
 * two have the same option, the earlier wins. A unique prefix of a long option will do. For --help
 * it prints the help and fails with an empty message and the code 0, which ends the program well.
 */
[[nodiscard]] bool pmk_options_parse(struct pmk_cli *cli, const struct pmk_option_set *sets,
                                     enum pmk_operands operands, struct pmk_error *error);
