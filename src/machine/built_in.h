/* The machines of data/NAME/NAME.machine, which are part of the program. */
#pragma once

/* Its text; null if there is none of that name. */
const char *pmk_built_in_machine(const char *name);
