pmukit-etsoc1(3)

# NAME

pmukit-etsoc1 - count events on the Minion cores of the ET-SoC-1

# SYNOPSIS

```
#include <pmukit/etsoc1.h>

status pmukit_etsoc1_attach(hart, config, hart_id);
void   pmukit_etsoc1_begin(hart, region);
void   pmukit_etsoc1_end(hart, region);
void   pmukit_etsoc1_begin_traffic(hart, region);
void   pmukit_etsoc1_end_traffic(hart, region);
void   pmukit_etsoc1_finish(hart);
void   pmukit_etsoc1_publish(hart);

unsigned pmukit_etsoc1_hart_id(void);
void     pmukit_etsoc1_read(values);
status   pmukit_etsoc1_read_cache(shire, bank, counter, value);
status   pmukit_etsoc1_read_memory(memory_shire, counter, value);

status pmukit_etsoc1_program(selection);
status pmukit_etsoc1_select(counter, event);
void   pmukit_etsoc1_power_on(void);
void   pmukit_etsoc1_grant(void);
```

# DESCRIPTION

A freestanding library, installed as source in _share/pmukit/etsoc1_. It has run
under QEMU, and never on silicon.

Each hart that works calls *attach* with the same configuration, marks regions
by their numbers, and calls *finish*. Regions nest. The *\_traffic* forms also
read the counters of the shire caches and the memory shires, through firmware.
*publish* evicts a hart's records to memory, for a host that reads them before
the kernel returns. *pmukit report* reads the buffer.

*read* gives counters 3 to 8. Each is a sum over a neighbourhood, and may be 128
too low.

The last four calls are for M-mode, and trap in U-mode. *program*, called on
every hart, selects events by the sharing rules, turns the PMU on and grants
U-mode access. The other three are its steps.

# RETURN VALUE

*PMUKIT_ETSOC1_OK*, or *\_BAD_ARGUMENT*, *\_BAD_EVENT* (unassigned, or of the wrong
kind for its counter), *\_NO_ROOM* or *\_REFUSED* (by firmware). After a failed
*attach*, the region calls are safe and record nothing.

# SEE ALSO

*pmukit-report*(1), *pmukit-plan*(1)
