/* The work of `list`: goes through a machine's names and hands the chosen ones to a lister. */
#pragma once

#include "cli/names/lister.h"
#include "cli/names/selection.h"

struct pmk_list_job {
    struct pmk_describer describer;
    struct pmk_selection selection;
    struct pmk_lister lister;
    const char *unit; /* --unit: only what this PMU counts */
    bool deprecated;  /* those too */
    bool streams;     /* to standard output, as the text grows */
};

[[nodiscard]] bool pmk_list_events(struct pmk_list_job *job, struct pmk_error *error);
[[nodiscard]] bool pmk_list_metrics(struct pmk_list_job *job, struct pmk_error *error);

/* Writes out what has piled up, if the job streams. */
[[nodiscard]] bool pmk_list_flush(struct pmk_list_job *job, struct pmk_error *error);

/* Whether the layout shows encodings and formulas. */
static inline bool pmk_list_has_details(const struct pmk_list_job *job)
{
    return job->lister.layout == PMK_LIST_TEXT ? job->lister.details
                                               : job->lister.layout != PMK_LIST_NAMES;
}
