/* Nested, repeated and recursive regions, and all that can go wrong with one, on stock firmware. */
#include "emulator.h"

enum { OUTER, INNER, IN_TURN, ZEROED, LEFT_OPEN, NEVER, NO_ROOM, REGIONS };
static const char *const regions[] = {"outer",     "inner", "in turn", "zeroed",
                                      "left open", "never", "no room"};
alignas(64) static char buffer[PMUKIT_ETSOC1_BUFFER_SIZE(0, HARTS, REGIONS - 1, true)];
static const struct pmukit_etsoc1_config config = {buffer,  sizeof buffer, 0,       HARTS,
                                                   regions, REGIONS,       nullptr, true};

static void work(unsigned hart, uint64_t cycles)
{
    emulator_barrier();
    if (hart % 16 == 0)
        emulator_clock(cycles);
    emulator_barrier();
}

void kernel(unsigned hart)
{
    struct pmukit_etsoc1_hart pmu;
    pmukit_etsoc1_attach(&pmu, &config, hart);
    emulator_dump_at_exit(buffer, sizeof buffer);

    pmukit_etsoc1_begin(&pmu, OUTER);
    work(hart, 1'000'000);
    for (int call = 0; call < 3; call++) {
        pmukit_etsoc1_begin(&pmu, INNER);
        work(hart, 100'000);
        pmukit_etsoc1_begin(&pmu, INNER);
        work(hart, 20'000);
        pmukit_etsoc1_end(&pmu, INNER);
        pmukit_etsoc1_end(&pmu, INNER);
    }
    pmukit_etsoc1_end(&pmu, OUTER);

    for (unsigned minion = 0; minion < 2; minion++) {
        if (hart / 2 % 8 == minion)
            pmukit_etsoc1_begin(&pmu, IN_TURN);
        work(hart, 50'000);
        if (hart / 2 % 8 == minion)
            pmukit_etsoc1_end(&pmu, IN_TURN);
        work(hart, 7'000);
    }

    if (hart == 0) {
        emulator_memory_traffic(3, PMUKIT_ETSOC1_BLOCK_READS, 500);
        pmukit_etsoc1_begin_traffic(&pmu, ZEROED);
        emulator_memory_traffic(3, PMUKIT_ETSOC1_BLOCK_READS, -500);
        pmukit_etsoc1_end_traffic(&pmu, ZEROED);
        pmukit_etsoc1_end(&pmu, OUTER);
        pmukit_etsoc1_begin(&pmu, LEFT_OPEN);
    }
    pmukit_etsoc1_begin(&pmu, NO_ROOM);
    pmukit_etsoc1_end(&pmu, NO_ROOM);
    pmukit_etsoc1_finish(&pmu);
}
