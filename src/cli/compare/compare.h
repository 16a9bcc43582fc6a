/* What the parts of `pmukit compare` share. */
#pragma once

#include "cli/measure.h"
#include "result/comparison.h"

/* Sides are named by letters. */
enum { PMK_MOST_SIDES = 26 };

/* The exit status when a limit of --fail-above or --fail-below is passed. */
enum { PMK_EXIT_OVER_LIMIT = 2 };

struct pmk_limit {
    const char *name;
    double percent;
    bool is_upper;
};

struct pmk_compare {
    struct pmk_view view;
    struct pmk_cli *cli;
    struct pmk_measure *measure;

    /* From the options. */
    long runs, warm_up;
    bool steady, show_output;
    PMK_LIST(struct pmk_limit) limits;

    /* Each side's recordings, or the words of its command. */
    PMK_LIST(pmk_strings) sides;
    pmk_strings labels, notes;
    struct pmk_comparison *comparison;
};

/* Both add to the notes, and add every run to the comparison. */
[[nodiscard]] bool pmk_compare_recordings(struct pmk_compare *compare, struct pmk_error *error);
[[nodiscard]] bool pmk_compare_commands(struct pmk_compare *compare, struct pmk_error *error);

/* Fails if a limit names no shown event or metric of the query. */
[[nodiscard]] bool pmk_limits_check_names(struct pmk_compare *compare,
                                          const struct pmk_query *query, struct pmk_error *error);

/* Says which limits were passed, and sets the exit status. Fails if one names nothing. */
[[nodiscard]] bool pmk_limits_enforce(struct pmk_compare *compare, struct pmk_contrasts contrasts,
                                      struct pmk_error *error);
