/* The output of `doctor` and `verify`: a line for each thing that was looked at. */
#pragma once

#include "cli/options.h"

enum pmk_outcome { PMK_FINE, PMK_NOTE, PMK_CANNOT, PMK_WRONG };

struct pmk_checkup_line {
    enum pmk_outcome outcome;
    const char *subject, *detail;
};

struct pmk_checkup {
    const char *format; /* first, as the state of pmk_checkup_options */
    struct pmk_arena *arena;
    PMK_LIST(struct pmk_checkup_line) all;
};

extern const struct pmk_option pmk_checkup_options[];

/* The subject is copied. */
[[gnu::format(printf, 4, 5)]] void pmk_checkup_add(struct pmk_checkup *checkup,
                                                   enum pmk_outcome outcome, const char *subject,
                                                   const char *format, ...);

[[nodiscard]] bool pmk_checkup_print(const struct pmk_checkup *checkup, struct pmk_error *error);
