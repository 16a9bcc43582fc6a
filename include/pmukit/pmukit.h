/* libpmukit: counts hardware events for regions of a program, and for sets of counters.
 * See libpmukit(3). This header is C11 and C++17. */
#ifndef PMUKIT_PMUKIT_H
#define PMUKIT_PMUKIT_H

#include <pmukit/quality.h>
#include <pmukit/region.h>
#include <pmukit/set.h>

#endif
