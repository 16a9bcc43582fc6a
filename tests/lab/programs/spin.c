/* spin TURNS: runs a loop that takes two instructions a turn on arm64. */
#include <stdint.h>
#include <stdlib.h>

int main(int argc, char **argv)
{
    uint64_t turns = argc == 2 ? strtoull(argv[1], nullptr, 10) : 0;
    if (!turns)
        return EXIT_FAILURE;
#ifdef __aarch64__
    __asm__ volatile("1: subs %0, %0, 1; b.ne 1b" : "+r"(turns) : : "cc");
#endif
}
