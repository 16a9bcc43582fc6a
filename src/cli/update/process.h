/* Runs another program and waits for it. */
#pragma once

#include "base/text.h"

/* `words` ends with null. What the program prints goes to `output`, if that is not null; its
 * messages go to standard error. */
[[nodiscard]] bool pmk_process_run(const char *const *words, struct pmk_text *output,
                                   struct pmk_error *error);
