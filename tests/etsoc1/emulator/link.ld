/* QEMU's virt board starts every hart at the first byte of its memory. */
ENTRY(_start)
SECTIONS {
    . = 0x80000000;
    .text : { KEEP(*(.text.start)) *(.text*) }
    .rodata : { *(.rodata* .srodata*) }
    .data : { *(.data* .sdata*) }
    .bss : { *(.bss* .sbss*) }
    /DISCARD/ : { *(.riscv.attributes .eh_frame*) }
}
