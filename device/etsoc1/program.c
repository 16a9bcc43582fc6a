/* The programming mode, for M-mode. */
#include "pmukit/etsoc1_internal.h"

/* Erratum RTLMIN-6488: a write may happen twice, so none reads and writes in one instruction. */
#define WRITE_CSR(csr, value) __asm__ volatile("csrw " #csr ", %0" : : "r"((uint64_t)(value)))
#define READ_CSR(csr, value) __asm__ volatile("csrr %0, " #csr : "=r"(value))

#define PMU_CONTROL UINT64_C(0x1c0100068)

enum { COUNTER_BITS = 0x1f8 };

static uint64_t machine_hart_id(void)
{
    uint64_t id;
    READ_CSR(0xf14, id);
    return id;
}

static void write_selector(unsigned index, unsigned code)
{
    switch (index) {
    case 0: /* NOLINT(bugprone-branch-clone): each names another register */
        WRITE_CSR(0x323, code);
        break;
    case 1:
        WRITE_CSR(0x324, code);
        break;
    case 2:
        WRITE_CSR(0x325, code);
        break;
    case 3:
        WRITE_CSR(0x326, code);
        break;
    case 4:
        WRITE_CSR(0x327, code);
        break;
    default:
        WRITE_CSR(0x328, code);
    }
}

enum pmukit_etsoc1_status pmukit_etsoc1_select(unsigned counter, unsigned event)
{
    unsigned index = counter - PMUKIT_ETSOC1_FIRST_COUNTER;
    if (index >= PMUKIT_ETSOC1_COUNTERS)
        return PMUKIT_ETSOC1_BAD_ARGUMENT;
    if (!event_suits(index, event))
        return PMUKIT_ETSOC1_BAD_EVENT;
    write_selector(index, PMUKIT_ETSOC1_CODE(event));
    return PMUKIT_ETSOC1_OK;
}

void pmukit_etsoc1_power_on(void)
{
    uint64_t id = machine_hart_id();
    uint64_t shire = id / PMUKIT_ETSOC1_SHIRE_HARTS;
    uint64_t neighbourhood = id % PMUKIT_ETSOC1_SHIRE_HARTS / PMUKIT_ETSOC1_NEIGH_HARTS;
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): a register at a fixed address */
    *(volatile uint64_t *)(PMU_CONTROL + (shire << 22) + (neighbourhood << 16)) = 0;
}

void pmukit_etsoc1_grant(void)
{
    uint64_t enabled;
    READ_CSR(0x306, enabled); /* mcounteren */
    WRITE_CSR(0x306, enabled | COUNTER_BITS);
    READ_CSR(0x106, enabled); /* scounteren */
    WRITE_CSR(0x106, enabled | COUNTER_BITS);
}

enum pmukit_etsoc1_status pmukit_etsoc1_program(const struct pmukit_etsoc1_selection *selection)
{
    uint8_t codes[PMUKIT_ETSOC1_COUNTERS], selectors[PMUKIT_ETSOC1_COUNTERS];
    enum pmukit_etsoc1_status status = pmukit_etsoc1_resolve(selection, codes, selectors);
    if (status != PMUKIT_ETSOC1_OK)
        return status;
    uint64_t minion = machine_hart_id() % PMUKIT_ETSOC1_NEIGH_HARTS / 2;
    /* The others must select nothing: what they had before would be added in, or win. */
    for (unsigned i = 0; i < PMUKIT_ETSOC1_COUNTERS; i++)
        write_selector(i, selectors[i] >> minion & 1 ? codes[i] : 0);
    pmukit_etsoc1_power_on();
    pmukit_etsoc1_grant();
    return PMUKIT_ETSOC1_OK;
}
