#include "config.h"

#include <pmukit/set.h>

const char *pmukit_version(void)
{
    return PMK_VERSION;
}
