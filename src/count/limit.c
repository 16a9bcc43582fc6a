#include "count/limit.h"

#include <sys/resource.h>

enum { SPARE_DESCRIPTORS = 64 }; /* for those already open, and for files and clients to come */

bool pmk_limit_raise(void)
{
    struct rlimit limit;
    return getrlimit(RLIMIT_NOFILE, &limit) == 0 && limit.rlim_cur < limit.rlim_max &&
           setrlimit(RLIMIT_NOFILE, &(struct rlimit){limit.rlim_max, limit.rlim_max}) == 0;
}

void pmk_limit_make_room(size_t count)
{
    struct rlimit limit;
    rlim_t need = count + SPARE_DESCRIPTORS;
    if (getrlimit(RLIMIT_NOFILE, &limit) != 0 || need <= limit.rlim_cur)
        return;
    if (need <= limit.rlim_max || setrlimit(RLIMIT_NOFILE, &(struct rlimit){need, need}) != 0)
        pmk_limit_raise();
}
