/* The counters of the shire caches and the memory shires, which only firmware can read. */
#include "pmukit/etsoc1_internal.h"

enum { CALL_READ_CACHE = 9, CALL_READ_MEMORY = 10 };

static enum pmukit_etsoc1_status ask_firmware(uint64_t call, uint64_t first, uint64_t second,
                                              uint64_t third, uint64_t *value)
{
    register uint64_t a0 __asm__("a0") = call;
    register uint64_t a1 __asm__("a1") = first;
    register uint64_t a2 __asm__("a2") = second;
    register uint64_t a3 __asm__("a3") = third;
    __asm__ volatile("ecall" : "+r"(a0), "+r"(a1), "+r"(a2), "+r"(a3) : : "memory");
    if (a0 == UINT64_MAX)
        return PMUKIT_ETSOC1_REFUSED;
    *value = a0;
    return PMUKIT_ETSOC1_OK;
}

enum pmukit_etsoc1_status pmukit_etsoc1_read_cache(unsigned shire, unsigned bank,
                                                   enum pmukit_etsoc1_block_counter counter,
                                                   uint64_t *value)
{
    /* Firmware makes an address of the shire and the bank without checking them. */
    if (shire >= PMUKIT_ETSOC1_SHIRES || bank >= PMUKIT_ETSOC1_BANKS ||
        (unsigned)counter >= PMUKIT_ETSOC1_BLOCK_COUNTERS || !value)
        return PMUKIT_ETSOC1_BAD_ARGUMENT;
    return ask_firmware(CALL_READ_CACHE, shire, bank, counter, value);
}

enum pmukit_etsoc1_status pmukit_etsoc1_read_memory(unsigned memory_shire,
                                                    enum pmukit_etsoc1_block_counter counter,
                                                    uint64_t *value)
{
    if (memory_shire >= PMUKIT_ETSOC1_MEMORY_SHIRES ||
        (unsigned)counter >= PMUKIT_ETSOC1_BLOCK_COUNTERS || !value)
        return PMUKIT_ETSOC1_BAD_ARGUMENT;
    return ask_firmware(CALL_READ_MEMORY, memory_shire, counter, 0, value);
}

static void mark_block(const struct pmukit_etsoc1_hart *hart, unsigned kind, unsigned block,
                       size_t region, bool ending)
{
    struct pmukit_etsoc1_slot *slot = &slots_of(hart, hart->areas[kind].first + block)[region];
    if (ending && !slot->depth)
        return;
    slot->depth += ending ? -1 : 1;
    if (slot->depth != !ending) /* only the outermost call counts */
        return;
    for (unsigned i = 0; i < PMUKIT_ETSOC1_BLOCK_COUNTERS; i++) {
        enum pmukit_etsoc1_block_counter counter = (enum pmukit_etsoc1_block_counter)i;
        uint64_t now = 0;
        enum pmukit_etsoc1_status status =
            kind == BANK_AREAS ? pmukit_etsoc1_read_cache(hart->shire, block, counter, &now)
                               : pmukit_etsoc1_read_memory(block, counter, &now);
        /* Firmware zeroes these counters after an overflow. */
        if (status != PMUKIT_ETSOC1_OK || (ending && now < slot->begin[i]))
            slot->spoilt++;
        else if (ending)
            slot->total[i] += now - slot->begin[i];
        else
            slot->begin[i] = now;
    }
    slot->calls += ending;
}

static void mark_blocks(const struct pmukit_etsoc1_hart *hart, size_t region, bool ending)
{
    if (region >= hart->region_count)
        return;
    for (unsigned kind = BANK_AREAS; kind < AREA_KINDS; kind++)
        for (unsigned block = 0; block < hart->areas[kind].count; block++)
            mark_block(hart, kind, block, region, ending);
}

/* The slow calls come outside the Minion's own readings. */
void pmukit_etsoc1_begin_traffic(struct pmukit_etsoc1_hart *hart, size_t region)
{
    mark_blocks(hart, region, false);
    pmukit_etsoc1_begin(hart, region);
}

void pmukit_etsoc1_end_traffic(struct pmukit_etsoc1_hart *hart, size_t region)
{
    pmukit_etsoc1_end(hart, region);
    mark_blocks(hart, region, true);
}
