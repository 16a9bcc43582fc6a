/* An instrumented kernel: it loads tiles, then multiplies them. ./run takes it to a report.
 *
 * With -DLAUNCH=N it counts what launch N of `pmukit plan --header` selects. Without, it is a
 * read-only kernel on stock firmware. */
#include "pretend_work.h"

#include <pmukit/etsoc1.h>
#ifdef LAUNCH
#include "launches.h"
#endif

enum { LOAD, MULTIPLY, REGIONS };
static const char *const regions[REGIONS] = {"load", "multiply"};

/* On a card, the host allocates this and passes its address to the kernel. */
alignas(64) static char buffer[PMUKIT_ETSOC1_BUFFER_SIZE(0, HARTS, REGIONS, true)];

static const struct pmukit_etsoc1_config config = {
    .buffer = buffer,
    .size = sizeof buffer,
    .hart_count = HARTS,
    .regions = regions,
    .region_count = REGIONS,
#ifdef LAUNCH
    .selection = &pmukit_etsoc1_launches[LAUNCH],
#endif
    .traffic = true,
    .clock_mhz = 600,
};

#ifdef LAUNCH
void firmware([[maybe_unused]] unsigned hart)
{
    pmukit_etsoc1_program(config.selection);
}
#endif

void kernel(unsigned hart)
{
    struct pmukit_etsoc1_hart pmu;
    pmukit_etsoc1_attach(&pmu, &config, pmukit_etsoc1_hart_id());

    pmukit_etsoc1_begin_traffic(&pmu, LOAD);
    load_tiles(hart);
    pmukit_etsoc1_end_traffic(&pmu, LOAD);

    pmukit_etsoc1_begin_traffic(&pmu, MULTIPLY);
    multiply_tiles(hart);
    pmukit_etsoc1_end_traffic(&pmu, MULTIPLY);

    pmukit_etsoc1_finish(&pmu);
    emulator_dump_at_exit(buffer, sizeof buffer);
}
