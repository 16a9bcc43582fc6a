#include "pmu.h"

#include <pmukit/etsoc1_events.h>

/* The chip's facts are stated again here, so that the library is checked against them. */
enum { COUNTERS = 6, MINION_COUNTERS = 4, MINIONS = 8, CYCLES = 1, MAX_HARTS = 512 };

static struct neighbourhood {
    bool off;
    uint64_t counters[2][COUNTERS];          /* by parity */
    uint8_t selectors[MINIONS][2][COUNTERS]; /* by Minion and parity */
} neighbourhoods[MAX_HARTS / 16];

static struct reader {
    uint64_t address; /* of its last read */
    unsigned index, run;
    unsigned late; /* a bit for each counter */
} readers[MAX_HARTS];

void pmu_select(unsigned hart, unsigned index, uint64_t code)
{
    neighbourhoods[hart / 16].selectors[hart / 2 % MINIONS][hart % 2][index] = code & 31;
}

void pmu_select_stock(unsigned hart)
{
    static const uint8_t first_minion[COUNTERS] = {1, 2, 3, 10, 8, 13};
    static const uint8_t others[COUNTERS] = {0, 2, 3, 10, 0, 0};
    for (unsigned i = 0; i < COUNTERS; i++)
        pmu_select(hart, i, hart % 16 < 2 ? first_minion[i] : others[i]);
}

void pmu_reset(unsigned hart)
{
    for (unsigned i = 0; i < COUNTERS && hart % 16 < 2; i++)
        neighbourhoods[hart / 16].counters[hart % 2][i] = (uint64_t)(hart + 1) * (i + 3) << 33;
}

void pmu_control(unsigned neighbourhood, uint64_t value)
{
    neighbourhoods[neighbourhood].off = value & 1;
}

static unsigned lowest_selector(const struct neighbourhood *shared, unsigned parity, unsigned index)
{
    for (unsigned minion = 0; minion < MINIONS; minion++)
        if (shared->selectors[minion][parity][index])
            return shared->selectors[minion][parity][index];
    return 0;
}

void pmu_happen(unsigned hart, unsigned event, uint64_t count)
{
    struct neighbourhood *shared = &neighbourhoods[hart / 16];
    if (shared->off || !PMUKIT_ETSOC1_CODE(event))
        return;
    for (unsigned parity = 0; parity < 2; parity++) {
        for (unsigned i = 0; i < COUNTERS; i++) {
            unsigned selected = i < MINION_COUNTERS
                                    ? shared->selectors[hart / 2 % MINIONS][parity][i]
                                    : PMUKIT_ETSOC1_NEIGH_TAG + lowest_selector(shared, parity, i);
            if (selected == event)
                shared->counters[parity][i] += count;
        }
    }
}

void pmu_clock(unsigned hart, uint64_t cycles)
{
    for (unsigned minion = 0; minion < MINIONS; minion++)
        pmu_happen(hart / 16 * 16 + 2 * minion, CYCLES, cycles);
}

void pmu_delay_carry(unsigned hart)
{
    readers[hart].late = (1u << COUNTERS) - 1;
}

uint64_t pmu_read(unsigned hart, unsigned index, uint64_t address)
{
    struct reader *reader = &readers[hart];
    bool follows = index == reader->index && address == reader->address + 4 && address % 16;
    reader->run = follows ? reader->run + 1 : 1;
    reader->index = index;
    reader->address = address;
    /* The worst case of RTLMIN-6496: every read is wrong but the fourth of an aligned run. */
    if (reader->run < 4)
        return address * UINT64_C(0x9e3779b97f4a7c15);
    bool late = reader->late >> index & 1;
    reader->late &= ~(1u << index);
    return neighbourhoods[hart / 16].counters[hart % 2][index] - (late ? 128 : 0);
}
