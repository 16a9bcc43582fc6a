/* QEMU has no tensor unit, so these stand in for the work: they tell the imitation chip what would
 * have happened. The counts are made up. */
#pragma once

#include "emulator.h"

struct work {
    uint64_t cycles;
    uint64_t instructions, misses, fma_steps, waits_for_b, tensor_loads, stores; /* of a Minion */
};

static void pretend_traffic(unsigned hart, const struct work *work)
{
    int64_t reads = (int64_t)(16 * work->tensor_loads + work->misses);
    int64_t writes = (int64_t)work->stores / 2;
    for (unsigned bank = 0; bank < PMUKIT_ETSOC1_BANKS; bank++) {
        emulator_cache_traffic(hart / 64, bank, PMUKIT_ETSOC1_BLOCK_CYCLES, (int64_t)work->cycles);
        emulator_cache_traffic(hart / 64, bank, PMUKIT_ETSOC1_BLOCK_READS, 8 * reads);
        emulator_cache_traffic(hart / 64, bank, PMUKIT_ETSOC1_BLOCK_WRITES, 8 * writes);
    }
    for (unsigned memory = 0; memory < PMUKIT_ETSOC1_MEMORY_SHIRES && hart == 0; memory++) {
        emulator_memory_traffic(memory, PMUKIT_ETSOC1_BLOCK_CYCLES,
                                (int64_t)work->cycles * 933 / 600);
        emulator_memory_traffic(memory, PMUKIT_ETSOC1_BLOCK_READS, 2 * reads);
        emulator_memory_traffic(memory, PMUKIT_ETSOC1_BLOCK_WRITES, 2 * writes);
    }
}

static void pretend(unsigned hart, const struct work *work)
{
    emulator_barrier();
    if (hart % 2 == 0) {
        emulator_happen(PMUKIT_ETSOC1_MINION_RETIRED_INST0, work->instructions);
        emulator_happen(PMUKIT_ETSOC1_MINION_L2_MISS_REQ, work->misses);
        emulator_happen(PMUKIT_ETSOC1_MINION_TXFMA_32_OPS, work->fma_steps);
        emulator_happen(PMUKIT_ETSOC1_MINION_TFMA_WAIT_TENB, work->waits_for_b);
        emulator_happen(PMUKIT_ETSOC1_MINION_TL_INST, work->tensor_loads);
        emulator_happen(PMUKIT_ETSOC1_MINION_TL_OPS, 16 * work->tensor_loads);
        emulator_happen(PMUKIT_ETSOC1_MINION_TS_OPS, work->stores);
    }
    if (hart % 16 == 0)
        emulator_clock(work->cycles);
    if (hart % 64 == 0)
        pretend_traffic(hart, work);
    emulator_barrier();
}

/* The second shire's tiles lie further away. */
static void load_tiles(unsigned hart)
{
    uint64_t delay = hart / 64 == 1 ? 3'000'000 : 0;
    const struct work work = {6'000'000 + delay, 400'000, 90'000, 600'000,
                              2'400'000 + delay, 20'000,  4'000};
    pretend(hart, &work);
}

static void multiply_tiles(unsigned hart)
{
    static const struct work work = {12'000'000, 250'000, 2'000, 11'000'000,
                                     300'000,    8'000,   64'000};
    pretend(hart, &work);
}
