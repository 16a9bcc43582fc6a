#include "machine/built_in.h"

#include "base/strings.h"

const char *pmk_built_in_machine([[maybe_unused]] const char *name)
{
#include "built_in_machines.inc" /* written by cmake/Machines.cmake */
    return nullptr;
}
