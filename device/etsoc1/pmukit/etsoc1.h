/* Counts events on the Minion cores of the ET-SoC-1. See pmukit-etsoc1(3).
 *
 * Freestanding: no libc, heap, atomics, floating point or writable globals. */
#ifndef PMUKIT_ETSOC1_H
#define PMUKIT_ETSOC1_H

#include "etsoc1_buffer.h"

#include <pmukit/etsoc1_events.h>
#include <stdbool.h>

#ifdef __cplusplus
extern "C" {
#endif

enum pmukit_etsoc1_status {
    PMUKIT_ETSOC1_OK,
    PMUKIT_ETSOC1_BAD_ARGUMENT,
    PMUKIT_ETSOC1_BAD_EVENT, /* unassigned, or of the wrong kind for its counter */
    PMUKIT_ETSOC1_NO_ROOM,
    PMUKIT_ETSOC1_REFUSED /* by firmware */
};

/* What the six counters count. Even and odd harts are set alike. */
struct pmukit_etsoc1_selection {
    enum pmukit_etsoc1_minion_event minion[4]; /* counters 3 to 6 */
    enum pmukit_etsoc1_neigh_event neigh[2];   /* counters 7 and 8 */
    uint8_t minions;       /* bit n: Minion n of each neighbourhood is measured; 0 for all */
    uint8_t cycle_minions; /* those that select cycles; 0 for the lowest measured one alone */
};

/* What stock firmware selects. */
extern const struct pmukit_etsoc1_selection pmukit_etsoc1_stock;

/* The codes for counters 3 to 8, and the Minions that select each under the sharing rules. */
enum pmukit_etsoc1_status pmukit_etsoc1_resolve(const struct pmukit_etsoc1_selection *selection,
                                                uint8_t codes[PMUKIT_ETSOC1_COUNTERS],
                                                uint8_t selectors[PMUKIT_ETSOC1_COUNTERS]);

/* ---- Regions: in any mode. A U-mode kernel on stock firmware needs nothing else. ---- */

/* The same on every hart of a launch. */
struct pmukit_etsoc1_config {
    void *buffer; /* aligned to 64 bytes */
    size_t size;  /* PMUKIT_ETSOC1_BUFFER_SIZE; in less, the last regions are dropped */
    unsigned first_hart, hart_count; /* the first must attach: it writes the header */
    const char *const *regions;      /* their names; a region's number is its place here */
    unsigned region_count;
    const struct pmukit_etsoc1_selection *selection; /* what was selected; null for stock */
    bool traffic;                                    /* make room for the firmware's counters */
    unsigned clock_mhz;                              /* the Minion clock; 0 if not known */
    uint64_t launch; /* must differ from that of the last launch, unless the buffer was cleared */
};

/* One hart's state; keep it on that hart's stack. Its fields are private. */
struct pmukit_etsoc1_hart {
    struct pmukit_etsoc1_slot *slots;
    size_t region_count;
    uint64_t dropped, unmatched;
    char *buffer;
    unsigned shire;
    struct pmukit_etsoc1_span {
        unsigned first, count;
    } areas[3]; /* that it writes: its own, its shire's banks, the memory shires */
};

/* Every hart that works in the launch calls this first, whether or not it marks regions. After a
 * failure the calls below are safe, and record nothing. */
enum pmukit_etsoc1_status pmukit_etsoc1_attach(struct pmukit_etsoc1_hart *hart,
                                               const struct pmukit_etsoc1_config *config,
                                               unsigned hart_id);

/* Regions nest, and each includes those inside it. Of a region inside itself, the outermost call
 * counts. */
void pmukit_etsoc1_begin(struct pmukit_etsoc1_hart *hart, size_t region);
void pmukit_etsoc1_end(struct pmukit_etsoc1_hart *hart, size_t region);

/* As those two, but each shire's first hart also reads its cache's counters, and the launch's first
 * hart those of the memory shires. That is up to 36 calls to firmware, so U-mode only. */
void pmukit_etsoc1_begin_traffic(struct pmukit_etsoc1_hart *hart, size_t region);
void pmukit_etsoc1_end_traffic(struct pmukit_etsoc1_hart *hart, size_t region);

/* Seals the hart's records. Without it, they are not believed. */
void pmukit_etsoc1_finish(struct pmukit_etsoc1_hart *hart);

/* Evicts what this hart wrote to memory. Firmware does that when a kernel returns. */
void pmukit_etsoc1_publish(const struct pmukit_etsoc1_hart *hart);

/* ---- Single readings ---- */

/* This hart's id, in U-mode. */
unsigned pmukit_etsoc1_hart_id(void);

/* Counters 3 to 8: sums over the neighbourhood, any of which may be 128 too low. */
void pmukit_etsoc1_read(uint64_t values[PMUKIT_ETSOC1_COUNTERS]);

enum pmukit_etsoc1_block_counter {
    PMUKIT_ETSOC1_BLOCK_CYCLES,
    PMUKIT_ETSOC1_BLOCK_READS,
    PMUKIT_ETSOC1_BLOCK_WRITES
};

/* Through firmware, so U-mode only. */
enum pmukit_etsoc1_status pmukit_etsoc1_read_cache(unsigned shire, unsigned bank,
                                                   enum pmukit_etsoc1_block_counter counter,
                                                   uint64_t *value);
enum pmukit_etsoc1_status pmukit_etsoc1_read_memory(unsigned memory_shire,
                                                    enum pmukit_etsoc1_block_counter counter,
                                                    uint64_t *value);

/* ---- Programming: M-mode only. In U-mode these trap, which ends the kernel. ---- */

/* Call it on every hart: selects, turns the PMU on and grants U-mode access. A bad selection
 * changes nothing. */
enum pmukit_etsoc1_status pmukit_etsoc1_program(const struct pmukit_etsoc1_selection *selection);

/* Its three steps. The first sets one selector (3 to 8) of this hart, and leaves the sharing rules
 * to the caller. */
enum pmukit_etsoc1_status pmukit_etsoc1_select(unsigned counter, unsigned event);
void pmukit_etsoc1_power_on(void);
void pmukit_etsoc1_grant(void);

#ifdef __cplusplus
}
#endif

#endif
