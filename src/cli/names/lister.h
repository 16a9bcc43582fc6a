/* Writes the cards of `list` in one of its layouts. */
#pragma once

#include "cli/names/card.h"

enum pmk_list_layout { PMK_LIST_TEXT, PMK_LIST_NAMES, PMK_LIST_PERF_JSON, PMK_LIST_SHEET };

struct pmk_lister {
    enum pmk_list_layout layout;
    struct pmk_page page;
    struct pmk_sheet *sheet;
    bool long_descriptions, details;
    size_t count;      /* of the cards so far */
    const char *topic; /* of the last event */
};

/* `type` is perf's word for the kind of event: "Software event". */
void pmk_lister_add_event(struct pmk_lister *lister, const struct pmk_card *card, const char *type);
void pmk_lister_add_metric(struct pmk_lister *lister, const struct pmk_card *card);

/* With `heads`, its metrics follow. */
void pmk_lister_add_group(struct pmk_lister *lister, const struct pmk_card *card, bool heads);

/* Only the layout for people has these. */
void pmk_lister_add_heading(struct pmk_lister *lister, const char *heading);

void pmk_lister_finish(struct pmk_lister *lister);
