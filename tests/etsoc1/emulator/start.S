/* Gives each hart an M-mode stack, and hands traps to board_trap with the registers in an array. */
#define STACK 4096
#define MAX_HARTS 512 /* QEMU's own limit */
#define EACH_REGISTER .irp n, 1,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31

    .section .text.start, "ax"
    .globl _start
_start:
    csrr a0, mhartid
    la sp, stacks
    addi t0, a0, 1
    li t1, 2 * STACK
    mul t0, t0, t1
    add sp, sp, t0
    li t1, STACK
    sub t0, sp, t1 /* the lower half is for traps */
    csrw mscratch, t0
    la t0, trap
    csrw mtvec, t0
    li t0, 1 << 13 /* kernels may use single precision */
    csrs mstatus, t0
    tail board_main

    .balign 4
trap:
    csrrw sp, mscratch, sp
    addi sp, sp, -256
    sd zero, 0(sp)
    EACH_REGISTER
    sd x\n, 8 * \n(sp)
    .endr
    mv a0, sp
    call board_trap
    EACH_REGISTER
    ld x\n, 8 * \n(sp)
    .endr
    addi sp, sp, 256
    csrrw sp, mscratch, sp
    mret

    .bss
    .balign 64
stacks:
    .space 2 * STACK * MAX_HARTS
