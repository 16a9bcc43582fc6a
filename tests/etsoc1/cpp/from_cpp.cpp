// The library from C++, where an event on the wrong counter does not compile.
#include "emulator.h"

static const char *const regions[] = {"c++"};
alignas(64) static char buffer[PMUKIT_ETSOC1_BUFFER_SIZE(0, 2, 1, false)];
static const pmukit_etsoc1_selection selection = {{PMUKIT_ETSOC1_MINION_CYCLES}, {EVENT}, 0, 0};
static const pmukit_etsoc1_config config = {buffer, sizeof buffer, 0,     2, regions,
                                            1,      &selection,    false, 0, 0};

void firmware(unsigned)
{
    pmukit_etsoc1_program(&selection);
}

void kernel(unsigned hart)
{
    pmukit_etsoc1_hart pmu;
    pmukit_etsoc1_attach(&pmu, &config, hart);
    pmukit_etsoc1_begin(&pmu, 0);
    if (hart == 0)
        emulator_happen(EVENT, 54321);
    emulator_barrier();
    pmukit_etsoc1_end(&pmu, 0);
    pmukit_etsoc1_finish(&pmu);
    emulator_dump_at_exit(buffer, sizeof buffer);
}
