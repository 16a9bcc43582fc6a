/* Marks parts of a program, for `pmukit stat` to count one by one. See pmukit_region_begin(3).
 *
 * Any thread may call these at any time, but not from a signal handler. They need no set-up, cannot
 * fail, and leave errno alone. Names and units are copied, and are compared by their contents.
 * With PMUKIT_DISABLE defined the calls vanish, their arguments are not evaluated, and the program
 * need not be linked with the library. */
#ifndef PMUKIT_REGION_H
#define PMUKIT_REGION_H

#include <pmukit/export.h>
#include <stdint.h>

/* A call of a region begins and ends in the same thread. Regions nest. */
PMUKIT_API void pmukit_region_begin(const char *name);
PMUKIT_API void pmukit_region_end(const char *name);

/* Adds to the work that the region has done, for figures per unit. A region has one unit, such as
 * "byte"; null means "item". Call it in the region or just after, in the same thread. */
PMUKIT_API void pmukit_region_work(const char *name, uint64_t amount, const char *unit);

/* PMUKIT_REGION("name"); is a declaration, which begins a region that ends with its scope. The name
 * must last until then. */
#ifdef PMUKIT_DISABLE

#define pmukit_region_begin(name) ((void)sizeof(!(name)))
#define pmukit_region_end(name) ((void)sizeof(!(name)))
#define pmukit_region_work(name, amount, unit) ((void)sizeof(!(name) + !(amount) + !(unit)))
#define PMUKIT_REGION(name) pmukit_region_begin(name)

#else

/* The rest is how the macros work, and is not to be used directly. */

/* Set once the library knows that no one is counting, so that a mark costs only this test. */
PMUKIT_API int pmukit_regions_off;

static inline int pmukit_wanted_(void)
{
    return !__atomic_load_n(&pmukit_regions_off, __ATOMIC_RELAXED);
}

static inline void pmukit_begin_(const char *name)
{
    if (pmukit_wanted_())
        pmukit_region_begin(name);
}

static inline void pmukit_end_(const char *name)
{
    if (pmukit_wanted_())
        pmukit_region_end(name);
}

static inline const char *pmukit_begin_scope_(const char *name)
{
    pmukit_begin_(name);
    return name;
}

static inline void pmukit_end_scope_(const char *const *name)
{
    pmukit_end_(*name);
}

#define pmukit_region_begin(name) pmukit_begin_(name)
#define pmukit_region_end(name) pmukit_end_(name)

#define PMUKIT_PASTE_(a, b) a##b
#define PMUKIT_SCOPE_(number) PMUKIT_PASTE_(pmukit_scope_, number)
#define PMUKIT_REGION(name)                                                              \
    __attribute__((cleanup(pmukit_end_scope_), unused)) const char *const PMUKIT_SCOPE_( \
        __LINE__) = pmukit_begin_scope_(name)

#endif
#endif
