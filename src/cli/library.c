#include "cli/library.h"

#include <dlfcn.h>
#include <errno.h>
#include <string.h>

bool pmk_library_bind(const char *soname, const char *package, const char *names, void *calls,
                      struct pmk_error *error)
{
    void *library = dlopen(soname, RTLD_NOW);
    char *next = calls;
    for (const char *name = names; library && *name; name += strlen(name) + 1) {
        void *address = dlsym(library, name);
        if (!address)
            return pmk_fail(error, ELIBBAD, "%s; reinstall the package %s", dlerror(), package);
        next = mempcpy(next, &address, sizeof address);
    }
    return library || pmk_fail(error, ELIBACC, "%s; install the package %s", dlerror(), package);
}
