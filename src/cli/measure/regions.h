/* The regions that the workload marks with libpmukit. */
#pragma once

#include "cli/measure.h"
#include "region/survey.h"

struct pmk_session;

/* Starts zeroed. */
struct pmk_session_regions {
    struct pmk_arena *run;            /* holds the survey */
    struct pmk_survey *survey;        /* of this run; null if regions are not counted */
    struct pmk_region_report *report; /* of the runs that have not been shown */
};

/* Before each pass. Gives the NAME=VALUE that its workload needs, or null. */
const char *pmk_regions_offer(struct pmk_session *session, size_t pass);

/* After a run that counts, with the number of its passes that do. Tells the observers. */
[[nodiscard]] bool pmk_regions_gather(struct pmk_session *session, size_t passes,
                                      struct pmk_error *error);

[[nodiscard]] bool pmk_regions_show(struct pmk_session *session, struct pmk_error *error);
