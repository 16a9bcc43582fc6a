pmukit_region_begin(3)

# NAME

pmukit_region_begin, pmukit_region_end, pmukit_region_work - mark parts of a program for counting

# SYNOPSIS

```
#include <pmukit/pmukit.h>

void pmukit_region_begin(const char *name);
void pmukit_region_end(const char *name);
void pmukit_region_work(const char *name, uint64_t amount, const char *unit);
PMUKIT_REGION(name);
```

# DESCRIPTION

A region is whatever a thread does between a begin and an end with the same
name. Under *pmukit stat* or *pmukit topdown*, each region gets its calls, its
time, and the events and metrics that the command was asked for, added up over
all threads and processes. *--per-thread* shows each thread as well.

Regions nest, and an outer one includes the inner. In recursion every call is
counted as a call, and each event once. The functions need no set-up, cannot
fail and leave *errno* alone. Any thread may call them, but a signal handler may
not. Names are compared by their contents, and have 1 to 1023 bytes.

*PMUKIT_REGION* is a declaration that begins a region and ends it when its scope
is left. The name must last until then.

*pmukit_region_work*() adds to the work that a region has done, which gives it a
rate, and its time and events for each unit. A region has one unit, such as
"byte"; null means "item".

With *PMUKIT_DISABLE* defined, all four compile to nothing, their arguments are
not evaluated, and the library need not be linked.

# MISTAKES

An end without a begin is ignored. A call that is still open when its thread or
program ends is left out. Regions that cross are each counted from begin to end.
The report names each of these, and everything else in it stands. Under the
command, finished calls are reported even if the program crashes.

# ENVIRONMENT

Without the command, the marks do nothing unless one of the first four of these
is set. The report is then written when the program calls *exit*(3) or returns
from *main*, and covers the children that it has forked since its first mark.

*PMUKIT_EVENTS*, *PMUKIT_METRICS*
	As *-e* and *-M*. With neither, the defaults of *pmukit stat* are counted.

*PMUKIT_OUTPUT*
	A file to add the report to, in place of standard error. *%p* stands for the
	process id.

*PMUKIT_FORMAT*
	*table* (the default), *csv* or *json*.

*PMUKIT_PER_THREAD*
	With *1*, each thread is shown as well as the total.

*PMUKIT_REGIONS*
	Set by the command, to say where the counts go. It overrides the others. A
	launcher that clears the environment must pass it on.

# EXAMPLE

```
pmukit_region_begin("solve");
solve(matrix);
pmukit_region_end("solve");
```

$ pmukit stat -e cycles,instructions -- ./program

# SEE ALSO

*libpmukit*(3), *pmukit-stat*(1), *pmukit_set_new*(3)
