/* A model of the chip's counters: who shares them, what they add up, and how they misbehave. */
#pragma once

#include <stdint.h>

/* `index` is from 0, for counter 3. */
void pmu_select(unsigned hart, unsigned index, uint64_t code);
void pmu_select_stock(unsigned hart);

/* Counters hold large and unequal values when a kernel starts. */
void pmu_reset(unsigned hart);

void pmu_control(unsigned neighbourhood, uint64_t value);
void pmu_happen(unsigned hart, unsigned event, uint64_t count);
void pmu_clock(unsigned hart, uint64_t cycles);
void pmu_delay_carry(unsigned hart);

/* What the instruction at `address` gets from a counter. */
uint64_t pmu_read(unsigned hart, unsigned index, uint64_t address);
