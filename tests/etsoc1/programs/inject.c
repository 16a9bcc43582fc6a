/* Makes every event happen a known number of times in one region, as test_imitation.py expects.
 *
 * SELECTION is programmed, if defined; FIRST_HART and up take part; TRAPPING_HART never finishes;
 * LATE_CARRY strikes as the region ends. */
#include "emulator.h"

#ifndef FIRST_HART
#define FIRST_HART 0
#endif

static const char *const regions[] = {"work"};
alignas(64) static char buffer[PMUKIT_ETSOC1_BUFFER_SIZE(FIRST_HART, HARTS - FIRST_HART, 1, true)];

#ifdef SELECTION
static const struct pmukit_etsoc1_selection selection = SELECTION;

/* Finds the PMU off, and other events selected. */
void firmware(unsigned hart)
{
    /* NOLINTNEXTLINE(performance-no-int-to-ptr) */
    *(volatile uint64_t *)(0x1c0100068ul + (hart / 64 << 22) + (hart / 16 % 4 << 16)) = 1;
    for (unsigned counter = 3; counter <= 8; counter++)
        pmukit_etsoc1_select(counter, counter < 7 ? 2 : PMUKIT_ETSOC1_NEIGH_TAG + 2);
    emulator_barrier();
    emulator_require(pmukit_etsoc1_program(&selection) == PMUKIT_ETSOC1_OK);
}
#else
#define selection pmukit_etsoc1_stock
#endif

static const struct pmukit_etsoc1_config config = {
    buffer, sizeof buffer, FIRST_HART, HARTS - FIRST_HART, regions, 1, &selection, true, 600};

static void inject(unsigned hart)
{
    for (uint64_t code = 2; code <= 28 && hart % 2 == 0; code++)
        emulator_happen((unsigned)code, 20'000 * code + hart / 2);
    if (hart % 16 == 0) {
        emulator_clock(10'000'000);
        for (uint64_t code = 1; code <= 23; code++)
            emulator_happen(PMUKIT_ETSOC1_NEIGH_TAG + (unsigned)code, 30'000 * code + hart / 16);
    }
    for (unsigned counter = 0; counter < 3; counter++) {
        if (hart % 16 == 0)
            for (unsigned bank = 0; bank < 4; bank++)
                emulator_cache_traffic(hart / 64, bank, counter, 1000 * (3 - counter) + bank);
        if (hart - FIRST_HART < 8)
            emulator_memory_traffic(hart - FIRST_HART, counter, 5000 * (3 - counter) + hart % 8);
    }
}

void kernel(unsigned hart)
{
    if (hart + 1 <= FIRST_HART)
        return;
    struct pmukit_etsoc1_hart pmu;
    emulator_require(pmukit_etsoc1_attach(&pmu, &config, pmukit_etsoc1_hart_id()) == 0);
    emulator_dump_at_exit(buffer, sizeof buffer);
    inject(hart); /* before the region, so not counted */
    emulator_barrier();
    pmukit_etsoc1_begin_traffic(&pmu, 0);
    emulator_barrier();
    inject(hart);
    emulator_barrier();
#ifdef TRAPPING_HART
    if (hart == TRAPPING_HART)
        pmukit_etsoc1_select(4, PMUKIT_ETSOC1_MINION_TL_OPS);
#endif
#ifdef LATE_CARRY
    emulator_late_carry();
#endif
    pmukit_etsoc1_end_traffic(&pmu, 0);
    pmukit_etsoc1_finish(&pmu);
}
