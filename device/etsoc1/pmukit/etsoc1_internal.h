/* What the library's own files share. Registers go by number, as assemblers lack the names. */
#ifndef PMUKIT_ETSOC1_INTERNAL_H
#define PMUKIT_ETSOC1_INTERNAL_H

#include "etsoc1.h"

/* Indices of a hart's `areas`. */
enum { OWN_AREA, BANK_AREAS, MEMORY_AREAS, AREA_KINDS };

/* Erratum RTLMIN-6496: only the last of four reads in one aligned 16 bytes can be believed. */
#define READ_FOUR_TIMES(operand, csr) ".rept 4\n csrr %" #operand ", " #csr "\n .endr\n"

static inline __attribute__((always_inline)) void read_counters(uint64_t *values)
{
    __asm__ volatile(".balign 16\n" READ_FOUR_TIMES(0, 0xc03) READ_FOUR_TIMES(1, 0xc04)
                         READ_FOUR_TIMES(2, 0xc05) READ_FOUR_TIMES(3, 0xc06)
                             READ_FOUR_TIMES(4, 0xc07) READ_FOUR_TIMES(5, 0xc08)
                     : "=r"(values[0]), "=r"(values[1]), "=r"(values[2]), "=r"(values[3]),
                       "=r"(values[4]), "=r"(values[5])
                     :
                     : "memory");
}

static inline struct pmukit_etsoc1_head *head_of(const struct pmukit_etsoc1_hart *hart,
                                                 unsigned area)
{
    return (struct pmukit_etsoc1_head *)(hart->buffer +
                                         PMUKIT_ETSOC1_AREA_OFFSET(area, hart->region_count));
}

static inline struct pmukit_etsoc1_slot *slots_of(const struct pmukit_etsoc1_hart *hart,
                                                  unsigned area)
{
    return (struct pmukit_etsoc1_slot *)(head_of(hart, area) + 1);
}

/* `index` is from 0, for counter 3. A plain 0 stops any counter. */
static inline bool event_suits(unsigned index, unsigned event)
{
    bool of_minion = index < PMUKIT_ETSOC1_MINION_COUNTERS;
    unsigned code = of_minion || !event ? event : event - PMUKIT_ETSOC1_NEIGH_TAG;
    uint32_t assigned = of_minion ? PMUKIT_ETSOC1_MINION_CODES : PMUKIT_ETSOC1_NEIGH_CODES;
    return code < 32 && assigned >> code & 1;
}

#endif
