libpmukit(3)

# NAME

libpmukit - count hardware events from inside a program

# SYNOPSIS

*#include <pmukit/pmukit.h>*

*const char \*pmukit_version(void);*

cc program.c $(pkg-config --cflags --libs pmukit)

# DESCRIPTION

The library has two parts. _Regions_ mark parts of a program for *pmukit-stat*(1)
to count one by one: see *pmukit_region_begin*(3). _Counter sets_ give a program
the values themselves: see *pmukit_set_new*(3).

It needs only the C library. It never exits, installs a signal handler or
changes the locale, and it prints only the report that the environment asks
for. Its descriptors are closed on *exec*. The headers are C11 and C++17.

*pmukit_version*() gives the version of the library that is running.

# CMAKE

```
find_package(pmukit REQUIRED)
target_link_libraries(program PRIVATE pmukit::pmukit)  # or pmukit::static
```

# FORTRAN

The module *pmukit* comes as source, to be compiled with the program:

```
gfortran $(pkg-config --variable=fortran_source pmukit) program.f90 \\
    $(pkg-config --libs pmukit)
```

It has the three region calls, and counter sets for the calling thread. A set is
a *type(c_ptr)*, and a value is fetched with

```
call pmukit_set_get(set, name, number, quality [, reason])
```

# ENVIRONMENT

*PMUKIT_CATALOG*
	The compiled catalog of vendors' events to use.

The variables that ask for a report are in *pmukit_region_begin*(3). A program
with raised privileges ignores them all.

# SEE ALSO

*pmukit*(1), *pmukit_region_begin*(3), *pmukit_set_new*(3)
