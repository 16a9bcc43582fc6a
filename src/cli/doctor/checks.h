/* What `doctor` looks at. Each check tries the real thing, and changes nothing. */
#pragma once

#include "cli/checkup.h"
#include "event/event.h"

/* The kernel, the CPU and the catalog, with no name of the host or the user. */
void pmk_check_identity(struct pmk_checkup *checkup, struct pmk_resolver *known,
                        const char *catalog_path);

/* Returns whether anything at all can be counted. */
bool pmk_check_permissions(struct pmk_checkup *checkup, struct pmk_resolver *known);

void pmk_check_pmus(struct pmk_checkup *checkup, struct pmk_resolver *known);
