/* QEMU's virt board, from M-mode. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#define board_read(csr)                                    \
    __extension__({                                        \
        uint64_t value_;                                   \
        __asm__ volatile("csrr %0, " #csr : "=r"(value_)); \
        value_;                                            \
    })
#define board_write(csr, value) __asm__ volatile("csrw " #csr ", %0" : : "r"((uint64_t)(value)))

enum { ILLEGAL_INSTRUCTION = 2, STORE_FAULT = 7, USER_CALL = 8 };

/* start.S calls these. */
[[noreturn]] void board_main(unsigned hart);
void board_trap(uint64_t x[32]);

/* To QEMU's serial port. */
static inline void board_send(const void *bytes, size_t size)
{
    for (size_t i = 0; i < size; i++)
        *(volatile uint8_t *)0x10000000 = ((const uint8_t *)bytes)[i];
}

[[noreturn]] static inline void board_halt(void)
{
    for (;;)
        __asm__ volatile("wfi");
}

#define BOARD_SOFTWARE_INTERRUPTS ((volatile uint32_t *)0x2000000)

static inline void board_wake(unsigned hart)
{
    BOARD_SOFTWARE_INTERRUPTS[hart] = 1;
}

/* Until board_wake. QEMU runs one hart at a time, so one that spun would hold up all the others. */
static inline void board_sleep(unsigned hart)
{
    enum { SOFTWARE_INTERRUPT = 8 };
    board_write(mie, SOFTWARE_INTERRUPT);
    while (!BOARD_SOFTWARE_INTERRUPTS[hart])
        __asm__ volatile("wfi");
    BOARD_SOFTWARE_INTERRUPTS[hart] = 0;
    board_write(mie, 0);
}

[[noreturn]] static inline void board_exit(unsigned status)
{
    *(volatile uint32_t *)0x100000 = status ? status << 16 | 0x3333 : 0x5555;
    board_halt();
}

/* Goes on at `function(argument)`, in U-mode and with all memory open to it. */
[[noreturn]] static inline void board_enter_user_mode(void (*function)(unsigned), unsigned argument)
{
    board_write(pmpaddr0, -1);
    board_write(pmpcfg0, 0x1f);
    board_write(mepc, function);
    board_write(mstatus, board_read(mstatus) & ~UINT64_C(0x1800));
    __asm__ volatile("mv a0, %0\n mret" : : "r"((uint64_t)argument) : "a0", "memory");
    __builtin_unreachable();
}
