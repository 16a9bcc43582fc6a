/* The buffer that the device library writes and `pmukit report` reads. Little-endian.
 *
 *     header | a name for each region | an area for each hart | cache banks | memory shires
 *
 * An area is a head and a slot for each region. Every part is a whole number of cache lines and has
 * one writer, as the chip's caches are not coherent. */
#ifndef PMUKIT_ETSOC1_BUFFER_H
#define PMUKIT_ETSOC1_BUFFER_H

#include <stddef.h>
#include <stdint.h>

#define PMUKIT_ETSOC1_MAGIC UINT64_C(0x434f5354454b4d50) /* "PMKETSOC" */

enum {
    PMUKIT_ETSOC1_VERSION = 1,
    PMUKIT_ETSOC1_LINE = 64,
    PMUKIT_ETSOC1_NAME_SIZE = 64, /* with its terminator */
    PMUKIT_ETSOC1_MAX_REGIONS = 1024,

    PMUKIT_ETSOC1_HARTS = 2112,
    PMUKIT_ETSOC1_NEIGH_HARTS = 16,
    PMUKIT_ETSOC1_SHIRE_HARTS = 64,
    PMUKIT_ETSOC1_SHIRES = 34,
    PMUKIT_ETSOC1_BANKS = 4, /* of each shire's cache */
    PMUKIT_ETSOC1_MEMORY_SHIRES = 8,

    PMUKIT_ETSOC1_FIRST_COUNTER = 3,
    PMUKIT_ETSOC1_MINION_COUNTERS = 4,
    PMUKIT_ETSOC1_COUNTERS = 6,
    PMUKIT_ETSOC1_BLOCK_COUNTERS = 3, /* of a bank or a memory shire */

    PMUKIT_ETSOC1_HAS_TRAFFIC = 1, /* a header's flag: banks and memory shires have areas */

    /* The states of an area. */
    PMUKIT_ETSOC1_ATTACHED = 0x534e5552, /* "RUNS" */
    PMUKIT_ETSOC1_FINISHED = 0x454e4f44  /* "DONE" */
};

struct pmukit_etsoc1_header {
    uint64_t magic;
    uint16_t version; /* these first two fields are the same in every version */
    uint16_t flags;
    uint32_t clock_mhz; /* 0 if not known */
    uint64_t launch;
    uint16_t first_hart, hart_count;
    uint32_t region_count;                     /* that had room */
    uint32_t regions_named;                    /* that were asked for */
    uint8_t events[PMUKIT_ETSOC1_COUNTERS];    /* the codes on counters 3 to 8 */
    uint8_t selectors[PMUKIT_ETSOC1_COUNTERS]; /* bit n: both harts of Minion n select it */
    uint64_t stamp;                            /* the checksum of the fields above */
    uint64_t names_checksum;
};

struct pmukit_etsoc1_head {
    uint64_t checksum; /* of the rest of the area, once it is finished */
    uint64_t stamp;    /* the header's; with any other, the area is left from another launch */
    uint32_t state;
    uint32_t area;      /* its own index */
    uint64_t dropped;   /* calls of regions that had no room */
    uint64_t unmatched; /* ends without a begin */
    uint64_t unused[3];
};

/* One region as one hart saw it. A bank or a memory shire uses the first three counters. */
struct pmukit_etsoc1_slot {
    uint64_t begin[PMUKIT_ETSOC1_COUNTERS]; /* as read when the latest call began */
    uint64_t depth;                         /* begins that have had no end */
    uint64_t spoilt;                        /* readings that firmware refused or had zeroed */
    uint64_t total[PMUKIT_ETSOC1_COUNTERS]; /* the sum of the calls' differences; signed */
    uint64_t calls;
    uint64_t end; /* counter 3 as read when the latest call ended */
};

#define PMUKIT_ETSOC1_AREA_SIZE(regions) \
    (sizeof(struct pmukit_etsoc1_head) + (size_t)(regions) * sizeof(struct pmukit_etsoc1_slot))

/* Where an area begins. The area after the last one begins at the buffer's end. */
#define PMUKIT_ETSOC1_AREA_OFFSET(area, regions)                                         \
    (sizeof(struct pmukit_etsoc1_header) + (size_t)(regions) * PMUKIT_ETSOC1_NAME_SIZE + \
     (size_t)(area) * PMUKIT_ETSOC1_AREA_SIZE(regions))

/* Of the shires that a range of harts touches. */
#define PMUKIT_ETSOC1_BANK_COUNT(first_hart, harts)                  \
    ((((first_hart) + (harts) - 1) / PMUKIT_ETSOC1_SHIRE_HARTS + 1 - \
      (first_hart) / PMUKIT_ETSOC1_SHIRE_HARTS) *                    \
     PMUKIT_ETSOC1_BANKS)

#define PMUKIT_ETSOC1_AREA_COUNT(first_hart, harts, traffic) \
    ((harts) +                                               \
     ((traffic) ? PMUKIT_ETSOC1_BANK_COUNT(first_hart, harts) + PMUKIT_ETSOC1_MEMORY_SHIRES : 0))

/* The bytes that a buffer needs; a constant if the arguments are. */
#define PMUKIT_ETSOC1_BUFFER_SIZE(first_hart, harts, regions, traffic) \
    PMUKIT_ETSOC1_AREA_OFFSET(PMUKIT_ETSOC1_AREA_COUNT(first_hart, harts, traffic), regions)

typedef uint64_t __attribute__((may_alias)) pmukit_etsoc1_word;

/* Over whole, aligned words. Each step is one-to-one, so a change to one word always shows. */
static inline uint64_t pmukit_etsoc1_checksum(const void *start, size_t size)
{
    const pmukit_etsoc1_word *words = (const pmukit_etsoc1_word *)start;
    uint64_t sum = size;
    for (size_t i = 0; i < size / sizeof *words; i++) {
        sum = (sum ^ words[i]) * UINT64_C(0x9e3779b97f4a7c15);
        sum ^= sum >> 32;
    }
    return sum;
}

static inline uint64_t pmukit_etsoc1_stamp(const struct pmukit_etsoc1_header *header)
{
    return pmukit_etsoc1_checksum(header, offsetof(struct pmukit_etsoc1_header, stamp));
}

static inline uint64_t pmukit_etsoc1_area_checksum(const struct pmukit_etsoc1_head *head,
                                                   size_t regions)
{
    return pmukit_etsoc1_checksum((const char *)head + sizeof head->checksum,
                                  PMUKIT_ETSOC1_AREA_SIZE(regions) - sizeof head->checksum);
}

#endif
