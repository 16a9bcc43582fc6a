/* The limit on open descriptors, of which each counter takes one. */
#pragma once

#include <stddef.h>

/* Raises the limit, as far as is allowed, if `count` more descriptors might not fit. */
void pmk_limit_make_room(size_t count);

/* Raises the soft limit to the hard one. False if it was there already. */
bool pmk_limit_raise(void);
