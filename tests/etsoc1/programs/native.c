/* On QEMU's own counters, where events 1 and 2 both count instructions: a loop of known length
 * in a region, from U-mode. After the buffer comes the length of a begin and end pair. */
#include "board.h"

#include <pmukit/etsoc1.h>

static const char *const regions[] = {"empty", "loop", "pair"};
alignas(64) static char buffer[PMUKIT_ETSOC1_BUFFER_SIZE(0, 1, 3, false)];
static const struct pmukit_etsoc1_selection selection = {
    .minion = {PMUKIT_ETSOC1_MINION_CYCLES, PMUKIT_ETSOC1_MINION_RETIRED_INST0}};
static const struct pmukit_etsoc1_config config = {buffer, sizeof buffer, 0, 1, regions,
                                                   3,      &selection};

[[gnu::noinline]] static void loop_in_region(struct pmukit_etsoc1_hart *pmu, size_t region,
                                             uint64_t turns)
{
    pmukit_etsoc1_begin(pmu, region);
    __asm__ volatile("1: addi %0, %0, -1\n bgez %0, 1b" : "+r"(turns));
    pmukit_etsoc1_end(pmu, region);
}

static void kernel(unsigned hart)
{
    struct pmukit_etsoc1_hart pmu;
    pmukit_etsoc1_attach(&pmu, &config, hart);
    loop_in_region(&pmu, 0, 0);
    loop_in_region(&pmu, 1, 100'000);

    uint64_t before, after;
    __asm__ volatile("csrr %0, 0xc04" : "=r"(before) : : "memory");
    pmukit_etsoc1_begin(&pmu, 2);
    pmukit_etsoc1_end(&pmu, 2);
    __asm__ volatile("csrr %0, 0xc04" : "=r"(after) : : "memory");
    uint64_t pair = after - before - 1;

    pmukit_etsoc1_finish(&pmu);
    board_send(buffer, sizeof buffer);
    board_send(&pair, sizeof pair);
    board_exit(0);
}

void board_main(unsigned hart)
{
    pmukit_etsoc1_select(3, selection.minion[0]);
    pmukit_etsoc1_select(4, selection.minion[1]);
    board_write(0xb03, 0); /* QEMU starts a counter when it is written */
    board_write(0xb04, 0);
#ifndef NO_GRANT
    pmukit_etsoc1_grant();
#endif
    board_enter_user_mode(kernel, hart);
}

void board_trap([[maybe_unused]] uint64_t x[32])
{
    board_exit(100 + (unsigned)board_read(mcause));
}
